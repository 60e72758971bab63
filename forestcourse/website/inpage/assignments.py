"""Work out what each cell of an assignment is for, and whether it can be done in the page."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from forestcourse.grader.key import Key, read_key
from forestcourse.grader.run.cells import defines
from forestcourse.lab.learner_notebook import as_written, for_learner
from forestcourse.notebooks import read
from forestcourse.website.inpage.needs import missing_packages, needs_of_cells
from forestcourse.website.inpage.roles import role_of

PANDAS_INPUT = re.compile(r'\{"(frame|series)":')  # as grader/mark/plain.py encodes them


@dataclass
class Cell:
    """A code cell."""

    source: str
    role: str  # see roles.py
    needs: list[str]  # the packages that it lacks in the page
    task: str | None = None
    points: float = 0


@dataclass
class Assignment:
    path: Path
    key: Key
    cells: list[Cell]

    @property
    def needs(self) -> list[str]:
        """The packages that the tasks or their checks lack in the page."""
        needs = missing_packages(self.key.public_code)
        needs.update(*(cell.needs for cell in self.cells if cell.role in ("given", "task")))
        if PANDAS_INPUT.search(json.dumps([task.cases for task in self.key.tasks])):
            needs.add("pandas")
        return sorted(needs)

    def for_page(self, first_cell: str) -> dict[str, Any]:
        """`first_cell` goes in front of a download, and is no part of the page."""
        return {
            "name": self.key.assignment,
            "notebook": for_learner(read(self.path)),
            "cells": [asdict(cell) for cell in self.cells],
            "firstCell": first_cell,
        }


def key_path(notebook: Path) -> Path:
    return notebook.parent / "checks" / f"{notebook.stem}.json"


def read_assignment(path: Path) -> Assignment | None:
    """The assignment whose notebook is at `path`, or None if that is any other page."""
    if path.suffix != ".ipynb" or not key_path(path).is_file():
        return None
    key = read_key(key_path(path))
    notebook = as_written(read(path))
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    cells = []
    for source, needs in zip(sources, needs_of_cells(sources), strict=True):
        role = role_of(source)
        if role == "experiment" and needs:
            role = "elsewhere"
        cells.append(Cell(source, role, sorted(needs)))
    for task in key.tasks:
        candidates = [c for c in cells if c.role == "given" and defines(c.source, task.name)]
        if candidates:
            cell = candidates[-1]
            cell.role = "task"
            cell.task = task.name
            cell.points = task.points
    return Assignment(path, key, cells)
