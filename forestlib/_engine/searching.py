"""Finding things in arrays, with as few branches as possible for the processor to guess wrong."""

import numpy as np

from forestlib._engine.jit import Array, step, unsigned, wide


@step
def count_below(ascending: Array, value: float) -> int:
    """How many entries are below `value`, by binary search. There must be at least one entry."""
    base = 0
    size = len(ascending)
    while size > 1:
        half = size >> 1
        # Multiplying by the comparison, in place of an `if`, leaves nothing to mispredict.
        base += half * (ascending[unsigned(base + half - 1)] < value)
        size -= half
    return base + (ascending[unsigned(base)] < value)


@step
def as_bits(number: float) -> int:
    """Read as integers, positive floats keep their order, and their maximum is quicker to find."""
    return wide(np.float64(number).view(np.int64))


@step
def from_bits(bits: int) -> float:
    return float(np.int64(bits).view(np.float64))


@step
def first_reaching(numbers: Array, level: float) -> int:
    """The place of the first number that is at least `level`. There must be one."""
    place = 0
    while numbers[unsigned(place)] < level:
        place += 1
    return place
