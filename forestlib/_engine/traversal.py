"""Routing many rows at once.

One row's steps depend on each other, so alone it leaves the processor waiting on memory. Near the
root, therefore, a whole batch of rows answers one question at a time. Further down, where few rows
share a node, they all take one step, and then all take the next.
"""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, step, unsigned
from forestlib._engine.nodes import TreeArrays, is_leaf, right_of
from forestlib._engine.partition import Partitioner, new_partitioner, partition, question_of
from forestlib.routing import find_leaf, goes_left

FEW_ROWS = 12  # fewer than this at a node are quicker to route without partitioning


class Router(NamedTuple):
    """Scratch space. The batch ``rows[start:stops[start]]`` is at the node ``reached[start]``."""

    partitioner: Partitioner
    reached: Array
    stops: Array
    stragglers: Array  # rows that have left their batch, and are not yet at a leaf
    leaves: Array  # each row's node so far


def new_router(n_rows: int, n_categories: int) -> Router:
    reached, stops, stragglers, leaves = np.empty((4, n_rows), dtype=np.uint32)
    return Router(new_partitioner(n_rows, n_categories), reached, stops, stragglers, leaves)


def rows_at_once(n_nodes: int) -> int:
    """Few enough rows to stay in the cache, but enough to make a large tree worth reading."""
    return min(max(2048, n_nodes), 16384)


@step
def route_in_batches(X: Array, tree: TreeArrays, router: Router) -> int:
    """Take the rows down for as long as they have company. Return how many stragglers are left."""
    all_rows = router.partitioner.rows
    for row in range(len(X)):
        all_rows[row] = row
    router.reached[0] = 0
    router.stops[0] = len(X)
    start = 0
    n_stragglers = 0
    while start < len(X):
        number = router.reached[start]
        stop = int(router.stops[start])
        node = tree.nodes[number]
        rows = all_rows[start:stop]
        if is_leaf(node) or len(rows) < FEW_ROWS:
            has_further_to_go = int(not is_leaf(node))
            for i in range(len(rows)):
                router.leaves[rows[i]] = number
                router.stragglers[unsigned(n_stragglers)] = rows[i]
                n_stragglers += has_further_to_go
            start = stop
            continue
        question = question_of(node, node.threshold, np.inf, tree.listed)
        middle = start + partition(rows, X[:, node.feature], question, router.partitioner)
        router.reached[start] = node.left
        router.stops[start] = middle
        if middle < stop:
            router.reached[middle] = right_of(node)
            router.stops[middle] = stop
    return n_stragglers


@step
def route_in_step(X: Array, tree: TreeArrays, n_stragglers: int, router: Router) -> None:
    """Move each straggler down one level, and repeat until all have reached leaves."""
    while n_stragglers > 0:
        stragglers = router.stragglers[:n_stragglers]
        for row in stragglers:
            node = tree.nodes[router.leaves[row]]
            is_left = goes_left(X[row, unsigned(node.feature)], node, tree)
            router.leaves[row] = right_of(node) - is_left
        n_stragglers = 0
        for row in stragglers:
            stragglers[unsigned(n_stragglers)] = row
            n_stragglers += int(not is_leaf(tree.nodes[router.leaves[row]]))


@step
def route(X: Array, tree: TreeArrays, router: Router) -> None:
    """Fill `router.leaves` with the leaf that each row reaches."""
    if len(X) < FEW_ROWS:
        for row in range(len(X)):
            router.leaves[row] = find_leaf(X[row], tree)
    else:
        n_stragglers = route_in_batches(X, tree, router)
        route_in_step(X, tree, n_stragglers, router)
