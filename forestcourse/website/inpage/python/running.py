"""Run one cell for the reader to see: what it prints, its last value, and any error."""

import ast
import io
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from forestcourse.grader.mark.notebook_file import CHECKER_LINE
from forestcourse.grader.run.cells import GRADING, parse_cell, run_cell, run_statement, silence
from forestcourse.grader.run.timelimit import OutOfTime
from forestcourse.website.inpage.python import limits
from forestcourse.website.inpage.python.notebook import Cell, Notebook

RUN_SECONDS = 30
LONGEST_OUTPUT = 20_000  # characters
LONGEST_TRACE = 8  # frames
THIS_CELL = "this cell"


class _Printer(io.TextIOBase):
    """Sends text to the page as it is printed, so that it survives the end of the worker."""

    def __init__(self) -> None:
        self._room = LONGEST_OUTPUT

    def write(self, text: str) -> int:
        if self._room >= 0:
            shown = text[: self._room]
            self._room -= len(text)
            if self._room < 0:
                shown += f"\n[The output is cut off after {LONGEST_OUTPUT:,} characters.]\n"
            limits.tell_page("print", text=shown)
        return len(text)


def run(cell: Cell, others: list[Cell]) -> dict[str, Any]:
    """Run the other cells silently, and then this one."""
    notebook = Notebook(others)
    _wake_checker(notebook)
    printer: Any = _Printer()
    try:
        with redirect_stdout(printer), redirect_stderr(printer), warnings.catch_warnings():
            limits.within(RUN_SECONDS, lambda: _run_aloud(cell["source"], notebook.namespace))
    except BaseException as error:
        return {"error": _explain(error, notebook), "troubles": _troubles(error, notebook)}
    return {"error": None}


def _wake_checker(notebook: Notebook) -> None:
    """The checker is idle while a notebook runs silently. The cell may want its inputs."""
    del notebook.namespace[GRADING]
    notebook.namespace["display"] = print
    for cell in notebook.cells:
        if CHECKER_LINE.search(cell["source"]):
            with silence():
                run_cell(cell["source"], cell["label"], notebook.namespace)
            return


def _run_aloud(source: str, namespace: dict[str, Any]) -> None:
    statements = parse_cell(source, THIS_CELL)
    for statement in statements:
        if statement is statements[-1] and isinstance(statement, ast.Expr):
            code = compile(ast.Expression(statement.value), f"<{THIS_CELL}>", "eval")
            if (value := eval(code, namespace)) is not None:
                print(repr(value))
        else:
            run_statement(statement, THIS_CELL, namespace)


def _explain(error: BaseException, notebook: Notebook) -> str:
    """A traceback of the reader's own lines alone."""
    places = {f"<cell {at}>": cell["label"] for at, cell in enumerate(notebook.cells)}
    places[f"<{THIS_CELL}>"] = THIS_CELL
    frames = [one for one in traceback.extract_tb(error.__traceback__) if one.filename in places]
    lines = [
        f"Line {frame.lineno} of {places[frame.filename]}:\n    {frame.line}"
        for frame in frames[-LONGEST_TRACE:]
    ]
    return "\n".join([*dict.fromkeys(lines), _name(error)])


def _name(error: BaseException) -> str:
    match error:
        case OutOfTime():
            return f"Stopped after {RUN_SECONDS} seconds. Does every loop end?"
        case MemoryError():
            return "Your code ran out of memory. Does every loop end?"
        case ModuleNotFoundError(name=str(name)):
            return f"The page has no {name}: only NumPy and Python's standard library run here."
    text = "".join(traceback.TracebackException.from_exception(error).format_exception_only())
    return text.replace(f'  File "<{THIS_CELL}>", line', "Line").rstrip()[:LONGEST_OUTPUT]


def _troubles(error: BaseException, notebook: Notebook) -> list[str]:
    """A name is often missing because the cell that should define it failed."""
    if not isinstance(error, NameError):
        return []
    return [
        f"Also, {notebook.cells[cell]['label']} raised {failure['error']}: {failure['message']}"
        for cell, failure in notebook.errors.items()
        if failure["error"] != NameError.__name__
    ]
