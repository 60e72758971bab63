"""Make what students get from a solution notebook: their notebook and its practice key."""

import copy
import hashlib
import json
import re
from pathlib import Path
from typing import Any

import nbformat

from forestcourse.errors import CourseError
from forestcourse.grader.author.ladder import LINK_INTO_BOOK
from forestcourse.grader.author.solution import BLOCK, MARKER, blanked
from forestcourse.grader.authoring import Assignment
from forestcourse.grader.key import FORMAT, Key
from forestcourse.notebooks import KERNEL, LANGUAGE, read, store


def student_notebook(assignment: Assignment, beside_book: bool = True) -> Any:
    """The solution without its solutions, worked explanations or outputs."""
    cells = []
    for original in assignment.solution.shared_cells_:
        cell = copy.deepcopy(original)
        cell.metadata = {"tags": tags} if (tags := original.metadata.get("tags")) else {}
        if cell.cell_type == "code":
            cell.update(source=blanked(cell.source), outputs=[], execution_count=None)
        elif MARKER.search(cell.source):
            raise CourseError(
                f"Markers work only in code. Tag this cell `solution`:\n{cell.source}"
            )
        elif not beside_book:
            cell.source = LINK_INTO_BOOK.sub(r"\1", cell.source)
        cells.append(cell)
    _require_its_checks(assignment)
    stamp = {"assignment": assignment.name, "format": FORMAT, "handed_out": digest(cells)}
    metadata = {"forestcourse": stamp, "kernelspec": KERNEL, "language_info": LANGUAGE}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def _require_its_checks(assignment: Assignment) -> None:
    code = [cell.source for cell in assignment.solution.shared_cells_ if cell.cell_type == "code"]
    lines = [f'check = Checker("{assignment.name}", format={FORMAT})']
    lines += [f'check("{name}")' for name in assignment.tasks]
    for line in lines:
        if not any(re.search(re.escape(line).replace('"', "[\"']"), source) for source in code):
            raise CourseError(f"{assignment.name}.ipynb needs a cell with the line {line}")
    task_cells = sorted(assignment.solution.locate_(name)[0] for name in assignment.tasks)
    if task_cells != sorted(source for source in code if BLOCK.search(source)):
        raise CourseError(f"In {assignment.name}.ipynb, each cell with markers must be one task.")


def digest(cells: list[Any]) -> str:
    """Tells whether cells have been edited, whatever running them has added."""
    content = [(cell.cell_type, cell.source, cell.metadata.get("tags", [])) for cell in cells]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def hand_out(assignment: Assignment, key: Key, folder: Path, beside_book: bool = True) -> Path:
    """Write the student notebook and its practice key, unless that would replace someone's work."""
    path = folder / f"{assignment.name}.ipynb"
    if path.exists():
        old = read(path)
        if old.metadata.get("forestcourse", {}).get("handed_out") != digest(old.cells):
            raise CourseError(f"{path} has been edited, so it is left alone. Move it away first.")
    notebook = student_notebook(assignment, beside_book)
    (folder / "checks").mkdir(parents=True, exist_ok=True)
    (folder / "checks" / f"{assignment.name}.json").write_bytes(key.to_json().encode())
    store(notebook, path)
    return path
