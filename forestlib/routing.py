"""How a row finds its way from the root of a tree to a leaf."""

import numpy as np

from forestlib._engine.jit import Array, step
from forestlib._engine.nodes import (
    Node,
    TreeArrays,
    asks_about_categories,
    is_leaf,
    is_listed,
    right_of,
)


@step
def goes_left(value: float, node: Node, tree: TreeArrays) -> bool:
    """Answer a node's question, given the row's value of its feature."""
    if asks_about_categories(node):
        return is_listed(value, node, tree)
    if np.isnan(value):  # the cell is blank
        return node.missing_left
    return value <= node.threshold


@step
def find_leaf(row: Array, tree: TreeArrays) -> int:
    """The number of the leaf that one row reaches."""
    number = 0  # the root
    while not is_leaf(tree.nodes[number]):
        node = tree.nodes[number]
        value = row[node.feature]
        if goes_left(value, node, tree):
            number = node.left
        else:
            number = right_of(node)
    return number
