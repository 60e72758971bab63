"""Histogram boosting's trees against a naive search by the Newton gain."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from forestlib import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from .kit import trees_of
from .oracles import awkward_table, every_split, goes_left, thresholds, visits


def best_newton_gain(g, h, splits, model):
    splits = splits[np.minimum(splits.sum(axis=1), (~splits).sum(axis=1)) >= model.min_samples_leaf]
    l2 = model.l2_regularization
    children = sum((side @ g) ** 2 / (side @ h + l2) for side in (splits, ~splits))
    return (children - g.sum() ** 2 / (h.sum() + l2)).max(initial=0)


def check_tree(tree, matrix, g, h, model, candidates):
    on_offer = {}
    for node, rows, depth in visits(tree, matrix):
        step = -g[rows].sum() / (h[rows].sum() + model.l2_regularization)
        assert tree.value[node, 0, 0] == pytest.approx(step, abs=1e-9)
        assert tree.n_node_samples[node] == len(rows)
        best = best_newton_gain(g[rows], h[rows], candidates(rows), model)
        on_offer[node] = best * (depth != model.max_depth)
        if tree.children_left[node] != -1:
            left = goes_left(tree, node, matrix[rows, tree.feature[node]])
            own = best_newton_gain(g[rows], h[rows], left[None], model)
            assert own == pytest.approx(on_offer[node], abs=1e-8)

    leaves = {0}
    while splits := [leaf for leaf in leaves if tree.children_left[leaf] != -1]:
        chosen = max(splits, key=on_offer.get)
        assert on_offer[chosen] == pytest.approx(max(on_offer[leaf] for leaf in leaves))
        leaves ^= {chosen, tree.children_left[chosen], tree.children_right[chosen]}
    if len(leaves) != model.max_leaf_nodes:
        assert max(on_offer[leaf] for leaf in leaves) < 1e-8


@pytest.mark.kernel
@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("missing", [False, True])
@pytest.mark.parametrize(
    "limits",
    [
        {"max_leaf_nodes": 7, "min_samples_leaf": 1, "l2_regularization": 2.0},
        {"max_leaf_nodes": None, "min_samples_leaf": 9},
        {"max_depth": 2, "min_samples_leaf": 3},
    ],
)
def test_every_node_has_the_best_split_and_the_newton_step(classify, missing, limits):
    rng = np.random.default_rng(0)
    X = np.hstack([awkward_table(rng, 100, missing)[1] for _ in range(2)])[:, :6]
    y, weight = np.nansum(np.sin(X), axis=1) + rng.normal(size=100), rng.uniform(0.5, 2, 100)
    if classify:
        y = y > np.median(y)
    kind = HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor
    model = kind(max_iter=2, learning_rate=0.5, **limits).fit(X, y, weight)
    raw = np.full(100, model.baseline_[0])
    for tree in trees_of(model):
        p = expit(raw)
        g, h = (p - y, p * (1 - p)) if classify else (raw - y, 1)
        check_tree(
            tree, X, g * weight, h * weight, model, lambda rows: every_split(X[rows], [False] * 6)
        )
        raw += 0.5 * tree.predict(X)[:, 0]
    assert np.allclose(model.decision_function(X) if classify else model.predict(X), raw)


@pytest.mark.kernel
@pytest.mark.parametrize("n_names", [6, 300])
def test_categories_are_cut_in_the_order_of_their_smoothed_step(n_names):
    rng = np.random.default_rng(0)
    codes = rng.permutation(np.arange(600) % n_names).astype(float)
    y = np.sin(7 * codes) + rng.normal(size=600)
    codes[rng.random(600) < 0.05] = np.nan
    X = pd.DataFrame({"name": pd.Categorical(codes)})
    codes = X["name"].cat.codes.where(X["name"].notna()).to_numpy()
    model = HistGradientBoostingRegressor(max_iter=1, max_leaf_nodes=5, min_samples_leaf=1)
    model.set_params(category_splits="subsets")
    g = y.mean() - y

    def candidates(rows):
        groups = pd.Series(g[rows]).groupby(codes[rows])
        return thresholds((groups.transform("sum") / (groups.transform("size") + 10)).to_numpy())

    check_tree(trees_of(model.fit(X, y))[0], codes[:, None], g, np.ones(600), model, candidates)


@pytest.mark.kernel
def test_features_of_few_values_that_are_tallied_together_are_told_apart():
    rng = np.random.default_rng(0)
    X = rng.integers(0, [2, 2, 3, 5], (500, 4)).astype(float)
    y = X[:, 0] * X[:, 2] - X[:, 1] + np.sin(X[:, 3]) + rng.normal(size=500)
    model = HistGradientBoostingRegressor(max_iter=1, max_leaf_nodes=9).fit(X, y)

    def candidates(rows):
        return every_split(X[rows], [False] * 4)

    check_tree(trees_of(model)[0], X, y.mean() - y, np.ones(500), model, candidates)


@pytest.mark.parametrize("direction", [1, -1])
def test_a_long_chain_of_leaves_that_wait_to_be_split_keeps_its_histograms_apart(direction):
    # Each split peels off one block of four rows, which can itself be split.
    block = np.arange(240) // 4
    y = (-0.99) ** block + np.random.default_rng(0).normal(scale=0.001, size=240)
    X = direction * np.arange(240.0)[:, None]
    limits = {"max_leaf_nodes": None, "min_samples_leaf": 1}
    model = HistGradientBoostingRegressor(max_iter=1, learning_rate=1, **limits).fit(X, y)
    assert trees_of(model)[0].max_depth > 50
    assert model.predict(X) == pytest.approx(y, abs=1e-4)


def test_large_nodes_tallied_by_two_threads_hold_the_right_sums():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 9))
    y = X[:, 0] + X[:, 8] ** 2
    one, two = (
        HistGradientBoostingRegressor(max_iter=2, early_stopping=False, n_jobs=n_jobs).fit(X, y)
        for n_jobs in (1, 2)
    )
    assert np.array_equal(one.predict(X), two.predict(X))
    tree = trees_of(two)[0]
    for node, rows, _ in visits(tree, X):
        assert tree.n_node_samples[node] == len(rows)
        assert tree.value[node, 0, 0] == pytest.approx(y[rows].mean() - y.mean(), abs=1e-8)


def bin_sizes(x, max_bins):
    """A tree with no limits, fitted to the feature itself, has one leaf for each bin."""
    model = HistGradientBoostingRegressor(
        max_iter=1, max_bins=max_bins, max_leaf_nodes=None, min_samples_leaf=1, early_stopping=False
    )
    return np.unique(model.fit(x[:, None], x).predict(x[:, None]), return_counts=True)[1]


@pytest.mark.kernel
@pytest.mark.parametrize("max_bins", [2, 10, 255])
def test_bins_hold_equally_many_rows(max_bins):
    sizes = bin_sizes(np.random.default_rng(0).exponential(size=600), max_bins)
    assert len(sizes) == max_bins
    assert np.ptp(sizes) <= 1


def test_few_values_get_a_bin_each():
    assert bin_sizes(np.repeat([0.0, 1, 2, 3], [1, 500, 1, 2]), 4).tolist() == [1, 500, 1, 2]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_very_common_value_does_not_swallow_the_rest(sign):
    x = sign * np.append(np.zeros(5000), np.arange(1.0, 101))
    assert bin_sizes(x, 16).max() == 5000
