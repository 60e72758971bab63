"""Compare a result with what is expected: plain data, in which patterns leave some latitude."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


@dataclass
class OneOf:
    """Any of these options is right: the way to allow for ties."""

    options: list[Any]


@dataclass
class Between:
    """Any number from `low` to `high` is right."""

    low: float
    high: float


@dataclass
class Scale:
    """Partial credit, rising in a straight line from none at `zero` to all at `full`."""

    zero: float
    full: float


@dataclass
class Clue:
    """Anything is right. If points are lost elsewhere, the value helps to choose the hint."""


@dataclass
class Sealed:
    """An answer that can be recognised but not read: digests of the accepted values."""

    digests: list[str]
    decimals: int


@dataclass
class Difference:
    """One place where a result departs from what is expected."""

    path: tuple[Any, ...]
    expected: Any
    actual: Any
    symptoms: list[str]  # what a known mistake must share with this difference to explain it
    credit: float | None = None  # None unless the pattern gives partial credit


def is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def digest(value: Any, decimals: int) -> str:
    if is_number(value):
        value = round(float(value), decimals) + 0.0  # adding zero turns -0.0 into 0.0
    return hashlib.sha256(str(value).strip().casefold().encode()).hexdigest()[:16]


def seal(answer: Any, decimals: int) -> Any:
    """Seal each entry of an answer. A float may be one out in its last decimal place."""
    if isinstance(answer, dict):
        return {name: seal(entry, decimals) for name, entry in answer.items()}
    if isinstance(answer, list):
        return [seal(entry, decimals) for entry in answer]
    accepted = [answer]
    if isinstance(answer, float):
        accepted += [answer - 10**-decimals, answer + 10**-decimals]
    return Sealed(sorted(digest(value, decimals) for value in accepted), decimals)


def differences(
    expected: Any, actual: Any, tolerance: float, path: tuple[Any, ...] = ()
) -> Iterator[Difference]:
    """Yield every place where `actual` does not fit `expected`."""

    def differs(*symptoms: str, credit: float | None = None) -> Difference:
        return Difference(path, expected, actual, list(symptoms or [_symptom(actual)]), credit)

    match expected:
        case dict() if isinstance(actual, dict) and actual.keys() == expected.keys():
            for name, entry in expected.items():
                yield from differences(entry, actual[name], tolerance, (*path, name))
        case list() if isinstance(actual, list) and len(actual) == len(expected):
            for index, entry in enumerate(expected):
                yield from differences(entry, actual[index], tolerance, (*path, index))
        case OneOf(options):
            if all(any(differences(option, actual, tolerance)) for option in options):
                yield differs()
        case Between(low, high) if is_number(actual):
            if not low <= actual <= high:
                yield differs(_symptom(actual), "low" if actual < low else "high")
        case Scale(zero, full) if is_number(actual) and math.isfinite(actual):
            credit = (actual - zero) / (full - zero)
            if credit < 1:
                yield differs(credit=max(credit, 0.0))
        case Clue():
            yield differs()
        case Sealed(digests, decimals):
            if digest(actual, decimals) not in digests:
                yield differs(digest(actual, decimals))
        case int() | float() if is_number(actual):
            if not _close(expected, actual, tolerance):
                # Two searches that end at 0 leave different crumbs, but have made one mistake.
                yield differs(_symptom(0 if abs(actual) <= tolerance else actual))
        case _:
            if expected != actual:
                yield differs()


def _close(expected: float, actual: float, tolerance: float) -> bool:
    if isinstance(expected, int):  # a count must be exact however large it is
        return abs(actual - expected) <= tolerance
    both_nan = math.isnan(expected) and math.isnan(actual)
    return both_nan or math.isclose(actual, expected, rel_tol=tolerance, abs_tol=tolerance)


def _symptom(value: Any) -> str:
    """A wrong value, blurred enough that rounding does not tell two equal mistakes apart."""
    if is_number(value):
        return f"{round(float(value), 7) + 0.0:.5g}"
    if isinstance(value, list):
        return f"{len(value)} items {[_symptom(entry) for entry in value[:5]]}"
    if isinstance(value, dict):
        return f"keys {sorted(map(str, value))}"
    return repr(value)
