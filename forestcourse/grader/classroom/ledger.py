"""All that a results folder remembers, so that grading again adds to it and loses nothing."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from forestcourse.errors import CourseError
from forestcourse.files import write_whole
from forestcourse.grader.classroom.catalogue import Scheme
from forestcourse.grader.classroom.claims import MOODLE, Claim, exported
from forestcourse.grader.classroom.spreadsheets import Row
from forestcourse.grader.mark.marking import Mark

FORMAT = 2  # format 1 had no ledger: see old_results.py
KEPT = "kept"
LEDGER = Path(KEPT, "ledger.json")
GRADED, NO_NOTEBOOK, OTHER_ASSIGNMENT = "graded", "no notebook", "other assignment"
NOT_GRADED, NEEDS_A_FILE = "not graded", "needs a file"
MARK_FIELDS = ["task", "title", "points", "score", "status", "details", "hint", "recognised"]


@dataclass(eq=False)
class Attempt:
    """One file that somebody handed in."""

    claim: Claim
    file: str
    digest: str = ""  # of the file
    source: str = ""  # the folder or zip that it came in
    batch: int = 0  # sources are numbered in the order that they were read
    upload: int = 0  # Canvas's number and name for the file
    upload_name: str = ""
    flagged_late: bool | None = None  # by Canvas
    handed_in: str = ""  # in ISO form, if it is known
    is_after_worksheet: bool = False  # Moodle's worksheet still has the time of earlier work
    replaced: bool = False  # by a corrected file of the same name
    withdrawn: bool = False  # its source no longer has it
    assignment: str = ""
    status: str = GRADED
    problem: str = ""  # with the next step
    work: str = ""  # the name under which its code is kept, if it can be marked
    likeness: str = ""  # equal for equal code
    marks: list[Mark] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # to the written questions

    @property
    def name(self) -> str:
        return self.file.rpartition("/")[2]

    @property
    def own_name(self) -> str:
        """As its student knows it."""
        export = exported(self.upload_name or self.name)
        is_renamed = self.upload_name or (export and export.claim.kind == MOODLE)
        return export.own if export and is_renamed else self.name

    @property
    def is_exported(self) -> bool:
        return bool(self.upload_name) or self.claim.kind == MOODLE

    @property
    def is_imported(self) -> bool:
        """Read from results of format 1, which kept the marks but not the work."""
        return not self.batch


@dataclass
class Ledger:
    folder: Path
    settings: dict[str, Any] = field(default_factory=dict)  # options that hold for later runs too
    attempts: list[Attempt] = field(default_factory=list)
    strays: dict[str, list[str]] = field(default_factory=dict)  # files of nobody's, by source
    schemes: dict[str, Scheme] = field(default_factory=dict)
    written: list[Row] = field(default_factory=list)  # rows that we put in grades.csv
    last: dict[str, dict[str, Row]] = field(default_factory=dict)  # by student and assignment
    marked_on: dict[str, str] = field(default_factory=dict)  # which work a hand mark was given to
    entered: list[Row] = field(default_factory=list)  # the rows of marks.csv that had entries
    people: dict[str, dict[str, Any]] = field(default_factory=dict)  # as rosters had them, by ID
    changes: list[list[str]] = field(default_factory=list)

    def to_json(self) -> bytes:
        content = {"format": FORMAT, **asdict(self)}
        del content["folder"]
        for stored, attempt in zip(content["attempts"], self.attempts, strict=True):
            stored["marks"] = marks_to_json(attempt.marks)
        return json.dumps(content).encode()

    def relative(self, path: Path) -> str:
        """Paths are kept relative to the results, so that a course's folder can be moved."""
        try:
            return Path(os.path.relpath(path.resolve(), self.folder.resolve())).as_posix()
        except ValueError:  # on another drive
            return path.resolve().as_posix()

    def keep(self, kind: str, name: str, content: Any) -> None:
        write_whole(self.folder / KEPT / kind / f"{name}.json", json.dumps(content).encode())

    def kept(self, kind: str, name: str) -> Any:
        path = self.folder / KEPT / kind / f"{name}.json"
        return json.loads(path.read_bytes()) if path.exists() else None


def read_ledger(folder: Path) -> Ledger:
    path = folder / LEDGER
    try:
        content = json.loads(path.read_bytes())
        if content.pop("format") != FORMAT:
            raise CourseError(f"{folder} was written by a newer forestlib. Install that.")
        content["schemes"] = {name: Scheme(**s) for name, s in content["schemes"].items()}
        content["attempts"] = [
            Attempt(**a | {"claim": Claim(**a["claim"]), "marks": marks_from_json(a["marks"])})
            for a in content["attempts"]
        ]
        return Ledger(folder, **content)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise CourseError(
            f"{path} is damaged. Grade into a new folder, and copy marks.csv and seed.txt there."
        ) from None


def marks_to_json(marks: list[Mark]) -> list[dict[str, Any]]:
    return [{name: getattr(mark, name) for name in MARK_FIELDS} for mark in marks]


def marks_from_json(stored: list[dict[str, Any]]) -> list[Mark]:
    marks = [Mark(**mark) for mark in stored]
    for mark in marks:
        mark.details = [(label, text) for label, text in mark.details]
    return marks


def digest_of(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]
