"""Tell when two notebooks hold the same code."""

import ast
from contextlib import suppress

from forestcourse.grader.classroom.ledger import digest_of
from forestcourse.grader.run.companions import Files, text_of


def likeness(cells: list[str], files: Files) -> str:
    """Equal for equal code, whatever its spacing, comments, order of cells and printing."""
    helpers = [text_of(content) for name, content in files.items() if name.endswith(".py")]
    return digest_of(sorted({line for source in cells + helpers for line in _statements(source)}))


def _statements(source: str) -> list[str]:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return [ast.dump(node) for node in ast.parse(source).body if not isinstance(node, ast.Expr)]
    return ["".join(source.split())]
