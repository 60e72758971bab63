"""Saying what a parameter may be, where it is declared, and refusing anything else."""

import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields, is_dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np


class Rule(NamedTuple):
    """A test for a parameter's value, and the words that describe it in an error."""

    wording: str
    allows: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        wording = f"{self.wording} or {other.wording}"
        return Rule(wording, lambda value: self.allows(value) or other.allows(value))


def rule(kind: Any, wording: str, test: Callable[[Any], bool] = lambda value: True) -> Rule:
    return Rule(wording, lambda value: isinstance(value, kind) and test(value))


def one_of(*options: str | bool | None) -> Rule:
    return rule(Hashable, " or ".join(map(repr, options)), lambda value: value in options)


def integer(low: int, high: int = 2**31 - 1) -> Rule:
    return rule(Integral, f"an integer from {low} to {high}", lambda v: low <= int(v) <= high)


def number(low: float, high: float = np.inf, *, above: bool = False) -> Rule:
    """A finite number from `low`, or from just `above` it, up to `high`."""
    wording = f"a finite number in {'(' if above else '['}{low}, {high}]"

    def is_in_range(value: float) -> bool:
        is_high_enough = value > low if above else value >= low
        return is_high_enough and value <= high and value < np.inf

    return rule(Real, wording, is_in_range)


NONE = one_of(None)
FLAG = one_of(True, False)
FRACTION = number(0, 1, above=True)
PROPER_FRACTION = rule(Real, "a fraction in (0, 1)", lambda value: 0 < value < 1)
CLASS_WEIGHT = rule(dict, "a dict from class to weight") | one_of("balanced", None)
ESTIMATOR = Rule("an estimator", lambda value: hasattr(value, "fit")) | NONE
N_JOBS = integer(1) | integer(-(2**31), -1) | NONE
SEED = integer(0, 2**32 - 1) | rule(np.random.RandomState, "a RandomState") | NONE


def param(default: Any, rule: Rule, positional: bool = False) -> Any:
    """Declare an estimator's parameter. A subclass that only changes the default keeps the rule."""
    return field(default=default, kw_only=not positional, metadata={"rule": rule})


def declare_parameters(estimator: Any) -> None:
    """Give a class an `__init__` that takes its own and its bases' parameters, and their rules."""
    dataclass(eq=False, repr=False, kw_only=True)(estimator)
    estimator._rules = {}
    for base in filter(is_dataclass, reversed(estimator.__mro__)):
        for parameter in fields(base):
            if "rule" in parameter.metadata:
                estimator._rules[parameter.name] = parameter.metadata["rule"]


def require(name: str, value: Any, rule: Rule) -> None:
    """Raise an error that names the parameter, unless its value follows the rule."""
    if not rule.allows(value):
        raise ValueError(f"The parameter {name!r} must be {rule.wording}; got {value!r}.")


def how_many(amount: Any, total: int, rounding: Callable = np.floor) -> int:
    """Read a parameter that is a count, a fraction of `total`, "sqrt", "log2" or None for all."""
    if isinstance(amount, Integral | None):
        return total if amount is None else int(amount)
    named = {"sqrt": np.sqrt(total), "log2": np.log2(total)}
    return max(1, int(rounding(named[amount] if amount in named else amount * total)))


def require_more(name: str, wanted: int, present: int) -> None:
    """Check the size that a warm start is to grow to."""
    if wanted < present:
        raise ValueError(f"With warm_start, {name}={wanted} must be at least the {present} fitted.")
    if wanted == present:
        warnings.warn(f"With warm_start and the same {name}, nothing is added.", stacklevel=4)
