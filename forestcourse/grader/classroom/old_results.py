"""Start a ledger from a results folder of format 1, which held only the reports."""

import json
import re
from collections import defaultdict
from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.grader.classroom.catalogue import Scheme
from forestcourse.grader.classroom.claims import FILE, FOLDER, Claim, exported
from forestcourse.grader.classroom.ledger import GRADED, Attempt, Ledger
from forestcourse.grader.classroom.reading import NEXT_STEPS
from forestcourse.grader.classroom.reports import file_names
from forestcourse.grader.classroom.spreadsheets import Row, as_number, as_text, read_rows
from forestcourse.grader.mark.marking import PASSED, Mark

LABEL_WIDTH = 14  # of the feedback in format 1's results.json
GRADES = ["student", "assignment", "score", "max_score", "status", "detail", "file"]
TASKS = ["student", "assignment", "task", "score", "max_score", "status", "hint"]


def read_old_results(folder: Path) -> Ledger:
    ledger = Ledger(folder)
    grades = _rows(folder / "grades.csv", GRADES)
    tasks = defaultdict(list)
    for row in _rows(folder / "tasks.csv", TASKS):
        tasks[row["student"], row["assignment"]].append(row)
    names = file_names({row["student"] for row in grades})
    for row in grades:
        if not row["file"]:  # added by hand, and kept as such
            continue
        attempt = _attempt(row)
        if row["status"] == GRADED:
            feedback = folder / "gradescope" / names[row["student"]] / row["assignment"]
            own = tasks[row["student"], row["assignment"]]
            attempt.marks = _marks(own, feedback / "results.json")
            points = {mark.task: mark.points for mark in attempt.marks}
            ledger.schemes.setdefault(row["assignment"], Scheme(row["assignment"], points))
            score = as_text(round(float(sum(mark.score for mark in attempt.marks)), 2))
        else:
            score = "0" if row["score"] == "0" else ""  # which nobody chose
        ledger.attempts.append(attempt)
        ledger.written.append({name: row[name] for name in GRADES} | {"score": score})
        if row["score"]:
            last = ledger.last.setdefault(row["student"], {})
            last[row["assignment"]] = {"score": score, "file that counts": row["file"]}
    return ledger


def _rows(path: Path, needed: list[str]) -> list[Row]:
    header, rows = read_rows(path)
    if missing := [name for name in needed if name not in header]:
        raise CourseError(f"{path} has no column {missing[0]!r}. Is this a folder of results?")
    return rows


def _attempt(row: Row) -> Attempt:
    top, below, _ = row["file"].partition("/")
    attempt = Attempt(Claim(row["student"], kind=FOLDER if below else FILE), row["file"])
    attempt.assignment = row["assignment"]
    attempt.status = row["status"]
    export = exported(top)
    if export and export.claim.label == row["student"]:
        attempt.claim = export.claim
        if export.upload:
            attempt.upload = export.upload
            attempt.upload_name = top
            attempt.flagged_late = export.late
    if row["status"] != GRADED:
        attempt.problem = NEXT_STEPS.get(row["status"], row["detail"])
    if alike := re.search(r"Has the same code as (.+)\.$", row["detail"]):
        attempt.likeness = min(row["student"], alike[1])
    return attempt


def _marks(rows: list[Row], feedback: Path) -> list[Mark]:
    tests = json.loads(feedback.read_bytes())["tests"] if feedback.is_file() else []
    marks = []
    for index, row in enumerate(rows):
        test = tests[index] if len(tests) == len(rows) else {"name": row["task"], "output": ""}
        points = as_number(row["max_score"]) or 0.0
        mark = Mark(
            row["task"], test["name"], points, as_number(row["score"]) or 0.0, row["status"]
        )
        mark.details = _details(test["output"])
        mark.hint = row["hint"]
        mark.recognised = bool(mark.hint) and mark.status != PASSED
        marks.append(mark)
    return marks


def _details(output: str) -> list[tuple[str, str]]:
    details: list[tuple[str, str]] = []
    for line in output.splitlines()[1:]:
        label = line[:LABEL_WIDTH].strip()
        text = line[LABEL_WIDTH:]
        if not label and details:
            label, before = details.pop()
            text = f"{before}\n{text}"
        details.append((label, text))
    return [(label, text) for label, text in details if label != "Hint"]
