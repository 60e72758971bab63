"""A tree's class shares without the zeros. With many classes, most nodes hold only one or two."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, step, unsigned

FEW_CLASSES = 2  # up to this many are quicker to keep as they are


class PackedValues(NamedTuple):
    """Node i has ``shares[starts[i]:starts[i + 1]]``, of the same stretch of `classes`."""

    starts: Array
    classes: Array
    shares: Array
    width: int

    def unpacked(self) -> Array:
        n_nodes = len(self.starts) - 1
        value = np.zeros((n_nodes, 1, self.width))
        value[np.arange(n_nodes).repeat(np.diff(self.starts)), 0, self.classes] = self.shares
        return value


def compact_copy(value: Array) -> Array | PackedValues:
    """The nodes' values, in whichever form is quicker to predict with."""
    n_nodes, _, width = value.shape
    if width <= FEW_CLASSES:
        return value.copy()
    nodes, _, classes = np.nonzero(value)
    starts = np.searchsorted(nodes, np.arange(n_nodes + 1))
    return PackedValues(starts, classes.astype(np.int32), value[nodes, 0, classes], width)


def room_for_values(n_nodes: int, width: int) -> PackedValues:
    """Arrays for a growing tree to fill. With few classes it keeps the zeros, and only `shares`."""
    starts = np.empty(n_nodes + 1, dtype=np.int64)
    starts[0] = 0
    classes = np.empty(n_nodes * width, dtype=np.int32)
    return PackedValues(starts, classes, np.empty(n_nodes * width), width)


@step
def store_shares(classes: Array, number: int, values: PackedValues) -> None:
    """Give the next node the shares of the classes that are present."""
    if values.width <= FEW_CLASSES:
        first = number * values.width
        values.shares[unsigned(first)] = 0.0
        values.shares[unsigned(first + values.width - 1)] = 0.0
        for one_class in classes:
            values.shares[unsigned(first + one_class.which)] = one_class.p
        return
    entry = values.starts[unsigned(number)]
    for one_class in classes:
        values.classes[unsigned(entry)] = one_class.which
        values.shares[unsigned(entry)] = one_class.p
        entry += 1
    values.starts[unsigned(number + 1)] = entry


def copy_values(values: PackedValues, n_nodes: int) -> Array | PackedValues:
    """What a finished tree has stored."""
    width = values.width
    if width <= FEW_CLASSES:
        return values.shares[: n_nodes * width].reshape(n_nodes, 1, width).copy()
    starts = values.starts[: n_nodes + 1].copy()
    used = slice(starts[-1])
    return PackedValues(starts, values.classes[used].copy(), values.shares[used].copy(), width)
