"""A solution notebook: its cells, its headings and the reference code that it defines."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from forestcourse.errors import CourseError
from forestcourse.grader.author.outline import sections, without_private_parts
from forestcourse.grader.run.cells import defines, new_namespace, run_cell, silence
from forestcourse.grader.run.history import HISTORY
from forestcourse.notebooks import read, tags_of

SOLUTION_ONLY = "solution"  # the tag of a cell that students do not get
LADDER = "ladder"  # the tag of a cell that holds a task's hints, which students get on request
BLOCK = re.compile(
    r"^(?P<indent> *)### BEGIN SOLUTION *\n(?P<solution>.*?)"
    r"(?:^ *### STARTER *\n(?P<starter>.*?))?^ *### END SOLUTION *$\n?",
    re.M | re.S,
)
MARKER = re.compile(r"#+ *((BEGIN|END) +SOLUTION|STARTER *$)", re.M | re.I)


def solved(source: str) -> str:
    """A cell as it stands once solved, without markers or starter code."""
    return BLOCK.sub(lambda block: block["solution"], source).rstrip()


def blanked(source: str) -> str:
    """A cell as it is handed out."""

    def starter(block: re.Match[str]) -> str:
        if MARKER.search(block["solution"]):
            return block[0]  # reported below
        if block["starter"] is not None:
            code = re.sub(r"^( *)# ?", r"\1", block["starter"], flags=re.M)
            return re.sub(r" +$", "", code, flags=re.M)
        return f"{block['indent']}# Your code here\n{block['indent']}raise NotImplementedError\n"

    blank = BLOCK.sub(starter, source)
    if MARKER.search(blank):
        raise CourseError(f"The solution markers in this cell do not pair up:\n{source}")
    return blank.rstrip()


class Solution:
    """`solution.entropy` is the reference's `entropy`. The notebook runs when first needed."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self.namespace_:
            raise AttributeError(f"{self._path.name} does not define {name}")
        return self.namespace_[name]

    # The trailing underscores keep these apart from names that a notebook defines.

    @cached_property
    def notebook_(self) -> Any:
        return without_private_parts(read(self._path), self._path.name)

    @cached_property
    def shared_cells_(self) -> list[Any]:
        cells = self.notebook_.cells
        return [cell for cell in cells if {SOLUTION_ONLY, LADDER}.isdisjoint(tags_of(cell))]

    @cached_property
    def namespace_(self) -> dict[str, Any]:
        namespace = new_namespace()
        for number, cell in enumerate(self.shared_cells_, 1):
            if cell.cell_type == "code":
                try:
                    with silence():
                        run_cell(cell.source, f"{self._path.name} cell {number}", namespace)
                except Exception as error:
                    raise CourseError(f"{self._path} raised {error!r} in\n{cell.source}") from error
        return namespace

    def locate_(self, name: str) -> tuple[str, str, float]:
        """The source of a task's cell, and the title and points in the heading above it."""
        for section in sections(self.shared_cells_):
            if BLOCK.search(section.code) and defines(section.code, name):
                return section.code, section.title, section.points
        raise CourseError(
            f"{self._path.name} needs a heading that ends in '(N points)', followed by a cell "
            f"that defines {name} and has solution markers."
        )

    @contextmanager
    def replaced_(self, cell: str) -> Iterator[dict[str, Any]]:
        """The reference's namespace, for a while with another version of one cell."""
        before = dict(self.namespace_)
        self.namespace_[HISTORY] = []  # as if the reference had never been there
        try:
            with silence():
                run_cell(cell, "variant", self.namespace_)
            yield self.namespace_
        finally:
            self.namespace_.clear()
            self.namespace_.update(before)
