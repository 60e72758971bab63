"""Show library code as it is now, so that a lesson cannot drift from what runs."""

import ast
import inspect
from textwrap import dedent
from typing import Any

from IPython.display import display


def show_source(*objects: Any, docstring: bool = True) -> None:
    """Display the source of functions (compiled or not), methods, properties or classes."""
    targets = [inspect.unwrap(getattr(each, "fget", each)) for each in objects]
    sources = [dedent(inspect.getsource(target)) for target in targets]
    if not docstring:
        sources = [_without_docstrings(source) for source in sources]
    paths = dict.fromkeys(f"`{target.__module__.replace('.', '/')}.py`" for target in targets)
    names = ", ".join(target.__name__ for target in targets)
    code = "\n\n".join(sources)
    display(
        {
            "text/markdown": f"From {', '.join(paths)}:\n\n````python\n{code}````",
            "text/plain": f"[Source of {names}, shown when the cell runs.]",
        },
        raw=True,
    )


def _without_docstrings(source: str) -> str:
    lines = dict(enumerate(source.splitlines(keepends=True), start=1))
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            continue
        if ast.get_docstring(node) and len(node.body) > 1:
            first = node.body[0].lineno
            last = node.body[0].end_lineno or 0
            last += not lines[last + 1].strip()  # and the blank line after it
            for number in range(first, last + 1):
                del lines[number]
    return "".join(lines.values())
