"""Describe a mistake that nobody foresaw, from how the wrong results relate to the right ones.

Every sentence states something that was observed. A guess at the cause is put as a question.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from forestcourse.grader.mark.patterns import Between, Difference, OneOf, differences, is_number
from forestcourse.grader.mark.plain import as_array

MOST = 0.8  # a relation must hold on this share of the wrong results
NO_RETURN = "Your code returned None. Is a `return` missing? Printing a value does not return it."
RELATIONS: dict[str, Callable[[float], float]] = {
    "have the wrong sign. Is a minus missing, or a subtraction the wrong way round?": lambda x: -x,
    "have lost their minus signs. Is there an `abs` too many?": abs,
    "are 0.693 times the right ones, as when np.log is used in place of np.log2.": (
        lambda x: x * math.log(2)
    ),
    "are 1.443 times the right ones, as when np.log2 is used in place of np.log.": (
        lambda x: x / math.log(2)
    ),
    "are 0.301 times the right ones, as when np.log10 is used in place of np.log2.": (
        lambda x: x * math.log10(2)
    ),
    "are 0.434 times the right ones, as when np.log10 is used in place of np.log.": (
        lambda x: x / math.log(10)
    ),
    "are percentages. Give shares, from 0 to 1.": lambda x: 100 * x,
    "are 1 minus the right ones. Are you measuring the opposite?": lambda x: 1 - x,
    "are 1 divided by the right ones. Is a division upside down?": lambda x: x and 1 / x,
    "are the squares of the right ones. Is a square root missing?": lambda x: x * x,
    "are the square roots of the right ones.": lambda x: math.sqrt(abs(x)),
    "are 0 where they should not be. Is a result never stored, or rounded down?": lambda x: 0,
    "have lost their fractions. Look for //, int, or an array made of integers.": (
        lambda x: x - math.fmod(x, 1)
    ),
}


@dataclass
class Miss:
    """A wrong result, or the one named fact about it that is being looked at."""

    inputs: dict[str, Any]
    expected: Any
    actual: Any
    tolerance: float
    is_fact: bool = False  # then the check may have built it, out of many calls for instance

    def __post_init__(self) -> None:
        if isinstance(self.expected, OneOf):
            self.expected = min(self.expected.options, key=self._distance)

    def _distance(self, option: Any) -> int:
        return len(list(differences(option, self.actual, self.tolerance)))

    def fits(self, value: Any) -> bool:
        return not any(differences(self.expected, value, self.tolerance))

    @cached_property
    def found(self) -> list[Difference]:
        return list(differences(self.expected, self.actual, self.tolerance))

    @cached_property
    def numbers(self) -> list[tuple[float, float]]:
        """The (right, wrong) pairs, if nothing is wrong but the values of finite numbers."""
        pairs = [(one.expected, one.actual) for one in self.found]
        values = [value for pair in pairs for value in pair]
        return pairs if all(type(v) in (int, float) and math.isfinite(v) for v in values) else []

    def follows(self, relation: Callable[[float], float]) -> bool:
        return bool(self.numbers) and all(
            math.isclose(relation(right), wrong, rel_tol=1e-4, abs_tol=1e-9)
            for right, wrong in self.numbers
        )


def diagnose(misses: list[Miss]) -> str:
    """What the wrong results have in common, or ''. The first is the one that the learner sees."""
    return _form(misses[0]) or _order(misses) or _numbers(misses) or _anything_else(misses)


def _mostly(misses: list[Miss], test: Callable[[Miss], bool]) -> bool:
    count = sum(map(test, misses))
    return count >= max(2, MOST * len(misses))


def _form(miss: Miss) -> str:
    first = miss.found[0]
    expected, actual = first.expected, first.actual
    if isinstance(actual, float) and math.isnan(actual):
        return (
            "Your result holds nan, 'not a number'. That comes from 0 / 0, 0 * log(0), the mean "
            "of nothing, or any sum with a nan in it. Which of those does this input lead to?"
        )
    if expected is None:
        return "This input has no answer, so the task asks for None. Test for that case."
    if actual is None:
        return (
            "Your code gives None where there is an answer. Does every way through it end in a "
            "`return` with a value, and does it give up only when the task says so?"
        )
    if first.path and isinstance(miss.actual, list) and _has_other_dimensions(miss):
        return _shape(miss)
    if isinstance(expected, dict) and isinstance(actual, dict):
        return _keys(expected, actual)
    if isinstance(expected, list) and isinstance(actual, list):
        return _shape(replace(miss, expected=expected, actual=actual))
    wanted, given = _kind(expected), _kind(actual)
    if wanted == given or "" in (wanted, given):
        return ""
    problem = f"Yours is {given} where the task asks for {wanted}."
    if wanted == "one number" and isinstance(actual, list):
        if any(not any(differences(expected, one, miss.tolerance)) for one in actual):
            return f"{problem} The right number is inside it: return that alone."
        return f"{problem} Is a sum or a mean missing?"
    if given == "one number" and isinstance(expected, list):
        return f"{problem} Is a part left out, or is there a sum or a mean too many?"
    return problem


def _has_other_dimensions(miss: Miss) -> bool:
    if _is_ragged(miss.expected) or _is_ragged(miss.actual):
        return False
    return np.array(miss.expected, object).ndim != np.array(miss.actual, object).ndim


def _is_ragged(value: Any) -> bool:
    """Whether it has parts of different sizes, such as a pair of arrays, and so has no shape."""
    return any(isinstance(entry, list) for entry in np.array(value, object).flat)


def _kind(value: Any) -> str:
    if is_number(value) or isinstance(value, Between):
        return "one number"
    kinds: dict[type, str] = {str: "a string", list: "a list, tuple or array", dict: "a dictionary"}
    return kinds.get(type(value), "")


def _keys(expected: dict[Any, Any], actual: dict[Any, Any]) -> str:
    missing = [name for name in expected if name not in actual]
    extra = [name for name in actual if name not in expected]
    parts = [f"lacks the keys {missing}"] if missing else []
    parts += [f"should not have the keys {extra[:8]}"] if extra else []
    return f"That dictionary {' and '.join(parts)}."


def _shape(miss: Miss) -> str:
    wanted, given = np.array(miss.expected, object), np.array(miss.actual, object)
    if given.ndim > 1 and given.T.shape == wanted.shape:
        return f"Your rows and columns are swapped: the shape is {given.shape}, not {wanted.shape}."
    if _has_other_dimensions(miss) and given.size and wanted.size:
        return f"Yours has the shape {given.shape}, where the task asks for {wanted.shape}."
    problem = f"Yours has length {len(given)}, where the task asks for {len(wanted)}."
    for end, without in [("first", slice(1, None)), ("last", slice(-1))]:
        if miss.expected and miss.fits(miss.actual[without]):
            return f"{problem} It would be right without its {end} entry."
        shorter = Miss(miss.inputs, miss.expected[without], miss.actual, miss.tolerance)
        if miss.actual and not shorter.found:
            return f"{problem} Only the {end} entry is missing."
    if miss.is_fact:  # its length need not be that of anything in the learner's code
        return ""
    if len(given) < len(wanted):
        return f"{problem} Is something left out, or does a loop stop early at a `return`?"
    return f"{problem} Is something counted twice, or kept that should be left out?"


def _order(misses: list[Miss]) -> str:
    if not all(isinstance(miss.actual, list) for miss in misses):
        return ""
    if _mostly(misses, lambda miss: miss.fits(miss.actual[::-1])):
        return "You have the right values, in reverse order."
    if _mostly(misses, lambda miss: miss.fits(np.array(miss.actual, object).T.tolist())):
        return "You have the right values, with rows and columns swapped."
    if _mostly(misses, lambda miss: miss.fits([_reversed(one) for one in miss.actual])):
        return "You have the right values, but inside each entry they are in reverse order."
    if _mostly(misses, _is_rearranged):
        return "You have the right values, in the wrong order."
    return ""


def _reversed(value: Any) -> Any:
    return value[::-1] if isinstance(value, list) else value


def _is_rearranged(miss: Miss) -> bool:
    if not isinstance(miss.expected, list) or len(miss.expected) != len(miss.actual):
        return False
    unmatched = list(miss.actual)
    for entry in miss.expected:
        twins = [one for one in unmatched if not any(differences(entry, one, miss.tolerance))]
        if not twins:
            return False
        unmatched.remove(twins[0])
    return True


def _numbers(misses: list[Miss]) -> str:
    rights = {round(right, 6) for miss in misses for right, _ in miss.numbers}
    if len(rights) < 2:  # one pair of numbers is related in every way
        return ""
    for text, relation in _relations(misses):
        if _mostly(misses, lambda miss: miss.follows(relation)):  # noqa: B023
            return f"Where your numbers are wrong, they {text}"
    return _size_factor(misses)


def _relations(misses: list[Miss]) -> Iterator[tuple[str, Callable[[float], float]]]:
    yield from RELATIONS.items()
    for places in range(7):
        yield "are rounded. Return them with all their digits.", lambda x: round(x, places)  # noqa: B023
    right, wrong = [pair for miss in misses for pair in miss.numbers][-1]
    gap = wrong - right
    side = "large" if gap > 0 else "small"
    question = " Where do you start counting, and where do you stop?" if abs(gap) == 1 else ""
    yield f"are too {side} by {abs(gap):.4g}.{question}", lambda x: x + gap
    if right:
        factor = wrong / right
        yield f"are {factor:.4g} times the right ones. Check each factor.", lambda x: x * factor


def _size_factor(misses: list[Miss]) -> str:
    """A factor that changes with the input, as when a sum takes the place of a mean."""
    effects: dict[str, Callable[[float], float]] = {
        "{} times too large. Is a sum standing in for a mean?": lambda n: n,
        "{} times too small. Is there a division or a mean too many?": lambda n: 1 / n,
        "too large by a factor of n / (n - 1), where n is {}.": lambda n: n / (n - 1),
        "too small by a factor of (n - 1) / n, where n is {}.": lambda n: (n - 1) / n,
    }
    sizes = [dict(_sizes(miss.inputs)) for miss in misses]
    for text, effect in effects.items():
        for name in sizes[0]:
            factors = [effect(n) if (n := each.get(name, 0)) not in (0, 1) else 1 for each in sizes]
            count = sum(map(_is_scaled, misses, factors))
            if count >= max(2, MOST * len(misses)):
                return f"Where your numbers are wrong, they are {text.format(name)}"
    return ""


def _is_scaled(miss: Miss, factor: float) -> bool:
    return miss.follows(lambda right: right * factor)


def _sizes(inputs: dict[str, Any]) -> Iterator[tuple[str, float]]:
    for name, value in inputs.items():
        if is_number(value):
            yield name, value
        elif isinstance(value, list | np.ndarray) and (array := as_array(value)).ndim:
            yield f"len({name})", len(array)
            for axis in range(1, array.ndim):
                yield f"{name}.shape[{axis}]", array.shape[axis]
            if array.ndim == 1 and all(map(is_number, array)):
                yield f"sum({name})", sum(array)


def _is_close(miss: Miss) -> bool:
    pairs = miss.numbers
    return bool(pairs) and all(math.isclose(*pair, rel_tol=0.01, abs_tol=0.01) for pair in pairs)


def _anything_else(misses: list[Miss]) -> str:
    actual = misses[0].actual
    if isinstance(actual, float) and math.isinf(actual):
        return "Your result is infinite. Do you divide by 0, or take the logarithm of 0?"
    if len(misses) > 2 and all(map(_is_close, misses)):
        return (
            "Your numbers are close, but not close enough. Is something rounded on the way, a "
            "small number added, or a search stopped too soon?"
        )
    different_answers = len({repr(miss.expected) for miss in misses}) > 2
    if different_answers and all(miss.actual == actual for miss in misses):
        return "Your result is the same on all these inputs. Does it ever depend on them?"
    return ""
