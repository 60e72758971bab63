"""grades.csv, and the edits that people make in it although marks.csv is the place for them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from forestcourse.errors import CourseError
from forestcourse.grader.classroom.hand_marks import OVERRIDE, Sheet
from forestcourse.grader.classroom.ledger import Ledger
from forestcourse.grader.classroom.settling import Grade
from forestcourse.grader.classroom.spreadsheets import Row, as_csv, as_number, as_text, read_rows

GRADES = "grades.csv"
COLUMNS = ["student", "assignment", "score", "max_score", "status", "detail", "file", "id"]

RowKey = tuple[str, str, str]


def _key(row: Row) -> RowKey:
    return row["student"].lstrip("0"), row["assignment"], row["file"]  # Excel drops such zeros


def _is_same(one: str, other: str) -> bool:
    return one == other or as_number(one) == as_number(other) is not None


def rows_of(grades: list[Grade]) -> list[Row]:
    return [row for grade in grades for row in _rows(grade)]


def _rows(grade: Grade) -> Iterator[Row]:
    def row(file: str, status: str, detail: str, score: float | None) -> Row:
        out_of = None if score is None else grade.max_score
        cells = [grade.person.label, grade.assignment, score, out_of, status, detail, file]
        return dict(zip(COLUMNS, map(as_text, [*cells, grade.person.id]), strict=True))

    shared = [f"Has the same code as {grade.same_code_as}."] if grade.same_code_as else []
    detail = " ".join(grade.notes + grade.attention + shared)
    yield row(grade.attempt.file if grade.attempt else "", grade.status, detail, grade.score)
    for attempt, status, note in grade.others:
        yield row(attempt.file, status, note, None)


@dataclass
class Edits:
    scores: list[Row] = field(default_factory=list)  # rows whose score was changed
    cells: dict[RowKey, Row] = field(default_factory=dict)  # remarks, and columns of one's own
    added: list[Row] = field(default_factory=list)
    header: list[str] = field(default_factory=lambda: list(COLUMNS))

    def move_scores_to(self, sheet: Sheet, ledger: Ledger) -> None:
        """A changed score becomes an override, where every later run will find it."""
        for edited in self.scores:
            student = edited["student"]
            assignment = edited["assignment"]
            score = edited["score"]
            where = f"In {ledger.folder / GRADES}, the score of {student}"
            if as_number(score) is None:
                raise CourseError(f"{where} was changed to {score!r}, which is not a number.")
            row = sheet.find(student, edited.get("id", ""), assignment)
            before = ledger.last.get(student, {}).get(assignment, {}).get(OVERRIDE, "")
            if not any(_is_same(row.get(OVERRIDE, ""), known) for known in (before, score)):
                raise CourseError(f"{where} was changed, and so was their override in marks.csv.")
            sheet.enter(row, OVERRIDE, score)

    def to_csv(self, rows: list[Row]) -> bytes:
        ours = {_key(row) for row in rows}
        by_student: dict[tuple[str, str], Row] = {}
        for key, cells in self.cells.items():
            if key not in ours:  # another file counts now
                by_student[key[:2]] = cells
        kept = [row | self.cells.get(_key(row), by_student.get(_key(row)[:2], {})) for row in rows]
        kept += [row for row in self.added if _key(row) not in ours]
        return as_csv(self.header, ([row.get(name, "") for name in self.header] for row in kept))


def read_edits(ledger: Ledger) -> Edits:
    path = ledger.folder / GRADES
    edits = Edits()
    if not path.exists():
        return edits
    header, rows = read_rows(path)
    if missing := [
        name for name in ("student", "assignment", "score", "file") if name not in header
    ]:
        raise CourseError(f"{path} has lost its column {missing[0]!r}. Delete it to get a new one.")
    own = [name for name in header if name not in COLUMNS]
    edits.header += own
    written = defaultdict(list)
    for row in ledger.written:
        written[_key(row)].append(row)
    students = {key[:2] for key in written}
    for row in rows:
        versions = written.get(_key(row))
        if not versions:
            if _key(row)[:2] in students:
                raise CourseError(
                    f"{path} has a row for {row['student']} that the last run did not write. "
                    "Enter changes in marks.csv, and delete grades.csv to get a new one."
                )
            edits.added.append(row)
            continue
        if not any(_is_same(row["score"], version["score"]) for version in versions):
            edits.scores.append(row | {"student": versions[0]["student"]})
        cells = {name: row[name] for name in own if row[name]}
        if all(
            row.get("detail", "") not in ("", version["detail"].strip()) for version in versions
        ):
            cells["detail"] = row["detail"]
        if cells:
            edits.cells[_key(row)] = cells
    return edits
