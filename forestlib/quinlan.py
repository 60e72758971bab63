"""ID3, which grows a branch for every category, and C4.5, which is ID3 wary of weak evidence."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from forestlib import coding, measures
from forestlib._engine.jit import Array
from forestlib._input import base
from forestlib._input.parameters import FLAG, FRACTION, NONE, integer, number, one_of, param
from forestlib.multiway import MultiwayTree, Node, Question, Rows, divide, walk

ROUNDING = 1e-9  # gains, or weights relative to their size, that differ by less are equal
CRITERIA = {
    "gain": lambda split, rng: split.gain,
    # In the split information, the rows that cannot answer count as one more branch.
    "gain_ratio": lambda s, rng: s.gain / measures.entropy(np.append(s.table.sum(1), s.missing)),
    "random": lambda split, rng: rng.uniform(),
    "fewest_values": lambda split, rng: -len(split.values),
    "most_values": lambda split, rng: len(split.values),
}


def first_best(scores: Array) -> int:
    """The position of the first highest score, whatever rounding has done to the ties."""
    return int(np.argmax(scores >= scores.max() - ROUNDING))


class Split:
    """What one feature offers a node: a branch, and a row of `table`, for each of its `values`."""

    def __init__(self, rows: Rows, question: Question, n_classes: int) -> None:
        values, ranks = np.unique(rows.X[rows.ids, question.feature], return_inverse=True)
        table, known = np.zeros((len(values), n_classes)), ~np.isnan(values)
        np.add.at(table, (ranks, rows.y[rows.ids]), rows.weight)
        self.values, self.table, self.missing = values[known], table[known], table[~known].sum()
        self.question, self.cost = question, 0.0

    def cut(self, min_weight: float) -> Array:
        """Merge the branches into the best two with `min_weight` each. Return the cuts tried."""
        # Cut i lies between values i and i + 1. Running totals give every cut's table at once.
        left, right = self.table.cumsum(axis=0)[:-1], self.table[::-1].cumsum(axis=0)[-2::-1]
        tables = np.stack([left, right], axis=1)  # of shape (cuts, 2, classes)
        sizes = tables.sum(axis=2, keepdims=True)
        if len(cuts := np.flatnonzero(sizes.min(axis=1) >= min_weight * (1 - ROUNDING))):
            # The highest gain is the lowest expected entropy, Σ_side |S_side| / |S| · H(S_side).
            bits = (sizes[cuts] * measures.entropy_term(tables[cuts] / sizes[cuts])).sum((1, 2))
            best = cuts[first_best(-bits / self.table.sum())]
            threshold = coding.midpoint(self.values[best], self.values[best + 1])
            self.table, self.question = tables[best], Question(self.question.feature, 2, threshold)
        return cuts

    @cached_property
    def gain(self) -> float:
        """Information gain, less the `cost` in bits. Rows that cannot answer dilute it."""
        bits = self.table.sum() * measures.information_gain(self.table) - self.cost
        return bits / (self.table.sum() + self.missing)


def choose_split(splits: list[Split], criterion: str, rng: np.random.RandomState) -> Split:
    """The split that scores highest by the criterion; the first of equals."""
    if criterion == "gain_ratio":
        # A split that barely divides the rows has a tiny denominator, and so a high ratio for
        # little gain. Hence only splits with at least the average gain may compete.
        average = np.mean([split.gain for split in splits])
        splits = [split for split in splits if split.gain >= average - 1e-3]
    return splits[first_best(np.array([CRITERIA[criterion](split, rng) for split in splits]))]


class ID3Classifier(base.Classifier, base.SingleTree):
    """Quinlan's ID3, with C4.5's treatment of numbers and of missing values.

    A categorical feature gets a branch for each category, and a numeric one a threshold halfway
    between two values. A row with a missing value, or an unseen category, goes down every branch
    in fractions. Growth goes on, even through splits of no gain, until each leaf is pure or no
    split would give two branches a whole row each: the weight of the lightest row, or a hundredth
    of the mean weight if that is more.

    Parameters
    ----------
    criterion : {"gain", "gain_ratio", "random", "fewest_values", "most_values"}, default="gain"
        How to choose a node's feature. The last three are baselines that ignore the classes: any
        feature, or the one with the fewest or most distinct values among the node's rows.
    max_depth : int, optional
        The most questions that a path may ask.
    max_p_value : float, optional
        Consider only splits whose chi-square test gives a p-value no higher than this.
    random_state : int, RandomState or None, default=None
        The seed for ``criterion="random"``. Nothing else is random: ties go to the first column.

    Attributes
    ----------
    tree_ : MultiwayTree
        The fitted tree.

    Examples
    --------
    >>> from forestlib.datasets import load_weather
    >>> X, y = load_weather()
    >>> model = ID3Classifier().fit(X, y)
    >>> model.get_n_leaves(), model.get_depth(), model.score(X, y)
    (5, 2, 1.0)
    """

    criterion: str = param("gain", one_of(*CRITERIA))
    max_depth: int | None = param(None, integer(1) | NONE)
    max_p_value: float | None = param(None, FRACTION | NONE)
    category_splits = "branches"

    def _fit(self, X: Array, y: Array, weight: Array, table: Any) -> None:
        present = np.flatnonzero(weight)
        # Weights are read as numbers of rows, so those that were scaled down are scaled back up.
        rows = Rows(present, weight[present] / min(1, weight[present].mean()), X, y)
        self.tree_ = MultiwayTree(self._grow(rows), rows, self.n_classes_)

    def _grow(self, all_rows: Rows) -> Node:
        """Give each node the best question for its rows, then do the same for its children."""
        root, rng = Node(), check_random_state(self.random_state)
        # Without a floor, ever smaller fractions of rows would go on asking for splits.
        one_row = max(all_rows.weight.min(), all_rows.weight.mean() / 100)
        min_weight = getattr(self, "min_samples_leaf", one_row)  # C4.5 sets its own
        for node, rows, depth in walk(root, all_rows):
            is_mixed = np.count_nonzero(rows.class_weights()) > 1
            if is_mixed and depth != self.max_depth and (splits := self._splits(rows, min_weight)):
                node.question = choose_split(splits, self.criterion, rng).question
                node.children = [Node() for _ in range(node.question.n_branches)]
        return root

    def _splits(self, rows: Rows, min_weight: float) -> list[Split]:
        """One split for each feature that can divide the rows and passes the chi-square test."""
        splits, limit = [], self.max_p_value
        for j, names in enumerate(self.categories_):
            split = Split(rows, Question(j, 0 if names is None else len(names)), self.n_classes_)
            can_divide = np.sum(split.table.sum(axis=1) >= min_weight * (1 - ROUNDING)) >= 2
            if self._cut(split, min_weight) if names is None else can_divide:
                splits.append(split)
        return [s for s in splits if not limit or measures.chi_square_p_value(s.table) <= limit]

    def _cut(self, split: Split, min_weight: float) -> bool:
        return len(split.cut(min_weight)) > 0


def leaf_errors(rows: Rows, confidence: float | None) -> float:
    """The errors of a leaf with these rows: estimated pessimistically or, given None, counted."""
    n, errors = (counts := rows.class_weights()).sum(), counts.sum() - counts.max()
    return measures.pessimistic_errors(n, errors, confidence) if confidence else errors


def raised_branch(node: Node, rows: Rows, confidence: float | None) -> tuple[Node, float]:
    """A node's largest branch (the last of equals), and its errors if it took all the rows."""
    sizes = np.array([part.weight.sum() for part in divide(rows, node.question)])
    largest = node.children[np.flatnonzero(sizes >= sizes.max() * (1 - ROUNDING))[-1]]
    leaves = [part for below, part, _ in walk(largest, rows) if not below.children]
    return largest, sum(leaf_errors(part, confidence) for part in leaves)


