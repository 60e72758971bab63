"""Mark one notebook, starting its worker again whenever the learner's code brings it down."""

from contextlib import closing

from forestcourse.errors import CourseError
from forestcourse.grader.key import Key
from forestcourse.grader.mark.marking import RUNAWAY, Mark, mark_task
from forestcourse.grader.run.attempt import Message
from forestcourse.grader.run.companions import Files
from forestcourse.grader.run.process import Conditions, Process, Stopped
from forestcourse.grader.run.troubles import Troubles

GRACE_SECONDS = 3  # for the worker to report a time-out itself, with its line
START_SECONDS = 60
LIMITS_PER_NOTEBOOK = 3  # after this many more statements' worth of time, only definitions are run
MOST_SKIPPED = 8  # and likewise after this many statements have brought the worker down


def mark_notebook(
    cells: list[str], key: Key, conditions: Conditions, files: Files | None = None
) -> list[Mark]:
    with closing(_Session(cells, files or {}, conditions)) as session:
        return [mark_task(key, task, session.ask) for task in key.tasks]


class _Session:
    def __init__(self, cells: list[str], files: Files, conditions: Conditions) -> None:
        self._cells = cells
        self._files = files
        self._conditions = conditions
        self._process: Process | None = None
        self._skip: list[list[int]] = []  # [cell, position] of each statement that was stopped
        self._whole = True  # or definitions only
        self._troubles = Troubles(cells)
        self._hopeless = ""

    def ask(self, request: Message) -> Message:
        seconds = request["seconds"] * self._conditions.slowness
        try:
            process = self._process or self._start()
            process.send(request | {"seconds": seconds})
            reply = process.receive(seconds + GRACE_SECONDS)
        except Stopped as reason:
            self.close()
            return {"stopped": f"Your code {reason}"}
        if _ran_away(reply):
            self.close()  # what it left behind must not weigh on the next task
        return self._troubles.explain(request, reply)

    def _start(self) -> Process:
        """A worker that has run the notebook, leaving out whatever stopped the ones before."""
        statement = self._conditions.seconds * self._conditions.slowness
        allowance = START_SECONDS + LIMITS_PER_NOTEBOOK * statement
        left = allowance
        while not self._hopeless:
            process = self._process = Process(self._conditions)
            at: list[int] = []
            try:
                self._run_notebook(process, at, statement, left)
                return process
            except Stopped as reason:
                self.close()
                if not at:  # none of the learner's code has run, so it must cost no points
                    raise CourseError(f"Python did not start: it {reason}") from None
                self._skip.append(at)
                self._troubles.stopped(at[0], str(reason))
                left -= process.spent
                if left < 0 or len(self._skip) % MOST_SKIPPED == 0:
                    self._hopeless = "" if self._whole else str(reason)
                    self._whole = False
                    left = allowance
        raise Stopped(self._hopeless)

    def _run_notebook(self, process: Process, at: list[int], each: float, in_all: float) -> None:
        """Follow the worker until it is ready, keeping in `at` the statement that it is on."""
        job = {"cells": self._cells, "files": self._files, "skip": self._skip, "whole": self._whole}
        process.send(job | {"memory": self._conditions.memory})
        while True:
            match process.receive(each if at else START_SECONDS):
                case {"ready": True}:
                    return
                case {"at": [int(cell), int(position)]} if cell in range(len(self._cells)):
                    at[:] = cell, position
                case {"cell": int(cell), "failed": error} if cell in range(len(self._cells)):
                    self._troubles.failed(cell, error)
            if process.spent > in_all:
                raise Stopped("ran out of time.")

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None


def _ran_away(reply: Message) -> bool:
    match reply:
        case {"outcomes": [*_, {"error": error}]}:
            return error in RUNAWAY
    return False
