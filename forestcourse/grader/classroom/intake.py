"""Enter what is in the submissions into the ledger, beside what earlier runs found."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.grader.classroom import claims
from forestcourse.grader.classroom.catalogue import Catalogue
from forestcourse.grader.classroom.claims import UPLOADED_AGAIN, Claim, exported
from forestcourse.grader.classroom.copying import likeness
from forestcourse.grader.classroom.course_file import Policy, Source
from forestcourse.grader.classroom.files import Entry, list_class, list_file, readable
from forestcourse.grader.classroom.ledger import (
    GRADED,
    NO_NOTEBOOK,
    OTHER_ASSIGNMENT,
    Attempt,
    Ledger,
    digest_of,
)
from forestcourse.grader.classroom.merging import Sighting, merged
from forestcourse.grader.classroom.owners import Owned, Ownership, stated_claim
from forestcourse.grader.classroom.reading import Reading, read
from forestcourse.grader.classroom.roster import Roster
from forestcourse.grader.mark.notebook_file import NEWER, UNKNOWN
from forestcourse.grader.mark.wording import clip
from forestcourse.grader.run.companions import gather


@dataclass
class Intake:
    ledger: Ledger
    policy: Policy
    roster: Roster | None
    catalogue: Catalogue
    student: str = ""  # whose everything is, if the instructor has said

    _works: dict[str, object] = field(default_factory=dict)
    _found: list[Attempt] = field(default_factory=list)
    _seen: set[Sighting] = field(default_factory=set)
    _owners: dict[Claim, str] = field(default_factory=dict)

    def take(self, sources: list[Source]) -> None:
        self._read: Callable[[Entry], Reading] = cache(
            partial(read, known=self.catalogue.names, tasks_of=self.catalogue.tasks_of)
        )
        found = self._found
        batch = max((attempt.batch for attempt in self.ledger.attempts), default=0)
        for number, source in enumerate(sources, batch + 1):
            found += list(self._attempts_in(source, number))
        self._fill_in_assignments(found)
        self._take_times_from_moodle(found)
        for name, work in self._works.items():
            self.ledger.keep("work", name, work)
        self.ledger.attempts = merged(self.ledger.attempts, found, self._seen, self._owner)

    def _owner(self, claim: Claim) -> str:
        if claim not in self._owners:
            team = self.roster.owners(claim) if self.roster else []
            self._owners[claim] = team[0].label if team else claim.label
        return self._owners[claim]

    # One source

    def _attempts_in(self, source: Source, batch: int) -> Iterator[Attempt]:
        name = self.ledger.relative(source.path)
        owned, strays = self._sort(source.path)
        if not owned:
            raise CourseError(f"There are no submissions in {source.path}.")
        self.ledger.strays[name] = [entry.path for entry in strays]
        for claim, files in owned.items():
            for attempt in self._attempts_of(claim, files):
                attempt.source = name
                attempt.batch = batch
                attempt.handed_in = source.handed_in.isoformat() if source.handed_in else ""
                yield attempt

    def _sort(self, path: Path) -> tuple[dict[Claim, list[Owned]], list[Entry]]:
        known: dict[Claim, set[str]] = {}
        for attempt in self.ledger.attempts + self._found:
            known.setdefault(attempt.claim, set()).add(attempt.own_name)
        entries = self._list(path)
        if self.student:
            claim = stated_claim(self.student, self.roster, known)
            return {claim: [Owned(entry, entry.parts) for entry in entries]}, []
        policy = self.policy
        ownership = Ownership(self._read, self.roster, policy.owners, policy.level, known)
        ownership.sort(entries)
        source = self.ledger.relative(path)
        self._seen |= {(source, entry.path, self._read(entry).digest) for entry in entries}
        owned = ownership.owned
        strays = ownership.strays
        if len(owned) == 1:
            helpers = [entry for entry in strays if entry.suffix == ".py"]
            next(iter(owned.values())).extend(Owned(entry, entry.parts) for entry in helpers)
            strays = [entry for entry in strays if entry not in helpers]
        has_no_loose_files = known and all(claim.kind != claims.FILE for claim in known)
        if has_no_loose_files and not (self.roster or policy.level):
            labels = {claim.label for claim in known}
            for claim, files in owned.items():
                if claim.kind == claims.FILE and claim.label not in labels:
                    raise CourseError(
                        f"Nothing was graded, because {files[0].entry.path} names none of the "
                        f"students in {self.ledger.folder}. Say whose it is with --student."
                    )
        return owned, strays

    def _list(self, path: Path) -> list[Entry]:
        """A single file brings its helpers, and a student's own folder keeps its name."""
        path = path.resolve()
        is_single = path.is_file() and (
            path.suffix.lower() in (".ipynb", ".py") or bool(self.student or exported(path.name))
        )
        folder = path.parent if is_single else path
        if self._is_a_students(folder, path if is_single else None):
            entries = list_class(folder, (readable(folder.name),))
        elif is_single:
            entries = [entry for file in _with_helpers(path) for entry in list_file(file)]
        else:
            return list_class(path)
        return [
            entry
            for entry in entries
            if not is_single or readable(path.name) in entry.parts or not self._read(entry).is_work
        ]

    def _is_a_students(self, folder: Path, file: Path | None) -> bool:
        export = exported(folder.name)
        if export and export.claim.kind == claims.MOODLE:
            return folder.is_dir()
        start = readable(f"/{folder.name}/{file.name if file else ''}")
        return any(
            start in f"/{attempt.file}" and self._is_named_after(folder, attempt.claim)
            for attempt in self.ledger.attempts
        )

    def _is_named_after(self, folder: Path, claim: Claim) -> bool:
        return self._owner(Claim(readable(folder.name))) == self._owner(claim)

    # One student

    def _attempts_of(self, claim: Claim, files: list[Owned]) -> list[Attempt]:
        work = choose_work(files, lambda file: self._read(file.entry))
        attempts = [self._attempt(claim, file, files) for file in work]
        if any(attempt.status == GRADED for attempt in attempts) and self.policy.name:
            attempts = [a for a in attempts if a.status not in (OTHER_ASSIGNMENT, UNKNOWN)]
        if attempts:
            return attempts
        found = ", ".join(file.inner[-1] for file in files if file.entry.open) or "an empty folder"
        attempt = _described(claim, files[0])
        attempt.status = NO_NOTEBOOK
        attempt.problem = clip(f"No notebook was handed in, only {found}.")
        attempt.problem += " Hand in the .ipynb file."
        return [attempt]

    def _attempt(self, claim: Claim, file: Owned, files: list[Owned]) -> Attempt:
        reading = self._read(file.entry)
        attempt = _described(claim, file)
        attempt.digest = reading.digest
        attempt.assignment = reading.assignment
        attempt.status = reading.status or GRADED
        attempt.problem = reading.problem
        if reading.status:
            return attempt
        if self.policy.name not in ("", reading.assignment):
            attempt.status = OTHER_ASSIGNMENT
            attempt.problem = f"This notebook is {reading.assignment}. Hand in {self.policy.name}."
            return attempt
        try:
            companions = gather(reading.cells, nearby(file, files))
        except CourseError as error:
            attempt.status = getattr(error, "status", "oversized")
            attempt.problem = f"A file that the notebook uses cannot be taken. {error}"
            return attempt
        text = reading.text
        if reading.is_script:
            text = [re.sub(r'^(# ?|""")|"""$', "", cell, flags=re.M) for cell in text]
        work = {"cells": reading.cells, "text": text, "files": companions}
        attempt.work = digest_of(work)
        attempt.likeness = likeness(reading.cells, companions)
        self._works[attempt.work] = work
        return attempt

    # The whole run

    def _fill_in_assignments(self, found: list[Attempt]) -> None:
        """A file that cannot be read is filed under the assignment that it must be meant for."""
        names = {a.assignment for a in found if a.assignment}
        names = names or {a.assignment for a in self.ledger.attempts if a.assignment}
        only = names.pop() if len(names) == 1 else ""
        for attempt in found:
            if self.policy.name:
                attempt.assignment = self.policy.name
            elif not attempt.assignment and attempt.status not in (UNKNOWN, NEWER):
                named = (name for name in self.catalogue.names if name in attempt.file)
                attempt.assignment = next(named, only)

    def _take_times_from_moodle(self, found: list[Attempt]) -> None:
        """The worksheet has one time for a student, which is that of their last download."""
        if not self.roster:
            return
        exports = [attempt for attempt in found if attempt.claim.kind == claims.MOODLE]
        last = {self._owner(attempt.claim): attempt.batch for attempt in exports}
        for attempt in exports:
            if not attempt.handed_in and attempt.batch == last[self._owner(attempt.claim)]:
                times = map(self.roster.handed_in, self.roster.owners(attempt.claim))
                stated = max((time.isoformat() for time in times if time), default="")
                self._set_time(attempt, stated)

    def _set_time(self, attempt: Attempt, stated: str) -> None:
        """The worksheet may have been downloaded before the submissions, or after them."""
        owner = self._owner(attempt.claim)
        own = [old for old in self.ledger.attempts if old.handed_in]
        own = [old for old in own if old.claim.kind == claims.MOODLE]
        own = [old for old in own if self._owner(old.claim) == owner]
        content = (attempt.digest, attempt.work)
        seen_at = [old.handed_in for old in own if (old.digest, old.work) == content]
        is_taken = any(old.handed_in == stated for old in own)
        if is_taken and not seen_at and self.policy.has_penalty:
            attempt.is_after_worksheet = True
        else:
            attempt.handed_in = min(filter(None, [stated, *seen_at]), default="")


