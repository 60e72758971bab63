"""Finding a column's distinct values without sorting it, when they are few."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, kernel, step, unsigned
from forestlib._engine.searching import as_bits

MOST_VALUES = 2048  # so that the hash table stays in the cache
SLOTS_PER_VALUE = 4  # so that a search seldom has to go on to the next slot
EMPTY = -1
TOO_MANY = 0


class Distinct(NamedTuple):
    values: Array  # in the order in which they first appear
    which: Array  # for each row, the place of its value
    slots: Array  # a hash table of those places


def new_distinct(n_rows: int) -> Distinct:
    most_values = min(n_rows // 2, MOST_VALUES) + 1
    slots = np.empty(SLOTS_PER_VALUE * most_values, dtype=np.int16)
    return Distinct(np.empty(most_values), np.empty(n_rows, dtype=np.intp), slots)


@step
def first_slot(value: float, n_slots: int) -> int:
    bits = as_bits(value)
    folded = (bits ^ bits >> 32) & 0xFFFFFFFF
    mixed = folded * 0x61C88647 & 0xFFFFFFFF
    return mixed * n_slots >> 32


@kernel
def find_distinct(X: Array, feature: int, distinct: Distinct) -> int:
    """Return how many values the feature has, or `TOO_MANY`. Missing ones count as infinity."""
    values, which, slots = distinct
    slots.fill(EMPTY)
    n_values = 0
    for row in range(len(X)):
        value = X[row, feature] + 0.0  # which turns -0.0 into 0.0
        value = value if value < np.inf else np.inf
        slot = first_slot(value, len(slots))
        place = slots[unsigned(slot)]
        while place != EMPTY and values[unsigned(place)] != value:
            slot = slot + 1 if slot + 1 < len(slots) else 0
            place = slots[unsigned(slot)]
        if place == EMPTY:
            if n_values == len(values):
                return TOO_MANY
            slots[unsigned(slot)] = n_values
            values[n_values] = value
            n_values += 1
        which[row] = slots[unsigned(slot)]
    return n_values
