"""The code that a lesson lists is code that its own examples run, compiled or not.

Each lesson is run on a copy of forestlib in which every function first marks itself as run.
"""

import ast
import json
import re
import shutil
from itertools import count
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

import forestlib
from forestcourse.notebooks import read, run
from forestcourse.workspace import BOOK

pytestmark = pytest.mark.slow

LESSONS = [
    path for path in sorted(BOOK.glob("chapters/*.ipynb")) if b"show_source(" in path.read_bytes()
]


def add_marks(source, numbers):
    module = ast.parse(source)
    for node in list(ast.walk(module)):
        if isinstance(node, ast.FunctionDef):
            mark = ast.parse(f"mark_as_run({next(numbers)})").body[0]
            node.body.insert(bool(ast.get_docstring(node)), mark)
    first = bool(ast.get_docstring(module)) + ("from __future__" in source)
    module.body.insert(first, ast.parse("from run_marks import mark_as_run").body[0])
    return ast.unparse(module)


@pytest.fixture(scope="module")
def marked_library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marked")
    original = Path(forestlib.__file__).parent
    shutil.copytree(original, folder / "forestlib", ignore=shutil.ignore_patterns("__pycache__"))
    numbers = count()
    for path in folder.rglob("*.py"):
        path.write_text(add_marks(path.read_text("utf-8"), numbers), "utf-8")
    shutil.copy(Path(__file__).with_name("run_marks.py"), folder)
    return folder


def listed_but_never_run(cells, page, marked_library):
    """The names in the cells' listings that do not run. What only a claim runs does not count."""
    sources = [f"import sys\nsys.path.insert(0, {str(marked_library)!r})\nimport run_marks"]
    for cell in cells:
        if "claim" in cell.metadata.get("tags", []):
            keep = "marks_before_claim = run_marks.has_run.copy()"
            sources += [keep, cell.source, "run_marks.has_run[:] = marks_before_claim"]
        else:
            sources.append(cell.source)
    sources.append("print(run_marks.has_run.nonzero()[0].tolist())")
    notebook = run(new_notebook(cells=[new_code_cell(source) for source in sources]), page)

    has_run = set(json.loads(notebook.cells[-1].outputs[0].text))
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.outputs]
    markdown = "\n".join(data.get("text/markdown", "") for data in shown)
    listings = re.findall(r"(?s)````python\n(.*?)````", markdown)
    assert listings
    never_run = []
    for definition in ast.parse("\n".join(listings)).body:
        marks = {int(n) for n in re.findall(r"mark_as_run\((\d+)\)", ast.unparse(definition))}
        if marks and not marks & has_run:  # a record without methods has nothing to run
            never_run.append(definition.name)
    return never_run


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_every_listing_runs_in_its_lesson(lesson, marked_library):
    cells = [cell for cell in read(lesson).cells if cell.cell_type == "code"]
    assert listed_but_never_run(cells, lesson, marked_library) == []


def test_a_compiled_helper_that_is_reachable_but_never_called_is_found(marked_library):
    kernel = """
from numba import njit

@njit
def taken(): pass

@njit
def not_taken(): pass

@njit
def choose(first):
    if first:
        taken()
    else:
        not_taken()
"""
    (marked_library / "kernel.py").write_text(add_marks(kernel, count(9_000)))
    cells = [
        new_code_cell("from kernel import *\nfrom forestcourse import show_source"),
        new_code_cell("show_source(taken, not_taken, choose)\nchoose(True)"),
        new_code_cell("choose(False)", metadata={"tags": ["claim"]}),
    ]
    assert listed_but_never_run(cells, marked_library / "page", marked_library) == ["not_taken"]
