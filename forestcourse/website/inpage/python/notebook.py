"""Run the page's cells from the top, as `course check` runs a notebook's."""

from typing import Any, TypedDict

from forestcourse.grader.run.attempt import Message, attempt
from forestcourse.grader.run.cells import new_namespace, silence
from forestcourse.grader.run.chance import repeatable
from forestcourse.grader.run.troubles import Troubles
from forestcourse.grader.run.worker import run_notebook
from forestcourse.website.inpage.python import limits

STATEMENT_SECONDS = 10


class Cell(TypedDict):
    label: str
    source: str


class Notebook:
    """Nothing is left over from earlier runs, so the text in the page is all that counts."""

    def __init__(self, cells: list[Cell]) -> None:
        self.cells = cells
        self.namespace = new_namespace()
        self.errors: dict[int, Message] = {}  # the first of each cell
        self._sources = [cell["source"] for cell in cells]
        self._troubles = Troubles(self._sources)
        self._at: list[int] = []  # the cell, and the position in it, of the running statement
        skip: list[list[int]] = []
        while not self._run_without(skip):
            skip.append(self._at)

    def _run_without(self, skip: list[list[int]]) -> bool:
        """Run every statement but these. False if one of them took all the memory."""
        job = {"cells": self._sources, "skip": skip, "whole": True}
        try:
            with silence(), repeatable("notebook"):
                run_notebook(job, self.namespace, self._follow)
        except MemoryError:
            self.namespace.clear()
            self.namespace = new_namespace()
            self._troubles.stopped(self._at[0], "ran out of memory.")
            return False
        finally:
            limits.lift()
        return True

    def _follow(self, message: dict[str, Any]) -> None:
        match message:
            case {"at": [cell, position]}:
                self._at = [cell, position]
                limits.allow(STATEMENT_SECONDS, self.cells[cell]["label"])
            case {"cell": cell, "failed": error}:
                self.errors.setdefault(cell, error)
                self._troubles.failed(cell, error)

    def ask(self, request: Message) -> Message:
        with repeatable(request["name"]):
            reply = attempt(self.namespace, request)
        return self._troubles.explain(request, reply)
