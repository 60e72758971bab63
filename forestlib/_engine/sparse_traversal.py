"""Routing the rows of a sparse table.

A tree on sparse data is mostly long chains, in which each node picks off the few rows that have
its feature. So rows travel as a set, one bit to a row, and all those whose value is zero take each
step together.
"""

from typing import Any, NamedTuple

import numpy as np

from forestlib._engine.jit import Array, step, unsigned, wide
from forestlib._engine.keys import bit_length
from forestlib._engine.nodes import TreeArrays, is_leaf, right_of
from forestlib._engine.searching import count_below
from forestlib.routing import goes_left

SET_SIZE = 62  # rows, so that their bits make a positive integer


class SparseRows(NamedTuple):
    starts: Array
    columns: Array
    values: Array
    # Scratch space:
    having: Array  # for each feature, the set of rows that store it
    waiting: Array  # a stack of (node, set of rows)


def sparse_rows(X: Any) -> SparseRows:
    X = X.copy()
    X.sum_duplicates()  # which also puts each row's columns in order
    return SparseRows(
        starts=X.indptr.astype(np.int64),
        columns=X.indices.astype(np.int64),
        values=X.data.astype(np.float64),
        having=np.zeros(X.shape[1], dtype=np.int64),
        waiting=np.empty((SET_SIZE, 2), dtype=np.int64),
    )


@step
def toggle_rows(X: SparseRows, first: int, n_rows: int) -> None:
    """Enter the rows from `first` on in `X.having`, or take them out again."""
    for member in range(n_rows):
        for entry in range(X.starts[first + member], X.starts[first + member + 1]):
            X.having[X.columns[entry]] ^= 1 << member


@step
def lowest_member(rows: int) -> int:
    return bit_length(rows & -rows) - 1


@step
def stored_value(X: SparseRows, row: int, feature: int) -> float:
    start = X.starts[row]
    return X.values[start + count_below(X.columns[start : X.starts[row + 1]], feature)]


@step
def rows_going_left(rows: int, number: int, first: int, X: SparseRows, tree: TreeArrays) -> int:
    node = tree.nodes[unsigned(number)]
    stored = rows & X.having[unsigned(node.feature)]
    left = rows ^ stored if goes_left(0.0, node, tree) else 0
    while stored != 0:
        member = lowest_member(stored)
        stored ^= 1 << member
        if goes_left(stored_value(X, first + member, node.feature), node, tree):
            left |= 1 << member
    return left


@step
def route_set(X: SparseRows, first: int, tree: TreeArrays, leaves: Array) -> None:
    """Fill `leaves` for as many rows from `first` on, which have been entered in `X.having`."""
    X.waiting[0, 0] = 0
    X.waiting[0, 1] = (1 << len(leaves)) - 1
    n_waiting = 1
    while n_waiting > 0:
        n_waiting -= 1
        number = X.waiting[n_waiting, 0]
        rows = X.waiting[n_waiting, 1]
        while not is_leaf(tree.nodes[unsigned(number)]):
            node = tree.nodes[unsigned(number)]
            left = rows_going_left(rows, number, first, X, tree)
            if left == 0:
                number = wide(right_of(node))
                continue
            if left != rows:
                X.waiting[n_waiting, 0] = right_of(node)
                X.waiting[n_waiting, 1] = rows ^ left
                n_waiting += 1
            number = wide(node.left)
            rows = left
        while rows != 0:
            member = lowest_member(rows)
            rows ^= 1 << member
            leaves[member] = number
