"""Get the code out of a notebook that somebody handed in, and tell which assignment it is."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import IO, Any

from forestcourse.errors import CourseError
from forestcourse.grader.key import FORMAT, require_format
from forestcourse.grader.run.cells import defines

LARGEST_FILE = 50 * 2**20
LONGEST_CODE = 2**20
CHECKER_LINE = re.compile(
    r"""^check *= *Checker\(\s*["']([^"'\n]+)["'](?:,\s*format *= *(\d{1,9}))?""", re.M
)
IS_CODE = {"code": True, "markdown": False, "raw": False}  # any other kind of cell is damage
UNKNOWN, NEWER = "unknown assignment", "newer format"


class Unusable(CourseError):
    """A file that cannot be marked: a short status, and a message that says why."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class Work:
    cells: list[str]  # the code cells
    assignment: str  # as the notebook states it, if it does


def read_work(stream: IO[bytes]) -> Work:
    data = stream.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise Unusable("oversized", f"The file is over {LARGEST_FILE >> 20} MB. Clear its outputs.")
    if not data.strip():
        raise Unusable("empty", "The file is empty.")
    try:
        notebook = json.loads(data)
        cells = ["".join(c["source"]) for c in notebook["cells"] if IS_CODE[c["cell_type"]]]
    except (ValueError, RecursionError) as error:
        raise Unusable("damaged", f"The file is not a whole notebook. {error}") from None
    except (KeyError, TypeError):
        raise Unusable("damaged", "The file is JSON, but not a version 4 notebook.") from None
    if sum(map(len, cells)) > LONGEST_CODE:
        raise Unusable("oversized", f"The notebook has over {LONGEST_CODE >> 20} MB of code.")
    if not any(map(str.strip, cells)):
        raise Unusable("empty", "The notebook has no code.")
    assignment, number = _stamp(notebook, cells)
    try:
        require_format(number, "The notebook")
    except CourseError as error:
        raise Unusable(NEWER, str(error)) from None
    return Work(cells, assignment)


def _stamp(notebook: Any, cells: list[str]) -> tuple[str, int]:
    """The code comes first: editors drop metadata, and it lingers in a notebook used again."""
    for source in cells:
        if line := CHECKER_LINE.search(source):
            return line[1], int(line[2] or FORMAT)
    match notebook:
        case {"metadata": {"forestcourse": {"assignment": str(name), "format": int(number)}}}:
            return name, number
    return "", FORMAT


def identify(work: Work, known: Collection[str], tasks_of: Callable[[str], list[str]]) -> str:
    """The assignment that the notebook names or, failing that, most of whose tasks it defines."""
    if work.assignment in known:
        return work.assignment
    if work.assignment:
        raise Unusable(UNKNOWN, f"There are no checks here for {work.assignment[:80]!r}.")
    code = "\n".join(work.cells)
    likely = [
        name
        for name in known
        if 2 * sum(defines(code, task) for task in tasks_of(name)) > len(tasks_of(name))
    ]
    if len(likely) != 1:
        raise Unusable(UNKNOWN, "The notebook has no `check = Checker(...)` line to identify it.")
    return likely[0]
