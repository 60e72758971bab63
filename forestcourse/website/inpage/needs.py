"""Find the packages that a piece of code needs and the page does not have."""

import ast
import symtable
import sys
from collections.abc import Iterator

from forestcourse.grader.author.publishing import globals_read

IN_THE_PAGE = {"numpy", *sys.stdlib_module_names}
CHECKER = "forestcourse.grader"
# The rest of forestcourse is for drawing, or is built on forestlib.
STANDS_FOR = {"forestcourse": "forestlib", "sklearn": "scikit-learn"}


def missing_packages(source: str) -> set[str]:
    packages = {module.partition(".")[0] for module in _imported(source) if module != CHECKER}
    return {STANDS_FOR.get(package, package) for package in packages - IN_THE_PAGE}


def _imported(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(str(module)):
                yield module


def needs_of_cells(sources: list[str]) -> list[set[str]]:
    """What each cell lacks in the page, by its own imports or through names from cells above."""
    needs_of_name: dict[str, set[str]] = {}
    needs: list[set[str]] = []
    for source in sources:
        try:
            scope = symtable.symtable(source, "<cell>", "exec")
        except SyntaxError:  # somebody's unfinished work
            needs.append(set())
            continue
        made = {one.get_name() for one in scope.get_symbols() if one.is_local()}
        inherited = [needs_of_name.get(name, set()) for name in set(globals_read(scope)) - made]
        needs.append(missing_packages(source).union(*inherited))
        needs_of_name.update(dict.fromkeys(made, needs[-1]))
    return needs
