"""Mutation tests: spoil a reference in every small way, and see whether the checks notice."""

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from forestcourse.grader.author.recording import asker
from forestcourse.grader.author.solution import solved
from forestcourse.grader.authoring import Assignment
from forestcourse.grader.key import Key, TaskKey
from forestcourse.grader.mark.marking import PASSED, mark_reply
from forestcourse.grader.run.attempt import request_for

# Many mutants never end, and most of the others fail on one of the first inputs.
QUICK_TRIALS = [(1, 0.05), (4, 0.3)]  # cases, seconds
OPERATORS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
CONFUSED = [
    ("min", "max"),
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("sum", "mean"),
    ("any", "all"),
    ("log", "log2"),
    ("std", "var"),
    ("floor", "ceil"),
    ("zeros", "ones"),
    ("unique", "sort"),
    ("left", "right"),
]
PARTNER = dict(CONFUSED) | {second: first for first, second in CONFUSED}
# NumPy fills the memory when given a list that holds itself, and cannot be interrupted.
SELF_APPEND = re.compile(r"\b(\w+)\.append\(\1\)")
DISPENSABLE = {"abs", "sqrt", "exp", "unique", "sorted", "list", "asarray", "cumsum", "copy"}
BLOCK_PARTS = ("body", "orelse")

Node = TypeVar("Node", bound=ast.AST)


def surviving_mutants(assignment: Assignment, key: Key) -> Iterator[str]:
    """The changes that still get full marks: each is either harmless or a gap in the checks."""
    for entry in key.tasks:
        if entry.is_answer:
            continue
        reference = solved(assignment.solution.locate_(entry.name)[0])
        trials = [one for one in QUICK_TRIALS if _passes(assignment, key, entry, reference, [one])]
        trials.append((len(entry.cases), entry.seconds / 3))
        for change, cell in mutants(reference):
            if _passes(assignment, key, entry, cell, trials):
                yield f"{entry.name}: {change}"


