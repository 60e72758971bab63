"""Columns of many rare categories help where they can, and otherwise do no harm."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

import forestlib as fl
from forestlib import target_statistics
from forestlib.datasets import load_adult, load_bikeshare, load_flights, load_penguins

from .kit import BINARY, CLASSIFIERS, MULTIWAY, REGRESSORS, build, each, output, without

TRAIN, TEST = slice(0, 1500), slice(1500, None)


def towns(n_classes=0, effect=1.0, n_rows=3500, n_towns=300):
    """Two numbers and a town, each of which moves the target. 0 classes means a number."""
    rng = np.random.default_rng(0)
    town, numbers = rng.integers(n_towns, size=n_rows), rng.normal(size=(n_rows, 2))
    width = max(n_classes, 1)
    scores = numbers @ np.array([np.cos(2 * np.arange(width)), np.sin(2 * np.arange(width))])
    scores += effect * rng.normal(size=(n_towns, width))[town]
    scores += rng.normal(scale=0.4, size=scores.shape)
    X = pd.DataFrame({"a": numbers[:, 0], "town": [f"t{t}" for t in town], "b": numbers[:, 1]})
    return X, scores.argmax(axis=1) if n_classes else scores[:, 0]


def held_out_score(kind, X, y):
    model = build(kind, n_estimators=15, max_iter=15, learning_rate=0.3, min_samples_leaf=5)
    return model.fit(X[TRAIN], y[TRAIN]).score(X[TEST], y[TEST])


@each(without(CLASSIFIERS, [fl.ID3Classifier]))
def test_penguins_with_a_name_each(kind):
    X, y = load_penguins()
    named = X.assign(name=[f"penguin {i}" for i in range(len(X))])
    plain, with_names = (
        build(kind, n_estimators=20).fit(table[::2], y[::2]).score(table[1::2], y[1::2])
        for table in (X, named)
    )
    assert with_names > plain - 0.03


@each(BINARY)
def test_a_column_of_noise_costs_nothing(kind):
    X, y = towns(3 * (kind in CLASSIFIERS), effect=0)
    without_it = held_out_score(kind, X.drop(columns="town"), y)
    assert held_out_score(kind, X, y) > without_it - 0.03
    assert held_out_score(kind, X.astype({"town": "category"}), y) > without_it - 0.03


@pytest.mark.parametrize(
    ("kind", "n_classes"),
    [(kind, 0) for kind in REGRESSORS]
    + [(kind, n) for kind in without(CLASSIFIERS, MULTIWAY) for n in (2, 4)]
    + [(fl.RandomForestClassifier, 30)],
)
def test_a_column_with_signal_does_as_well_as_a_target_encoder(kind, n_classes):
    X, y = towns(n_classes, effect=1.5)
    encoder = TargetEncoder(cv=KFold(5, shuffle=True, random_state=0))
    fitted = encoder.fit_transform(X[["town"]][TRAIN], y[TRAIN])
    encoded = np.c_[X[["a", "b"]], np.r_[fitted, encoder.transform(X[["town"]][TEST])]]
    assert held_out_score(kind, X, y) > held_out_score(kind, encoded, y) - 0.03


def test_more_classes_than_columns_of_shares():
    town = np.arange(3000) % 600
    X, y = pd.DataFrame({"town": pd.Categorical(town)}), town % 200
    assert fl.DecisionTreeClassifier().fit(X, y).score(X, y) > 0.95


def test_cross_fitting_against_plain_loops():
    rng = np.random.default_rng(0)
    category, y, weight = rng.integers(8, size=40), rng.normal(size=40), rng.uniform(size=40)
    fold = target_statistics.deal_folds(category, weight)
    means = target_statistics.cross_fit(category, y, weight, fold, 3.0, 8)
    prior = np.average(y, weights=weight)
    for row in range(40):
        others = (category == category[row]) & (fold != fold[row])
        expected = (weight[others] @ y[others] + 3 * prior) / (weight[others].sum() + 3)
        assert means[fold[row], category[row]] == pytest.approx(expected)


def test_noise_is_seldom_taken_for_signal():
    rng = np.random.default_rng(0)
    draws = [(rng.integers(100, size=500), rng.normal(size=500)) for _ in range(100)]
    kept = [target_statistics.learn_statistics(c, y, np.ones(500), 0, 100) for c, y in draws]
    assert sum(statistics is not None for statistics in kept) <= 8


def test_the_encoding_ignores_the_seed_the_scale_of_weights_and_rows_of_no_weight():
    X, y = towns(n_rows=1500)
    weight = np.random.default_rng(0).integers(3, size=1500)
    kept = weight > 0

    def fitted(seed, *data):
        return fl.DecisionTreeRegressor(max_depth=3, random_state=seed).fit(*data).predict(X)

    expected = fitted(0, X, y, weight)
    assert np.allclose(fitted(1, X, y, weight * 1e-9), expected)
    assert np.allclose(fitted(2, X[kept], y[kept], weight[kept]), expected)
    assert np.allclose(fitted(0, X, y * 1e90, weight), expected * 1e90)


@pytest.mark.parametrize("n_classes", [0, 3])
def test_out_of_bag_results_are_honest_and_importances_are_by_column(n_classes):
    X, y = towns(n_classes)
    kind = fl.RandomForestClassifier if n_classes else fl.RandomForestRegressor
    forest = kind(40, oob_score=True, random_state=0).fit(X[TRAIN], y[TRAIN])
    assert forest.oob_score_ == pytest.approx(forest.score(X[TEST], y[TEST]), abs=0.04)
    assert forest.feature_importances_.shape == (3,)
    assert forest.feature_importances_[1] > 0.25

    drops = fl.oob_permutation_importance(forest, X[TRAIN], y[TRAIN], random_state=0)
    scoring = "accuracy" if n_classes else "neg_mean_squared_error"
    on_new_rows = [
        fl.permutation_importance(
            tree, X[TEST], y[TEST], scoring=scoring, n_repeats=1, random_state=0
        )
        for tree in forest.estimators_
    ]
    expected = np.mean([each.importances_mean[1] for each in on_new_rows])
    assert drops.importances_mean.shape == (3,)
    # Statistics that held each row's own class would overstate it by about 80%.
    assert drops.importances_mean[1] == pytest.approx(expected, rel=0.45)


@each(BINARY)
def test_a_saved_model_keeps_its_statistics_and_its_importances_line_up(kind):
    X, y = towns(3 * (kind in CLASSIFIERS), effect=2, n_rows=400, n_towns=50)
    model = build(kind).fit(X, y)
    assert np.array_equal(output(pickle.loads(pickle.dumps(model)), X), output(model, X))
    assert len(model.categories_) == len(getattr(model, "feature_importances_", "abc")) == 3


def test_a_warm_start_needs_the_rows_that_the_statistics_came_from():
    X, y = towns(n_rows=1500)
    staged = fl.GradientBoostingRegressor(n_estimators=2, warm_start=True, random_state=0).fit(X, y)
    staged.set_params(n_estimators=4)
    for rows in (slice(1000), slice(None, None, -1)):
        with pytest.raises(ValueError, match="column 'town'.*the same rows"):
            staged.fit(X[rows], y[rows])
    at_once = fl.GradientBoostingRegressor(n_estimators=4, random_state=0).fit(X, y)
    assert np.allclose(staged.fit(X, y).predict(X), at_once.predict(X))


def test_members_that_see_some_columns_learn_their_own_statistics():
    X, y = towns(3, effect=2)
    bag = fl.BaggingClassifier(n_estimators=15, max_features=2, random_state=0)
    with_towns = bag.fit(X[TRAIN], y[TRAIN]).score(X[TEST], y[TEST])
    X = X.assign(town="all the same")
    assert with_towns > bag.fit(X[TRAIN], y[TRAIN]).score(X[TEST], y[TEST]) + 0.15


@pytest.mark.parametrize("n_classes", [2, 3])
def test_rules_name_the_categories_that_really_go_each_way(n_classes):
    X, y = towns(n_classes, effect=5, n_rows=120, n_towns=16)
    X = X[["town"]].replace("t3", None)
    model = fl.DecisionTreeClassifier(max_depth=1).fit(X, y)
    rules = fl.export_text(model).splitlines()[::2]
    for leaf, rule in enumerate(rules, start=1):
        named = re.findall(r"t\d+", rule)
        for town in [*X["town"].dropna().unique(), "new"]:
            holds = (town in named) != ("not in" in rule)
            assert (model.apply(pd.DataFrame({"town": [town]})) == leaf) == holds
        assert (model.apply(pd.DataFrame({"town": [None]})) == leaf) == ("or missing" in rule)


def test_a_long_list_of_categories_is_counted():
    X, y = towns()
    model = fl.DecisionTreeRegressor(max_depth=1).fit(X[["town"]], y)
    n_more = int(re.search(r"\.\.\. (\d+) more\}", fl.export_text(model))[1])
    assert 10 + n_more in np.bincount(model.apply(X[["town"]].drop_duplicates()))


@pytest.mark.parametrize("load", [load_penguins, load_adult, load_bikeshare, load_flights])
def test_the_bundled_tables_keep_exact_subsets(load):
    X = load()[0]
    for name in X.select_dtypes("category"):
        assert not target_statistics.is_thin(X[name].nunique(), X[name].count())


def test_subsets_on_request_and_id3_overfit_as_the_textbooks_say():
    X, y = load_penguins()
    X = X.assign(name=[f"penguin {i}" for i in range(len(X))])
    for model in (fl.ID3Classifier(), fl.DecisionTreeClassifier(category_splits="subsets")):
        assert fl.export_text(model.fit(X, y)).startswith("|--- name ")
