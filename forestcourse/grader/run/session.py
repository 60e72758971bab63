"""Mark one notebook, starting its worker again whenever the learner's code brings it down."""

import time
from contextlib import closing

from forestcourse.grader.key import Key
from forestcourse.grader.mark.marking import RUNAWAY, Mark, mark_task
from forestcourse.grader.run.attempt import Message
from forestcourse.grader.run.cells import defines
from forestcourse.grader.run.process import Conditions, Process, Stopped

GRACE_SECONDS = 5  # for imports, and for the worker to report a time-out itself, with its line
START_SECONDS = 60
LIMITS_PER_NOTEBOOK = 3  # after this many more statements' worth of time, only definitions are run
MOST_SKIPPED = 8  # and likewise after this many statements have brought the worker down


def mark_notebook(cells: list[str], key: Key, conditions: Conditions) -> list[Mark]:
    with closing(_Session(cells, conditions)) as session:
        return [mark_task(key, task, session.ask) for task in key.tasks]


class _Session:
    def __init__(self, cells: list[str], conditions: Conditions) -> None:
        self._cells, self._conditions = cells, conditions
        self._process: Process | None = None
        self._skip: list[list[int]] = []  # [cell, position] of each statement that was stopped
        self._whole = True  # or definitions only
        self._troubles: dict[int, Message] = {}  # by cell: the reply for a name that it left out
        self._hopeless = ""

    def ask(self, request: Message) -> Message:
        try:
            process = self._process or self._start()
            process.send(request)
            reply = process.receive(request["seconds"] + GRACE_SECONDS)
        except Stopped as reason:
            self.close()
            return {"stopped": f"Your code {reason}"}
        if _ran_away(reply):
            self.close()  # what it left behind must not weigh on the next task
        if "missing" in reply:
            for cell, trouble in self._troubles.items():
                if defines(self._cells[cell], request["name"]):
                    return trouble
        return reply

    def _start(self) -> Process:
        """A worker that has run the notebook, leaving out whatever stopped the ones before."""
        allowance = START_SECONDS + LIMITS_PER_NOTEBOOK * self._conditions.seconds
        deadline = time.monotonic() + allowance
        while not self._hopeless:
            self._process = Process(self._conditions)
            at: list[int] = []
            try:
                self._run_notebook(self._process, at, deadline)
                return self._process
            except Stopped as reason:
                self.close()
                if at:
                    self._skip.append(at)
                    self._troubles[at[0]] = {"stopped": f"Your code {reason}"}
                if not at or time.monotonic() > deadline or len(self._skip) % MOST_SKIPPED == 0:
                    self._hopeless = "" if self._whole else str(reason)
                    self._whole = False
                    deadline = time.monotonic() + allowance
        raise Stopped(self._hopeless)

    def _run_notebook(self, process: Process, at: list[int], deadline: float) -> None:
        """Follow the worker until it is ready, keeping in `at` the statement that it is on."""
        job = {"cells": self._cells, "skip": self._skip, "whole": self._whole}
        process.send(job | {"memory": self._conditions.memory})
        seconds: float = START_SECONDS
        while True:
            match process.receive(seconds):
                case {"ready": True}:
                    return
                case {"at": [int(cell), int(position)]} if cell in range(len(self._cells)):
                    at[:] = cell, position
                    seconds = self._conditions.seconds
                case {"cell": int(cell), "failed": error} if cell in range(len(self._cells)):
                    self._troubles.setdefault(cell, {"cell_error": error})
            if time.monotonic() > deadline:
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
