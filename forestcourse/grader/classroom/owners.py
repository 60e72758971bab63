"""Decide whose each file is. Where the names leave that open, say why and decide nothing."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from forestcourse.errors import CourseError
from forestcourse.grader.classroom import claims
from forestcourse.grader.classroom.claims import (
    FILE,
    FOLDER,
    HOLDS_A_CLASS,
    Claim,
    Export,
    exported,
    gist,
)
from forestcourse.grader.classroom.files import Entry, Parts
from forestcourse.grader.classroom.lookalikes import Lookalikes
from forestcourse.grader.classroom.reading import Reading
from forestcourse.grader.classroom.roster import Person, Roster

MOST_DOUBTS = 12  # that are listed
NOBODYS = ("checks", "solutions")
SAY_WHOSE = (
    "Give the class's roster in a course file, rename the files, or add --level N if the students' "
    "names are N levels down."
)
SAY_WHOSE_WITH_ROSTER = (
    "Rename the files, or say whose they are under `owners` in the course file. "
    "For group work, give `groups`."
)


@dataclass
class Owned:
    entry: Entry
    inner: Parts  # its path among that student's files
    export: Export | None = None
    upload_name: str = ""  # as Canvas has it


@dataclass
class Ownership:
    """Sorts one folder's or zip's entries by student."""

    read: Callable[[Entry], Reading]
    roster: Roster | None = None
    stated: dict[str, str] = field(default_factory=dict)  # a pattern of paths -> a student, or ""
    level: int | None = None
    known: dict[Claim, set[str]] = field(default_factory=dict)  # with their earlier files' names

    owned: dict[Claim, list[Owned]] = field(default_factory=lambda: defaultdict(list))
    strays: list[Entry] = field(default_factory=list)
    _doubts: list[str] = field(default_factory=list)
    _homes: dict[str, Parts] = field(default_factory=dict)

    def sort(self, entries: list[Entry]) -> None:
        entries = [entry for entry in entries if not self._by_statement(entry)]
        if self.level:
            self._by_level(entries, self.level - 1)
        elif self.roster:
            self._by_roster(self._by_export(entries), self.roster)
        else:
            self._by_layout(self._by_export(entries), 0)
        if self.roster:
            self._check_against(self.roster)
        self.strays = [entry for entry in self.strays if entry.open]
        if doubts := list(dict.fromkeys(self._doubts)):
            lines = [f"  {doubt}" for doubt in doubts[:MOST_DOUBTS]]
            if len(doubts) > MOST_DOUBTS:
                lines.append(f"  ... and {len(doubts) - MOST_DOUBTS} more.")
            remedy = SAY_WHOSE_WITH_ROSTER if self.roster else SAY_WHOSE
            heading = "Nothing was graded, because it is not clear whose work this is:"
            raise CourseError("\n".join([heading, *lines, remedy]))

    def _give(self, claim: Claim, entries: Iterable[Entry], depth: int) -> None:
        """The part of the path at `depth` names the student."""
        for entry in entries:
            self.owned[claim].append(Owned(entry, entry.parts[depth + 1 :] or entry.parts[-1:]))

    def _work(self, entries: Iterable[Entry]) -> list[Entry]:
        return [entry for entry in entries if self.read(entry).is_work]

    def _by_statement(self, entry: Entry) -> bool:
        for pattern, student in self.stated.items():
            for depth in range(len(entry.parts)):
                path = "/".join(entry.parts[: depth + 1])
                if path == pattern or fnmatchcase(path, pattern):
                    if student:
                        claim = stated_claim(student, self.roster, self.known)
                        export = exported(entry.parts[depth])
                        if export:
                            self._give_export(claim, entry, depth, export)
                        else:
                            self._give(claim, [entry], depth)
                    return True
        return False

    def _by_level(self, entries: list[Entry], depth: int) -> None:
        for entry in entries:
            is_loose = len(entry.parts) == depth + 1 and entry.open
            if len(entry.parts) <= depth or (is_loose and not self.read(entry).is_work):
                self.strays.append(entry)
            else:
                self._give(_claim_at(entry, depth), [entry], depth)

    # Names that Canvas or Moodle gave

    def _by_export(self, entries: list[Entry]) -> list[Entry]:
        """Sort those that have such names, at any depth, and return the others."""
        found = {entry: place for entry in entries if (place := _outermost_export(entry))}
        canvas = {
            entry: place for entry, place in found.items() if place[1].claim.kind == claims.CANVAS
        }
        lookalikes = Lookalikes(self.read, self.roster, self.known)
        for entry in lookalikes.among(canvas, entries):
            del found[entry]
        self._doubts += lookalikes.doubts
        for entry, (depth, export) in found.items():
            self._give_export(export.claim, entry, depth, export)
        return [entry for entry in entries if entry not in found]

    def _give_export(self, claim: Claim, entry: Entry, depth: int, export: Export) -> None:
        inner = tuple(filter(None, (export.own, *entry.parts[depth + 1 :])))
        upload_name = entry.parts[depth] if export.upload else ""
        self.owned[claim].append(Owned(entry, inner or entry.parts[-1:], export, upload_name))

    # Names that the roster knows

    def _by_roster(self, entries: list[Entry], roster: Roster) -> None:
        people_in: dict[str, list[Person]] = {}
        only_mentioned: dict[str, list[Entry]] = defaultdict(list)  # by the person's label
        for entry in entries:
            names = [_claim_at(entry, depth).name for depth in range(len(entry.parts))]
            for name in names:
                if name not in people_in:
                    people_in[name] = roster.named(name) or roster.mentioned(name)
            depths = [depth for depth, name in enumerate(names) if people_in[name]]
            is_work = self.read(entry).is_work
            if not is_work:
                depths = depths[:1]
            # One part may narrow down another, as an ID does for two students of one name.
            people = [
                person
                for person in roster.people
                if depths
                and all(set(roster.team(person)) & set(people_in[names[d]]) for d in depths)
            ]
            if people and set(people) <= set(roster.team(people[0])):
                self._give(Claim(people[0].name, people[0].id), [entry], depths[0])
                if not any(roster.named(names[depth]) for depth in depths):
                    only_mentioned[people_in[names[depths[0]]][0].label].append(entry)
            elif not is_work:
                self.strays.append(entry)
            elif depths:
                labels = dict.fromkeys(p.label for d in depths for p in people_in[names[d]])
                self._doubts.append(f"{entry.path} could belong to {' or '.join(labels)}.")
            else:
                self._doubts.append(f"{entry.path} names nobody in {roster.path.name}.")
        for label, own in only_mentioned.items():  # their ID may be a year, or a course's number
            if rivals := self._rivals(own, 0):
                self._doubt_rivals(rivals, label)

    def _check_against(self, roster: Roster) -> None:
        """Somebody who has left the course is no puzzle, but a name that disagrees is."""
        unknown = [claim for claim in self.owned if not roster.owners(claim)]
        is_other_class = len(self.owned) > 2 and 2 * len(unknown) > len(self.owned)
        people = {person.id: person for person in roster.people}
        for claim in unknown:
            path = self.owned[claim][0].entry.path
            if claim.kind == claims.ANONYMOUS:
                self._doubts.append(f"{path} is anonymous. Grade it without a roster.")
            elif claim.id in people:
                label = people[claim.id].label
                self._doubts.append(f"{path} has the ID of {label}, but another name.")
            elif is_other_class or not claim.id or roster.named(claim.name):
                self._doubts.append(f"{path} matches nobody in {roster.path.name}.")

    # Nothing but the layout

    def _by_layout(self, entries: list[Entry], depth: int) -> None:
        children = defaultdict(list)
        for entry in entries:
            if len(entry.parts) > depth:
                children[entry.parts[: depth + 1]].append(entry)
        folders = {path for path, below in children.items() if not _is_file(path, below)}
        with_work = {path for path, below in children.items() if self._work(below)}
        for path, below in children.items():
            claim = _claim_at(below[0], depth)
            rivals = self._rivals(below, depth + 1)
            is_alone = folders | with_work == {path}
            if path not in folders:
                is_handout = not gist(claim.name, self.read(below[0]).assignment)
                is_students = path in with_work and (is_alone or not is_handout)
            else:
                is_students = path in with_work or (
                    claim.name not in NOBODYS and bool(with_work & folders or not with_work)
                )
            if path in folders and (HOLDS_A_CLASS.fullmatch(claim.name) or (is_alone and rivals)):
                self._by_layout(below, depth + 1)
            elif not is_students or (depth == 0 and self._is_export_folder(path)):
                self.strays += below
            elif rivals:
                self._doubt_rivals(rivals, claim.name)
            elif self._homes.setdefault(claim.name, path[:-1]) != path[:-1]:
                other = "/".join((*self._homes[claim.name], claim.name))
                self._doubts.append(f"{other} and {'/'.join(path)} could be one student or two.")
            else:
                self._give(
                    Claim(claim.name, kind=FILE if claim.kind == FILE else FOLDER), below, depth
                )

    def _is_export_folder(self, path: Parts) -> bool:
        """Whether the folder, such as a section's, holds files that have found their students."""
        return any(
            owned.export and owned.entry.parts[: len(path)] == path
            for files in self.owned.values()
            for owned in files
        )

    def _doubt_rivals(self, rivals: list[Entry], student: str) -> None:
        self._doubts.append(
            f"{rivals[0].path} and {rivals[1].path} could be two attempts by {student}, "
            "or two students' work."
        )

    def _rivals(self, entries: list[Entry], depth: int) -> list[Entry]:
        """Notebooks of one assignment whose paths, from `depth` on, differ by more than 'final'."""
        by_assignment: dict[str, dict[str, Entry]] = defaultdict(dict)
        for entry in self._work(entries):
            reading = self.read(entry)
            if reading.assignment and not reading.is_script:
                left = gist("/".join(entry.parts[depth:]), reading.assignment)
                by_assignment[reading.assignment].setdefault(left, entry)
        return next((list(g.values()) for g in by_assignment.values() if len(g) > 1), [])


