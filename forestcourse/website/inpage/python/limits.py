"""A time limit without threads. worker.js raises SIGINT ten times a second, as a clock's tick."""

import json
import signal
import time
from collections.abc import Callable
from typing import Any, TypeVar

import page

from forestcourse.grader.run import timelimit

Result = TypeVar("Result")

_deadline = float("inf")


def tell_page(kind: str, **details: Any) -> None:
    page.send(json.dumps({"kind": kind, **details}))


def allow(seconds: float, where: str = "") -> None:
    """Raise OutOfTime after `seconds`. The page ends the worker if that does not stop the code."""
    global _deadline
    _deadline = time.monotonic() + seconds
    tell_page("allow", seconds=seconds, where=where)


def lift() -> None:
    global _deadline
    _deadline = float("inf")


def within(seconds: float, work: Callable[[], Result], where: str = "") -> Result:
    allow(seconds, where)
    try:
        return work()
    finally:
        lift()


def _on_tick(number: int, frame: Any) -> None:
    if time.monotonic() > _deadline:
        lift()
        raise timelimit.OutOfTime


def install() -> None:
    """Take the place of the grader's limit, before the modules that use it are imported."""
    signal.signal(signal.SIGINT, _on_tick)
    timelimit.within = within
