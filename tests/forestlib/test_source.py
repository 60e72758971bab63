"""The library does its own work."""

import ast
from pathlib import Path

import pytest
from mypy import api as mypy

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


@pytest.mark.slow
def test_a_type_checker_catches_a_misspelt_method(tmp_path):
    kinds = [name for name in dir(forestlib) if name[0].isupper()]
    lines = ["import forestlib"]
    for kind in kinds:
        lines.append(f"forestlib.{kind}(random_state=0).fit([[0]], [0]).predict([[0]])")
        lines.append(f"forestlib.{kind}().predcit([[0]])")
    program = tmp_path / "program.py"
    program.write_text("\n".join(lines))
    report, _, _ = mypy.run(["--config-file", str(PACKAGE.parent / "pyproject.toml"), str(program)])
    assert report.count('has no attribute "predcit"') == report.count("error:") == len(kinds)
    assert (PACKAGE / "py.typed").exists()
