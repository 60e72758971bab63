"""Grade a class: one result for every notebook, and at least one for every student."""

import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from forestcourse.errors import CourseError
from forestcourse.grader.author.recording import record
from forestcourse.grader.authoring import Assignment, load_assignment
from forestcourse.grader.classroom.submissions import Submission
from forestcourse.grader.key import Key
from forestcourse.grader.mark.marking import PASSED, Mark
from forestcourse.grader.mark.notebook_file import NEWER, UNKNOWN, Unusable, identify, read_work
from forestcourse.grader.mark.text_report import in_full
from forestcourse.grader.mark.wording import clip
from forestcourse.grader.run.process import Conditions
from forestcourse.grader.run.session import mark_notebook
from forestcourse.grader.run.warm_up import warm_up

GRADED, DUPLICATE, NO_NOTEBOOK, NOT_GRADED = "graded", "duplicate", "no notebook", "not graded"


@dataclass
class Result:
    student: str
    file: str
    assignment: str = ""
    status: str = GRADED
    notes: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    max_score: float | None = None
    counts: bool = True  # False when another of the student's files stands for this assignment
    same_code_as: str = ""  # another student, so for the instructor's eyes only
    cells: list[str] = field(default_factory=list, repr=False)

    @property
    def score(self) -> float:
        return round(sum(mark.score for mark in self.marks), 2)

    @property
    def has_score(self) -> bool:
        """Work that the grader could not judge may be right, so it is not given a zero."""
        return self.counts and self.status not in (UNKNOWN, NEWER, NOT_GRADED)


def grade_class(
    submissions: list[Submission], solutions: dict[str, Path], seed: str, conditions: Conditions
) -> list[Result]:
    catalogue = _Catalogue(solutions)
    by_student = defaultdict(list)
    for submission in submissions:
        by_student[submission.student].append(submission)
    results = [
        result
        for student in sorted(by_student, key=str.casefold)
        for result in _read_student(by_student[student], catalogue)
    ]
    ready = [result for result in results if result.status == GRADED]
    keys = {}
    for name in sorted({result.assignment for result in ready}):
        keys[name] = _prepare(catalogue.load(name), seed, conditions)
    _mark_all(ready, keys, conditions)
    for result in results:
        if result.assignment:
            result.max_score = catalogue.load(result.assignment).points
    _settle_duplicates(results)
    _note_shared_code(results)
    return results


def _prepare(assignment: Assignment, seed: str, conditions: Conditions) -> Key:
    """Record the key, and make sure that a right answer gets full marks under these conditions."""
    print(f"Drawing inputs for {assignment.name}", file=sys.stderr, flush=True)
    key = record(assignment, seed)
    warm_up(assignment, key, conditions.launch.cache)
    cells = [c.source for c in assignment.solution.shared_cells_ if c.cell_type == "code"]
    for mark in mark_notebook(cells, key, conditions):
        if mark.status != PASSED:
            raise CourseError(
                f"Nothing was graded, because the solution to {assignment.name} itself loses "
                f"points with this seed and these limits:\n{in_full(mark)}"
            )
    return key


class _Catalogue:
    """The assignments that can be graded, each loaded when it is first needed."""

    def __init__(self, solutions: dict[str, Path]) -> None:
        self.names = list(solutions)
        self.load = cache(lambda name: load_assignment(solutions[name]))

    def tasks_of(self, name: str) -> list[str]:
        assignment: Assignment = self.load(name)
        return list(assignment.tasks)


def _read_student(entries: list[Submission], catalogue: _Catalogue) -> list[Result]:
    """A result for each notebook, whatever its name. Other files matter only if there is none."""
    results = [_read(entry, catalogue) for entry in entries if entry.open]
    notebooks = [r for r in results if r.cells or r.file.lower().endswith(".ipynb")]
    if notebooks:
        return notebooks
    found = ", ".join(result.file for result in results) or "an empty folder"
    note = clip(f"No notebook was handed in, only {found}.")
    return [Result(entries[0].student, entries[0].file, status=NO_NOTEBOOK, notes=[note])]


def _read(entry: Submission, catalogue: _Catalogue) -> Result:
    result = Result(entry.student, entry.file, notes=["Handed in late."] if entry.late else [])
    assert entry.open
    try:
        try:
            with entry.open() as stream:
                work = read_work(stream)
        except Unusable:
            raise
        except Exception as error:  # each of zip's ways of packing has errors of its own
            raise Unusable("damaged", f"The file could not be read ({error}).") from None
        result.cells = work.cells
        result.assignment = identify(work, catalogue.names, catalogue.tasks_of)
    except Unusable as problem:
        result.status = problem.status
        result.notes.append(clip(str(problem)))
        if problem.status != UNKNOWN:
            result.assignment = next((name for name in catalogue.names if name in entry.file), "")
    return result


def _mark_all(results: list[Result], keys: dict[str, Key], conditions: Conditions) -> None:
    def mark(result: Result) -> None:
        try:
            result.marks = mark_notebook(result.cells, keys[result.assignment], conditions)
        except Exception as error:
            result.status = NOT_GRADED
            result.notes.append(clip(f"The grader failed on this file: {error!r}"))

    with ThreadPoolExecutor(cpu_count()) as pool:
        try:
            jobs = [pool.submit(mark, result) for result in results]
            for job in tqdm(as_completed(jobs), "Grading", total=len(jobs), unit=" notebooks"):
                job.result()
        except BaseException:
            conditions.cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise


def _settle_duplicates(results: list[Result]) -> None:
    """Of a student's files for one assignment, the one with the highest score counts."""
    groups = defaultdict(list)
    for result in results:
        if result.assignment:
            groups[result.student, result.assignment].append(result)
    for group in groups.values():
        best = max(group, key=lambda result: (result.status == GRADED, result.score))
        for result in group:
            result.counts = result is best
            if not result.counts and result.status == GRADED:
                result.status = DUPLICATE
                result.notes.append(f"Scored {result.score:g}; {best.file} counts instead.")


def _note_shared_code(results: list[Result]) -> None:
    groups = defaultdict(list)
    for result in results:
        if result.counts and result.score:
            groups[tuple(result.cells)].append(result)
    for group in groups.values():
        if len(group) > 1:
            for result in group:
                result.same_code_as = (group[1] if result is group[0] else group[0]).student
