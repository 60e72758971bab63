"""Find the checks of the edition in which a notebook was handed out.

When an assignment's tasks are replaced, its old solution, checks and key are frozen under their own
names, in a folder `edition-N` beside today's.
"""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from forestcourse.grader.key import read_key
from forestcourse.grader.mark.notebook_file import CHECKER_LINE
from forestcourse.grader.run.cells import defines

FIRST = 1  # the edition of a notebook whose `Checker` line names none
STATED = re.compile(r"[^)]*\bedition *= *(\d{1,9})")


def earlier_editions(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"edition-*/{path.name}"))


def in_edition(path: Path, edition: int) -> Path:
    """The frozen counterpart of a solution or key, or the file itself if it is still current."""
    frozen = path.parent / f"edition-{edition}" / path.name
    return frozen if frozen.is_file() else path


def _tasks_in_key(path: Path) -> list[str]:
    return [task.name for task in read_key(path).tasks]


def for_notebook(
    path: Path, cells: list[str], tasks_in: Callable[[Path], Iterable[str]] = _tasks_in_key
) -> Path:
    """The edition that the notebook states or, failing that, most of whose tasks it defines."""
    earlier = earlier_editions(path)
    if not earlier:
        return path
    code = "\n".join(cells)
    if line := CHECKER_LINE.search(code):
        stated = STATED.match(code, line.end())
        return in_edition(path, int(stated[1]) if stated else FIRST)
    return max([path, *earlier], key=lambda one: sum(defines(code, t) for t in tasks_in(one)))
