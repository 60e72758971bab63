"""Make what students get from a solution notebook: their notebook and its practice key."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat

from forestcourse.errors import CourseError
from forestcourse.grader.author.data_files import data_files
from forestcourse.grader.author.ladder import LINK_INTO_BOOK
from forestcourse.grader.author.outline import as_handed_out, written_questions
from forestcourse.grader.author.solution import BLOCK, MARKER, SOLUTION_ONLY, blanked
from forestcourse.grader.authoring import Assignment
from forestcourse.grader.key import FORMAT, Key
from forestcourse.grader.run.companions import pack, unpack
from forestcourse.notebooks import KERNEL, LANGUAGE, read, store, tags_of


def student_notebook(assignment: Assignment, beside_book: bool = True) -> Any:
    """The solution without its solutions, worked explanations or outputs."""
    for cell in assignment.solution.shared_cells_:
        _refuse_if_meant_to_be_private(cell)
    cells = []
    for cell in as_handed_out(assignment.solution.shared_cells_):
        cell.metadata = {"tags": tags} if (tags := tags_of(cell)) else {}
        if cell.cell_type == "code":
            cell.update(source=blanked(cell.source), outputs=[], execution_count=None)
        elif MARKER.search(cell.source):
            raise CourseError(f"The solution markers in this cell do not pair up:\n{cell.source}")
        elif not beside_book:
            cell.source = LINK_INTO_BOOK.sub(r"\1", cell.source)
        _drop_unused_pictures(cell)
        cells.append(cell)
    _require_its_checks(assignment)
    stamp = {"assignment": assignment.name, "format": FORMAT, "handed_out": digest(cells)}
    metadata = {"forestcourse": stamp, "kernelspec": KERNEL, "language_info": LANGUAGE}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def _drop_unused_pictures(cell: Any) -> None:
    """Those of a model answer stay attached when its text has gone."""
    for name in list(cell.get("attachments", [])):
        if f"attachment:{unquote(name)}" not in unquote(cell.source):
            del cell.attachments[name]


def _refuse_if_meant_to_be_private(cell: Any) -> None:
    is_mistagged = any(tag.casefold().removesuffix("s") == SOLUTION_ONLY for tag in tags_of(cell))
    is_nbgraders = cell.metadata.get("nbgrader", {}).get("solution")
    if is_mistagged or (is_nbgraders and not MARKER.search(cell.source)):
        raise CourseError(
            "This cell seems to hold a solution, and students would get it. Put it between "
            f"solution markers, or tag it {SOLUTION_ONLY!r}, spelt just so:\n{cell.source}"
        )


def _require_its_checks(assignment: Assignment) -> None:
    code = [cell.source for cell in assignment.solution.shared_cells_ if cell.cell_type == "code"]
    lines = [f'check = Checker("{assignment.name}", format={FORMAT})']
    lines += [f'check("{name}")' for name, task in assignment.tasks.items() if task.feedback]
    for whole in lines:
        line = whole.removesuffix(")")  # more arguments, such as an edition, may follow
        if not any(re.search(re.escape(line).replace('"', "[\"']"), source) for source in code):
            raise CourseError(f"{assignment.name}.ipynb needs a cell with the line {whole}")
    task_cells = sorted(assignment.solution.locate_(name)[0] for name in assignment.tasks)
    if task_cells != sorted(source for source in code if BLOCK.search(source)):
        raise CourseError(f"In {assignment.name}.ipynb, each cell with markers must be one task.")


def digest(cells: list[Any]) -> str:
    """Tells whether cells have been edited, whatever running them has added."""
    content = [(cell.cell_type, cell.source, tags_of(cell)) for cell in cells]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def practice_key(assignment: Assignment, key: Key) -> Key:
    """The key without the answers that get no feedback, which could be found by trying."""
    tasks = [task for task in key.tasks if assignment.tasks[task.name].feedback]
    later = {task.title: task.points for task in key.tasks if task not in tasks}
    questions = written_questions(assignment.solution.shared_cells_)
    return replace(key, tasks=tasks, marked_later=later | {q.title: q.points for q in questions})


def hand_out(assignment: Assignment, key: Key, folder: Path, beside_book: bool = True) -> Path:
    """Write the student notebook and its practice key, unless that would replace someone's work."""
    path = folder / f"{assignment.name}.ipynb"
    if path.exists():
        old = read(path)
        if old.metadata.get("forestcourse", {}).get("handed_out") != digest(old.cells):
            raise CourseError(f"{path} has been edited, so it is left alone. Move it away first.")
    notebook = student_notebook(assignment, beside_book)
    files = data_files(assignment)
    for name, content in files.items():
        if (folder / name).exists() and pack((folder / name).read_bytes()) != content:
            raise CourseError(f"{folder / name} differs from {assignment.name}'s. Move it away.")
    unpack(files, folder)
    (folder / "checks").mkdir(parents=True, exist_ok=True)
    key = practice_key(assignment, key)
    (folder / "checks" / f"{assignment.name}.json").write_bytes(key.to_json().encode())
    store(notebook, path)
    return path
