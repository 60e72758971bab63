"""A tiny assignment kept outside the repository, and ways to hand it in and grade it."""

import csv
import io
import json
import tempfile
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from forestcourse.cli import main
from forestcourse.errors import CourseError
from forestcourse.grader.author.solution import solved
from forestcourse.grader.run.sandbox import confined

SET_UP = """import numpy as np
from forestcourse.grader import Checker
check = Checker("tiny", format=1)"""

TASKS = {
    "mean": """def mean(x):
    ### BEGIN SOLUTION
    reference_total = sum(x)
    return reference_total / len(x)
    ### END SOLUTION""",
    "spread": """def spread(x):
    ### BEGIN SOLUTION
    return mean([abs(value - mean(x)) for value in x])
    ### END SOLUTION""",
    "guess": """### BEGIN SOLUTION
guess = {"share": 0.632, "model": "forest"}
### STARTER
# guess = {"share": ..., "model": ...}
### END SOLUTION""",
}
POINTS = {"mean": 1, "spread": 2, "guess": 4}  # so that a total tells which tasks were passed

CHECKS = """
import statistics
from forestcourse.grader.authoring import Assignment, case

assignment = Assignment(__file__)

def library_mean(x):
    return statistics.fmean(x)

def lists(rng):
    for size in (7, 2, 5, 3, 9):
        yield case(x=(rng.permutation(1000)[:size] + 0.25).tolist())

@assignment.task(stand_in=library_mean, forbid=["statistics"], seconds=1)
def mean(rng):
    return lists(rng)

mean.wrong("Divide by the length.", " / len(x)", "")
mean.wrong("Do not round down.", " / len", " // len")

@assignment.task(uses=["mean"], seconds=1)
def spread(rng):
    return lists(rng)

spread.wrong("Distances are never negative.", "abs(", "(")
spread.wrong("Measure from the mean.", "mean(x)", "min(x)")

guess = assignment.answer("guess")
guess.wrong("That is the share left out.", "0.632", "0.368")
guess.wrong("One tree varies more.", "forest", "tree")
"""


class Tiny:
    """The assignment's folder, and notebooks as students might hand them in."""

    def __init__(self, folder):
        self.folder = folder
        self.solution = folder / "solutions" / "tiny.ipynb"
        cells = [new_markdown_cell("# Tiny"), new_code_cell(SET_UP)]
        for name, source in TASKS.items():
            cells += [new_markdown_cell(f"## The {name} ({POINTS[name]} points)")]
            cells += [new_code_cell(source), new_code_cell(f'check("{name}")')]
        cells.append(new_markdown_cell("The worked explanation.", metadata={"tags": ["solution"]}))
        self.solution.parent.mkdir(parents=True)
        nbformat.write(new_notebook(cells=cells), self.solution)
        self.solution.with_suffix(".py").write_text(CHECKS)

    @staticmethod
    def cells(*extra, **changed):
        """A solved notebook's code, with some tasks' cells changed and others added at the end."""
        own = {"set_up": SET_UP} | {name: solved(source) for name, source in TASKS.items()}
        return [*(own | changed).values(), *extra]

    @staticmethod
    def file(cells, **metadata):
        code = [{"cell_type": "code", "source": source.splitlines(True)} for source in cells]
        return json.dumps({"cells": code, "metadata": metadata, "nbformat": 4}).encode()

    def notebook(self, *extra, **changed):
        return self.file(self.cells(*extra, **changed))

    @staticmethod
    def write(folder, files):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder

    @staticmethod
    def zip(files):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return content.getvalue()

    def add_cells(self, *cells):
        notebook = nbformat.read(self.solution, 4)
        notebook.cells += cells
        nbformat.write(notebook, self.solution)

    def edit(self, suffix, old, new):
        path = self.solution.with_suffix(suffix)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def ask_why(self):
        """Add a written question, worth 3 points."""
        model = "### BEGIN SOLUTION\nErrors cancel.\n### END SOLUTION"
        self.add_cells(new_markdown_cell(f"## Why (3 points)\n\nWhy average?\n\n{model}"))

    def answered(self, answer, *extra, **changed):
        notebook = json.loads(self.notebook(*extra, **changed))
        source = f"## Why (3 points)\n\nWhy average?\n\n{answer}"
        notebook["cells"].append({"cell_type": "markdown", "source": source})
        return json.dumps(notebook).encode()

    @classmethod
    def fill_in(cls, sheet, entries, delimiter=","):
        """Edit a spreadsheet: `entries` has the new cells of each student's row."""
        rows = cls.rows(sheet)
        assert entries.keys() <= {row["student"] for row in rows}
        rows = [row | entries.get(row["student"], {}) for row in rows]
        header = list(dict.fromkeys(name for row in rows for name in row))
        with sheet.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, header, delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)

    @classmethod
    def scores(cls, out):
        """What each student gets: the first of their rows is the one that counts."""
        return {row["student"]: row["score"] for row in reversed(cls.rows(out / "grades.csv"))}

    def grade(self, submissions, out, *options):
        command = ["grade", submissions, "--out", out, "--assignments", self.folder, *options]
        return main([str(word) for word in command])

    @staticmethod
    def rows(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return Tiny(tmp_path_factory.mktemp("own assignments é"))


@pytest.fixture
def editable(tmp_path):
    return Tiny(tmp_path / "mine")


@pytest.fixture(scope="session")
def sandbox():
    try:
        with tempfile.TemporaryDirectory() as cache:
            confined([], Path(cache))
    except CourseError as error:
        if "could not start Python" in str(error) and "bwrap:" not in str(error):
            raise  # bubblewrap works, so the fault is ours
        pytest.skip(str(error).partition(". Without")[0])
