"""The two files that Canvas imports: a gradebook, and a zip of feedback."""

import json
import os
import re
from collections.abc import Iterator

from forestcourse.errors import CourseError
from forestcourse.grader.classroom.catalogue import Scheme
from forestcourse.grader.classroom.claims import squashed
from forestcourse.grader.classroom.course_file import Policy
from forestcourse.grader.classroom.feedback import as_page, as_text, zipped
from forestcourse.grader.classroom.roster import Roster
from forestcourse.grader.classroom.settling import WAITING, Grade
from forestcourse.grader.classroom.spreadsheets import as_csv, as_number

ASSIGNMENT_COLUMN = re.compile(r"(?P<title>.*) \(\d+\)", re.S)
THOUSANDS_MARK = re.compile(r"[.,\s](?=\d{3}[.,])")  # as in 1,000.00
EXCUSED = "EX"


def find_column(roster: Roster, policy: Policy, scheme: Scheme) -> str:
    titles = {
        name: found["title"]
        for name in roster.header
        if (found := ASSIGNMENT_COLUMN.fullmatch(name))
    }
    wanted = [policy.column] if policy.column else [policy.name, scheme.title]
    matches = [
        name
        for name, title in titles.items()
        if name in wanted or squashed(title) in map(squashed, wanted)
    ]
    if len(matches) != 1:
        raise CourseError(
            f"Say which column of {roster.path} is {policy.name}: in the course file, set `column` "
            f"to one of {', '.join(map(repr, titles)) or 'its assignments (it has none)'}."
        )
    return matches[0]


def gradebook(grades: list[Grade], roster: Roster, column: str) -> bytes:
    """Only students with a score: Canvas takes a blank for an order to erase the grade it has."""
    who = roster.header[: roster.header.index("Section") + 1]
    possible = as_number(THOUSANDS_MARK.sub("", roster.points_possible.get(column, "")))
    rows = []
    for grade in grades:
        is_excused = grade.person.row.get(column) == EXCUSED and not grade.is_overridden
        if grade.score is not None and grade.is_enrolled and not is_excused:
            rows.append([*(grade.person.row[name] for name in who), grade.scaled_to(possible)])
    points = [["    Points Possible", *[""] * (len(who) - 1), possible]] if possible else []
    return as_csv([*who, column], points + rows, for_excel=False)


def feedback(grades: list[Grade]) -> bytes | None:
    files = dict(_feedback_files(grades))
    return zipped(files) if files else None


def _feedback_files(grades: list[Grade]) -> Iterator[tuple[str, bytes]]:
    """Canvas gives the file the name of the student's upload, so it must be of the same kind."""
    for own in grades:
        grade = own.for_group or own  # Canvas shows it to the whole group
        attempts = [grade.attempt, *(attempt for attempt, _, _ in grade.others)]
        uploads = [attempt for attempt in attempts if attempt and attempt.upload_name]
        if not uploads or grade.status == WAITING or not own.is_enrolled:
            continue
        name = max(uploads, key=lambda attempt: attempt.upload).upload_name  # the one it still has
        text = as_text(grade)
        match os.path.splitext(name)[1].lower():
            case ".ipynb" | ".json":
                yield name, _as_notebook(text)
            case ".zip":
                yield name, zipped({"feedback.html": as_page([grade]).encode()})
            case ".html":
                yield name, as_page([grade]).encode()
            case ".py" | ".txt":
                yield name, "".join(f"# {line}\n" for line in text.splitlines()).encode()


def _as_notebook(text: str) -> bytes:
    indented = "".join(f"    {line}\n" for line in text.splitlines())  # so none of it is Markdown
    cell = {"cell_type": "markdown", "metadata": {}, "source": f"# Feedback\n\n{indented}"}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1).encode()
