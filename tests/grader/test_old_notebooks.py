"""What students stored under an earlier format must still open, check and grade.

format_1.zip holds the ten student notebooks of format 1 with their practice keys, and one solved
notebook. Never make it again: a new format gets a new file beside it. format_1_solved.zip
holds the first nine of those notebooks with that edition's solutions filled in.
"""

import ast
import re
import shutil
import zipfile
from functools import partial
from pathlib import Path

import pytest

from forestcourse.cli import main
from forestcourse.grader.key import BUNDLED, read_key
from forestcourse.grader.mark.marking import PASSED, UNTOUCHED, mark_task
from forestcourse.grader.mark.notebook_file import read_work
from forestcourse.grader.run.attempt import attempt
from forestcourse.grader.run.cells import new_namespace, run_cell, run_statement
from forestcourse.notebooks import read


@pytest.fixture(scope="module", params=["format_1.zip"])
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(Path(__file__).with_name(request.param), folder)
    return folder


@pytest.mark.parametrize("number", range(1, 11))
def test_a_stored_notebook_runs_and_has_the_tasks_that_are_graded(
    stored, number, monkeypatch, capsys
):
    monkeypatch.chdir(stored)
    (path,) = stored.glob(f"{number:02}-*.ipynb")
    code = [cell.source for cell in read(path).cells if cell.cell_type == "code"]
    notebook = {"__name__": "__main__"}
    for index, source in enumerate(code):
        run_cell(source, f"cell {index}", notebook)
    report = capsys.readouterr().out
    assert re.search(r"Total: 0 of \d+ points\n$", report) and "✗" not in report

    for node in ast.walk(ast.parse("\n".join(code))):  # also in cells that wait for a solution
        if isinstance(node, ast.Import | ast.ImportFrom):
            run_statement(node, "import", {})

    old, new = (read_key(place / "checks" / f"{path.stem}.json") for place in (stored, BUNDLED))
    assert {task.name for task in new.tasks} <= {task.name for task in old.tasks}


@pytest.mark.parametrize("number", range(1, 10))
@pytest.mark.parametrize(
    ("archive", "status"), [("format_1.zip", UNTOUCHED), ("format_1_solved.zip", PASSED)]
)
def test_todays_checks_mark_a_stored_notebook_as_its_own_did(stored, number, archive, status):
    (path,) = stored.glob(f"{number:02}-*.ipynb")
    with zipfile.ZipFile(Path(__file__).with_name(archive)) as files:
        work = read_work(files.open(path.name))
    notebook = new_namespace()
    for index, source in enumerate(work.cells):
        run_cell(source, f"cell {index}", notebook)
    old, new = (read_key(place / "checks" / f"{path.stem}.json") for place in (stored, BUNDLED))
    marks = [mark_task(new, task, partial(attempt, notebook)) for task in new.tasks]
    assert {mark.status for mark in marks} == {status}
    assert {mark.task: mark.points for mark in marks} == {t.name: t.points for t in old.tasks}


def test_stored_work_keeps_its_marks(stored, tiny, tmp_path, capsys):
    work = stored / "solved" / "ana.ipynb"
    assert main(["check", str(work)]) == 0
    assert "Total: 15 of 15 points" in capsys.readouterr().out
    assert main(["grade", str(work), "--out", str(tmp_path), "--no-sandbox"]) == 0
    (row,) = tiny.rows(tmp_path / "grades.csv")
    assert row["score"] == row["max_score"] == "15"
