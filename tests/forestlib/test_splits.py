"""Every node of a CART tree against brute force."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare, kstest

from forestlib import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreesRegressor,
    RandomForestRegressor,
)

from .kit import column, trees_of
from .oracles import awkward_table, every_split, gains, goes_left, impurities, thresholds, visits

TARGETS = [("squared_error", 0), ("gini", 2), ("entropy", 2), ("gini", 4), ("entropy", 4)]
each_target = pytest.mark.parametrize(("criterion", "n_classes"), TARGETS)
SMALL_AND_LARGE = [pytest.param(45, marks=pytest.mark.kernel), 400]


class Trial:
    """A tree fitted on an awkward table, and the oracle's view of its nodes."""

    def __init__(self, criterion, n_classes, n_rows, weighted=False, table=None, **parameters):
        rng = np.random.default_rng([n_classes, n_rows, weighted])
        self.frame, self.matrix, self.is_category = awkward_table(rng, n_rows, **table or {})
        y = np.sin(2 * np.nan_to_num(self.matrix, nan=0.7)).sum(axis=1) + rng.normal(size=n_rows)
        self.y = y.argsort().argsort() * n_classes // n_rows if n_classes else y
        self.weight = rng.choice([0, 0.03, 0.7, 1, 13], n_rows) if weighted else np.ones(n_rows)
        kind = DecisionTreeClassifier if n_classes else DecisionTreeRegressor
        self.model = kind(criterion=criterion, random_state=0, **parameters)
        self.tree = self.model.fit(self.frame, self.y, self.weight).tree_

    def nodes(self):
        return visits(self.tree, self.matrix, np.flatnonzero(self.weight))

    def best_gain(self, rows, splits=None):
        """Among `splits`, or all that there are; minus infinity if none is allowed."""
        if splits is None:
            splits = every_split(self.matrix[rows], self.is_category)
        model = self.model
        least = model.min_samples_leaf, model.min_weight_fraction_leaf * self.weight.sum()
        found = gains(model.criterion, self.y[rows], self.weight[rows], splits, *least)
        return found.max(initial=-np.inf)

    def own_gain(self, node, rows):
        left = goes_left(self.tree, node, self.matrix[rows, self.tree.feature[node]])
        return self.best_gain(rows, left[None])

    def check_summaries(self):
        tree, leaves = self.tree, self.model.apply(self.frame)
        for node, rows, _ in self.nodes():
            y, weight = self.y[rows], self.weight[rows]
            target = y[:, None] == self.model.classes_ if y.dtype.kind == "i" else y[:, None]
            impurity = impurities(self.model.criterion, y, weight[None])[0]
            assert tree.n_node_samples[node] == len(rows) > 0
            assert tree.weighted_n_node_samples[node] == pytest.approx(weight.sum())
            assert tree.impurity[node] == pytest.approx(impurity, abs=1e-12)
            assert np.allclose(tree.value[node, 0], weight @ target / weight.sum())
            assert tree.children_left[node] != -1 or (leaves[rows] == node).all()

    def check_splits(self):
        assert self.tree.node_count > 3
        for node, rows, _ in self.nodes():
            if self.tree.children_left[node] != -1:
                assert self.own_gain(node, rows) == pytest.approx(self.best_gain(rows), abs=1e-9)
            elif np.ptp(self.y[rows]):
                assert self.best_gain(rows) == -np.inf


@each_target
@pytest.mark.parametrize("n_rows", SMALL_AND_LARGE)
@pytest.mark.parametrize(
    ("weighted", "missing", "limits"),
    [
        (False, False, {}),
        (True, True, {}),
        (False, True, {"min_samples_leaf": 4}),
        (True, False, {"min_weight_fraction_leaf": 0.051}),
    ],
)
def test_every_threshold_is_the_best(criterion, n_classes, n_rows, weighted, missing, limits):
    trial = Trial(criterion, n_classes, n_rows, weighted, {"missing": missing}, **limits)
    trial.check_summaries()
    trial.check_splits()


@pytest.mark.parametrize(("criterion", "n_classes"), TARGETS[:3])
@pytest.mark.parametrize("n_rows", [SMALL_AND_LARGE[0], 200])
@pytest.mark.parametrize("missing", [False, True])
def test_every_subset_is_the_best(criterion, n_classes, n_rows, missing):
    trial = Trial(criterion, n_classes, n_rows, missing, {"missing": missing, "categories": True})
    trial.check_summaries()
    trial.check_splits()


@pytest.mark.kernel
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_with_many_classes_a_subset_beats_every_cut_of_each_class_s_ordering(criterion):
    trial = Trial(criterion, 4, 150, True, {"missing": True, "categories": True}, max_depth=4)
    trial.check_summaries()
    assert np.isnan(trial.tree.threshold).any()
    for node, rows, _ in trial.nodes():
        if trial.tree.children_left[node] != -1:
            weight, names = (
                pd.Series(trial.weight[rows]),
                np.nan_to_num(trial.matrix[rows, 4], nan=9),
            )
            totals = weight.groupby(names).transform("sum")
            orders = [
                (weight * (trial.y[rows] == k)).groupby(names).transform("sum") / totals
                for k in range(4)
            ]
            splits = np.vstack([thresholds(order.to_numpy().round(9)) for order in orders])
            assert trial.own_gain(node, rows) >= trial.best_gain(rows, splits) - 1e-9


