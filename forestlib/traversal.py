"""Nodes, and how a row finds its way down them."""

from collections import namedtuple
from typing import Any

import numpy as np

from forestlib._engine.jit import Array, kernel, record, unsigned
from forestlib.coding import count_below, position_of

LEAF, UNDEFINED = -1, -2  # a leaf's child, and its feature and threshold, as in scikit-learn
CROWD = 12  # fewer rows than this at a node are quicker to walk down one by one

# Values up to `threshold` go to the child `left`, and the right child comes straight after it.
QUESTION = {"threshold": "f8", "feature": "i4", "left": "i4"}
# A NaN threshold marks a split by categories: listed[listed_start : listed_stop] go left.
DETAILS = {"missing_left": "?", "saw_missing": "?", "listed_start": "i4", "listed_stop": "i4"}
NODE = record(**QUESTION, **DETAILS, count="i4", weight="f8", impurity="f8")

# Scratch arrays. The crowd rows[start : stops[start]] has reached the node at[start]. `walkers`
# are rows that have left their crowd, and `leaves` holds each row's node so far.
Hike = namedtuple("Hike", "rows spare at stops walkers leaves marks")


def new_hike(n_rows: int, last_listed: int) -> Hike:
    return Hike._make([*np.empty((6, n_rows), np.uint32), np.zeros(last_listed + 2, np.bool_)])


def rows_at_once(n_nodes: int) -> int:
    """Few enough rows to stay in the cache, but enough to make a large tree worth reading."""
    return min(max(2048, n_nodes), 16384)


def goes_left(node: np.record, value: float, listed: Array) -> bool:
    """Answer a node's question for one value of its feature."""
    if np.isnan(node.threshold):
        categories = listed[node.listed_start : node.listed_stop]
        place = min(count_below(categories, value), len(categories) - 1)
        return categories[unsigned(place)] == value
    return (value <= node.threshold) | (np.isnan(value) & node.missing_left)


def partition(rows: Array, column: Array, question: tuple, listed: Array, scratch: Any) -> int:
    """Move the rows that go left to the front, keeping their order, and return how many they are.

    Growth and prediction share this. `question` is a node, the highest value that goes left and
    the value for "missing", which are codes if `column` holds codes. `scratch.marks` has a flag
    for each category, and a last one, never set, for anything else.
    """
    node, cut, missing = question[0], column.dtype.type(question[1]), column.dtype.type(question[2])
    categories, marks = listed[node.listed_start : node.listed_stop], scratch.marks
    for category in categories:
        # While a tree grows, each entry of `listed` is a key with the category in its low half.
        marks[position_of(category)] = True
    n_left, missing_left, other = 0, node.missing_left, len(marks) - 1
    for i in range(len(rows)):
        row, value = rows[i], column[rows[i]]
        # Write the row to both sides and keep one: a branch here would be a coin toss.
        rows[unsigned(n_left)] = scratch.spare[unsigned(i - n_left)] = row
        if len(categories):
            n_left += int(marks[unsigned(value if (value >= 0) & (value < other) else other)])
        else:
            # "not <" is true of the missing code, of infinity and of NaN alike.
            n_left += int((value <= cut) | (not value < missing) if missing_left else value <= cut)
    for i in range(len(rows) - n_left):
        rows[unsigned(n_left + i)] = scratch.spare[i]
    for category in categories:
        marks[position_of(category)] = False
    return n_left


def walk_down(nodes: Array, listed: Array, X: Array, n_walkers: int, hike: Hike) -> None:
    """Move each walker down one level, and repeat until all have reached leaves.

    One row's steps depend on each other, so alone it would leave the processor waiting on memory.
    Steps of different rows do not, and overlap.
    """
    while n_walkers:
        walkers, n_walkers = hike.walkers[:n_walkers], 0
        for row in walkers:
            node = nodes[hike.leaves[row]]
            is_left = goes_left(node, X[row, unsigned(node.feature)], listed)
            hike.leaves[row] = node.left + 1 - is_left
        for row in walkers:
            walkers[unsigned(n_walkers)] = row
            n_walkers += int(nodes[hike.leaves[row]].left != LEAF)


@kernel
def find_leaves(nodes: Array, listed: Array, X: Array, hike: Hike) -> None:
    """Fill `hike.leaves`. Near the root, a whole crowd of rows answers one question at a time."""
    for row in range(len(X)):
        hike.rows[row] = row
    start, n_walkers, hike.at[0], hike.stops[0] = 0, 0, 0, len(X)
    while start < len(X):
        index, stop = hike.at[start], int(hike.stops[start])
        node, rows = nodes[index], hike.rows[start:stop]
        if node.left == LEAF or len(rows) < CROWD:
            start, is_walking = stop, node.left != LEAF
            for i in range(len(rows)):
                # Write every row as a walker, and count it only if it has further to go.
                hike.leaves[rows[i]], hike.walkers[unsigned(n_walkers)] = index, rows[i]
                n_walkers += int(is_walking)
            continue
        n_left = partition(rows, X[:, node.feature], (node, node.threshold, np.inf), listed, hike)
        hike.at[start], hike.stops[start] = node.left, start + n_left
        if n_left < len(rows):
            hike.at[start + n_left], hike.stops[start + n_left] = node.left + 1, stop
    walk_down(nodes, listed, X, n_walkers, hike)
