"""Adding up many trees in one call.

The kernels are told where each tree's own arrays lie in memory. Nothing is copied, so predicting
changes no tree, and an edit to a tree counts from the next prediction on.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from forestlib._engine import threads
from forestlib._engine.instructions import array_at
from forestlib._engine.jit import Array, dtype_of, kernel, read_only, step, unsigned
from forestlib._engine.nodes import NODE, TreeArrays
from forestlib._engine.packed_values import PackedValues
from forestlib._engine.sparse_traversal import (
    SET_SIZE,
    SparseRows,
    route_set,
    sparse_rows,
    toggle_rows,
)
from forestlib._engine.traversal import Router, new_router, route, rows_at_once

FLOAT = np.dtype(np.float64)
INT32 = np.dtype(np.int32)
INT64 = np.dtype(np.int64)
NOT_PACKED = np.empty(0)
NO_LEAVES = np.empty(0, dtype=np.intp)


class Address:
    """Where one tree's arrays start, and their sizes."""

    nodes: int
    listed: int
    shares: int
    starts: int
    classes: int
    n_nodes: int
    n_listed: int
    n_shares: int
    n_starts: int  # 0 unless the values are packed
    width: int
    n_categories: int
    n_features: int


ADDRESS = dtype_of(Address)


class Located(NamedTuple):
    """A tree's `Address` as bytes. Holding this keeps the arrays there."""

    address: bytes
    arrays: tuple[Array, ...]


def locate(tree: TreeArrays, values: Array | PackedValues, n_features: int) -> Located:
    if not isinstance(values, PackedValues):
        values = PackedValues(NOT_PACKED, NOT_PACKED, values, width=values.shape[2])
    arrays = tree.nodes, tree.listed, values.shares, values.starts, values.classes
    fields = [array.ctypes.data if len(array) > 0 else 0 for array in arrays]
    fields += [len(tree.nodes), len(tree.listed), values.shares.size, len(values.starts)]
    n_categories = tree.listed.max() + 1 if len(tree.listed) > 0 else 0
    fields += [values.width, n_categories, n_features]
    return Located(np.array(fields, dtype=np.int64).tobytes(), arrays)


@step
def tree_at(at: Address) -> TreeArrays:
    return TreeArrays(array_at(at.nodes, at.n_nodes, NODE), array_at(at.listed, at.n_listed, INT32))


@step
def add_leaf_values(at: Address, number: int, leaves: Array, totals: Array) -> None:
    """Add the values of each row's leaf, in the tree with this number, to the row's totals."""
    if totals.shape[1] == 0:  # only the leaves are wanted
        return
    shares = array_at(at.shares, at.n_shares, FLOAT)
    if at.n_starts > 0:
        starts = array_at(at.starts, at.n_starts, INT64)
        classes = array_at(at.classes, at.n_shares, INT32)
        for row in range(len(totals)):
            for entry in range(unsigned(starts[leaves[row]]), unsigned(starts[leaves[row] + 1])):
                totals[row, unsigned(classes[entry])] += shares[entry]
        return
    # A forest's tree fills every output. A booster's trees take the outputs in turn.
    width = at.width
    first = number * width % totals.shape[1]
    for k in range(width):
        for row in range(len(totals)):
            totals[row, unsigned(first + k)] += shares[unsigned(leaves[row] * width + k)]


@kernel
def add_up(addresses: Array, X: Array, totals: Array, router: Router) -> None:
    """Take the rows through each tree, adding to `totals`. The router keeps the last leaves."""
    for number in range(len(addresses)):
        route(X, tree_at(addresses[number]), router)
        add_leaf_values(addresses[number], number, router.leaves, totals)


@kernel
def add_up_sparse(addresses: Array, X: SparseRows, totals: Array, leaves: Array) -> None:
    """As `add_up`, for one set of rows after another."""
    for first in range(0, len(totals), SET_SIZE):
        stop = min(first + SET_SIZE, len(totals))
        toggle_rows(X, first, stop - first)
        for number in range(len(addresses)):
            route_set(X, first, tree_at(addresses[number]), leaves[first:stop])
            add_leaf_values(addresses[number], number, leaves[first:stop], totals[first:stop])
        toggle_rows(X, first, stop - first)


def predict_block(addresses: Array, X: Any, totals: Array) -> Array:
    """Add to `totals`, and return the rows' leaves in the last tree."""
    if not issparse(X):
        router = new_router(len(X), max(addresses["n_categories"].tolist()))
        add_up(addresses, X, totals, router)
        return router.leaves
    leaves = np.empty(len(totals), dtype=np.uint32)
    add_up_sparse(addresses, sparse_rows(X), totals, leaves)
    return leaves


def predict_in_blocks(addresses: Array, X: Any, totals: Array, n_jobs: int | None) -> list[Array]:
    if not issparse(X):
        X = read_only(X)
    blocks = threads.slices(len(totals), rows_at_once(addresses["n_nodes"].item(0)))
    return threads.in_threads(
        lambda rows: predict_block(addresses, X[rows], totals[rows]), blocks, n_jobs
    )


def leaves_reached(tree: Located, X: Any) -> Array:
    """The leaf that each row reaches. X must have the tree's columns."""
    addresses = np.frombuffer(tree.address, dtype=ADDRESS)
    leaves = predict_in_blocks(addresses, X, np.empty((X.shape[0], 0)), n_jobs=1)
    return np.concatenate([NO_LEAVES, *leaves])


def total_of(trees: list[Located], X: Any, n_outputs: int, n_jobs: int | None) -> Array:
    """The sum of the trees' values for each row. Trees of one number take the outputs in turn."""
    addresses = np.frombuffer(b"".join([tree.address for tree in trees]), dtype=ADDRESS)
    widths = addresses["width"]
    fits = (addresses["n_features"] == X.shape[1]) & (widths == widths[0])
    if not fits.all() or widths[0] not in (1, n_outputs):
        raise ValueError("The trees were not all fitted on this model's columns and classes.")
    totals = np.zeros((X.shape[0], n_outputs))
    predict_in_blocks(addresses, X, totals, n_jobs)
    return totals
