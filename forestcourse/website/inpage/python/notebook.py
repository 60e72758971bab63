"""Run the page's cells from the top, as `course check` runs a notebook's."""

from typing import Any, TypedDict

from forestcourse.grader.run.attempt import Message, attempt
from forestcourse.grader.run.cells import defines, new_namespace, silence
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
        self._at: list[int] = []  # the cell, and the position in it, of the running statement
        skip: list[list[int]] = []
        while not self._run_without(skip):
            skip.append(self._at)

    def _run_without(self, skip: list[list[int]]) -> bool:
        """Run every statement but these. False if one of them took all the memory."""
        job = {"cells": [cell["source"] for cell in self.cells], "skip": skip, "whole": True}
        try:
            with silence():
                run_notebook(job, self.namespace, self._follow)
        except MemoryError:
            self.namespace.clear()
            self.namespace = new_namespace()
            self.errors[self._at[0]] = {"error": MemoryError.__name__, "message": ""}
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

    def ask(self, request: Message) -> Message:
        reply = attempt(self.namespace, request)
        if "missing" in reply:
            for cell, error in self.errors.items():
                if defines(self.cells[cell]["source"], request["name"]):
                    return {"cell_error": error}
        return reply
