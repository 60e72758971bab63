"""changes.csv: every change to a score or to an entry made by hand, and when it took effect."""

from datetime import datetime

from forestcourse.grader.classroom.claims import Claim
from forestcourse.grader.classroom.hand_marks import COMMENT, FILE, NOTE
from forestcourse.grader.classroom.ledger import Ledger, digest_of
from forestcourse.grader.classroom.settling import Grade
from forestcourse.grader.classroom.spreadsheets import Row, as_csv, as_number, as_text

HEADER = ["when", "student", "assignment", "what", "before", "after"]
STALE = (
    "marks.csv was filled in for earlier work, or other points. "
    "Check it, then change its note or a mark."
)


def record_changes(ledger: Ledger, grades: list[Grade]) -> list[list[str]]:
    """Add what differs from the last run to the ledger, and return it."""
    now = datetime.now().isoformat(" ", "seconds")
    states: dict[str, dict[str, Row]] = {}
    for grade in grades:
        person = grade.person
        states.setdefault(person.label, {})[grade.assignment] = _state(grade)
        for name in person.former_names:
            if former := ledger.last.pop(Claim(name, person.id).label, None):
                ledger.last[person.label] = former
    new = []
    for student in ledger.last | states if ledger.last else []:
        before = ledger.last.get(student, {})
        after = states.get(student, {})
        for assignment in before | after:
            old = before.get(assignment, {})
            current = after.get(assignment, {})
            for what in old | current:
                if old.get(what, "") != current.get(what, ""):
                    change = [what, old.get(what, ""), current.get(what, "")]
                    new.append([now, student, assignment, *change])
    ledger.last = states
    ledger.changes += new
    return new


def _entries(grade: Grade) -> Row:
    """7,5 and 7.50 are the same entry, whichever spreadsheet saved it."""
    numbers = {name: as_number(cell) for name, cell in grade.entries.items()}
    return {
        name: cell if numbers[name] is None else as_text(numbers[name])
        for name, cell in grade.entries.items()
    }


def _state(grade: Grade) -> Row:
    entries = {name: cell for name, cell in _entries(grade).items() if not name.startswith(NOTE)}
    file = grade.attempt.file if grade.attempt and grade.score is not None else ""
    return entries | {"score": as_text(grade.score), "file that counts": file}


def note_stale_marks(ledger: Ledger, grades: list[Grade]) -> None:
    """A mark given by hand stands when other work comes in, but the instructor must be told."""
    marked_on = {}
    for grade in grades:
        entries = _entries(grade)
        marks = [name for name in entries if not name.startswith((NOTE, COMMENT, FILE))]
        if not marks:
            continue
        is_only_written = all(name.startswith("mark: ") for name in marks)
        answers = [answer.answer for answer in grade.written]
        if is_only_written:
            work = digest_of([answers, grade.scheme.questions])
        else:
            work = digest_of([grade.attempt and grade.attempt.digest, grade.scheme.points])
        key = digest_of([grade.person.id or grade.person.label, grade.assignment, entries])
        marked_on[key] = ledger.marked_on.get(key, work)
        if marked_on[key] != work:
            grade.attention.append(STALE)
    ledger.marked_on = marked_on


def to_csv(ledger: Ledger) -> bytes:
    return as_csv(HEADER, ledger.changes)
