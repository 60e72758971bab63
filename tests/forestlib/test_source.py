"""The library does its own work."""

import ast
from pathlib import Path

import forestlib

PACKAGE = Path(forestlib.__file__).parent
SOURCES = [path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")]


def imported_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + alias.name for alias in node.names)


def test_it_imports_no_other_trees_and_nothing_of_the_course():
    names = {name for source in SOURCES for name in imported_names(source)}
    assert "sklearn.base.BaseEstimator" in names
    barred = ("sklearn.tree", "sklearn.ensemble", "forestcourse", "lightgbm", "xgboost")
    assert not [name for name in names if name.startswith(barred)]


def test_it_declares_its_types():
    assert (PACKAGE / "py.typed").exists()
