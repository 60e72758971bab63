"""The `check` that a learner calls in an assignment's notebook."""

import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from forestcourse.errors import CourseError
from forestcourse.grader.editions import FIRST, in_edition
from forestcourse.grader.key import (
    TaskKey,
    fresh_case,
    practice_keys,
    public_functions,
    read_key,
    require_format,
    visible,
)
from forestcourse.grader.mark import ladder, text_report
from forestcourse.grader.mark.marking import PASSED, Mark, mark_task
from forestcourse.grader.run.attempt import attempt
from forestcourse.grader.run.cells import GRADING


class Checker:
    """Check the work in the notebook that creates it.

    `check("entropy")` gives feedback on one task, and `check()` adds up all of them. Students keep
    their notebooks, so whatever is public here must go on working in every later release.
    """

    def __init__(self, assignment: str, format: int, edition: int = FIRST) -> None:
        self._notebook = sys._getframe(1).f_globals
        self._idle = GRADING in self._notebook  # the grader does its own marking
        if self._idle:
            return
        require_format(format, "This notebook")
        path = practice_keys(Path.cwd()).get(assignment)
        if path is None:
            raise CourseError(
                f"Cannot find checks/{assignment}.json. "
                "Keep this notebook beside the folder `checks` that came with it."
            )
        self._key = read_key(in_edition(path, edition))
        self._last_hint: dict[str, int] = {}

    def __call__(self, task: str | None = None) -> None:
        if self._idle:
            return
        if task is not None:
            mark = self._mark(task)
            print(text_report.in_full(mark))
            if mark.status != PASSED and self._task(task).ladder:
                print(f'  Stuck? Run check.hint("{task}") in a new cell.')
            return
        marks = [self._mark(each.name) for each in self._key.tasks]
        print(*map(text_report.headline, marks), text_report.total(marks), sep="\n")
        if self._key.marked_later:
            print(self._key.still_to_mark)

    def hint(self, task: str, step: int | None = None) -> None:
        """Show the next hint, or step 1 (a nudge), 2 (approach), 3 (outline) or 4 (solution)."""
        if self._idle:
            return
        entry = self._task(task)
        if not entry.ladder:
            print(f"This copy of the assignment has no hints for {task}.")
            return
        if step is None:
            step = ladder.next_step(entry, self._last_hint.get(task, 0))
        ladder.display_markdown(ladder.step_as_markdown(entry, step))
        self._last_hint[task] = step

    def passed(self, *tasks: str) -> bool:
        """Whether these tasks are solved: the guard for a cell that puts them to use.

        It is always false in the grader, so with no tasks it guards a cell that is for exploring.
        """
        if self._idle:
            return False
        waiting = [task for task in tasks if self._mark(task).status != PASSED]
        if waiting:
            print(f"Run this cell again once you have solved {', '.join(waiting)}.")
        return not waiting

    def inputs(self, task: str) -> list[dict[str, Any]]:
        """Fresh copies of a task's practice inputs, by name, with the smallest case first."""
        if self._idle:
            raise CourseError("The grader has no practice inputs. Use `if check.passed():` first.")
        entry = self._task(task)
        cases = [fresh_case(visible(case)) for case in entry.cases]
        if entry.arguments is None:
            return [vars(case) for case in cases]
        arguments = public_functions(self._key.public_code)[entry.arguments]
        return [arguments(SimpleNamespace(**self._notebook), case) for case in cases]

    def _mark(self, name: str) -> Mark:
        return mark_task(self._key, self._task(name), partial(attempt, self._notebook))

    def _task(self, name: str) -> TaskKey:
        tasks = {task.name: task for task in self._key.tasks}
        if name not in tasks:
            raise CourseError(f"There is no task {name!r}. The tasks are {', '.join(tasks)}.")
        return tasks[name]
