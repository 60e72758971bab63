"""Every assignment is in step with its solution, and its checks deserve trust.

Set COURSE_SEEDS=300 to try the checks on that many seeds.
"""

import ast
import os
import re
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import FunctionType

import pytest

from forestcourse.grader.author.audit import faults, faults_on_seed
from forestcourse.grader.author.handout import digest, student_notebook
from forestcourse.grader.author.mutation import surviving_mutants
from forestcourse.grader.author.recording import asker, fingerprint
from forestcourse.grader.authoring import load_assignment, solutions_in
from forestcourse.grader.key import read_key
from forestcourse.grader.mark.marking import PASSED, UNTOUCHED, mark_task
from forestcourse.grader.run.attempt import attempt
from forestcourse.grader.run.cells import GRADING, new_namespace, run_cell
from forestcourse.notebooks import read

EXERCISES = Path(__file__).parents[1] / "exercises"
SOLUTIONS = solutions_in(EXERCISES)
SEEDS = int(os.environ.get("COURSE_SEEDS", 1))
PUBLIC_MODULES = [
    "forestcourse",
    "forestcourse.grader",
    "forestcourse.grader.authoring",
    "forestcourse.synthetic",
    "forestlib",
    "forestlib.datasets",
]
SCORED_MODELS = ["predict_prices", "send_van"]  # any model that scores well enough is right
REGENERATE = "run `course generate` on the solution"

each_assignment = pytest.mark.parametrize("name", SOLUTIONS)


@cache
def assignment(name):
    return load_assignment(SOLUTIONS[name])


def stored_key(name):
    return read_key(EXERCISES / "checks" / f"{name}.json")


def test_every_notebook_and_key_has_a_solution():
    assert SOLUTIONS
    assert {path.stem for path in EXERCISES.glob("*.ipynb")} == set(SOLUTIONS)
    assert {path.stem for path in EXERCISES.glob("checks/*.json")} == set(SOLUTIONS)


@each_assignment
def test_student_files_are_in_step_with_the_solution(name):
    stored, fresh = read(EXERCISES / f"{name}.ipynb"), student_notebook(assignment(name))
    assert digest(stored.cells) == digest(fresh.cells), REGENERATE
    assert stored.metadata.forestcourse == fresh.metadata.forestcourse, REGENERATE
    assert stored_key(name).fingerprint == fingerprint(assignment(name)), REGENERATE


@each_assignment
def test_students_files_use_only_names_that_later_releases_keep(name):
    cells = read(EXERCISES / f"{name}.ipynb").cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    for node in ast.walk(ast.parse("\n".join([*code, stored_key(name).public_code]))):
        match node:
            case ast.ImportFrom(module, names) if module.startswith("forest"):
                assert module in PUBLIC_MODULES
                exported = getattr(import_module(module), "__all__", None)
                for alias in names:
                    assert alias.name in exported if exported else not alias.name.startswith("_")
            case ast.Import(names):
                assert not any(alias.name.startswith("forest") for alias in names)
            case ast.Attribute(ast.Name("check"), method):
                assert method in ("passed", "inputs", "hint")


@each_assignment
def test_lessons_link_to_the_assignment_that_follows_them(name):
    opening = read(EXERCISES / f"{name}.ipynb").cells[0].source
    lessons = re.findall(r"\[lesson (\d+)\]\((\.\./chapters/(\d+)[^)]*)\)", opening)
    assert lessons and all(int(said) == int(linked) for said, _, linked in lessons)
    texts = [(EXERCISES / path).read_text(encoding="utf-8") for _, path, _ in lessons]
    assert f"(../exercises/{name}.ipynb)" in texts[-1]


@each_assignment
def test_the_instructors_page_has_the_right_times_and_points(name):
    opening = read(EXERCISES / f"{name}.ipynb").cells[0].source
    lessons = [read(EXERCISES / path) for path in re.findall(r"\.\./chapters/[^)]+", opening)]
    times = [re.search(r"Time:\*\* (\d+)", lesson.cells[0].source)[1] for lesson in lessons]
    page = (EXERCISES.parent / "chapters" / "instructors.md").read_text(encoding="utf-8")
    row = re.search(rf"^\|.*\| (\d+) \|.*/{name}\.ipynb.*\| (\d+) \|$", page, re.M)
    assert (int(row[1]), int(row[2])) == (sum(map(int, times)), stored_key(name).points)


@each_assignment
def test_blank_notebook_is_not_attempted(name):
    notebook, key = new_namespace(), stored_key(name)
    for number, cell in enumerate(read(EXERCISES / f"{name}.ipynb").cells):
        if cell.cell_type == "code":
            run_cell(cell.source, f"cell {number}", notebook)
    marks = [mark_task(key, task, partial(attempt, notebook)) for task in key.tasks]
    assert {(mark.score, mark.status) for mark in marks} == {(0, UNTOUCHED)}


@each_assignment
def test_right_solutions_get_full_marks_and_wrong_ones_their_hints(name):
    found = list(faults(assignment(name), stored_key(name)))
    assert not found, "\n\n".join(found)


@each_assignment
def test_every_task_has_a_whole_ladder_whose_solution_passes(name):
    key = stored_key(name)
    for task in key.tasks:
        assert len(task.ladder) == 4, task.name
        code = task.ladder[-1]["text"].split("```")[1].removeprefix("python\n")
        mark = mark_task(key, task, asker(assignment(name), code))
        assert (mark.status, mark.details) == (PASSED, []), task.name


@each_assignment
def test_a_function_can_be_called_on_its_practice_inputs(name, monkeypatch):
    monkeypatch.chdir(EXERCISES)
    notebook = dict(assignment(name).solution.namespace_)
    del notebook[GRADING]
    set_up = next(
        c.source for c in assignment(name).solution.shared_cells_ if "Checker(" in c.source
    )
    run_cell(set_up, "set up", notebook)
    for task in stored_key(name).tasks:
        if isinstance(function := notebook[task.name], FunctionType):
            results = [function(**inputs) for inputs in notebook["check"].inputs(task.name)]
            assert any(result is not None for result in results), task.name


@pytest.mark.slow
@each_assignment
def test_only_harmless_mutants_of_a_solution_get_full_marks(name):
    harmless = (Path(__file__).with_name("harmless_mutants") / f"{name}.txt").read_text("utf-8")
    key = stored_key(name)
    key.tasks = [task for task in key.tasks if task.name not in SCORED_MODELS]
    found = set(surviving_mutants(assignment(name), key))
    assert found <= set(harmless.splitlines())


@each_assignment
def test_checks_hold_on_other_seeds(name):
    for seed in range(SEEDS):
        found = list(faults_on_seed(assignment(name), str(seed)))
        assert not found, f"seed {seed}\n" + "\n\n".join(found)
