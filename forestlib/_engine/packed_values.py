"""A tree's class shares without the zeros. With many classes, most nodes hold only one or two."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, kernel, unsigned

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


@kernel
def count_entries(value: Array, starts: Array) -> None:
    n_entries = 0
    starts[0] = 0
    for node in range(len(value)):
        for k in range(value.shape[2]):
            n_entries += value[node, 0, k] != 0
        starts[node + 1] = n_entries


@kernel
def copy_entries(value: Array, packed: PackedValues) -> None:
    n_entries = 0
    for node in range(len(value)):
        for k in range(value.shape[2]):
            # Write every share, and move on only past one that counts.
            packed.classes[unsigned(n_entries)] = k
            packed.shares[unsigned(n_entries)] = value[node, 0, k]
            n_entries += value[node, 0, k] != 0


def compact_copy(value: Array) -> Array | PackedValues:
    """The nodes' values, in whichever form is quicker to predict with."""
    width = value.shape[2]
    if width <= FEW_CLASSES:
        return value.copy()
    starts = np.empty(len(value) + 1, dtype=np.int64)
    count_entries(value, starts)
    classes = np.empty(starts[-1] + 1, dtype=np.int32)
    shares = np.empty(starts[-1] + 1)
    copy_entries(value, PackedValues(starts, classes, shares, width))
    return PackedValues(starts, classes[:-1], shares[:-1], width)
