"""Read a file that somebody handed in: a notebook under any name, or one exported as a script."""

import ast
import hashlib
import io
import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from forestcourse.grader.classroom.files import Entry
from forestcourse.grader.mark.notebook_file import NEWER, UNKNOWN, Unusable, identify, read_work
from forestcourse.grader.mark.wording import clip

MAY_BE_WORK = ("", ".ipynb", ".py", ".zip", ".txt", ".json")
CELL_MARK = re.compile(r"^# ?(?:In ?\[[^]\n]*\]:|%%(?: .*)?)[ \t]*$", re.M)
BEFORE_A_DEFINITION = re.compile(r"(?<=\n\n)(?=def |class |@)")
SAVE_AGAIN = "Open the notebook, save it as an .ipynb file and hand that in."
NEXT_STEPS = {
    "damaged": "The file is not a whole notebook: the upload may have been cut short. "
    + SAVE_AGAIN,
    "empty": f"The file holds no code. {SAVE_AGAIN}",
    "oversized": "The file is too large. Clear the notebook's outputs, and hand it in again.",
    "not a file": "This is a link or a special file. Hand in the notebook itself.",
}
BAD_ZIP = "The zip could not be opened. Hand in the notebook itself, with any files that it needs."


@dataclass
class Reading:
    digest: str = ""  # of the file
    cells: list[str] = field(default_factory=list)  # the code
    text: list[str] = field(default_factory=list)  # every cell, for the written answers
    assignment: str = ""
    status: str = ""  # why it cannot be marked, if so
    problem: str = ""
    is_work: bool = False  # it is meant as somebody's notebook, and is not just another file
    is_script: bool = False


def read(entry: Entry, known: Collection[str], tasks_of: Callable[[str], list[str]]) -> Reading:
    reading = Reading(is_work=entry.suffix in (".ipynb", ".zip"), is_script=entry.suffix == ".py")
    if entry.open is None or entry.suffix not in MAY_BE_WORK:
        return Reading(status="no notebook")
    try:
        content = entry.read()
        reading.digest = hashlib.sha256(content).hexdigest()
        notebook = _as_notebook(content) if reading.is_script else content
        work = read_work(io.BytesIO(notebook))
        reading.cells = work.cells
        reading.text = [_text(cell) for cell in json.loads(notebook)["cells"]]
        reading.is_work = bool(work.assignment) or not reading.is_script
        reading.assignment = identify(work, known, tasks_of)
    except Unusable as problem:
        reading.status = problem.status
        reading.is_work |= problem.status == NEWER
        reading.problem = NEXT_STEPS.get(problem.status) or clip(str(problem))
        if problem.status == UNKNOWN:
            reading.problem += " Is it the right notebook?"
        if entry.suffix == ".zip":
            reading.problem = BAD_ZIP
    return reading


def _text(cell: dict[str, object]) -> str:
    source = cell.get("source")
    lines = source if isinstance(source, list) else [source or ""]
    return "".join(map(str, lines)).encode(errors="replace").decode()


def _as_notebook(script: bytes) -> bytes:
    """Cut into cells, so that one syntax error does not cost every task."""
    code = script.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    cells = CELL_MARK.split(code)
    if len(cells) == 1:
        try:
            ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            cells = BEFORE_A_DEFINITION.split(code)
    return json.dumps({"cells": [{"cell_type": "code", "source": c} for c in cells]}).encode()