def prune(root: Node, all_rows: Rows, confidence: float | None, raising: bool) -> None:
    """From the bottom up, replace each subtree by a leaf, or by its largest branch, if no worse."""
    margin = 0.1 if confidence else 0.001  # errors by which the simpler tree may lose, and yet win
    errors, pending = {}, list(walk(root, all_rows))  # taken from the end, so children come first
    while pending:
        node, rows, _ = pending.pop()
        errors[node] = as_leaf = leaf_errors(rows, confidence)
        if not node.children:
            continue
        as_tree = sum(errors[child] for child in node.children)
        branch, as_branch = raised_branch(node, rows, confidence) if raising else (node, np.inf)
        if as_leaf <= min(as_tree, as_branch) + margin:
            node.question, node.children = Question(), []
        elif as_branch <= as_tree + margin:
            node.question, node.children = branch.question, branch.children
            pending.extend(walk(node, rows))  # it has new rows, so judge it all again
        else:
            errors[node] = as_tree


class C45Classifier(ID3Classifier):
    """Quinlan's C4.5, release 8, with the defaults of Weka's J48.

    It grows as `ID3Classifier` does, except that it wants some gain and some rows for every split,
    charges numeric features for their choice of threshold, and cuts at values seen in training.
    Then it prunes each subtree that a pessimistic estimate of the errors cannot justify.

    Parameters
    ----------
    criterion : str, default="gain_ratio"
        How to choose a node's feature: any criterion of `ID3Classifier`.
    max_depth : int, optional
        The most questions that a path may ask.
    min_samples_leaf : int, default=2
        A split must give at least two of its branches this many rows, counted by weight. Weights
        that average less than 1 are first scaled to average 1.
    max_p_value : float, optional
        Consider only splits whose chi-square test gives a p-value no higher than this.
    confidence : float or None, default=0.25
        At most 0.5; smaller values prune more. None removes only the subtrees that correct no
        training error.
    subtree_raising : bool, default=True
        Let pruning replace a subtree by its largest branch, as well as by a leaf.
    random_state : int, RandomState or None, default=None
        The seed for ``criterion="random"``.

    Attributes
    ----------
    tree_ : MultiwayTree
        The fitted tree.

    Examples
    --------
    >>> from forestlib.datasets import load_contact_lenses
    >>> X, y = load_contact_lenses()
    >>> model = C45Classifier().fit(X, y)
    >>> model.get_n_leaves(), int(sum(model.predict(X) == y))
    (4, 22)
    """

    criterion: str = "gain_ratio"
    min_samples_leaf: int = param(2, integer(1))
    confidence: float | None = param(0.25, number(0, 0.5, above=True) | NONE)
    subtree_raising: bool = param(True, FLAG)

    def _grow(self, all_rows: Rows) -> Node:
        """Grow the tree, drop the subtrees that correct nothing, then prune pessimistically."""
        root, observed = super()._grow(all_rows), np.sort(all_rows.X[all_rows.ids].T)
        for node, _, _ in walk(root, all_rows):
            j, _, threshold = node.question
            if not np.isnan(threshold):  # lower it to a training value, so that rules quote data
                at_or_below = np.searchsorted(observed[j], threshold, side="right") - 1
                node.question = Question(j, 2, observed[j, at_or_below])
        prune(root, all_rows, confidence=None, raising=False)
        if self.confidence:
            prune(root, all_rows, self.confidence, self.subtree_raising)
        return root

    def _splits(self, rows: Rows, min_weight: float) -> list[Split]:
        splits = super()._splits(rows, min_weight)
        return splits if any(split.gain > ROUNDING for split in splits) else []

    def _cut(self, split: Split, min_weight: float) -> bool:
        """Take the best cut that is well clear of the ends, and charge for the bits to name it.

        The best of many cuts gains by luck alone, so numbers would otherwise beat categories.
        """
        cuts = split.cut(max(min_weight, min(split.table.sum() / self.n_classes_ / 10, 25)))
        # C4.5 takes values within 0.00001 as one. If most are, the feature just has small units.
        n_wide = np.sum(split.values[cuts] + 1e-5 < split.values[cuts + 1])
        split.cost = np.log2(n_wide if n_wide > len(cuts) / 2 else max(len(cuts), 1))
        return len(cuts) > 0 and split.gain > ROUNDING  # Gain - log₂(cuts) / |S|
