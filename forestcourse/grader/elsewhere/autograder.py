"""Mark one submission on Gradescope: practice results at once, and the real ones when published."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from forestcourse.errors import CourseError
from forestcourse.grader.classroom.batch import what_is_absent
from forestcourse.grader.classroom.feedback import TEXT_FORMATS, gradescope_test
from forestcourse.grader.classroom.files import list_class
from forestcourse.grader.classroom.intake import choose_work, nearby
from forestcourse.grader.classroom.owners import Owned
from forestcourse.grader.classroom.reading import Reading, read
from forestcourse.grader.editions import for_notebook
from forestcourse.grader.key import Key, read_key
from forestcourse.grader.mark.text_report import in_full, total
from forestcourse.grader.run.companions import Files, gather
from forestcourse.grader.run.process import Conditions
from forestcourse.grader.run.sandbox import Launch
from forestcourse.grader.run.session import mark_notebook
from forestcourse.grader.run.unprivileged import unprivileged
from forestcourse.grader.run.warm_up import share_compiled_library

Results = dict[str, Any]


def results_for(root: Path, launch: Launch) -> Results:
    settings = json.loads((root / "source" / "settings.json").read_bytes())
    current = root / "source" / "grading.json"
    try:
        name, cells, files = _handed_in(root / "submission", read_key(current))
    except CourseError as problem:
        return _not_marked(str(problem))
    edition = for_notebook(current, cells)
    key = read_key(edition)
    practice = read_key(edition.with_name("practice.json"))
    files |= settings["files"]
    share_compiled_library(key, launch.cache)
    conditions = Conditions(launch, settings["seconds"], settings["memory"])
    # First, and in a process of its own, so that nothing shown at once can hold a private input.
    trial = mark_notebook(cells, practice, conditions, files)
    if absent := what_is_absent(trial):
        return _not_marked(absent)
    marks = mark_notebook(cells, key, conditions, files)
    shown = {
        "name": "Practice checks (these earn no points)",
        "output": "\n\n".join([*map(in_full, trial), total(trial)]),
        "visibility": "visible",
    }
    return {
        "score": round(sum(mark.score for mark in marks), 2),
        "output": f"{name} was marked. Your score, on other inputs, is shown once it is published.",
        **TEXT_FORMATS,
        "stdout_visibility": "hidden",
        "tests": [shown, *map(gradescope_test, marks)],
    }


def _handed_in(folder: Path, key: Key) -> tuple[str, list[str], Files]:
    def reading(file: Owned) -> Reading:
        return read(file.entry, [key.assignment], lambda _: [task.name for task in key.tasks])

    files = [Owned(entry, entry.parts) for entry in list_class(folder)]
    work = choose_work(files, reading)
    usable = [file for file in work if not reading(file).status]
    if len(usable) > 1:
        raise CourseError(
            f"Hand in one notebook, not {' and '.join(f.entry.path for f in usable)}."
        )
    if not usable:
        problems = [f"{file.entry.path}: {reading(file).problem}" for file in work]
        raise CourseError("\n".join([*problems, f"Hand in your notebook for {key.assignment}."]))
    cells = reading(usable[0]).cells
    return usable[0].entry.path, cells, gather(cells, nearby(usable[0], files))


def _not_marked(next_step: str) -> Results:
    """Gradescope has no blank: without a score, it says only that the autograder failed."""
    output = f"NOT MARKED. This 0 is no judgement of your work.\n{next_step}"
    return {"score": 0, "output": output, **TEXT_FORMATS, "tests": []}


def main(root: Path, isolate: Callable[[list[Path], Path], Launch] = unprivileged) -> None:
    private = [root / name for name in ("source", "submission", "results")]
    with TemporaryDirectory() as scratch:
        cache = Path(scratch, "cache")
        cache.mkdir()
        results = results_for(root, isolate(private, cache))
    (root / "results").mkdir(exist_ok=True)
    (root / "results" / "results.json").write_text(json.dumps(results, indent=2), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
