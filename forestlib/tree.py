"""Fitted binary trees as flat arrays: one at a time, or many laid end to end."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from forestlib._engine import threads
from forestlib._engine.jit import Array, kernel, read_only, unsigned
from forestlib._input import saving
from forestlib.traversal import LEAF, NODE, UNDEFINED, Hike, find_leaves, new_hike, rows_at_once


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

    def __init__(self, nodes: Array, value: Array, listed: Array, n_features: int) -> None:
        self.nodes, self.value, self.listed, self.n_features = nodes, value, listed, n_features
        self.node_count, self.n_leaves = len(nodes), (len(nodes) + 1) // 2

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
        parent, splits = np.full(self.node_count, -1), np.flatnonzero(self.children_left != LEAF)
        parent[self.children_left[splits]] = parent[self.children_right[splits]] = splits
        return parent

    def children(self, node: int) -> range:
        """The two nodes just below `node`; none for a leaf."""
        return range(left, left + 2) if (left := self.children_left[node]) != LEAF else range(0)

    def listed_categories(self, node: int) -> Array:
        """The categories that a subset split sends left. Others, and missing ones, go right."""
        return self.listed[self.nodes[node].listed_start : self.nodes[node].listed_stop]

    def levels(self, cut: Array | bool = False) -> list[Array]:
        """The nodes at depth 0, 1, 2 and so on, leaving out whatever hangs below a `cut` node."""
        left, levels = np.where(cut, LEAF, self.children_left), [np.array([0])]
        while len(children := left[levels[-1]][left[levels[-1]] != LEAF]):
            levels.append(np.concatenate([children, children + 1]))
        return levels

    def apply(self, X: Array) -> Array:
        """The leaf that each row of an encoded matrix reaches."""
        X, size = read_only(np.asarray(X, np.float64)), rows_at_once(self.node_count)
        if X.shape[1:] != (self.n_features,):
            raise ValueError(f"X must have {self.n_features} columns; its shape is {X.shape}.")
        hike, leaves = new_hike(size, self.listed.max(initial=0)), np.empty(len(X), int)
        for rows in threads.slices(len(X), size):
            find_leaves(self.nodes, self.listed, X[rows], hike)
            leaves[rows] = hike.leaves[: len(X[rows])]
        return leaves

    def predict(self, X: Array) -> Array:
        """The value of the leaf that each row of an encoded matrix reaches."""
        return self.value[:, 0].take(self.apply(X), axis=0)

    def decision_path(self, X: Array) -> csr_matrix:
        """A sparse matrix with a one wherever a row passes through a node."""
        rows, nodes = [np.arange(len(X))], [self.apply(X)]
        while (below_root := nodes[-1] > 0).any():
            rows.append(rows[-1][below_root])
            nodes.append(self.parent[nodes[-1][below_root]])
        visits = np.concatenate(rows), np.concatenate(nodes)
        return csr_matrix((np.ones_like(visits[0]), visits), shape=(len(X), self.node_count))

    def impurity_decreases(self) -> Array:
        """For each feature, the impurity that its splits removed, per unit of training weight."""
        total = self.impurity * (self.weighted_n_node_samples / self.weighted_n_node_samples[0])
        splits = np.flatnonzero(self.children_left != LEAF)
        left = self.children_left[splits]
        removed = np.maximum(total[splits] - total[left] - total[left + 1], 0)
        return np.bincount(self.feature[splits], removed, minlength=self.n_features)

    def pruned(self, cut: Array) -> "Tree":
        """A copy in which the nodes marked in `cut` are leaves."""
        kept = np.sort(np.concatenate(self.levels(cut)))
        nodes, becomes_leaf = self.nodes[kept], cut[kept] | (self.children_left[kept] == LEAF)
        nodes["left"] = np.searchsorted(kept, nodes["left"])
        nodes[["left", "feature", "threshold"]][becomes_leaf] = LEAF, UNDEFINED, UNDEFINED
        nodes[["missing_left", "saw_missing", "listed_start", "listed_stop"]][becomes_leaf] = 0
        return Tree(nodes, self.value[kept], self.listed, self.n_features)

    def __getstate__(self) -> dict:
        # The last node is a leaf, and half of all nodes are much like it.
        state = {f: saving.pack(self.nodes[f], self.nodes[f][-1]) for f in NODE.names or ()}
        state |= {"value": saving.pack(self.value, 0.0), "rest": (self.listed, self.n_features)}
        return saving.stamped(state)

    def __setstate__(self, state: dict) -> None:
        listed, n_features = (state := saving.unstamped(state)).pop("rest")
        value, *fields = (saving.unpack(*state[name]) for name in ("value", *(NODE.names or ())))
        nodes = np.rec.fromarrays(fields, dtype=NODE).view(Array)
        Tree.__init__(self, nodes, value, listed.astype(np.int32), n_features)


@kernel
def add_up(layout: tuple, X: Array, totals: Array, hike: Hike) -> None:
    """Add to `totals` the value of the leaf that each row reaches in each tree."""
    nodes, values, listed, starts = layout
    for tree in range(len(starts) - 1):
        # A forest's tree fills every output. A booster's trees take the outputs in turn.
        root, first_output = starts[tree, 0], tree * values.shape[2] % totals.shape[1]
        find_leaves(nodes[root:], listed[starts[tree, 1] :], X, hike)
        for k in range(values.shape[2]):
            for row in range(len(X)):
                leaf = unsigned(root + hike.leaves[row])
                totals[row, unsigned(first_output + k)] += values[leaf, 0, k]


class Grove:
    """Adds up trees' predictions. It lays the trees out on first use, and again if they change."""

    trees: list[Tree] = []

    def __reduce__(self) -> tuple:
        return Grove, ()  # the trees are saved by their owner

    def lay_out(self, trees: list[Tree], n_features: int, n_outputs: int) -> None:
        width, listed = trees[0].value.shape[2], np.concatenate([tree.listed for tree in trees])
        if n_outputs % width or any(tree.n_features != n_features for tree in trees):
            raise ValueError("The trees were not all fitted on this model's columns and classes.")
        starts = np.cumsum([(0, 0), *((t.node_count, len(t.listed)) for t in trees)], axis=0)
        nodes, values = np.empty(starts[-1, 0], NODE), np.empty((starts[-1, 0], 1, width))
        for tree, own in zip(trees, map(slice, starts[:-1, 0], starts[1:, 0]), strict=True):
            nodes[own], values[own] = tree.nodes, tree.value
            tree.nodes, tree.value = nodes[own], values[own]  # keep only one copy
        self.layout, self.last_listed = (nodes, values, listed, starts), listed.max(initial=0)
        self.size, self.trees = rows_at_once(len(nodes) // len(trees)), trees

    def total(self, trees: list[Tree], X: Array, n_outputs: int, n_jobs: int | None) -> Array:
        """The sum of the trees' values for each row. Trees of one number take outputs in turn."""
        if trees != self.trees:
            self.lay_out(trees, X.shape[1], n_outputs)
        totals = np.zeros((len(X), n_outputs))

        def work(rows: slice) -> None:
            hike = new_hike(len(X[rows]), self.last_listed)
            add_up(self.layout, X[rows], totals[rows], hike)

        threads.in_threads(work, threads.slices(len(X), self.size), n_jobs)
        return totals
