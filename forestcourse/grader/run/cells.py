"""Run notebook cells without a kernel."""

import __future__

import ast
import importlib
import io
import linecache
import re
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from forestcourse.grader.run.history import HISTORY

GRADING = "__grading__"  # in a namespace, tells the notebook's own checks to do nothing


class _Magics:
    """Stands in for IPython. Magics that wrap code run it; the rest, and `!commands`, do not."""

    WRAPPERS = ("time", "timeit", "capture", "prun")

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def run_line_magic(self, name: str, line: str) -> Any:
        if name == "time":
            try:
                expression = compile(line, "<%time>", "eval")
            except SyntaxError:
                return run_cell(line, "%time", self.namespace)
            return eval(expression, self.namespace)
        if name == "run" and "-m" not in line.split():
            self._run_script(next(word for word in shlex.split(line) if not word.startswith("-")))
        return None

    def _run_script(self, name: str) -> None:
        path = Path(name if Path(name).suffix else f"{name}.py")
        run_cell(path.read_text(encoding="utf-8-sig"), path.name, self.namespace)

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in self.WRAPPERS:
            run_cell("\n" + body, f"%%{name} {hash(body)}", self.namespace)
        elif name == "writefile":
            *options, file_name = line.split()
            mode = "a" if {"-a", "--append"} & set(options) else "w"
            with open(file_name, mode, encoding="utf-8") as file:
                file.write(body)
            importlib.invalidate_caches()

    def __getattr__(self, name: str) -> Any:
        return _do_nothing


def _do_nothing(*arguments: Any, **options: Any) -> None:
    return None


def new_namespace() -> dict[str, Any]:
    namespace = {"__name__": "__main__", GRADING: True, "display": _do_nothing}
    namespace["get_ipython"] = lambda: _Magics(namespace)
    return namespace


def parse_cell(source: str, label: str) -> list[ast.stmt]:
    """A cell's top-level statements. Its text is kept, so that errors can quote their line."""
    filename = f"<{label}>"
    try:
        module = ast.parse(source, filename)
    except SyntaxError:  # perhaps IPython's syntax; importing it is slow, so only now
        if sys.platform == "emscripten":  # the page has no IPython
            raise
        from IPython.core.inputtransformer2 import TransformerManager

        source = TransformerManager().transform_cell(source)
        module = ast.parse(source, filename)
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    return module.body


def run_statement(statement: ast.stmt, label: str, namespace: dict[str, Any]) -> None:
    # As in IPython, `from __future__ import annotations` holds for the rest of the notebook.
    postponed = namespace.get("annotations") is __future__.annotations
    flags = __future__.annotations.compiler_flag if postponed else 0
    namespace.setdefault(HISTORY, []).append(statement)
    exec(compile(ast.Module([statement], []), f"<{label}>", "exec", flags), namespace)


def run_cell(source: str, label: str, namespace: dict[str, Any]) -> None:
    for statement in parse_cell(source, label):
        run_statement(statement, label, namespace)


def defines(source: str, name: str) -> bool:
    """Whether a cell defines `name`, judged from its text so that a syntax error is no obstacle."""
    name = re.escape(name)
    return bool(re.search(rf"^((def|class)\s+{name}\b|{name}\s*(:.*)?=(?!=))", source, re.M))


class Printed(io.TextIOBase):
    """Keeps the start of what is written to it, so that an endless loop cannot fill the memory."""

    LONGEST = 500
    MOST_LINES = 12

    def __init__(self) -> None:
        self._text = ""

    def write(self, text: str) -> int:
        if len(self._text) <= self.LONGEST:
            self._text += text[: self.LONGEST + 1]
        return len(text)

    def start(self) -> str:
        lines = self._text[: self.LONGEST].rstrip().splitlines()
        is_cut = len(self._text) > self.LONGEST or len(lines) > self.MOST_LINES
        return "\n".join(lines[: self.MOST_LINES] + ["…"] * is_cut)


@contextmanager
def silence() -> Iterator[None]:
    """Drop whatever the code inside prints or warns about."""
    sink: Any = Printed()
    with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings(action="ignore"):
        yield
