"""ID3, which grows a branch for every category, and C4.5, which is ID3 wary of weak evidence."""

from collections.abc import Callable

import numpy as np
from sklearn.utils import check_random_state

from forestlib import measures
from forestlib._input import base
from forestlib._input.parameters import FLAG, FRACTION, NONE, integer, number, one_of, param
from forestlib.multiway import MultiwayTree, Node, Question, Rows, divide, walk
from forestlib.offers import CRITERIA, ROUNDING, Offer, choose_offer


def is_pure(rows: Rows) -> bool:
    return bool(np.count_nonzero(rows.class_weights()) <= 1)


def grow_top_down(all_rows: Rows, best_question: Callable, max_depth: int | None) -> Node:
    """Give a node the best question for its rows, then each child likewise."""
    root = Node()
    to_do = [(root, all_rows, 0)]
    while to_do:
        node, rows, depth = to_do.pop(0)
        if is_pure(rows) or depth == max_depth:
            continue  # the node stays a leaf
        question = best_question(rows)
        if question is None:
            continue  # no feature can divide these rows
        node.question = question
        for branch_rows in divide(rows, question):
            child = Node()
            node.children.append(child)
            to_do.append((child, branch_rows, depth + 1))
    return root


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

    _takes_sparse = False

    def _grow(self, training: base.Training) -> MultiwayTree:
        present = np.flatnonzero(training.weight)
        weight = training.weight[present]
        # Weights are read as numbers of rows, so those that were scaled down are scaled back up.
        rows = Rows(present, weight / min(1, weight.mean()), training.X, training.y)
        return MultiwayTree(self._grow_nodes(rows), rows, self.n_classes_)

    def _grow_nodes(self, all_rows: Rows) -> Node:
        rng = check_random_state(self.random_state)
        min_weight = self._min_weight(all_rows)

        def best_question(rows: Rows) -> Question | None:
            offers = self._offers(rows, min_weight)
            return choose_offer(offers, self.criterion, rng).question if offers else None

        return grow_top_down(all_rows, best_question, self.max_depth)

    def _min_weight(self, all_rows: Rows) -> float:
        """Without a floor, ever smaller fractions of rows would go on asking for splits."""
        return max(all_rows.weight.min(), all_rows.weight.mean() / 100)

    def _offers(self, rows: Rows, min_weight: float) -> list[Offer]:
        """One offer for each feature that can divide the rows and passes the chi-square test."""
        offers = []
        for feature, names in enumerate(self.categories_):
            if names is None:
                offer = Offer(rows, Question(feature), self.n_classes_)
                can_divide = self._cut(offer, min_weight)
            else:
                offer = Offer(rows, Question(feature, len(names)), self.n_classes_)
                can_divide = offer.fills_two_branches(min_weight)
            if can_divide and self._is_significant(offer):
                offers.append(offer)
        return offers

    def _is_significant(self, offer: Offer) -> bool:
        if self.max_p_value is None:
            return True
        return measures.chi_square_p_value(offer.table) <= self.max_p_value

    def _cut(self, offer: Offer, min_weight: float) -> bool:
        """Give a numeric feature's offer its threshold. Return whether it has one."""
        return len(offer.cut(min_weight)) > 0


def leaf_errors(rows: Rows, confidence: float | None) -> float:
    """The errors of a leaf with these rows: estimated pessimistically or, given None, counted."""
    counts = rows.class_weights()
    errors = counts.sum() - counts.max()
    if confidence is None:
        return errors
    return measures.pessimistic_errors(counts.sum(), errors, confidence)


def raised_branch(node: Node, rows: Rows, confidence: float | None) -> tuple[Node, float]:
    """A node's largest branch (the last of equals), and its errors if it took all the rows."""
    sizes = np.array([part.weight.sum() for part in divide(rows, node.question)])
    largest = node.children[np.flatnonzero(sizes >= sizes.max() * (1 - ROUNDING))[-1]]
    leaves = [part for below, part, _ in walk(largest, rows) if not below.children]
    return largest, sum(leaf_errors(part, confidence) for part in leaves)


def prune(root: Node, all_rows: Rows, confidence: float | None, raising: bool) -> None:
    """From the bottom up, replace each subtree by a leaf, or by its largest branch, if no worse."""
    margin = 0.1 if confidence else 0.001  # errors by which the simpler tree may lose, and yet win
    errors: dict[Node, float] = {}
    pending = list(walk(root, all_rows))  # taken from the end, so children come first
    while pending:
        node, rows, _ = pending.pop()
        as_leaf = leaf_errors(rows, confidence)
        errors[node] = as_leaf
        if not node.children:
            continue
        as_tree = sum(errors[child] for child in node.children)
        branch, as_branch = raised_branch(node, rows, confidence) if raising else (node, np.inf)
        if as_leaf <= min(as_tree, as_branch) + margin:
            node.question = Question()
            node.children = []
        elif as_branch <= as_tree + margin:
            node.question = branch.question
            node.children = branch.children
            pending.extend(walk(node, rows))  # it has new rows, so judge it all again
        else:
            errors[node] = as_tree


def lower_thresholds(root: Node, all_rows: Rows) -> None:
    """Move each threshold down to a training value, so that rules quote the data."""
    observed = np.sort(all_rows.X[all_rows.ids].T)
    for node, _, _ in walk(root, all_rows):
        if not np.isnan(node.question.threshold):
            values = observed[node.question.feature]
            at_or_below = np.searchsorted(values, node.question.threshold, side="right") - 1
            node.question = node.question._replace(threshold=values[at_or_below])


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

    def _grow_nodes(self, all_rows: Rows) -> Node:
        """Grow the tree, drop the subtrees that correct nothing, then prune pessimistically."""
        root = super()._grow_nodes(all_rows)
        lower_thresholds(root, all_rows)
        prune(root, all_rows, confidence=None, raising=False)
        if self.confidence is not None:
            prune(root, all_rows, self.confidence, self.subtree_raising)
        return root

    def _min_weight(self, all_rows: Rows) -> float:
        return self.min_samples_leaf

    def _offers(self, rows: Rows, min_weight: float) -> list[Offer]:
        offers = super()._offers(rows, min_weight)
        return offers if any(offer.gain > ROUNDING for offer in offers) else []

    def _cut(self, offer: Offer, min_weight: float) -> bool:
        """Take the best cut that is well clear of the ends, and charge for the bits to name it.

        The best of many cuts gains by luck alone, so numbers would otherwise beat categories.
        """
        tenth_of_a_class = offer.table.sum() / self.n_classes_ / 10
        cuts = offer.cut(max(min_weight, min(tenth_of_a_class, 25)))
        if len(cuts) == 0:
            return False
        # C4.5 takes values within 0.00001 as one. If most are, the feature just has small units.
        n_wide = np.sum(offer.values[cuts] + 1e-5 < offer.values[cuts + 1])
        offer.cost = np.log2(n_wide if n_wide > len(cuts) / 2 else len(cuts))
        return offer.gain > ROUNDING  # Gain - log₂(cuts) / |S|
