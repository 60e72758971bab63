"""When code is right on some inputs only, say what sets the others apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from forestcourse.grader.key import TaskKey, fresh_case, visible
from forestcourse.grader.mark.patterns import is_number
from forestcourse.grader.mark.plain import as_array

FEWEST_CASES = 8  # among fewer, some general trait fits by accident


def shared_trait(task: TaskKey, failed: set[int]) -> str:
    """Something that is true of every input that fails and of few that pass, or ''."""
    passed = set(range(len(task.cases))) - failed
    traits = {trait: set(cases) for trait, cases in task.traits.items()}
    shared = [trait for trait, cases in traits.items() if failed <= cases]
    closest = min(shared, key=lambda trait: len(traits[trait]), default=None)
    # Half of the inputs with the trait must fail, and most of those that pass must lack it.
    if closest and len(traits[closest] & passed) <= min(len(failed), len(passed) / 2):
        return closest
    if len(task.cases) < FEWEST_CASES or len(passed) < 2:
        return ""
    return next((trait for trait, cases in _general_traits(task).items() if cases == failed), "")


def _general_traits(task: TaskKey) -> dict[str, set[int]]:
    found: dict[str, set[int]] = {}
    for index, case in enumerate(task.cases):
        for name, value in vars(fresh_case(visible(case))).items():
            for trait in _traits_of(value):
                found.setdefault(f"{name} {trait}", set()).add(index)
    return found


def _traits_of(value: Any) -> Iterator[str]:
    if isinstance(value, bool | str):
        yield f"is {value!r}"
    elif is_number(value):
        yield from (f"is {'' if value == usual else 'not '}{usual}" for usual in (0, 1))
    elif isinstance(value, list | np.ndarray):
        yield "is a list, not an array" if isinstance(value, list) else "is an array, not a list"
        array = as_array(value)
        if array.ndim == 2:
            yield f"has {'one column' if array.shape[1] == 1 else 'several columns'}"
            if array.shape[0] != array.shape[1]:
                yield "has different numbers of rows and columns"
        entries = array.ravel().tolist()
        if all(isinstance(entry, int | float | str) for entry in entries):
            yield from _traits_of_entries(entries, is_flat=array.ndim == 1)


def _traits_of_entries(entries: list[Any], is_flat: bool) -> Iterator[str]:
    numbers = [entry for entry in entries if is_number(entry)]
    distinct = len(set(entries))
    tests = {
        "holds a nan": any(number != number for number in numbers),
        "holds a 0": 0 in numbers,
        "holds a negative number": any(number < 0 for number in numbers),
        "holds strings": len(numbers) < len(entries),
        "has only one distinct value": distinct == 1,
        "has values that are not all equal": distinct > 1,
        "has more than two distinct values": distinct > 2,
        "has a repeated value": is_flat and distinct < len(entries),
        "is not in increasing order": is_flat and numbers != sorted(numbers),
    }
    return (trait for trait, holds in tests.items() if holds)
