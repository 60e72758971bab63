"""Adding up many trees in one call, and feeding them a table a block of rows at a time.

The kernel is told where each tree's own arrays lie in memory. Nothing is copied, so predicting
changes no tree, and an edit to a tree counts from the next prediction on.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from forestlib._engine import threads
from forestlib._engine.instructions import array_at
from forestlib._engine.jit import Array, dtype_of, kernel, read_only, step, unsigned
from forestlib._engine.nodes import NODE, TreeArrays
from forestlib._engine.traversal import Router, find_leaves, new_router, route, rows_at_once

DENSE_CELLS = 1_000_000  # a sparse table is spelled out this many cells at a time
FLOAT = np.dtype(np.float64)
CATEGORY = np.dtype(np.int32)


class Address:
    """Where one tree's arrays start, and their sizes."""

    nodes: int
    values: int
    listed: int
    n_nodes: int
    width: int
    n_listed: int
    n_categories: int
    n_features: int


ADDRESS = dtype_of(Address)


class Located(NamedTuple):
    """A tree's `Address` as bytes. Holding this keeps the arrays there."""

    address: bytes
    arrays: tuple[Array, ...]


def locate(nodes: Array, values: Array, listed: Array, n_features: int) -> Located:
    starts = nodes.ctypes.data, values.ctypes.data, listed.ctypes.data
    n_categories = listed.max(initial=0) + 1
    sizes = len(nodes), values.shape[-1], len(listed), n_categories, n_features
    return Located(np.array([*starts, *sizes], dtype=np.int64).tobytes(), (nodes, values, listed))


@step
def add_leaf_values(values: Array, width: int, first: int, totals: Array, leaves: Array) -> None:
    """Add each row's leaf's `width` values to its totals, from column `first` on."""
    if width <= 2:
        for k in range(width):
            for row in range(len(totals)):
                totals[row, unsigned(first + k)] += values[unsigned(leaves[row] * width + k)]
    else:
        for row in range(len(totals)):
            own = values[leaves[row] * width :]
            total = totals[row]
            for k in range(width):
                total[k] += own[k]


@kernel
def add_up(addresses: Array, X: Array, totals: Array, router: Router) -> None:
    """Add to `totals` the value of the leaf that each row reaches in each tree."""
    for number in range(len(addresses)):
        at = addresses[number]
        nodes = array_at(at.nodes, at.n_nodes, NODE)
        listed = array_at(at.listed, at.n_listed, CATEGORY)
        values = array_at(at.values, at.n_nodes * at.width, FLOAT)
        route(X, TreeArrays(nodes, listed), router)
        # A forest's tree fills every output. A booster's trees take the outputs in turn.
        first = number * at.width % totals.shape[1]
        add_leaf_values(values, at.width, first, totals, router.leaves)


def in_blocks(work: Callable[[slice, Array], None], X: Any, size: int, n_jobs: int | None) -> None:
    """Call `work` with each range of at most `size` rows, and those rows as a dense matrix."""
    if not issparse(X):
        blocks = threads.slices(len(X), size)
        threads.in_threads(lambda rows: work(rows, X[rows]), blocks, n_jobs)
        return

    size = min(size, X.shape[0], max(1, DENSE_CELLS // X.shape[1]))
    idle: list[Array] = []  # matrices of zeros, to use again

    def spell_out(rows: slice) -> None:
        try:
            dense = idle.pop()
        except IndexError:
            dense = np.zeros((size, X.shape[1]))
        starts = X.indptr[rows.start : rows.stop + 1]
        entries = slice(starts[0], starts[-1])
        cells = np.arange(len(starts) - 1).repeat(np.diff(starts)), X.indices[entries]
        dense[cells] = X.data[entries]
        work(rows, read_only(dense[: len(starts) - 1]))
        dense[cells] = 0
        idle.append(dense)

    threads.in_threads(spell_out, threads.slices(X.shape[0], size), n_jobs)


def leaves_reached(tree: TreeArrays, X: Any) -> Array:
    """The leaf that each row reaches."""
    size = min(rows_at_once(len(tree.nodes)), X.shape[0])
    router = new_router(size, tree.listed.max(initial=0) + 1)
    leaves = np.empty(X.shape[0], dtype=np.intp)

    def work(rows: slice, block: Array) -> None:
        find_leaves(block, tree, router)
        leaves[rows] = router.leaves[: len(block)]

    in_blocks(work, X, max(size, 1), n_jobs=1)
    return leaves


def total_of(trees: list[Located], X: Any, n_outputs: int, n_jobs: int | None) -> Array:
    """The sum of the trees' values for each row. Trees of one number take the outputs in turn."""
    addresses = np.frombuffer(b"".join([tree.address for tree in trees]), dtype=ADDRESS)
    width = addresses["width"]
    fits = (addresses["n_features"] == X.shape[1]) & (width == width[0])
    if not fits.all() or width[0] not in (1, n_outputs):
        raise ValueError("The trees were not all fitted on this model's columns and classes.")
    n_categories = addresses["n_categories"].max()
    totals = np.zeros((X.shape[0], n_outputs))

    def work(rows: slice, block: Array) -> None:
        add_up(addresses, block, totals[rows], new_router(len(block), n_categories))

    in_blocks(work, X, rows_at_once(int(addresses[0].n_nodes)), n_jobs)
    return totals
