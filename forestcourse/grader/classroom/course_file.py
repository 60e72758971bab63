"""The course file: where the submissions are, who is in the class, and the rules on late work."""

import difflib
import math
import tomllib
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from forestcourse.errors import CourseError

BEST, LATEST = "best", "latest"
TEXT, NUMBER, MOMENT, TABLE = (str,), (int, float), (datetime, date), (dict,)
KINDS = {
    TEXT: "text in quotes",
    NUMBER: "a number",
    MOMENT: "a date and time without quotes, such as 2027-02-01 23:59:00",
    TABLE: "a table, such as { 101 = ... }",
}
SETTINGS: dict[str, tuple[type, ...]] = {
    "submissions": (str, list),
    "roster": TEXT,
    "groups": TEXT,
    "owners": TABLE,
    "level": NUMBER,
    "column": TEXT,
    "due": MOMENT,
    "extensions": TABLE,
    "late_penalty": NUMBER,
    "late_penalty_per_day": NUMBER,
    "attempt": TEXT,
    "missing": NUMBER,
    "assignments": TEXT,
    "seed": TEXT,
    "seconds": NUMBER,
    "memory": NUMBER,
}
SOURCE = {"path": TEXT, "handed_in": MOMENT}


@dataclass
class Source:
    path: Path
    handed_in: datetime | None = None


@dataclass
class Policy:
    """The settings for one assignment, which docs/course-file.md describes."""

    name: str = ""  # with no course file, whichever assignments are handed in
    submissions: list[Source] = field(default_factory=list)
    roster: Path | None = None
    groups: Path | None = None
    owners: dict[str, str] = field(default_factory=dict)
    level: int | None = None
    column: str = ""
    due: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)
    late_penalty: float = 0
    late_penalty_per_day: float = 0
    attempt: str = BEST
    missing: float | None = None
    assignments: Path | None = None
    seed: str = ""
    seconds: float | None = None
    memory: float | None = None

    @property
    def has_penalty(self) -> bool:
        return bool(self.late_penalty or self.late_penalty_per_day)


def read_course_file(path: Path) -> dict[str, Policy]:
    """Each table is an assignment. A setting above the first table holds for them all."""
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        tables = {
            name: value
            for name, value in content.items()
            if isinstance(value, dict) and name not in SETTINGS
        }
        shared = {name: value for name, value in content.items() if name not in tables}
        if not tables:
            raise ValueError("it needs a table for an assignment, such as [01-impurity]")
        return {name: _policy(name, shared | own, path.parent) for name, own in tables.items()}
    except FileNotFoundError:
        raise CourseError(f"There is no {path}.") from None
    except tomllib.TOMLDecodeError as error:
        raise CourseError(
            f"{path}: {error}. Give each setting once, put text in straight quotes, write paths "
            "with / and give times with their seconds, as in 2027-02-01 23:59:00."
        ) from None
    except ValueError as error:
        raise CourseError(f"{path}: {error}.") from None


def _policy(name: str, settings: dict[str, Any], folder: Path) -> Policy:
    _check(settings, SETTINGS)
    for setting in ("roster", "groups", "assignments"):
        settings[setting] = folder / settings[setting] if settings.get(setting) else None
    listed = settings.get("submissions", [])
    listed = [listed] if isinstance(listed, str) else listed
    settings["submissions"] = [_source(item, folder) for item in listed]
    policy = Policy(name, **settings)
    _check(policy.extensions, dict.fromkeys(policy.extensions, MOMENT))
    policy.owners = {
        pattern.rstrip("/"): str(student) for pattern, student in policy.owners.items()
    }
    policy.extensions = {student: _moment(day) for student, day in policy.extensions.items()}
    policy.due = policy.due and _moment(policy.due)
    for student, until in policy.extensions.items():
        if policy.due and until < policy.due:
            raise ValueError(f"the extension for {student} ends before {name} is due")
    if policy.attempt not in (BEST, LATEST):
        raise ValueError(f'attempt must be "{BEST}" or "{LATEST}"')
    for penalty in (policy.late_penalty, policy.late_penalty_per_day):
        if penalty and not 1 <= penalty <= 100:
            raise ValueError(f"a late penalty is in per cent, from 1 to 100, and not {penalty}")
    if policy.missing not in (None, 0):
        raise ValueError("missing can only be 0; leave it out for a blank")
    if policy.level is not None and (not isinstance(policy.level, int) or policy.level < 1):
        raise ValueError("level must be 1, 2, 3, ...")
    if not all(
        0 < limit < math.inf for limit in (policy.seconds, policy.memory) if limit is not None
    ):
        raise ValueError("seconds and memory must be above 0")
    if policy.groups and not policy.roster:
        raise ValueError("groups needs a roster")
    return policy


def _source(item: Any, folder: Path) -> Source:
    item = item if isinstance(item, dict) else {"path": item}
    _check({"path": None} | item, SOURCE)
    return Source(
        folder / item["path"], _moment(item["handed_in"]) if "handed_in" in item else None
    )


def _check(settings: dict[str, Any], kinds: dict[str, Any]) -> None:
    for name, value in settings.items():
        if name not in kinds:
            near = difflib.get_close_matches(name, kinds, n=1)
            advice = f"did you mean {near[0]}" if near else f"choose from {', '.join(kinds)}"
            raise ValueError(f"there is no setting called {name} ({advice})")
        if type(value) not in kinds[name]:
            raise ValueError(f"{name} must be {KINDS.get(kinds[name], 'a path, or a list')}")


def _moment(value: date) -> datetime:
    if not isinstance(value, datetime):
        return datetime.combine(value, time(23, 59, 59))
    if value.tzinfo:
        raise ValueError(f"write {value} without a time zone, as your LMS shows it to you")
    return value
