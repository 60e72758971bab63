"""The trees of ID3 and C4.5, whose nodes have any number of branches and whose rows can divide.

A tree is grown and pruned as linked `Node` objects, which hold nothing but questions: `walk`
works out which rows reach each. A `MultiwayTree` then records it all in arrays.
"""

from collections import deque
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


class Question(NamedTuple):
    """A test with a branch for each category or each side of a threshold; at a leaf, none."""

    feature: int = -2
    n_branches: int = 0
    threshold: float = np.nan


class Node:
    """A question, and the subtree that follows each answer. It starts as a leaf."""

    def __init__(self) -> None:
        self.question = Question()
        self.children: list[Node] = []


def group_by_answer(rows: Rows, question: Question) -> tuple[list[Rows], Rows]:
    """The rows that give each answer, and those that lack the feature."""
    values = rows.X[rows.ids, question.feature]
    answers = values if np.isnan(question.threshold) else values > question.threshold
    # "Missing" is an extra, last answer.
    answers = np.where(np.isnan(values), question.n_branches, answers).astype(np.intp)
    ends = np.bincount(answers, minlength=question.n_branches).cumsum()[: question.n_branches]
    groups = []
    for places in np.split(answers.argsort(kind="stable"), ends):
        groups.append(Rows(rows.ids[places], rows.weight[places], rows.X, rows.y))
    return groups[:-1], groups[-1]


def with_fraction_of(blank: Rows, group: Rows, share: float) -> Rows:
    """The rows of `group`, and that `share` of each row of `blank`."""
    if share == 0 or len(blank.ids) == 0:
        return group
    ids = np.concatenate([group.ids, blank.ids])
    weight = np.concatenate([group.weight, share * blank.weight])
    return Rows(ids, weight, group.X, group.y)


def divide(rows: Rows, question: Question, shares: Array | None = None) -> list[Rows]:
    """Each branch's rows. One that cannot answer takes them all, in fractions.

    Examples
    --------
    >>> X = np.array([[1.0], [2.0], [3.0], [9.0], [np.nan]])
    >>> for part in divide(Rows(np.arange(5), np.ones(5), X), Question(0, 2, threshold=5)):
    ...     print(part.ids, part.weight.tolist())
    [0 1 2 4] [1.0, 1.0, 1.0, 0.75]
    [3 4] [1.0, 0.25]
    """
    groups, blank = group_by_answer(rows, question)
    if shares is None:  # in training; a prediction uses training's shares
        sizes = np.array([group.weight.sum() for group in groups])
        shares = sizes / sizes.sum()
    branches = []
    for group, share in zip(groups, shares, strict=True):
        branches.append(with_fraction_of(blank, group, share))
    return branches


def walk(root: Node, rows: Rows) -> Iterator[tuple[Node, Rows, int]]:
    """Every node with the rows that reach it and its depth, level by level."""
    waiting = deque([(root, rows, 0)])
    while waiting:
        node, rows, depth = waiting.popleft()
        yield node, rows, depth
        if node.children:
            for child, part in zip(node.children, divide(rows, node.question), strict=True):
                waiting.append((child, part, depth + 1))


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
        questions = []
        saw_missing = []
        class_weights = []
        for node, rows, depth in walk(root, all_rows):
            questions.append(node.question)
            has_blank = (
                bool(node.children) and np.isnan(rows.X[rows.ids, node.question.feature]).any()
            )
            saw_missing.append(has_blank)
            class_weights.append(rows.class_weights(n_classes))
            self.max_depth = depth
        self.feature = np.array([question.feature for question in questions])
        self.n_children = np.array([question.n_branches for question in questions])
        self.threshold = np.array([question.threshold for question in questions])
        self.saw_missing = np.array(saw_missing)
        self.n_leaves = int(np.sum(self.n_children == 0))
        # Nodes are numbered level by level, so a node's children stop just before ends[node].
        self.ends = 1 + self.n_children.cumsum()

        counts = np.array(class_weights)
        self.weighted_n_node_samples = counts.sum(axis=1)
        parent = np.append(0, np.arange(len(questions)).repeat(self.n_children))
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
