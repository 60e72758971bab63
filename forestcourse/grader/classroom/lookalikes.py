"""Tell Canvas's file names from those, such as ml_1_2027_ana, that students make up."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from forestcourse.grader.classroom.claims import (
    CANVAS,
    HOLDS_A_CLASS,
    UPLOADED_AGAIN,
    Claim,
    Export,
    gist,
)
from forestcourse.grader.classroom.files import Entry
from forestcourse.grader.classroom.reading import Reading
from forestcourse.grader.classroom.roster import Roster

COURSEWORK = re.compile(r"(hw|homework|lab|assignment|exercise|week|task|pset|project)\d*", re.I)
HARDLY_A_NAME = re.compile("[a-z]{0,2}", re.I)
MOST_UPLOADS = 3  # of notebooks with unlike names, before a roster must bear the student out

Named = dict[Entry, tuple[int, Export]]  # with the depth of the name in the entry's path


@dataclass
class Lookalikes:
    read: Callable[[Entry], Reading]
    roster: Roster | None
    known: dict[Claim, set[str]]  # from earlier runs, with their files' names
    doubts: list[str] = field(default_factory=list)

    def among(self, named: Named, everything: list[Entry]) -> set[Entry]:
        """Those of the entries with names of Canvas's pattern that did not come from Canvas."""
        exports = {entry: export for entry, (_, export) in named.items()}
        real = exports.keys() - _sharing_a_number(exports)
        confirmed = {entry for entry in real if self._is_confirmed(exports[entry].claim)}
        real = {entry for entry in real if not COURSEWORK.fullmatch(exports[entry].claim.name)}

        claims = {exports[entry].claim for entry in real}
        folders = {entry: entry.parts[: named[entry][0]] for entry in real}
        is_most = 2 * self._count_work(real) > self._count_work(everything)
        is_class = is_most and len({claim.name for claim in claims}) > 1
        share_a_folder = is_most and len(claims) > len(set(folders.values()))
        if not (is_class or share_a_folder):  # then a folder above them may be a student's
            real = {entry for entry in real if all(map(HOLDS_A_CLASS.fullmatch, folders[entry]))}

        by_id: dict[str, dict[Entry, Export]] = defaultdict(dict)
        for entry in sorted(real - confirmed, key=lambda entry: entry.parts):
            by_id[exports[entry].claim.id][entry] = exports[entry]
        for uploads in by_id.values():
            if rivals := self._unlikely_uploads(uploads, is_class):
                real -= uploads.keys()  # and so go by the roster, if there is one
                if not self.roster:
                    self.doubts.append(
                        f"{' and '.join(rivals[: MOST_UPLOADS + 1])} could be one student's "
                        "uploads to Canvas, or several students' files."
                    )
        return exports.keys() - real - confirmed

    def _count_work(self, entries: Iterable[Entry]) -> int:
        return sum(self.read(entry).is_work for entry in entries)

    def _is_confirmed(self, claim: Claim) -> bool:
        if self.roster:
            return bool(self.roster.owners(claim))
        names = {other.name for other in self.known if other.kind == CANVAS}
        return claim in self.known and len(names) > 1

    def _unlikely_uploads(self, uploads: dict[Entry, Export], is_class: bool) -> list[str]:
        """Notebooks with unlike names under one ID, unless all else says that it is a student's."""
        claims = {export.claim for export in uploads.values()}
        paths = {own: own for claim in claims for own in self.known.get(claim, [])}
        for entry, export in uploads.items():
            if self.read(entry).is_work and not self.read(entry).is_script:
                paths[export.own] = entry.path
        notebooks = {gist(UPLOADED_AGAIN.sub("", own)): path for own, path in paths.items()}
        claim, *others = claims
        is_student = is_class and not others and not HARDLY_A_NAME.fullmatch(claim.name)
        likely = MOST_UPLOADS if is_student else 1
        return list(notebooks.values()) if len(notebooks) > likely else []


def _sharing_a_number(exports: dict[Entry, Export]) -> set[Entry]:
    """In Canvas, no two files have one number."""
    names = defaultdict(set)
    for export in exports.values():
        names[export.upload].add(export.own)
    return {entry for entry, one in exports.items() if one.upload and len(names[one.upload]) > 1}
