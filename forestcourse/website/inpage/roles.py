"""What a code cell of an assignment is for, as far as its text tells.

| Role | The cell | In the page |
|---|---|---|
| given | imports and helpers | runs before every check |
| task | is the one to fill in | an editor |
| check | only asks for a task's check or hint | gives way to the task's buttons |
| total | is `check()` | gives way to "Check all tasks" |
| experiment | is guarded by `if check.passed(...)` | has a Run button |
| elsewhere | is an experiment that needs more than NumPy | points to the notebook |
"""

import ast


def role_of(source: str) -> str:
    """Every role but "task" and "elsewhere", which depend on the rest of the assignment."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return "given"
    match statements:
        case [ast.Expr(ast.Call(ast.Name("check"), []))]:
            return "total"
        case [*before, ast.If(ast.Call(ast.Attribute(ast.Name("check"), "passed")), orelse=[])]:
            if all(isinstance(statement, ast.Assign) for statement in before):
                return "experiment"
    if statements and all(map(_asks_checker, statements)):
        return "check"
    return "given"


def _asks_checker(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("check") | ast.Attribute(ast.Name("check"), "hint"))):
            return True
    return False
