"""Each feature as small integers that keep its order, made once for a whole fit.

A tree only ever asks which of two values is larger, so ranks serve as well as the values, and
integers can be counted instead of compared. Missing cells take the code after the last.

    values   2.5   0.1   NaN   2.5   7.0
    codes      1     0     3     1     2        levels   0.1   2.5   7.0   inf

A *key* packs a code above the position of the item that has it. Sorting keys sorts the items
without moving them:

    key = [ code, 32 bits | position, 32 bits ]
"""

from collections import namedtuple

import numpy as np

from forestlib._engine.jit import Array, kernel, unsigned, wide
from forestlib._input.tables import Categories

# A table of codes, and the values that they stand for. codes[j, i] belongs to feature j and row i.
# The feature's levels are levels[starts[j] : starts[j + 1]], and the last has the code missing[j].
# For random cuts, `values` takes the place of `codes`.
Coded = namedtuple("Coded", "codes levels starts missing is_categorical values")


def coded(codes: Array, levels: list[Array], categories: Categories) -> Coded:
    """Lay the features' levels end to end, and mark those that are to be split by subsets."""
    # Two categories have a single split between them, which a threshold finds faster.
    by_subset = np.array([names is not None and len(names) > 2 for names in categories])
    starts, no_values = np.cumsum([0, *map(len, levels)]), np.empty((0, 0))
    return Coded(codes, np.concatenate(levels), starts, np.diff(starts) - 1, by_subset, no_values)


def make_key(code: int, position: int) -> int:
    return wide(code) << 32 | position


def code_of(key: int) -> int:
    return key >> 32 & 0xFFFFFFFF


def position_of(key: int) -> int:
    return wide(key) & 0xFFFFFFFF


def midpoint(low: float, high: float) -> float:
    """A threshold t with low <= t < high, halfway where possible; infinity if `high` is."""
    halfway = low / 2 + high / 2  # the plain sum could overflow
    # Prefer 0.15 to 0.15000000000000002, so that a printed rule is both short and exact.
    if abs(halfway) < 1e6:
        tidy = np.rint(halfway * 1e9) / 1e9
        halfway = tidy if abs(tidy - halfway) <= 1e-15 * max(abs(low), abs(high)) else halfway
    return halfway if low <= halfway < high or high == np.inf else low


def count_below(levels: Array, value: float) -> int:
    """How many of the sorted `levels` are below `value`, by binary search."""
    base, size = 0, len(levels)
    while size > 1:
        # Multiplying by the comparison, in place of an `if`, leaves nothing to mispredict.
        base += (size >> 1) * (levels[unsigned(base + (size >> 1) - 1)] < value)
        size -= size >> 1
    return base + (levels[unsigned(base)] < value)


@kernel
def assign_ranks(column: Array, order: Array, ranks: Array, levels: Array) -> int:
    """Walk up the sorted column, numbering its distinct values. Return how many are not missing."""
    rank, previous = 0, column[order[0]]
    for row in order:
        rank += int(column[row] != previous)
        ranks[row], levels[rank], previous = rank, column[row], column[row]
    return rank + int(previous != np.inf)


def rank_features(X: Array, categories: Categories, at_random: bool = False) -> Coded:
    """Code each value by its rank. Random cuts sort nothing, so for them just keep the values."""
    # A category's level is its index. Numbers get theirs below. Infinity stands for "missing".
    levels = [np.array([*range(0 if c is None else len(c)), np.inf]) for c in categories]
    codes, found = np.empty((0, 0) if at_random else X.T.shape, np.uint32), np.empty(len(X))
    if at_random:  # `fmin` puts infinity, which no input may hold, in place of NaN
        return coded(codes, levels, categories)._replace(values=np.fmin(X.T, np.inf, order="C"))
    for j, names in enumerate(categories):
        if names is None:
            column = np.fmin(X[:, j], np.inf)
            n_found = assign_ranks(column, column.argsort(), codes[j], found)
            levels[j] = np.concatenate([found[:n_found], levels[j]])
        else:
            codes[j] = np.fmin(X[:, j], len(names))
    return coded(codes, levels, categories)
