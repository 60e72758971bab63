"""The trees of ID3 and C4.5, whose nodes have any number of branches and whose rows can divide.

A tree is grown and pruned as linked `Node` objects, which hold nothing but questions: `walk`
works out which rows reach each. A `MultiwayTree` then records it all in arrays.
"""

from collections import deque, namedtuple
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array


class Rows(NamedTuple):
    """The rows of the table (X, y) that are at a node, and how much of each."""

    ids: Array
    weight: Array
    X: Array
    y: Array = np.empty(0)  # there are no labels when predicting

    def class_weights(self, n_classes: int = 1) -> Array:
        """Their total weight in each class."""
        return np.bincount(self.y[self.ids], self.weight, minlength=n_classes)


# A test with a branch for each category or each side of a threshold; at a leaf, none.
Question = namedtuple("Question", "feature n_branches threshold", defaults=(-2, 0, np.nan))


class Node:
    """A question, and the subtree that follows each answer. It starts as a leaf."""

    question, children = Question(), list["Node"]()


def divide(rows: Rows, question: Question, shares: Array | None = None) -> Iterator[Rows]:
    """The rows in each branch. A row that cannot answer goes down them all, in fractions.

    A branch's fraction is its share of the weight that could answer, unless `shares` are given.

    Examples
    --------
    >>> X = np.array([[1.0], [2.0], [3.0], [9.0], [np.nan]])
    >>> for part in divide(Rows(np.arange(5), np.ones(5), X), Question(0, 2, threshold=5)):
    ...     print(part.ids, part.weight.tolist())
    [0 1 2 4] [1.0, 1.0, 1.0, 0.75]
    [3 4] [1.0, 0.25]
    """
    values, n_branches = rows.X[rows.ids, question.feature], question.n_branches
    answers = values if np.isnan(question.threshold) else values > question.threshold
    # Group the rows by their answer, with "missing" as an extra, last answer.
    answers = np.where(np.isnan(values), n_branches, answers).astype(np.intp)
    ends = np.bincount(answers, minlength=n_branches).cumsum()[:n_branches]
    *groups, missing = np.split(answers.argsort(kind="stable"), ends)
    sizes = np.bincount(answers, rows.weight, minlength=n_branches)[:n_branches]
    for group, share in zip(groups, sizes / sizes.sum() if shares is None else shares, strict=True):
        chosen = np.concatenate([group, missing]) if share > 0 else group
        weight = rows.weight[chosen]
        weight[len(group) :] *= share
        yield Rows(rows.ids[chosen], weight, rows.X, rows.y)


def walk(root: Node, rows: Rows) -> Iterator[tuple[Node, Rows, int]]:
    """Every node with the rows that reach it and its depth, level by level.

    The caller may change a node that it is handed: the walk goes on to its new children.
    """
    queue = deque([(root, rows, 0)])
    while queue:
        node, rows, depth = queue.popleft()
        yield node, rows, depth
        parts = zip(node.children, divide(rows, node.question), strict=False)  # none at a leaf
        queue.extend((child, part, depth + 1) for child, part in parts)


class MultiwayTree:
    """A fitted tree, as arrays with one entry per node. The root is node 0.

    Attributes
    ----------
    feature : ndarray
        The column that each node asks about, or -2 at a leaf.
    n_children : ndarray
        How many branches it has: one per category, two for a threshold, none at a leaf.
    threshold : ndarray
        Values up to this take the first branch. NaN for a split by category.
    saw_missing : ndarray
        Whether training rows there lacked its feature.
    weighted_n_node_samples : ndarray
        The weight of those training rows.
    value : ndarray of shape (nodes, 1, classes)
        Their class shares. A leaf that no training row reached has its parent's.
    """

    def __init__(self, root: Node, all_rows: Rows, n_classes: int) -> None:
        records = []
        for node, rows, depth in walk(root, all_rows):
            lacks = bool(node.children) and np.isnan(rows.X[rows.ids, node.question.feature]).any()
            records.append((*node.question, lacks, depth, rows.class_weights(n_classes)))
        columns = map(np.array, zip(*records, strict=True))
        self.feature, self.n_children, self.threshold, self.saw_missing, depths, counts = columns
        self.max_depth, self.n_leaves = int(depths[-1]), int(np.sum(self.n_children == 0))
        # Nodes are numbered level by level, so a node's children stop just before ends[node].
        self.weighted_n_node_samples, self.ends = counts.sum(axis=1), 1 + self.n_children.cumsum()
        parent = np.append(0, np.arange(len(records)).repeat(self.n_children))
        counts = np.where(counts.any(axis=1, keepdims=True), counts, counts[parent])
        self.value = (counts / counts.sum(axis=1, keepdims=True))[:, None]

    def children(self, node: int) -> range:
        """The nodes just below `node`, in the order of its branches."""
        return range(self.ends[node] - self.n_children[node], self.ends[node])

    def branch_shares(self, node: int) -> Array:
        """The part of the node's training weight that took each branch."""
        weight = self.weighted_n_node_samples
        return weight[self.children(node)] / weight[node]

    def predict(self, X: Array) -> Array:
        """The leaves' class shares, weighted by how much of each encoded row reaches them."""
        proba = np.zeros((len(X), self.value.shape[2]))
        pending = [(0, Rows(np.arange(len(X)), np.ones(len(X)), X))]
        while pending:
            node, rows = pending.pop()
            if self.n_children[node] == 0:
                proba[rows.ids] += rows.weight[:, None] * self.value[node]
            elif len(rows.ids):
                question = Question(self.feature[node], self.n_children[node], self.threshold[node])
                parts = divide(rows, question, self.branch_shares(node))
                pending.extend(zip(self.children(node), parts, strict=True))
        return proba
