"""How late an attempt was, and what that costs."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from forestcourse.grader.classroom.course_file import Policy
from forestcourse.grader.classroom.ledger import Attempt


@dataclass
class Lateness:
    is_late: bool | None  # None if nothing says
    days: int | None = None  # begun

    def penalty(self, policy: Policy) -> float | None:
        """In per cent of the score, or None if that cannot be known."""
        if self.is_late is False or not policy.has_penalty:
            return 0.0
        if self.is_late is None or (policy.late_penalty_per_day and self.days is None):
            return None
        return min(100.0, policy.late_penalty + policy.late_penalty_per_day * (self.days or 0))

    def note(self, policy: Policy) -> str:
        if not self.is_late:
            return ""
        days = f"{self.days} day{'s' * (self.days != 1)} " if self.days else ""
        penalty = self.penalty(policy)
        return f"Handed in {days}late" + (f": {penalty:g}% off." if penalty else ".")


def lateness(
    attempts: list[Attempt],
    policy: Policy,
    extension: datetime | None,
    stated: float | None,
    chosen: int | None,
) -> list[Lateness]:
    """For attempts from the first to the last.

    `stated` is the last one's days, given by hand. They also hold for the one at the position
    `chosen`, if nothing else tells its own.
    """
    found = [_of_one(attempt, policy.due, extension) for attempt in attempts]
    if stated is not None:
        found[-1] = _by_days(stated)
        if chosen is not None and found[chosen].penalty(policy) is None:
            found[chosen] = _by_days(stated)
    for index in reversed(range(len(found) - 1)):  # none is later than the one after it
        earlier = found[index]
        later = found[index + 1]
        is_same_time = attempts[index].handed_in == attempts[index + 1].handed_in != ""
        if later.is_late is False or is_same_time or 0 < (later.days or 0) < (earlier.days or 0):
            found[index] = later
    return found


def _by_days(days: float) -> Lateness:
    return Lateness(days > 0, max(0, math.ceil(days)))


def _of_one(attempt: Attempt, due: datetime | None, extension: datetime | None) -> Lateness:
    deadline = extension or due
    if attempt.handed_in and deadline:
        return _by_days((datetime.fromisoformat(attempt.handed_in) - deadline) / timedelta(days=1))
    if attempt.flagged_late and extension:  # Canvas may not know of the extension
        return Lateness(None)
    return Lateness(attempt.flagged_late)
