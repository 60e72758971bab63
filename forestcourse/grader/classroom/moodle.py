"""The two files that Moodle imports: a grading worksheet, and a zip of feedback."""

from forestcourse.grader.classroom.claims import words
from forestcourse.grader.classroom.feedback import as_page, zipped
from forestcourse.grader.classroom.roster import Roster
from forestcourse.grader.classroom.settling import WAITING, Grade
from forestcourse.grader.classroom.spreadsheets import as_csv, as_number

KEPT_COLUMNS = ["identifier", "full name", "grade", "maximum grade", "last modified (grade)"]


def worksheet(grades: list[Grade], roster: Roster) -> bytes:
    """Without the column of comments, which would overwrite any that were typed into Moodle."""
    spelled = {name.casefold(): name for name in roster.header}
    header = [spelled[name] for name in KEPT_COLUMNS if name in spelled]
    rows = []
    for grade in grades:
        if grade.is_enrolled:
            row = grade.person.row
            score = grade.scaled_to(as_number(row[spelled["maximum grade"]]))
            rows.append([score if name == spelled["grade"] else row[name] for name in header])
    return as_csv(header, rows, for_excel=False)


def feedback(grades: list[Grade]) -> bytes:
    files = {}
    for grade in grades:
        if grade.is_enrolled and grade.status != WAITING and (grade.attempt or grade.entries):
            # Moodle splits the name at underscores, and goes by the number alone.
            name = " ".join(words(grade.person.name))[:40].strip() or "participant"
            path = f"{name}_{grade.person.id}_assignfeedback_file_feedback.html"
            files[path] = as_page([grade]).encode()
    return zipped(files)
