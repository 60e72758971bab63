"""scikit-learn as an oracle: the same names and defaults, and the same answers short of ties."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest
import sklearn.ensemble
import sklearn.tree
from sklearn.datasets import make_friedman1

import forestlib as fl
from forestcourse.synthetic import make_waveform

from .kit import BINARY, CART, CLASSIFIERS, build, each, numbers, output

DIFFERENCES = Path(__file__).parents[2] / "docs" / "differences.md"


def twin(kind):
    return getattr(sklearn.tree if kind in CART else sklearn.ensemble, kind.__name__)


@each(BINARY)
def test_parameters_are_scikit_learn_s_or_are_listed_as_differences(kind):
    ours, theirs = (inspect.signature(each).parameters for each in (kind, twin(kind)))
    for name in ours.keys() & theirs.keys():
        assert (ours[name].default, ours[name].kind) == (theirs[name].default, theirs[name].kind)
    listed = set(re.findall(r"`(\w+)`", DIFFERENCES.read_text(encoding="utf-8")))
    assert ours.keys() ^ theirs.keys() <= listed


BIG_LEAVES = {"min_samples_leaf": 12}  # in a small node, two features often make the same split
SAME_MODELS = [
    (fl.DecisionTreeClassifier, 2, BIG_LEAVES),
    (fl.DecisionTreeClassifier, 4, BIG_LEAVES | {"criterion": "entropy", "max_leaf_nodes": 9}),
    (fl.DecisionTreeClassifier, 3, BIG_LEAVES | {"class_weight": {0: 3}, "ccp_alpha": 0.01}),
    (fl.DecisionTreeRegressor, 0, {"min_samples_leaf": 0.05, "min_samples_split": 0.2}),
    (fl.DecisionTreeRegressor, 0, {"min_weight_fraction_leaf": 0.06}),
    (fl.DecisionTreeRegressor, 0, BIG_LEAVES | {"min_impurity_decrease": 0.02}),
    (fl.RandomForestRegressor, 0, BIG_LEAVES | {"bootstrap": False}),
    (fl.AdaBoostClassifier, 2, {"n_estimators": 15}),
    (fl.AdaBoostClassifier, 3, {"n_estimators": 15, "learning_rate": 0.5}),
    (fl.GradientBoostingRegressor, 0, BIG_LEAVES),
    (fl.GradientBoostingClassifier, 2, BIG_LEAVES),
    (fl.GradientBoostingClassifier, 2, BIG_LEAVES | {"loss": "exponential"}),
    (fl.GradientBoostingClassifier, 3, BIG_LEAVES),
    (fl.HistGradientBoostingRegressor, 0, {"l2_regularization": 1.0}),
    (fl.HistGradientBoostingClassifier, 2, {"max_leaf_nodes": 5}),
    (fl.HistGradientBoostingClassifier, 3, {"max_depth": 2}),
]


@pytest.mark.parametrize(("kind", "n_classes", "parameters"), SAME_MODELS)
def test_the_same_model_where_there_are_no_ties(kind, n_classes, parameters):
    X, y = numbers(kind, 250, n_classes)
    weight, new_X = np.random.default_rng(0).uniform(0.5, 2, 250), numbers(kind, seed=1)[0]
    ours, theirs = (build(each, **parameters).fit(X, y, weight) for each in (kind, twin(kind)))
    for method in ("predict", "predict_proba", "decision_function"):
        if hasattr(theirs, method):
            expected = getattr(theirs, method)(new_X)
            assert getattr(ours, method)(new_X) == pytest.approx(expected, abs=1e-6)
    for name in ("feature_importances_", "estimator_weights_", "estimator_errors_", "train_score_"):
        if hasattr(ours, name):
            assert getattr(ours, name) == pytest.approx(getattr(theirs, name))
    if hasattr(theirs, "predict_log_proba"):
        with np.errstate(divide="ignore"):
            assert np.allclose(
                ours.predict_log_proba(new_X), theirs.predict_log_proba(new_X), atol=1e-5
            )


@each(CART)
def test_the_same_missing_value_directions_and_pruning_path(kind):
    X, y = numbers(kind, 400)
    rng = np.random.default_rng(0)
    X[rng.random(X.shape) < 0.2], weight = np.nan, rng.uniform(0.5, 2, 400)
    ours, theirs = (build(each, **BIG_LEAVES).fit(X, y, weight) for each in (kind, twin(kind)))
    assert np.allclose(output(ours, X), output(theirs, X))
    assert np.array_equal(*(model.decision_path(X).sum(axis=1) for model in (ours, theirs)))
    paths = [model.cost_complexity_pruning_path(X, y, weight) for model in (ours, theirs)]
    assert paths[0].ccp_alphas == pytest.approx(paths[1].ccp_alphas)
    assert paths[0].impurities == pytest.approx(paths[1].impurities)


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        *((kind, {}) for kind in BINARY),
        (fl.GradientBoostingRegressor, {"loss": "huber", "subsample": 0.5}),
        (fl.GradientBoostingRegressor, {"loss": "absolute_error"}),
    ],
)
def test_the_same_accuracy_within_noise(kind, parameters):
    gaps = []
    for seed in range(3):
        make = make_waveform if kind in CLASSIFIERS else make_friedman1
        X, y = make(2300, random_state=seed)
        ours, theirs = (
            build(each, n_estimators=15, max_iter=15, random_state=seed, **parameters)
            .fit(X[:300], y[:300])
            .score(X[300:], y[300:])
            for each in (kind, twin(kind))
        )
        gaps.append(ours - theirs)
    assert abs(np.mean(gaps)) < 0.025
