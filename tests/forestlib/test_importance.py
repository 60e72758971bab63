"""Importances against values that can be worked out."""

import numpy as np
import pandas as pd
import pytest
from sklearn import inspection
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

from forestlib import (
    BaggingRegressor,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    drop_column_importance,
    oob_permutation_importance,
    permutation_importance,
)

from .kit import FORESTS, build, each, mixed_table, numbers

SLOPES = np.array([3.0, 1.0, 0.0, 2.0])


def linear_data():
    X = numbers(BaggingRegressor, 1000)[0]
    return X, X @ SLOPES, 2 * SLOPES**2 * X.var(axis=0)  # shuffling adds twice a term's variance


def test_impurity_importance_is_each_feature_s_share_of_the_variance():
    X = np.array([[0, 0, 5], [0, 1, 5], [1, 0, 5], [1, 1, 5]])
    tree = DecisionTreeRegressor().fit(X, X @ [3, 1, 0])
    assert tree.feature_importances_ == pytest.approx([0.9, 0.1, 0])
    assert DecisionTreeRegressor().fit(X, [1] * 4).feature_importances_.tolist() == [0, 0, 0]


@each(FORESTS)
def test_a_forest_s_importance_is_the_mean_of_its_trees(kind):
    forest = build(kind).fit(*mixed_table(kind))
    shares = [member.feature_importances_ for member in forest.estimators_]
    assert forest.feature_importances_ == pytest.approx(np.mean(shares, axis=0))


def test_permutation_importance_of_a_linear_model():
    X, y, rise = linear_data()
    model, scoring = LinearRegression().fit(X, y), "neg_mean_squared_error"
    result = permutation_importance(model, X, y, scoring=scoring, n_repeats=8, random_state=0)
    assert result.importances.shape == (4, 8)
    assert result.importances_mean == pytest.approx(rise, rel=0.05, abs=1e-9)
    assert result.importances_std == pytest.approx(result.importances.std(axis=1))


def test_out_of_bag_importance_of_bagged_linear_models():
    X, y, rise = linear_data()
    model = BaggingRegressor(LinearRegression(), 20, random_state=0).fit(X, y)
    result = oob_permutation_importance(model, X, y, random_state=0)
    assert result.importances_mean == pytest.approx(rise, rel=0.08, abs=1e-9)


def test_out_of_bag_importance_is_not_fooled_by_noise_that_the_trees_memorised():
    X, y = mixed_table(RandomForestClassifier, 300)
    X["noise"] = np.random.default_rng(1).random(300)
    forest = RandomForestClassifier(40, random_state=0).fit(X, y)
    *useful, noise = oob_permutation_importance(forest, X, y, random_state=0).importances_mean
    assert abs(noise) < 0.015 < min(useful)
    assert forest.feature_importances_[-1] > 0.1


def test_shuffling_a_frame_leaves_it_unchanged_and_agrees_with_its_array():
    X, y = mixed_table(DecisionTreeClassifier)
    before, cells = X.copy(), X.to_numpy()
    of_frame, of_array = (
        permutation_importance(
            build(DecisionTreeClassifier).fit(table, y), table, y, random_state=0
        )
        for table in (X, cells)
    )
    pd.testing.assert_frame_equal(X, before)
    assert np.array_equal(of_frame.importances, of_array.importances)
    assert (of_frame.importances_mean > 0).all()


def test_drop_column_importance_is_the_fall_in_cross_validated_score():
    X, y = mixed_table(DecisionTreeClassifier)
    tree = build(DecisionTreeClassifier)
    without = [cross_val_score(tree, X.drop(columns=name), y, cv=3) for name in X]
    result = drop_column_importance(tree, X, y, cv=3)
    assert np.allclose(result.importances, cross_val_score(tree, X, y, cv=3) - np.array(without))


def test_what_would_give_silent_zeros_is_refused():
    X = np.arange(40.0)[:, None]
    is_high = X[:, 0] > 20
    forest = RandomForestClassifier(5, random_state=0).fit(X, np.where(is_high, "high", "low"))
    for importance in (permutation_importance, oob_permutation_importance):
        with pytest.raises(ValueError, match="random_state"):
            importance(forest, X, forest.predict(X), random_state=-1)
        with pytest.raises(ValueError, match="classes are|Mix of label input types"):
            importance(forest, X, is_high.astype(int))


def test_several_scorers_and_jobs_mean_what_they_do_in_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 3))
    y = X @ [3, 1, 0]
    model = LinearRegression().fit(X, y)
    options = {"scoring": ["r2", "neg_mean_absolute_error"], "n_repeats": 10, "random_state": 0}
    options["sample_weight"] = np.where(X[:, 0] > 1, 9.0, 1.0)
    ours = permutation_importance(model, X, y, **options)
    shared = permutation_importance(model, X, y, n_jobs=2, **options)
    theirs = inspection.permutation_importance(model, X, y, **options)
    assert list(ours) == list(theirs)
    for name, expected in theirs.items():
        assert np.array_equal(ours[name].importances, shared[name].importances)
        assert ours[name].importances_mean == pytest.approx(expected.importances_mean, 0.15, 1e-9)