def stated_claim(student: str, roster: Roster | None, known: Iterable[Claim]) -> Claim:
    """The student whom an instructor means by this name or ID."""
    if roster:
        if team := roster.owners(Claim(student)):
            return Claim(team[0].name, team[0].id)
        raise CourseError(f"{student!r} is not one student or group in {roster.path}. Use the ID.")
    found = {
        claim.label: claim for claim in known if student in (claim.label, claim.id, claim.name)
    }
    if len(found) > 1:
        raise CourseError(f"{student!r} could be {' or '.join(sorted(found))}.")
    return next(iter(found.values()), Claim(student))


def _outermost_export(entry: Entry) -> tuple[int, Export] | None:
    for depth, part in enumerate(entry.parts):
        export = exported(part)
        is_file = part.lower().endswith(".zip") or (entry.open and depth == len(entry.parts) - 1)
        if export and (is_file or export.claim.kind == claims.MOODLE):
            return depth, export
    return None


def _is_file(path: Parts, below: list[Entry]) -> bool:
    return below[0].parts == path and below[0].open is not None


def _claim_at(entry: Entry, depth: int) -> Claim:
    name = entry.parts[depth]
    if (entry.open and depth == len(entry.parts) - 1) or name.lower().endswith(".zip"):
        return Claim(os.path.splitext(name)[0].removesuffix(".ipynb"), kind=FILE)
    return Claim(name, kind=FOLDER)
