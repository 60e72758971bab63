"""What went wrong while a notebook's cells ran, which may be why a task lacks a name."""

import re

from forestcourse.grader.run.attempt import Message
from forestcourse.grader.run.cells import defines

ABSENT = ("ModuleNotFoundError", "FileNotFoundError")
BRINGS_ANY_NAME = r"import *[*(]|run_line_magic\('run'"  # the last is how IPython spells %run


class Troubles:
    def __init__(self, cells: list[str]) -> None:
        self._cells = cells
        self._replies: dict[int, Message] = {}  # by cell: the reply for a name that it left out
        self._failed_loads: list[Message] = []  # of modules and files

    def failed(self, cell: int, error: Message) -> None:
        self._replies.setdefault(cell, {"cell_error": error})
        match error:
            case {"text": str(line)} if line.startswith(("import ", "from ")):
                self._failed_loads.append(error)
            case {"text": str(), "error": kind} if kind in ABSENT:
                self._failed_loads.append(error)

    def stopped(self, cell: int, reason: str) -> None:
        self._replies[cell] = {"stopped": f"Your code {reason}"}

    def explain(self, request: Message, reply: Message) -> Message:
        """The reply or, if it misses a name, the trouble that is the cause."""
        if "missing" in reply:
            for cell, trouble in self._replies.items():
                if defines(self._cells[cell], request["name"]):
                    return trouble
        if name := _undefined_name(request, reply):
            for failure in self._failed_loads:
                if re.search(rf"\b{re.escape(name)}\b|{BRINGS_ANY_NAME}", failure["text"]):
                    return {"cell_error": failure}
        return reply


def _undefined_name(request: Message, reply: Message) -> str:
    match reply:
        case {"missing": _}:
            return str(request["name"])
        case {"outcomes": [{"error": "NameError", "message": str(message)}, *_]}:
            return message.partition("'")[2].partition("'")[0]
    return ""