def choose_work(files: list[Owned], read: Callable[[Owned], Reading]) -> list[Owned]:
    """A student's notebooks. A script stands in only for a notebook that is not there."""
    readings = [(file, read(file)) for file in files]
    notebooks = {r.assignment for _, r in readings if r.assignment and not r.is_script}
    work = [f for f, r in readings if r.is_work and not (r.is_script and r.assignment in notebooks)]
    return work or [file for file, reading in readings if reading.assignment]


def _with_helpers(path: Path) -> list[Path]:
    """Never data: it could be anything of the instructor's that happens to lie beside the file."""
    export = exported(path.name)
    siblings = [other for other in sorted(path.parent.iterdir()) if other != path]
    if export:
        same = [o for o in siblings if (its := exported(o.name)) and its.claim == export.claim]
        return [path, *same]
    is_private = path.parent.name == "solutions"
    return [path, *(other for other in siblings if other.suffix == ".py" and not is_private)]


def _described(claim: Claim, file: Owned) -> Attempt:
    attempt = Attempt(claim, file.entry.path, upload_name=file.upload_name)
    if file.export and file.export.claim.kind != claims.MOODLE:
        attempt.upload = file.export.upload
        attempt.flagged_late = file.export.late
    return attempt


def nearby(notebook: Owned, files: list[Owned]) -> dict[str, Callable[[], bytes]]:
    """A student's other files, by the paths that their notebook would use. The nearest wins."""
    others = [file for file in files if file is not notebook and file.entry.open]
    others.sort(key=lambda file: file.export.upload if file.export else 0)
    folder = notebook.inner[:-1]
    paths = {}
    for file in others:
        if file.inner[: len(folder)] != folder or file.inner[0].endswith(".zip"):
            paths[file.inner[-1]] = file.entry.read
    for file in others:
        if file.inner[: len(folder)] == folder and len(file.inner) > len(folder):
            path = "/".join(file.inner[len(folder) :])
            paths[path] = file.entry.read
            if file.upload_name:
                paths[UPLOADED_AGAIN.sub("", path)] = file.entry.read
    return paths