def test_a_node_of_more_values_than_one_sorting_pass_holds():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 70_000))
    order = x.argsort()
    left_sums, left_sizes = (y - y.mean())[order].cumsum()[:-1], np.arange(1, len(x))
    cut = (left_sums**2 / left_sizes / left_sizes[::-1]).argmax()
    tree = DecisionTreeRegressor(max_depth=1).fit(x[:, None], y).tree_
    assert tree.threshold[0] == pytest.approx(x[order][cut : cut + 2].mean(), rel=1e-12)


@pytest.mark.kernel
@each_target
def test_best_first_growth_splits_the_leaf_that_gains_most(criterion, n_classes):
    trial = Trial(criterion, n_classes, 90, True, {"missing": True}, max_leaf_nodes=9)
    trial.check_summaries()
    tree, rows_at = trial.tree, {node: rows for node, rows, _ in trial.nodes()}
    on_offer = {
        node: trial.weight[rows].sum() * trial.best_gain(rows) for node, rows in rows_at.items()
    }
    assert tree.n_leaves == 9
    leaves = {0}
    for _ in range(8):
        chosen = max((leaf for leaf in leaves if tree.children_left[leaf] != -1), key=on_offer.get)
        assert on_offer[chosen] == pytest.approx(max(on_offer[leaf] for leaf in leaves))
        leaves ^= {chosen, tree.children_left[chosen], tree.children_right[chosen]}


@each_target
def test_growth_stops_exactly_where_a_rule_says(criterion, n_classes):
    limits = {"max_depth": 5, "min_samples_split": 15, "min_impurity_decrease": 0.004}
    trial = Trial(criterion, n_classes, 300, True, **limits)
    for node, rows, depth in trial.nodes():
        decrease = trial.weight[rows].sum() / trial.weight.sum() * trial.best_gain(rows)
        may_split = depth < 5 and len(rows) >= 15 and decrease >= 0.004
        assert (trial.tree.children_left[node] != -1) == may_split


@pytest.mark.kernel
@each_target
@pytest.mark.parametrize("min_samples_leaf", [1, 3])
def test_random_splits_are_legal_and_described_truly(criterion, n_classes, min_samples_leaf):
    table = {"missing": True, "categories": True}
    trial = Trial(
        criterion, n_classes, 60, True, table, splitter="random", min_samples_leaf=min_samples_leaf
    )
    trial.check_summaries()
    assert trial.tree.n_node_samples.min() >= min_samples_leaf
    assert min_samples_leaf > 1 or trial.model.score(trial.frame, trial.y, trial.weight) > 0.999


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("n_rows", [15, 400])  # the classes in short stretches, and in long ones
def test_a_random_cut_among_many_classes_is_given_its_true_gain(criterion, n_rows):
    settings = {"splitter": "random", "max_depth": 1}
    trial = Trial(criterion, 5, n_rows, True, {"missing": True}, **settings)
    gain = trial.own_gain(0, np.flatnonzero(trial.weight))
    for factor, n_nodes in [(1 - 1e-7, 3), (1 + 1e-7, 1)]:
        trial.model.set_params(min_impurity_decrease=factor * gain)
        assert trial.model.fit(trial.frame, trial.y, trial.weight).tree_.node_count == n_nodes


@each_target
def test_the_random_splitter_keeps_the_best_of_its_cuts(criterion, n_classes):
    # A column of two values has one cut, so chance has no say.
    rng = np.random.default_rng(1)
    X, y, weight = (
        rng.integers(0, 2, (200, 6)),
        rng.integers(0, n_classes or 99, 200),
        rng.random(200),
    )
    kind = DecisionTreeClassifier if n_classes else DecisionTreeRegressor
    best, random = (
        kind(criterion=criterion, splitter=splitter, max_depth=3, random_state=0).fit(X, y, weight)
        for splitter in ("best", "random")
    )
    assert np.array_equal(best.tree_.feature, random.tree_.feature)


def test_a_random_threshold_is_uniform_over_the_node_s_values_and_not_their_ranks():
    X = column(0, 1, 2, 3, 50, 100)
    trees = trees_of(ExtraTreesRegressor(600, max_depth=2, random_state=0).fit(X, np.arange(6)))
    places = [[], []]
    for tree in trees:
        for node, rows, depth in visits(tree, X):
            if tree.children_left[node] != -1:
                places[depth].append((tree.threshold[node] - X[rows].min()) / np.ptp(X[rows]))
    assert all(kstest(found, "uniform").pvalue > 0.001 for found in places)


def test_neighbouring_seeds_give_unrelated_thresholds():
    models = [DecisionTreeRegressor(splitter="random", random_state=seed) for seed in range(300)]
    cuts = [model.fit(column(0, 1), [0, 1]).tree_.threshold[0] for model in models]
    assert kstest(cuts, "uniform").pvalue > 0.001
    assert abs(np.corrcoef(cuts[1:], cuts[:-1])[0, 1]) < 0.2


def test_features_are_drawn_evenly_and_afresh_at_every_node():
    X = np.random.default_rng(0).normal(size=(100, 4))
    forest = RandomForestRegressor(500, max_features=1, max_depth=2, random_state=0)
    trees = trees_of(forest.fit(X, X.sum(axis=1)))
    pairs = [
        4 * tree.feature[0] + tree.feature[tree.children_left[0]]
        for tree in trees
        if tree.n_leaves == 4
    ]
    assert chisquare(np.bincount(pairs, minlength=16)).pvalue > 0.001


def test_max_features_is_how_many_are_tried():
    X = np.random.default_rng(0).normal(size=(60, 10))
    forest = RandomForestRegressor(800, max_features=3, max_depth=1, random_state=0).fit(X, X[:, 4])
    found = np.mean([tree.feature[0] == 4 for tree in trees_of(forest)])
    assert found == pytest.approx(0.3, abs=0.05)
