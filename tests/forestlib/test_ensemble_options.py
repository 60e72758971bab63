"""The ensembles' less central parameters and methods, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.datasets import make_friedman1
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.utils.class_weight import compute_class_weight

import forestlib as fl

from .kit import (
    BAGGED,
    FORESTS,
    HISTOGRAM,
    build,
    each,
    mixed_table,
    named,
    numbers,
    output,
    without,
)

WITH_MEMBERS = without(BAGGED + named("Boost"), HISTOGRAM)


def twin(kind):
    return getattr(ensemble, kind.__name__)


@each(WITH_MEMBERS)
def test_an_ensemble_is_the_list_of_its_members(kind):
    assert kind()
    ours, theirs = (build(library).fit(*numbers(kind)) for library in (kind, twin(kind)))
    assert len(ours) == len(theirs) == 5
    assert np.shape(ours[-1]) == np.shape(theirs[-1])
    assert np.array_equal(list(ours), ours.estimators_)
    assert type(ours.estimator_) is type(np.ravel(ours[0])[0])


@each(FORESTS + without(named("GradientBoosting"), HISTOGRAM))
def test_leaves_and_paths_have_scikit_learn_s_shapes(kind):
    X, y = numbers(kind)
    ours, theirs = (build(library).fit(X, y) for library in (kind, twin(kind)))
    assert ours.apply(X).shape == theirs.apply(X).shape
    assert np.array_equal(ours.apply(X).reshape(len(X), -1)[:, -1], np.ravel(ours[-1])[-1].apply(X))
    if kind in FORESTS:
        paths, starts = ours.decision_path(X)
        assert (paths[:, starts[1] : starts[2]] != ours[1].decision_path(X)).nnz == 0
        assert starts[-1] == paths.shape[1]


def test_bootstrap_features_draws_columns_with_replacement():
    X, y = mixed_table(fl.BaggingRegressor)
    bag = fl.BaggingRegressor(n_estimators=90, bootstrap_features=True, random_state=0).fit(X, y)
    n_distinct = [len(set(columns)) for columns in bag.estimators_features_]
    assert np.mean(n_distinct) == pytest.approx(3 * (1 - (2 / 3) ** 3), abs=0.2)
    assert bag.score(X, y) > 0.7


def test_balanced_subsample_weighs_the_classes_of_each_tree_s_own_sample():
    X, _ = numbers(fl.RandomForestClassifier, 200)
    y = X[:, 0] > 1
    forest = build(fl.RandomForestClassifier, class_weight="balanced_subsample").fit(X, y)
    for tree, rows in zip(forest, forest.estimators_samples_, strict=True):
        assert y[rows].mean() < 0.3
        assert tree.tree_.value[0, 0] == pytest.approx([0.5, 0.5])
        expected = compute_class_weight("balanced", classes=np.unique(y), y=y[rows])
        assert tree.class_weight_ == pytest.approx(expected)


def test_oob_score_may_be_a_measure_of_one_s_own():
    X, y = numbers(fl.RandomForestClassifier, n_classes=2)
    forest = fl.RandomForestClassifier(30, oob_score=f1_score, random_state=0).fit(X, y)
    assert forest.oob_score_ == f1_score(y, forest.oob_decision_function_.argmax(axis=1))


@each(named("AdaBoost"))
def test_staged_scores_end_at_the_score(kind):
    X, y = numbers(kind)
    model = build(kind).fit(X, y)
    scores = list(model.staged_score(X, y))
    assert len(scores) == 5 and scores[-1] == model.score(X, y) != scores[0]


class Shifted(RegressorMixin, BaseEstimator):
    """Ignores its sample, so that both libraries get the same members."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        Shifted.n_fits += 1
        self.shift_ = np.sin(Shifted.n_fits) / 3
        return self

    def predict(self, X):
        return X[:, 0] + self.shift_ * X[:, 1]


@pytest.mark.parametrize("loss", ["linear", "square", "exponential"])
def test_adaboost_for_numbers_weighs_and_combines_members_as_scikit_learn_does(loss):
    X, y = numbers(fl.AdaBoostRegressor)
    models = []
    for library in (fl, ensemble):
        Shifted.n_fits = 0
        model = library.AdaBoostRegressor(Shifted(), n_estimators=6, learning_rate=0.2, loss=loss)
        models.append(model.fit(X, y))
    ours, theirs = models
    assert len(ours) == len(theirs) == 6
    assert ours.estimator_errors_ == pytest.approx(theirs.estimator_errors_)
    assert ours.estimator_weights_ == pytest.approx(theirs.estimator_weights_)
    assert np.allclose(list(ours.staged_predict(X)), list(theirs.staged_predict(X)))


def test_adaboost_for_numbers_is_as_accurate():
    X, y = make_friedman1(1500, random_state=0)
    ours, theirs = (
        library.AdaBoostRegressor(random_state=0).fit(X[:700], y[:700]).score(X[700:], y[700:])
        for library in (fl, ensemble)
    )
    assert ours == pytest.approx(theirs, abs=0.02)


@pytest.mark.parametrize("picked", [["code"], [1], [False, True]])
def test_categorical_features_by_name_position_or_mask(picked):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.integers(0, 9, 900), "code": rng.integers(0, 8, 900)})
    y = 5 * (X["code"] % 2) + X["size"] / 4 + rng.normal(size=900)
    X = X if isinstance(picked[0], str) else X.to_numpy()
    kind = fl.HistGradientBoostingRegressor
    ours, theirs = (
        build(library, categorical_features=picked, max_depth=1).fit(X, y)
        for library in (kind, twin(kind))
    )
    assert np.array_equal(ours.is_categorical_, theirs.is_categorical_)
    assert np.allclose(output(ours, X), output(theirs, X), atol=1e-5)


def test_subsampling_scores_the_rows_that_sat_each_round_out():
    X, y = numbers(fl.GradientBoostingRegressor, 200)
    model = build(fl.GradientBoostingRegressor, subsample=0.5).fit(X, y)
    stages = [np.full(200, y.mean()), *model.staged_predict(X)]
    errors = [np.mean((y - stage) ** 2) for stage in stages]
    assert (model.train_score_ + model.oob_scores_) / 2 == pytest.approx(errors[1:])
    assert model.oob_improvement_ == pytest.approx(-np.diff(errors), abs=0.1)
    assert (model.oob_improvement_ > 0).all() and model.oob_score_ == model.oob_scores_[-1]


def test_bagging_has_a_decision_function_if_its_members_do():
    X, y = numbers(fl.BaggingClassifier)
    member = RidgeClassifier()
    bag = fl.BaggingClassifier(member, 3, bootstrap=False).fit(X, y)
    assert np.allclose(bag.decision_function(X), member.fit(X, y).decision_function(X))
    assert not hasattr(fl.BaggingClassifier().fit(X, y), "decision_function")


def test_node_depths_count_as_scikit_learn_s_do():
    X, y = numbers(fl.RandomForestRegressor)
    ours, theirs = (
        build(library, bootstrap=False, min_samples_leaf=9).fit(X, y)[0].tree_
        for library in (fl.RandomForestRegressor, ensemble.RandomForestRegressor)
    )
    assert sorted(ours.compute_node_depths()) == sorted(theirs.compute_node_depths())
