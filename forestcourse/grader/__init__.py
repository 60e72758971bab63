"""Check and grade the assignments. docs/grading.md explains how the parts fit together."""

from typing import Any

__all__ = ["Checker"]


def __getattr__(name: str) -> Any:
    # Imported on demand, so that `course --help` does not wait for NumPy.
    if name == "Checker":
        from forestcourse.grader.mark.checker import Checker

        return Checker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
