"""Mark a task with the grader's own checker, and hand the mark to the page."""

from functools import cache
from pathlib import Path
from typing import Any

from forestcourse.grader.key import Key, practice_keys, read_key
from forestcourse.grader.mark import text_report
from forestcourse.grader.mark.marking import PASSED, UNTOUCHED, Ask, mark_task
from forestcourse.grader.run.cells import defines
from forestcourse.website.inpage.python.notebook import Cell, Notebook

OUTCOMES = {PASSED: "passed", UNTOUCHED: "untouched"}


def check(assignment: str, task: str, cells: list[Cell]) -> dict[str, Any]:
    mark = _mark(assignment, task, Notebook(cells).ask)
    *earlier, last = [cell["label"] for cell in cells if defines(cell["source"], task)] or [""]
    if earlier:
        note = f"`{task}` is defined in more than one cell. What counts is the last, {last}."
        mark["rows"].append({"label": "Note", "text": note, "isProse": True})
    return mark


def stopped(assignment: str, task: str, reason: str) -> dict[str, Any]:
    """The mark for code that the page could stop only by ending the worker."""
    return _mark(assignment, task, lambda request: {"stopped": reason})


@cache
def _key(assignment: str) -> Key:
    return read_key(practice_keys(Path.cwd())[assignment])


def _mark(assignment: str, name: str, ask: Ask) -> dict[str, Any]:
    key = _key(assignment)
    task = next(task for task in key.tasks if task.name == name)
    mark = mark_task(key, task, ask)
    rows = mark.details + ([("Hint", mark.hint)] if mark.hint else [])
    return {
        "score": mark.score,
        "outcome": OUTCOMES.get(mark.status, "failed"),
        "headline": text_report.headline(mark),
        "rows": [
            {"label": label, "text": text, "isProse": label in text_report.PROSE}
            for label, text in rows
        ],
    }
