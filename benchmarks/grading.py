"""Time `course grade` on a made-up class, beside nbgrader on equivalent notebooks.

    python benchmarks/grading.py [--assignment 01-impurity] [--students 200] [--nbgrader 12]

Each student has, for each task, the reference, another right solution, a known mistake or nothing.
nbgrader's test cells run the same checks, and both graders must give the same scores on the
practice seed. nbgrader works through a class one at a time, so each core gets a course of its own.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from joblib import cpu_count
from nbformat.v4 import new_code_cell, new_notebook

from forestcourse.grader.author.solution import blanked, solved
from forestcourse.grader.authoring import Assignment, load_assignment, solutions_in
from forestcourse.grader.key import BUNDLED, PRACTICE_SEED
from forestcourse.notebooks import KERNEL

PROGRAMS = Path(sys.executable).parent


def answers(assignment: Assignment, student: int) -> dict[str, str]:
    """What one student wrote in each task's cell."""
    rng, written = random.Random(student), {}
    for name, task in assignment.tasks.items():
        source = assignment.solution.locate_(name)[0]
        right = [solved(source), *(v.cell(name, solved(source)) for v in task.alternatives)]
        wrong = [variant.cell(name, solved(source)) for variant in task.mistakes]
        (kind,) = rng.choices([right, wrong, [blanked(source)]], weights=[75, 20, 5])
        written[name] = f"# Student {student}\n{rng.choice(kind)}"
    return written


def notebook(assignment: Assignment, written: dict[str, str]) -> Any:
    """The assignment's code, with one nbgrader test cell for a task and no other checks."""
    tasks = {assignment.solution.locate_(name)[0]: name for name in assignment.tasks}
    cells = []
    for cell in assignment.solution.shared_cells_:
        if name := tasks.get(cell.source):
            points = assignment.solution.locate_(name)[2]
            test = f"assert check.passed({name!r})"
            cells.append(marked(written[name], name, solution=True))
            cells.append(marked(test, f"test_{name}", grade=True, locked=True, points=points))
        elif cell.cell_type == "code" and not cell.source.startswith(("check(", "if check.")):
            cells.append(new_code_cell(cell.source))
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def marked(source: str, name: str, **roles: Any) -> Any:
    nothing = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    tags = {"schema_version": 3, "grade_id": name, **nothing, **roles}
    return new_code_cell(source, metadata={"nbgrader": tags})


def save(content: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(content, path)


def run(folder: Path, program: str, *arguments: str) -> None:
    command = [str(PROGRAMS / program), *arguments]
    path = {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}  # nbgrader calls alembic
    result = subprocess.run(
        command, cwd=folder, env=os.environ | path, capture_output=True, text=True
    )
    if result.returncode:
        raise SystemExit(f"{program} failed:\n{result.stderr}")


def scores(path: Path, student: str) -> dict[str, float]:
    with path.open(encoding="utf-8-sig") as file:
        return {row[student]: float(row["score"]) for row in csv.DictReader(file)}


def time_ours(folder: Path, assignment: Assignment, size: int) -> tuple[float, dict[str, float]]:
    for student in range(size):
        work = notebook(assignment, answers(assignment, student))
        save(work, folder / "class" / str(student) / "work.ipynb")
    start = time.perf_counter()
    run(folder, "course", "grade", "class", "--out", "results", "--seed", PRACTICE_SEED)
    return time.perf_counter() - start, scores(folder / "results" / "grades.csv", "student")


def time_nbgrader(
    folder: Path, assignment: Assignment, size: int
) -> tuple[float, dict[str, float]]:
    courses = [folder / f"nbgrader {core}" for core in range(min(cpu_count(), size))]
    stubs = dict.fromkeys(assignment.tasks, "pass")
    for course in courses:
        save(notebook(assignment, stubs), course / "source" / "a" / "work.ipynb")
        run(course, "nbgrader", "generate_assignment", "a")
    for student in range(size):
        work = notebook(assignment, answers(assignment, student))
        save(work, courses[student % len(courses)] / f"submitted/{student}/a/work.ipynb")
    start = time.perf_counter()
    with ThreadPoolExecutor(len(courses)) as pool:
        list(pool.map(lambda course: run(course, "nbgrader", "autograde", "a"), courses))
    seconds, found = time.perf_counter() - start, {}
    for course in courses:
        run(course, "nbgrader", "export")
        found |= scores(course / "grades.csv", "student_id")
    return seconds, found


def main() -> None:
    solutions = solutions_in(BUNDLED)
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--assignment", default="01-impurity", choices=solutions)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--nbgrader", type=int, default=12, help="how many of them it grades")
    args = parser.parse_args()
    assignment = load_assignment(solutions[args.assignment])
    sample = min(args.nbgrader, args.students)
    with tempfile.TemporaryDirectory() as name:
        ours, our_scores = time_ours(Path(name), assignment, args.students)
        theirs, their_scores = time_nbgrader(Path(name), assignment, sample)
    print(f"{args.assignment} on {cpu_count()} cores, start-up and reports included")
    for grader, size, seconds in (
        ("course grade", args.students, ours),
        ("nbgrader", sample, theirs),
    ):
        print(
            f"{grader:13}{size:4} notebooks in {seconds:5.1f} s: {60 * size / seconds:.0f} a minute"
        )
    print(f"course grade works at {args.students / ours / (sample / theirs):.1f} times the rate")
    agreed = sum(our_scores[student] == score for student, score in their_scores.items())
    print(f"The two graders agree on {agreed} of {len(their_scores)} scores")


if __name__ == "__main__":
    main()
