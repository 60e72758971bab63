"""What a notebook has run so far, which tells an edited task from an untouched or replaced one."""

import ast
import hashlib
from functools import lru_cache
from typing import Any

HISTORY = "__statements__"  # in a namespace, the statements that we have run in it
IPYTHON_HISTORY = "_ih"  # and the cells that a kernel has
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def _statements(notebook: dict[str, Any]) -> list[ast.stmt]:
    in_kernel = [one for cell in notebook.get(IPYTHON_HISTORY, []) for one in _parsed(cell)]
    return in_kernel + notebook.get(HISTORY, [])


@lru_cache(maxsize=4096)
def _parsed(cell: str) -> list[ast.stmt]:
    try:
        return ast.parse(cell).body
    except (SyntaxError, ValueError):  # so the kernel did not run it either
        return []


@lru_cache(maxsize=4096)
def names_set_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, DEFINITIONS):
        return [statement.name]
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    return [node.id for node in names if isinstance(node.ctx, ast.Store)]


def _versions(notebook: dict[str, Any], name: str) -> list[str]:
    """The statements that have set a name, oldest first, without their comments or layout."""
    return [ast.unparse(one) for one in _statements(notebook) if name in names_set_by(one)]


def describe_code(notebook: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """A digest of the code in force for these names, and whether other code came before it."""
    versions = [found for name in names if (found := _versions(notebook, name))]
    if not versions:
        return {}
    latest = "\n".join(found[-1] for found in versions)
    return {
        "digest": hashlib.sha256(latest.encode(errors="replace")).hexdigest()[:12],
        "had_other_code": any(len(set(found)) > 1 for found in versions),
    }


def overwritten(notebook: dict[str, Any]) -> dict[str, str]:
    """The functions and classes whose names now hold a mere value, each with the line to blame."""
    defined = {one.name for one in _statements(notebook) if isinstance(one, DEFINITIONS)}
    lost = [name for name in sorted(defined) if name in notebook and not callable(notebook[name])]
    return {name: _versions(notebook, name)[-1].partition("\n")[0] for name in lost}
