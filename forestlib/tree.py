"""Fitted binary trees, as flat arrays."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from forestlib._engine import prediction
from forestlib._engine.jit import Array
from forestlib._engine.nodes import LEAF, NODE, UNDEFINED, TreeArrays
from forestlib._engine.packed_values import PackedValues, compact_copy
from forestlib._input import saving

NODE_FIELDS = NODE.names or ()


def node_field(name: str, meaning: str) -> property:
    return property(lambda tree: tree.nodes[name], doc=meaning)


class Tree:
    """Arrays with one entry per node, under scikit-learn's names.

    The root is node 0, and a parent always comes before its children. ``value[node, 0]`` holds
    the node's class shares, or its one predicted number. There are `node_count` nodes, of which
    `n_leaves` are leaves.

    Examples
    --------
    >>> from forestlib import DecisionTreeRegressor
    >>> tree = DecisionTreeRegressor().fit([[1], [2], [3]], [10, 10, 40]).tree_
    >>> print(tree.threshold[0], tree.children_left, tree.value[:, 0, 0])
    2.5 [ 1 -1 -1] [20. 10. 40.]
    """

    children_left = node_field("left", "Each node's left child, or -1 at a leaf.")
    feature = node_field("feature", "The column that each node asks about, or -2 at a leaf.")
    threshold = node_field("threshold", "Values up to this go left. NaN for a split by categories.")
    missing_go_to_left = node_field("missing_left", "Where a missing value goes.")
    saw_missing = node_field("saw_missing", "Whether training rows there lacked the feature.")
    impurity = node_field("impurity", "Gini, entropy or variance of the training rows there.")
    n_node_samples = node_field("count", "How many distinct training rows reached each node.")
    weighted_n_node_samples = node_field("weight", "The total weight of those rows.")

    def __init__(
        self, nodes: Array, value: Array | PackedValues, listed: Array, n_features: int
    ) -> None:
        self._arrays = TreeArrays(nodes, listed)
        self.n_features = n_features
        self.node_count = len(nodes)
        self._value = value

    @property
    def nodes(self) -> Array:
        return self._arrays.nodes

    @property
    def listed(self) -> Array:
        return self._arrays.listed

    @property
    def value(self) -> Array:
        """What each node predicts, with the shape (nodes, 1, classes or 1)."""
        value = self._value
        if isinstance(value, PackedValues):
            # The caller may edit what it gets, so from now on predictions must read that.
            self.value = value = value.unpacked()
        return value

    @value.setter
    def value(self, value: Array) -> None:
        value = np.ascontiguousarray(value, dtype=np.float64)
        if value.shape[:-1] != (self.node_count, 1):
            raise ValueError(f"value must have the shape ({self.node_count}, 1, outputs).")
        self._value = value
        vars(self).pop("_located", None)

    def _read_value(self) -> Array:
        """`value`, for a caller that will not change it."""
        value = self._value
        return value.unpacked() if isinstance(value, PackedValues) else value

    @cached_property
    def _located(self) -> prediction.Located:
        return prediction.locate(self._arrays, self._value, self.n_features)

    @property
    def n_leaves(self) -> int:
        """How many leaves can be reached from the root."""
        return len(self.splits()) + 1

    @property
    def max_depth(self) -> int:
        """How many questions the longest path asks."""
        return len(self.levels()) - 1

    @cached_property
    def children_right(self) -> Array:
        """Each node's right child, or -1 at a leaf."""
        return self.children_left + (self.children_left != LEAF)

    @cached_property
    def parent(self) -> Array:
        """Each node's parent, or -1 at the root."""
        splits = np.flatnonzero(self.children_left != LEAF)
        left = self.children_left[splits]
        parent = np.full(self.node_count, -1)
        parent[left] = splits
        parent[left + 1] = splits
        return parent

    def children(self, node: int) -> range:
        """The two nodes just below `node`; none for a leaf."""
        left = self.children_left[node]
        return range(0) if left == LEAF else range(left, left + 2)

    def listed_categories(self, node: int) -> Array:
        """The categories that a subset split sends left. Others, and missing ones, go right."""
        return self.listed[self.nodes[node].listed_start : self.nodes[node].listed_stop]

    def levels(self, cut: Array | bool = False) -> list[Array]:
        """The nodes at depth 0, 1, 2 and so on, leaving out whatever hangs below a `cut` node."""
        left_of = np.where(cut, LEAF, self.children_left)
        levels = []
        level = np.array([0])
        while len(level) > 0:
            levels.append(level)
            left = left_of[level]
            left = left[left != LEAF]
            level = np.concatenate([left, left + 1])
        return levels

    def compute_node_depths(self) -> Array:
        """Each node's depth, counting the root as 1, as scikit-learn does here."""
        depths = np.zeros(self.node_count, dtype=np.intp)
        for depth, level in enumerate(self.levels(), start=1):
            depths[level] = depth
        return depths

    def splits(self) -> Array:
        """The nodes that ask a question, with every parent before its children."""
        reached = np.sort(np.concatenate(self.levels()))
        return reached[self.children_left[reached] != LEAF]

    def _checked(self, X: Any) -> Any:
        X = X.tocsr() if issparse(X) else np.asarray(X, dtype=np.float64)
        if X.shape[1:] != (self.n_features,):
            raise ValueError(f"X must have {self.n_features} columns; its shape is {X.shape}.")
        return X

    def apply(self, X: Any) -> Array:
        """The leaf that each row of an encoded matrix reaches."""
        return prediction.leaves_reached(self._located, self._checked(X))

    def predict(self, X: Any) -> Array:
        """The value of the leaf that each row of an encoded matrix reaches."""
        value = self._value
        width = value.width if isinstance(value, PackedValues) else value.shape[2]
        return prediction.total_of([self._located], self._checked(X), width, n_jobs=1)

    def path_to(self, node: int) -> list[int]:
        """The nodes from the root down to `node`."""
        path = [node]
        while path[-1] != 0:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def decision_path(self, X: Any) -> csr_matrix:
        """A sparse matrix with a one wherever a row passes through a node."""
        nodes = self.apply(X)
        shape = len(nodes), self.node_count
        rows = np.arange(len(nodes))
        visitors = [rows]
        visited = [nodes]
        # Climb from the leaves, dropping each row once it is at the root.
        while nodes.any():
            rows = rows[nodes != 0]
            nodes = self.parent[nodes[nodes != 0]]
            visitors.append(rows)
            visited.append(nodes)
        visits = np.concatenate(visitors), np.concatenate(visited)
        return csr_matrix((np.ones_like(visits[0]), visits), shape=shape)

    def impurity_decreases(self) -> Array:
        """For each feature, the impurity that its splits removed."""
        weight = self.weighted_n_node_samples
        share = weight / weight[0]  # of the training rows, at each node
        impurity = share * self.impurity

        splits = self.splits()
        left = self.children_left[splits]
        right = self.children_right[splits]
        removed = impurity[splits] - impurity[left] - impurity[right]
        removed = np.maximum(removed, 0)  # rounding can turn 0 into -1e-17

        totals = np.zeros(self.n_features)
        np.add.at(totals, self.feature[splits], removed)
        return totals

    def set_leaf_values(self, values: Array) -> None:
        """Let each leaf predict its entry of `values`, which has one for every node."""
        np.copyto(self.value[:, 0, 0], values, where=self.children_left == LEAF)

    def pruned(self, cut: Array) -> "Tree":
        """A copy in which the nodes marked in `cut` are leaves."""
        kept = np.sort(np.concatenate(self.levels(cut)))
        nodes = self.nodes[kept]
        becomes_leaf = cut[kept] | (nodes["left"] == LEAF)
        nodes["left"] = np.searchsorted(kept, nodes["left"])
        nodes["left"][becomes_leaf] = LEAF
        nodes[["feature", "threshold"]][becomes_leaf] = UNDEFINED
        nodes[["missing_left", "saw_missing", "listed_start", "listed_stop"]][becomes_leaf] = 0
        return Tree(nodes, self._read_value()[kept], self.listed, self.n_features)

    def __getstate__(self) -> dict:
        state = {}
        for name in NODE_FIELDS:
            # The last node is a leaf, and half of all nodes are much like it.
            state[name] = saving.pack(self.nodes[name], usual=self.nodes[name][-1])
        state["value"] = saving.pack(self._read_value(), usual=0.0)
        state["rest"] = self.listed, self.n_features
        return saving.stamped(state)

    def __setstate__(self, state: dict) -> None:
        state = saving.unstamped(state)
        value = saving.unpack(*state["value"])
        nodes = np.zeros(len(value), dtype=NODE)
        for name in NODE_FIELDS:
            nodes[name] = saving.unpack(*state[name])
        listed, n_features = state["rest"]
        Tree.__init__(self, nodes, compact_copy(value), listed.astype(np.int32), n_features)


class Grove:
    """Several trees that predict together. Models of format 1 hold an empty one."""

    def __init__(self, trees: Sequence[Tree] = ()) -> None:
        self.trees = trees

    def total(self, X: Any, n_outputs: int, n_jobs: int | None) -> Array:
        """The sum of the trees' values for each row. Trees of one number take outputs in turn."""
        if not self.trees:
            raise ValueError("The model has no trees left.")
        return prediction.total_of([tree._located for tree in self.trees], X, n_outputs, n_jobs)
