"""Mark the ledger's work: each notebook once for given checks, seed and limits."""

import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from forestcourse.errors import CourseError
from forestcourse.grader.author.data_files import beside_its_files, data_files
from forestcourse.grader.author.proving import require_full_marks
from forestcourse.grader.author.recording import fingerprint, record
from forestcourse.grader.authoring import Assignment
from forestcourse.grader.classroom.answers import written_answers
from forestcourse.grader.classroom.catalogue import Catalogue, seed_for
from forestcourse.grader.classroom.ledger import (
    GRADED,
    NEEDS_A_FILE,
    NOT_GRADED,
    Attempt,
    Ledger,
    digest_of,
    marks_from_json,
    marks_to_json,
)
from forestcourse.grader.key import Key
from forestcourse.grader.mark.marking import ERROR, Mark
from forestcourse.grader.mark.wording import clip
from forestcourse.grader.run.chance import repeatable
from forestcourse.grader.run.process import Conditions
from forestcourse.grader.run.session import mark_notebook
from forestcourse.grader.run.troubles import ABSENT
from forestcourse.grader.run.warm_up import warm_up


def mark_all(
    ledger: Ledger, catalogue: Catalogue, seed: str, conditions: Callable[[], Conditions]
) -> None:
    """Marks are kept as they are made, so a run that is cut short has not been wasted."""
    by_assignment = defaultdict(list)
    for attempt in ledger.attempts:
        if attempt.work and not attempt.replaced and attempt.assignment in catalogue.names:
            cells = (ledger.kept("work", attempt.work) or {}).get("cells", [])
            by_assignment[catalogue.load_for(attempt.assignment, cells)].append(attempt)
    for assignment in sorted(by_assignment, key=lambda one: one.name):
        attempts = by_assignment[assignment]
        limits = [ledger.settings["seconds"], ledger.settings["memory"]]
        sources = [fingerprint(assignment), data_files(assignment), _version_of_marking()]
        basis = digest_of([*sources, seed, *limits])[:16]
        works = sorted({attempt.work for attempt in attempts})
        waiting = [work for work in works if not ledger.kept("marks", f"{basis}-{work}")]
        failures = {}
        if waiting:
            key = grading_key(assignment, seed, conditions())
            failures = _mark(waiting, basis, ledger, assignment, key, conditions())
        for attempt in attempts:
            stored = ledger.kept("marks", f"{basis}-{attempt.work}")
            _enter(attempt, marks_from_json(stored or []), failures.get(attempt.work, ""))
            if ledger.schemes[assignment.name].questions:
                text = ledger.kept("work", attempt.work)["text"]
                attempt.answers = written_answers(assignment.solution.shared_cells_, text)


@cache
def _version_of_marking() -> str:
    grader = Path(__file__).parents[1]
    sources = sorted([*grader.glob("mark/*.py"), *grader.glob("run/*.py")])
    return digest_of([path.read_text(encoding="utf-8") for path in sources])


def grading_key(assignment: Assignment, seed: str, conditions: Conditions) -> Key:
    """Record the key, and make sure that a right answer gets full marks under these conditions."""
    print(f"Drawing inputs for {assignment.name}", file=sys.stderr, flush=True)
    with beside_its_files(assignment.path), repeatable(assignment.name):
        key = record(assignment, seed_for(assignment, seed))
        warm_up(assignment, key, conditions.launch.cache)
    require_full_marks(assignment, key, conditions, "Nothing was graded")
    return key


def _mark(
    works: list[str],
    basis: str,
    ledger: Ledger,
    assignment: Assignment,
    key: Key,
    conditions: Conditions,
) -> dict[str, str]:
    """Returns how the grader failed, for each work on which it did."""
    data = data_files(assignment)
    failures = {}

    def mark(name: str) -> None:
        work = ledger.kept("work", name)
        if work is None:
            raise CourseError(f"Files are missing from {ledger.folder}. Grade it with --afresh.")
        try:
            marks = mark_notebook(work["cells"], key, conditions, work["files"] | data)
        except Exception as error:
            failures[name] = clip(f"The grader failed on this file, and will try again: {error!r}")
        else:
            ledger.keep("marks", f"{basis}-{name}", marks_to_json(marks))

    with ThreadPoolExecutor(cpu_count()) as pool:
        try:
            jobs = [pool.submit(mark, name) for name in works]
            for job in tqdm(as_completed(jobs), "Grading", total=len(jobs), unit=" notebooks"):
                job.result()
        except BaseException:
            conditions.cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise
    return failures


def _enter(attempt: Attempt, marks: list[Mark], failure: str) -> None:
    attempt.marks = marks
    attempt.problem = failure or what_is_absent(marks)
    attempt.status = GRADED
    if attempt.problem:
        attempt.status = NOT_GRADED if failure else NEEDS_A_FILE


def what_is_absent(marks: list[Mark]) -> str:
    """A task that fails for want of a module or a file may well be right."""
    for mark in marks:
        for _, text in mark.details:
            if mark.status == ERROR and any(f"raised {error}" in text for error in ABSENT):
                return (
                    f"The task {mark.task} needs something that was not handed in. {text}. "
                    "Hand in the notebook together with the files that it uses."
                )
    return ""
