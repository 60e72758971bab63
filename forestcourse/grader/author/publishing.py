"""Pick out the code in a file of checks that has to travel with the key, and nothing more."""

import ast
import symtable
from collections.abc import Iterator

from forestcourse.errors import CourseError
from forestcourse.grader.authoring import Assignment, Function


def public_code(assignment: Assignment, functions: list[Function]) -> str:
    """The source of these functions, and of the imports, helpers and constants that they use."""
    module = ast.parse(assignment.path.read_bytes())
    statements = [ast.unparse(statement) for statement in module.body]
    scopes = [symtable.symtable(source, assignment.path.name, "exec") for source in statements]
    definitions = {
        symbol.get_name(): number
        for number, scope in enumerate(scopes)
        for symbol in scope.get_symbols()
        if symbol.is_assigned() or symbol.is_imported()
    }
    needed: set[int] = set()
    for function in functions:
        if function.__qualname__ not in definitions:
            raise CourseError(
                f"{function.__qualname__} is a probe, measure or stand-in, so it must be a named "
                f"function at the top level of {assignment.path.name}."
            )
        pending = [function.__name__]
        while pending:
            name = pending.pop()
            if name == "assignment":
                raise CourseError(
                    f"{function.__name__} is given to students, so it cannot use the solution or "
                    "a task. Work that value out in `expect`, or in a hidden entry of the case."
                )
            if name in definitions and definitions[name] not in needed:
                needed.add(definitions[name])
                pending.extend(globals_read(scopes[definitions[name]]))
    return "\n\n".join(statements[number] for number in sorted(needed))


def globals_read(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced())
    for inner in scope.get_children():
        yield from globals_read(inner)
