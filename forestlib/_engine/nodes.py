"""How a fitted binary tree lies in memory."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, Int32, dtype_of, step, unsigned
from forestlib._engine.searching import count_below

# As in scikit-learn: the child of a leaf, and its feature and threshold.
LEAF = -1
UNDEFINED = -2


class Node:
    """A question and what training saw there. The right child comes straight after the left."""

    threshold: float  # values up to this go left; NaN for a question about categories
    feature: Int32
    left: Int32
    missing_left: bool
    saw_missing: bool
    listed_start: Int32  # the categories listed[listed_start:listed_stop] go left
    listed_stop: Int32
    count: Int32
    weight: float
    impurity: float


NODE = dtype_of(Node)


class TreeArrays(NamedTuple):
    nodes: Array
    listed: Array


@step
def is_leaf(node: Node) -> bool:
    return node.left == LEAF


@step
def right_of(node: Node) -> int:
    return node.left + 1


@step
def asks_about_categories(node: Node) -> bool:
    return bool(np.isnan(node.threshold))


@step
def is_listed(category: float, node: Node, tree: TreeArrays) -> bool:
    """Whether the node lists this category among those that go left."""
    categories = tree.listed[node.listed_start : node.listed_stop]
    place = min(count_below(categories, category), len(categories) - 1)
    return categories[unsigned(place)] == category


@step
def clear_question(node: Node) -> None:
    node.left = LEAF
    node.feature = UNDEFINED
    node.threshold = UNDEFINED
    node.missing_left = False
    node.saw_missing = False
    node.listed_start = 0
    node.listed_stop = 0
