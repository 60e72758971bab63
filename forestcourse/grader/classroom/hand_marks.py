"""marks.csv: what an instructor enters by hand, which outlasts every regrade."""

import difflib
from dataclasses import dataclass, field
from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.grader.classroom.catalogue import Scheme
from forestcourse.grader.classroom.spreadsheets import Row, as_csv, as_number, read_rows

SHEET = "marks.csv"
WHO = ["student", "id", "assignment"]
OVERRIDE, COMMENT, DAYS_LATE, FILE, NOTE = "override", "comment", "days late", "file", "note"
MOST_DAYS = 1000
FAILED_FORMULAS = ("#NAME?", "#VALUE!", "#REF!")  # all that Excel saves of "- unclear"


def mark_column(question: str) -> str:
    return f"mark: {question}"


def comment_column(question: str) -> str:
    return f"comment: {question}"


def task_column(task: str) -> str:
    return f"task: {task}"


def columns(scheme: Scheme) -> dict[str, float | None]:
    """Each with the largest number that it can hold, or None if it holds text."""
    found: dict[str, float | None] = {}
    for question, points in scheme.questions.items():
        found[mark_column(question)] = points
        found[comment_column(question)] = None
    found |= {OVERRIDE: scheme.points or float("inf"), COMMENT: None}
    found |= {DAYS_LATE: MOST_DAYS, FILE: None}
    tasks = scheme.tasks | scheme.retired
    found |= {task_column(task): points for task, points in tasks.items()}
    return found | {NOTE: None}


def entries_of(row: Row) -> Row:
    return {name: cell for name, cell in row.items() if cell and name not in WHO}


@dataclass
class Sheet:
    path: Path
    header: list[str] = field(default_factory=lambda: list(WHO))
    rows: list[Row] = field(default_factory=list)
    is_changed: bool = False  # otherwise the file is left just as the instructor saved it
    students: set[str] = field(default_factory=set)  # and groups: whose rows are nobody else's
    remembered: list[Row] = field(default_factory=list)  # the last run's rows
    _claimed: set[int] = field(default_factory=set)

    def row(self, student: str, id: str, assignment: str, scheme: Scheme) -> Row:
        """A student's or group's row, added if there is none, with its entries checked."""
        allowed = columns(scheme)
        if new := [name for name in allowed if name not in self.header]:
            self.header += new
            self.is_changed = True
        row = self.find(student, id, assignment)
        self._claimed.add(_identity(row))
        self._put_back(row, allowed)
        self.enter(row, "student", student)  # which may have changed
        for name, cell in entries_of(row).items():
            self._check(student, name, cell, allowed)
        return row

    def find(self, student: str, id: str, assignment: str) -> Row:
        own = [row for row in self.rows if row["assignment"] == assignment]
        found = [row for row in own if row["student"] == student]
        spare = [row for row in own if row["student"] not in self.students]
        found = found or [row for row in spare if id and row["id"] == id]  # after a change of name
        found = found or [row for row in spare if row["student"] == student.lstrip("0")]  # Excel's
        if not found:
            found = [{"student": student, "id": id, "assignment": assignment}]
            self.rows += found
            self.is_changed = True
        filled = [row for row in found if entries_of(row)]
        if len(filled) > 1:
            raise CourseError(f"{self.path} has two rows for {student}. Keep one.")
        return (filled or found)[0]

    def _put_back(self, row: Row, allowed: dict[str, float | None]) -> None:
        """An entry is taken back by emptying its cell, never by losing its row or column."""
        for old in self.remembered:
            if (old["student"], old["assignment"]) == (row["student"], row["assignment"]):
                for name in old.keys() & allowed.keys() - row.keys():
                    self.enter(row, name, old[name])

    def _check(self, student: str, name: str, cell: str, allowed: dict[str, float | None]) -> None:
        where = f"In {self.path}, {student} has {cell[:40]!r} under {name!r}"
        if name not in allowed and not name.casefold().startswith(NOTE):
            near = difflib.get_close_matches(name, allowed, n=1)
            remedy = f"Change its heading to {near[0]!r}" if near else "Move the entry"
            raise CourseError(
                f"{where}, which is not a column of this assignment. {remedy}, or start "
                f"the column's name with '{NOTE}' to keep it for yourself."
            )
        if cell in FAILED_FORMULAS and not name.casefold().startswith(NOTE):
            raise CourseError(
                f"{where}: the spreadsheet took it for a formula. Type it again, with ' before it."
            )
        largest = allowed.get(name)
        number = as_number(cell)
        if largest is not None and (number is None or number > largest):
            raise CourseError(f"{where}, which must be a number from 0 to {largest:g}.")

    def enter(self, row: Row, name: str, cell: str) -> None:
        self.is_changed |= row.get(name, "") != cell
        row[name] = cell

    def require_all_used(self) -> None:
        """An entry for somebody who is not there must not be passed over in silence."""
        for row in self.rows:
            if _identity(row) not in self._claimed and entries_of(row):
                if not row["student"]:
                    raise CourseError(f"{self.path} has a row that names no student. Delete it.")
                raise CourseError(
                    f"{self.path} has entries for {row['student']!r} in {row['assignment']!r}, "
                    "which matches no student in these results. Correct the row, or empty it."
                )

    def filled_rows(self) -> list[Row]:
        return [row for row in self.rows if entries_of(row)]

    def to_csv(self) -> bytes:
        rows = [row for row in self.rows if _identity(row) in self._claimed]
        return as_csv(self.header, ([row.get(name, "") for name in self.header] for row in rows))


def _identity(row: Row) -> int:
    return id(row)


def read_sheet(folder: Path) -> Sheet:
    path = folder / SHEET
    if not path.exists():
        return Sheet(path, is_changed=True)
    header, rows = read_rows(path)
    if missing := [name for name in WHO if name not in header]:
        raise CourseError(f"{path} has lost its column {missing[0]!r}.")
    return Sheet(path, header, rows)