def _passes(
    assignment: Assignment, key: Key, entry: TaskKey, cell: str, trials: list[tuple[int, float]]
) -> bool:
    for count, seconds in trials:
        trial = replace(entry, cases=entry.cases[:count], seconds=seconds, mistakes={})
        reply = asker(assignment, cell)(request_for(key, trial, with_stand_ins=False))
        if mark_reply(key, trial, reply).status != PASSED:
            return False
    return True


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Each one-step change to the functions in `source`: a description, and the new source."""
    module = ast.parse(source)
    for function in _functions(module):
        variables = _variables(function)
        for parent, node in _descendants(function):
            for other in _alternatives(node, variables):
                before = _first_line(parent, node)
                _swap(parent, node, other)
                after = _first_line(parent, other)
                if not SELF_APPEND.search(after):
                    yield f"{before} -> {after}", ast.unparse(module)
                _swap(parent, other, node)
        for block in _blocks(function):
            original = list(block)
            for change, rearranged in _moves(original):
                block[:] = rearranged
                if _compiles(moved := ast.unparse(module)):
                    yield change, moved
            block[:] = original


def _compiles(source: str) -> bool:
    """A `break` or `continue` cannot leave its loop."""
    try:
        compile(source, "<mutant>", "exec")
    except SyntaxError:
        return False
    return True


def _blocks(function: ast.FunctionDef) -> list[list[ast.stmt]]:
    parts = [getattr(node, part, None) for node in ast.walk(function) for part in BLOCK_PARTS]
    return [part for part in parts if isinstance(part, list)]


def _moves(block: list[ast.stmt]) -> Iterator[tuple[str, list[ast.stmt]]]:
    """The block with lines moved into or out of one of its loops or `if`s, at either end."""
    for index, statement in enumerate(block):
        if not isinstance(statement, ast.For | ast.While | ast.If):
            continue
        before = block[:index]
        after = block[index + 1 :]
        header = _heading(statement)
        body = statement.body
        if before:
            entered = _changed(statement, body=[before[-1], *body])
            yield f"{_heading(before[-1])} -> top of {header}", [*before[:-1], entered, *after]
        if len(body) > 1:
            left = _changed(statement, body=body[1:])
            yield f"{_heading(body[0])} -> before {header}", [*before, body[0], left, *after]
        part = "orelse" if statement.orelse else "body"
        lines = getattr(statement, part)
        for count in range(1, len(after) + 1):
            entered = _changed(statement, **{part: [*lines, *after[:count]]})
            change = f"down to {_heading(after[count - 1])} -> end of {header}"
            yield change, [*before, entered, *after[count:]]
        for kept in range(1, len(lines)):
            left = _changed(statement, **{part: lines[:kept]})
            change = f"from {_heading(lines[kept])} -> after {header}"
            yield change, [*before, left, *lines[kept:], *after]


def _functions(scope: ast.Module | ast.ClassDef) -> Iterator[ast.FunctionDef]:
    for statement in scope.body:
        if isinstance(statement, ast.FunctionDef):
            yield statement
        elif isinstance(statement, ast.ClassDef):
            yield from _functions(statement)


def _variables(function: ast.FunctionDef) -> list[str]:
    names = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return sorted(names - {"self", "_"})


def _descendants(root: ast.AST) -> list[tuple[ast.AST, ast.AST]]:
    return [(parent, node) for parent in ast.walk(root) for node in ast.iter_child_nodes(parent)]


def _first_line(parent: ast.AST, node: ast.AST) -> str:
    """A lone name or number says little, so it is shown with what surrounds it."""
    shown = parent if isinstance(node, ast.Name | ast.Constant) else node
    return _heading(shown)


def _heading(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]


def _changed(node: Node, **fields: Any) -> Node:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def _swap(parent: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for name, value in ast.iter_fields(parent):
        if value is old:
            setattr(parent, name, new)
        elif isinstance(value, list):
            value[:] = [new if entry is old else entry for entry in value]


def _alternatives(node: ast.AST, variables: list[str]) -> Iterator[ast.AST]:
    changed = partial(_changed, node)
    match node:
        case ast.Compare(ops=[operator]):
            yield from (changed(ops=[other()]) for other in OPERATORS.get(type(operator), []))
        case ast.BinOp(left=left, op=op, right=right):
            yield from (changed(op=other()) for other in OPERATORS.get(type(op), []))
            yield from (copy.copy(left), copy.copy(right))
        case ast.BoolOp(op=logic, values=values):
            yield from (changed(op=other()) for other in OPERATORS[type(logic)])
            yield from map(copy.copy, values)
        case ast.AugAssign(op=op):
            yield from (changed(op=other()) for other in OPERATORS.get(type(op), []))
            yield ast.Pass()
        case ast.UnaryOp(operand=operand):
            yield copy.copy(operand)
        case ast.Constant(value=bool(truth)):
            yield changed(value=not truth)
        case ast.Constant(value=int(number) | float(number)):
            yield from (changed(value=number + step) for step in (-1, 1))
        case ast.Constant(value=str(word)) if word in PARTNER:
            yield changed(value=PARTNER[word])
        case ast.Name(id=name, ctx=ast.Load()) if name in variables:
            yield from (changed(id=other) for other in variables if other != name)
        case ast.Name(id=name) if name in PARTNER and name not in variables:
            yield changed(id=PARTNER[name])
        case ast.Attribute(attr=name) if name in PARTNER:
            yield changed(attr=PARTNER[name])
        case ast.Call(func=function, args=arguments, keywords=keywords):
            for keyword in keywords:
                if keyword.arg != "strict":
                    yield changed(keywords=[other for other in keywords if other is not keyword])
            if ast.unparse(function).rpartition(".")[2] in DISPENSABLE:
                yield copy.copy(arguments[0] if arguments else getattr(function, "value", node))
        case ast.If():
            yield from (changed(test=ast.Constant(truth)) for truth in (True, False))
        case ast.Expr(value=ast.Call()) | ast.Assign() | ast.Break() | ast.Continue():
            yield ast.Pass()
