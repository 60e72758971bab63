"""The form in which an assignment's checks are written: see docs/writing-an-assignment.md."""

import ast
import re
import runpy
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from forestcourse.errors import CourseError
from forestcourse.grader.author.solution import Solution
from forestcourse.grader.mark.patterns import Between, Clue, OneOf, Scale

__all__ = ["Assignment", "Between", "Clue", "OneOf", "Scale", "case"]

Function = Callable[..., Any]
Cases = Callable[[np.random.Generator], Iterable[dict[str, Any]]]


def case(**inputs: Any) -> dict[str, Any]:
    """The inputs of one call, in the order of the function's parameters."""
    return inputs


@dataclass
class Variant:
    """Another solution to a task: edits to the reference's cell, or a new definition."""

    note: str
    edits: tuple[str, ...]
    definition: ast.FunctionDef | ast.ClassDef | None = None

    def __call__(self, definition: Function) -> None:
        # Found by the decorator's line, since `inspect` confuses classes that share a name.
        caller = sys._getframe(1)
        self.definition = next(
            node
            for node in ast.parse(Path(caller.f_code.co_filename).read_bytes()).body
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
            and caller.f_lineno <= (node.end_lineno or 0)
        )

    def cell(self, name: str, reference: str) -> str:
        """The task's cell as somebody who wrote this variant would leave it."""
        if self.definition is not None:
            self.definition.name = name
            self.definition.decorator_list = []
            source = re.sub(r"\bsolution\.", "", ast.unparse(self.definition))
            return f"{reference}\n\n\n{source}"
        if not self.edits or len(self.edits) % 2:
            raise CourseError(f"{name}: {self.note!r} needs pairs of old and new text")
        for old, new in zip(self.edits[::2], self.edits[1::2], strict=True):
            if (count := reference.count(old)) != 1:
                raise CourseError(f"{name}: {old!r} is in the solution {count} times, not once")
            reference = reference.replace(old, new)
        return reference


@dataclass
class Task:
    """One task's checks. The options are described in docs/writing-an-assignment.md."""

    name: str
    cases: Cases
    probe: Function | None = None
    measure: Function | None = None
    expect: Function | None = None
    stand_in: Function | None = None
    uses: Sequence[str] = ()
    allow: Sequence[str] = ()
    forbid: Sequence[str] = ()
    arguments: Function | None = None
    hint: str = ""
    too_slow: str = ""
    old_starters: Sequence[str] = ()
    tolerance: float = 1e-6
    seconds: float = 10
    decimals: int | None = None  # set for an answer to fill in
    feedback: bool = True  # whether `check` says if it is right
    entry_hints: dict[str, str] = field(default_factory=dict)
    traits: dict[str, Function] = field(default_factory=dict)
    mistakes: list[Variant] = field(default_factory=list)
    alternatives: list[Variant] = field(default_factory=list)

    def wrong(self, hint: str, *edits: str) -> Variant:
        """A mistake that people make, and the hint that they get for it."""
        self.mistakes.append(Variant(hint, edits))
        return self.mistakes[-1]

    def trait(self, description: str, test: Function) -> None:
        """A kind of input that trips people up. Feedback names it if only such inputs fail."""
        self.traits[description] = test

    def right(self, note: str, *edits: str) -> Variant:
        """A different solution that must get full marks."""
        self.alternatives.append(Variant(note, edits))
        return self.alternatives[-1]


class Assignment:
    """The tasks of the solution notebook that has the same name as the file of checks."""

    def __init__(self, checks_file: str, files: Sequence[str] = ()) -> None:
        self.files = list(files)  # data that the notebook reads, by its path from `solutions`
        self.path = Path(checks_file).resolve()
        self.name = self.path.stem
        self.solution = Solution(self.path.with_suffix(".ipynb"))
        self.tasks: dict[str, Task] = {}

    @property
    def points(self) -> float:
        return sum(self.solution.locate_(name)[2] for name in self.tasks)

    def task(self, **options: Any) -> Callable[[Cases], Task]:
        """Decorate a generator of cases that is named after the function to be written."""
        return lambda cases: self._add(Task(cases.__name__, cases, **options))

    def answer(
        self, name: str, decimals: int = 3, hint: str | dict[str, str] = "", feedback: bool = True
    ) -> Task:
        """A variable to fill in. The check says which entries are wrong, never what is right."""
        task = Task(name, lambda rng: [case()], decimals=decimals, feedback=feedback)
        if isinstance(hint, dict):
            task.entry_hints = hint
        else:
            task.hint = hint
        return self._add(task)

    def _add(self, task: Task) -> Task:
        if task.name in self.tasks:
            raise CourseError(f"{self.path.name} has two tasks called {task.name}")
        self.tasks[task.name] = task
        return task


def load_assignment(path: Path) -> Assignment:
    """Load an assignment from the path of its solution notebook or of its checks."""
    checks = path.with_suffix(".py")
    for part in (checks, path.with_suffix(".ipynb")):
        if not part.is_file():
            raise CourseError(f"{part} is missing: an assignment is a notebook and its checks.")
    assignment = runpy.run_path(str(checks.resolve())).get("assignment")
    if not isinstance(assignment, Assignment):
        raise CourseError(f"{checks} must set `assignment = Assignment(__file__)`.")
    return assignment


def solutions_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("solutions/*.ipynb"))}
