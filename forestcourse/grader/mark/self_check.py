"""`course check`: score one's own notebooks against the practice keys."""

from pathlib import Path

from forestcourse.errors import CourseError
from forestcourse.grader.editions import for_notebook
from forestcourse.grader.key import practice_keys, read_key
from forestcourse.grader.mark import text_report
from forestcourse.grader.mark.marking import UNTOUCHED, Mark
from forestcourse.grader.mark.notebook_file import UNKNOWN, Unusable, identify, read_work
from forestcourse.grader.run.companions import beside, gather
from forestcourse.grader.run.process import Conditions
from forestcourse.grader.run.session import mark_notebook
from forestcourse.workspace import in_own_copy


def check_path(path: Path, conditions: Conditions) -> bool:
    """Print the score of a notebook, or of each in a folder. False if one could not be read."""
    if not path.exists():
        raise CourseError(f"There is no {path}.")
    notebooks = [path]
    if path.is_dir():
        notebooks = sorted([*path.glob("*.ipynb"), *path.glob("exercises/*.ipynb")])
    scored: list[list[Mark]] = []
    unusable = 0
    for notebook in notebooks:
        try:
            scored.append(_check_notebook(notebook, conditions))
        except Unusable as problem:
            if not path.is_dir():
                raise CourseError(f"{notebook}: {problem}") from None
            print(f"{notebook}: {problem}\n")
            unusable += problem.status != UNKNOWN
    if not scored:
        raise CourseError(f"There is no assignment to check in {path}.")
    if len(scored) > 1:
        everything = [mark for marks in scored for mark in marks]
        print(f"All {len(scored)} notebooks. {text_report.total(everything)}")
    if own := in_own_copy(path):
        print(f"That was the course's original. What you do in `course lab` is in {own}")
    return not unusable


def _check_notebook(path: Path, conditions: Conditions) -> list[Mark]:
    with path.open("rb") as stream:
        work = read_work(stream)
    keys = practice_keys(path.parent, Path.cwd())
    name = identify(work, keys, lambda name: [task.name for task in read_key(keys[name]).tasks])
    key = read_key(for_notebook(keys[name], work.cells))
    print(f"{key.title} ({path})", flush=True)
    marks = mark_notebook(work.cells, key, conditions, gather(work.cells, beside(path)))
    for mark in marks:
        brief = mark.status == UNTOUCHED
        print(text_report.headline(mark) if brief else text_report.in_full(mark))
    print(f"{text_report.total(marks)}\n{key.still_to_mark}".strip(), end="\n\n")
    return marks
