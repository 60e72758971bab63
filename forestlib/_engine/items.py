"""What each of a node's rows adds to a side of a split.

The fields lie in arrays of their own, so that a loop reads only those that it needs, and several
rows with one instruction.
"""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, step, unsigned

LEAST_SHARE = 1e-300  # so that a cell with any row in it has a share


class Item(NamedTuple):
    """One row, or several merged."""

    share: float  # of the node's weight
    amount: float  # share * (target - the node's mean)
    label: int  # its class, numbered among those in the node
    n_rows: int  # kept only if a rule limits the rows in a leaf


class Items(NamedTuple):
    """The node's rows, and after them the cells that merge rows."""

    shares: Array
    amounts: Array
    labels: Array
    counts: Array


def new_items(size: int) -> Items:
    return Items(
        shares=np.empty(size),
        amounts=np.zeros(size),
        labels=np.empty(size, dtype=np.uint32),
        counts=np.empty(size, dtype=np.uint32),
    )


@step
def read_item(items: Items, position: int) -> Item:
    at = unsigned(position)
    return Item(items.shares[at], items.amounts[at], items.labels[at], items.counts[at])
