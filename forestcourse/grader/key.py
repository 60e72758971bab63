"""An assignment's key: the inputs, expected results and hints that marking needs, as plain data.

The practice key is stored beside the student notebooks, and the key that grades a class is recorded
in memory from the instructor's seed. A key never holds a private solution.
"""

import json
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from forestcourse.errors import CourseError
from forestcourse.grader.mark.plain import decode
from forestcourse.workspace import BOOK

FORMAT = 1  # of student notebooks and of keys
PRACTICE_SEED = "practice"
WORKED_SOLUTION = "Worked solution"  # the title of a ladder's last step

BUNDLED = BOOK / "exercises"


@dataclass
class TaskKey:
    name: str
    title: str
    points: float
    is_answer: bool  # a value to fill in, not code to call
    seconds: float
    tolerance: float
    hint: str
    allow: list[str]
    forbid: list[str]
    probe: str | None  # this and the next two name functions in the key's public code
    measure: str | None
    stand_ins: dict[str, str]
    cases: list[dict[str, Any]] = field(default_factory=list)  # encoded, smallest first
    expected: list[Any] = field(default_factory=list)
    mistakes: dict[str, list[str]] = field(default_factory=dict)  # hint -> symptoms
    untouched: list[str] = field(default_factory=list)  # the symptoms of the code handed out
    unwritten: list[str] = field(default_factory=list)  # the methods handed out blank, in a class
    ladder: list[dict[str, str]] = field(default_factory=list)  # steps: "title", Markdown "text"
    own_names: list[str] = field(default_factory=list)  # what the task's cell defines
    starters: list[str] = field(default_factory=list)  # digests of that code, as handed out
    traits: dict[str, list[int]] = field(default_factory=dict)  # description -> cases
    entry_hints: dict[str, str] = field(default_factory=dict)  # for the entries of an answer
    too_slow: str = ""  # the hint for running out of time on a large input
    arguments: str | None = None  # a public function from a case to the arguments of a call


@dataclass
class Key:
    assignment: str
    title: str
    fingerprint: str  # of the sources that it was recorded from
    public_code: str
    tasks: list[TaskKey]
    marked_later: dict[str, float] = field(default_factory=dict)  # title -> points: no check here

    @property
    def points(self) -> float:
        return sum(task.points for task in self.tasks)

    @property
    def size(self) -> str:
        count = len(self.tasks)
        size = f"{count} task{'s' * (count != 1)}, {self.points:g} point{'s' * (self.points != 1)}"
        return f"{size}. {self.still_to_mark}" if self.marked_later else size

    @property
    def still_to_mark(self) -> str:
        parts = ", ".join(f"{title} ({points:g})" for title, points in self.marked_later.items())
        return f"More points are given after handing in, for: {parts}." if parts else ""

    def to_json(self) -> str:
        """One line to a task, which keeps the file small and its changes easy to place."""
        head = {"format": FORMAT, **asdict(self)}
        if not self.marked_later:
            del head["marked_later"]
        tasks = ",\n".join(json.dumps(task, separators=(",", ":")) for task in head.pop("tasks"))
        return f'{json.dumps(head)[:-1]}, "tasks": [\n{tasks}\n]}}\n'


def require_format(number: Any, what: str) -> None:
    if number != FORMAT:
        raise CourseError(
            f"{what} is in format {number}, and this release reads format {FORMAT}. "
            "Install a newer forestlib."
        )


def read_key(path: Path) -> Key:
    try:
        data = json.loads(path.read_bytes())
        require_format(data.pop("format"), str(path))
        return Key(**{**data, "tasks": [TaskKey(**task) for task in data["tasks"]]})
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{path} is damaged ({error}). Get a fresh copy of it.") from None


def practice_keys(*folders: Path) -> dict[str, Path]:
    """The keys in or just above these folders. The first found wins; the bundled ones come last."""
    near = [place for folder in folders for place in (folder.resolve(), folder.resolve().parent)]
    places = [BUNDLED, *reversed(near)]
    return {path.stem: path for place in places for path in sorted(place.glob("checks/*.json"))}


@cache
def public_functions(code: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": "checks"}
    exec(compile(code, "<checks>", "exec"), namespace)
    return namespace


def fresh_case(case: dict[str, Any]) -> SimpleNamespace:
    """A new copy of a case's inputs, so that code which changes them harms nothing else."""
    return SimpleNamespace(**{name: decode(value) for name, value in case.items()})


def visible(case: dict[str, Any]) -> dict[str, Any]:
    """A case without the entries, such as held-out labels, that the learner's code never gets."""
    return {name: value for name, value in case.items() if not name.startswith("_")}
