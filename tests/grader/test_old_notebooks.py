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
from forestcourse.grader.author.solution import Solution
from forestcourse.grader.classroom.catalogue import Catalogue
from forestcourse.grader.editions import for_notebook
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


def keys_then_and_now(stored, path):
    name = f"checks/{path.stem}.json"
    return read_key(stored / name), read_key(for_notebook(BUNDLED / name, code_of(path)))


def code_of(path):
    return [cell.source for cell in read(path).cells if cell.cell_type == "code"]


@pytest.mark.parametrize("number", range(1, 11))
def test_a_stored_notebook_runs_and_has_the_tasks_that_are_graded(
    stored, number, monkeypatch, capsys
):
    monkeypatch.chdir(stored)
    (path,) = stored.glob(f"{number:02}-*.ipynb")
    code = code_of(path)
    notebook = {"__name__": "__main__"}
    for index, source in enumerate(code):
        run_cell(source, f"cell {index}", notebook)
    report = capsys.readouterr().out
    assert re.search(r"Total: 0 of \d+ points\n$", report) and "✗" not in report

    for node in ast.walk(ast.parse("\n".join(code))):  # also in cells that wait for a solution
        if isinstance(node, ast.Import | ast.ImportFrom):
            run_statement(node, "import", {})

    old, new = keys_then_and_now(stored, path)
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
    old, new = keys_then_and_now(stored, path)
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


CAPSTONE_KEY = BUNDLED / "checks" / "10-capstone.json"
FIRST_CAPSTONE = BUNDLED / "solutions" / "edition-1" / "10-capstone.ipynb"


def test_the_frozen_capstone_key_is_the_one_that_was_handed_out(stored):
    then, now = keys_then_and_now(stored, stored / "10-capstone.ipynb")
    assert now == then


def test_an_old_capstone_keeps_its_checks_beside_todays_keys(stored, monkeypatch, capsys):
    monkeypatch.chdir(BUNDLED)
    notebook = {"__name__": "__main__"}
    for index, source in enumerate(code_of(stored / "10-capstone.ipynb")):
        run_cell(source, f"cell {index}", notebook)
    assert "row_visits" in capsys.readouterr().out
    assert len(notebook["history"]) == 1200


def test_a_capstone_without_its_checker_line_is_known_by_its_tasks(stored):
    for folder, task in [(stored, "row_visits"), (BUNDLED, "rehearse")]:
        cells = [cell for cell in code_of(folder / "10-capstone.ipynb") if "Checker(" not in cell]
        assert read_key(for_notebook(CAPSTONE_KEY, cells)).tasks[3].name == task


def test_an_old_capstone_is_graded_by_the_frozen_solution(stored):
    catalogue = Catalogue(own=None)
    old = catalogue.load_for("10-capstone", code_of(stored / "10-capstone.ipynb"))
    new = catalogue.load_for("10-capstone", code_of(BUNDLED / "10-capstone.ipynb"))
    assert old.path == FIRST_CAPSTONE.with_suffix(".py")
    assert new is catalogue.load("10-capstone")
    assert list(old.tasks) == [t.name for t in read_key(stored / "checks/10-capstone.json").tasks]


@pytest.mark.slow
def test_both_editions_of_the_capstone_get_full_marks_in_one_class(tiny, tmp_path, capsys):
    solutions = {"ana": FIRST_CAPSTONE, "bo": BUNDLED / "solutions" / "10-capstone.ipynb"}
    for student, solution in solutions.items():
        cells = [c.source for c in Solution(solution).shared_cells_ if c.cell_type == "code"]
        tiny.write(tmp_path, {f"class/{student}/work.ipynb": tiny.file(cells)})
    assert main(["check", str(tmp_path / "class" / "ana" / "work.ipynb")]) == 0
    assert "Total: 20 of 20 points" in capsys.readouterr().out

    out = tmp_path / "results"
    grade = ["grade", str(tmp_path / "class"), "--out", str(out), "--no-sandbox"]
    assert main(grade) == 0
    assert [row["score"] for row in tiny.rows(out / "grades.csv")] == ["20", "20"]

    tiny.fill_in(out / "marks.csv", {"ana": {"task: row_visits": "1"}})
    assert main(grade) == 0
    assert [row["score"] for row in tiny.rows(out / "grades.csv")] == ["19", "20"]
