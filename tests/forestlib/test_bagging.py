"""Samples, votes and out-of-bag estimates, against the members themselves."""

import numpy as np
import pytest
from scipy.stats import chisquare
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from forestlib import (
    BaggingClassifier,
    BaggingRegressor,
    C45Classifier,
    DecisionTreeClassifier,
    RandomForestClassifier,
)

from .kit import BAGGED, CLASSIFIERS, build, each, mixed_table, named, numbers, output, trees_of


def out_of_bag(model):
    return model.oob_decision_function_ if type(model) in CLASSIFIERS else model.oob_prediction_


@pytest.mark.kernel
@each(BAGGED)
def test_a_member_is_the_tree_of_its_sample_and_the_model_is_their_mean(kind):
    X, y = mixed_table(kind, 40)
    model = build(kind, n_estimators=3, bootstrap=True).fit(X, y)
    for member, rows in zip(model.estimators_, model.estimators_samples_, strict=True):
        alone = clone(member).fit(X, y, np.bincount(rows, minlength=40))
        assert np.array_equal(output(alone, X), output(member, X))
    assert np.allclose(output(model, X), np.mean([output(m, X) for m in model.estimators_], axis=0))


@pytest.mark.parametrize("weight", [None, np.arange(20) % 4])
def test_a_bootstrap_draws_rows_in_proportion_to_their_weight(weight):
    model = build(BaggingRegressor, n_estimators=400).fit(*numbers(BaggingRegressor, 20), weight)
    counts = np.bincount(np.concatenate(model.estimators_samples_), minlength=20)
    shares = np.full(20, 0.05) if weight is None else weight / weight.sum()
    assert not counts[shares == 0].any()
    assert chisquare(counts[shares > 0], counts.sum() * shares[shares > 0]).pvalue > 0.001


def test_pasting_and_subspaces_draw_without_replacement():
    X, y = numbers(BaggingRegressor)
    model = BaggingRegressor(
        LinearRegression(), max_samples=0.25, max_features=2, bootstrap=False, random_state=0
    ).fit(X, y)
    expected = []
    for rows, features in zip(model.estimators_samples_, model.estimators_features_, strict=True):
        assert (len(set(rows)), len(set(features))) == (20, 2)
        expected.append(
            LinearRegression().fit(X[rows][:, features], y[rows]).predict(X[:, features])
        )
    assert np.allclose(model.predict(X), np.mean(expected, axis=0))
    assert len({tuple(features) for features in model.estimators_features_}) > 1


@pytest.mark.parametrize("member", [None, C45Classifier()])
def test_members_see_their_own_columns_of_a_frame_by_name(member):
    X, y = mixed_table(BaggingClassifier)
    model = build(BaggingClassifier, estimator=member, max_features=2).fit(X, y)
    for fitted, features in zip(model.estimators_, model.estimators_features_, strict=True):
        assert fitted.feature_names_in_.tolist() == X.columns[features].tolist()
    assert model.score(X, y) > 0.7
    assert not hasattr(model, "feature_importances_")  # the members' would not line up


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(7, max_depth=2, voting="hard", random_state=0),
        BaggingClassifier(GaussianNB(), voting="hard", random_state=0),
        BaggingClassifier(RidgeClassifier(), random_state=0),
    ],
)
def test_hard_voting_counts_predictions(model):
    X, y = numbers(BaggingClassifier)
    votes = np.array([member.predict(X) for member in model.fit(X, y).estimators_])
    assert np.allclose(model.predict_proba(X), (votes[..., None] == np.arange(3)).mean(axis=0))


@each(BAGGED)
def test_out_of_bag_leaves_out_the_rows_that_every_member_saw(kind):
    X, y = numbers(kind)
    with pytest.warns(UserWarning, match="in every sample"):
        model = build(kind, n_estimators=3, bootstrap=True, oob_score=True).fit(X, y)
    unseen = np.array([~np.isin(np.arange(80), rows) for rows in model.estimators_samples_])
    opinions = np.array([output(member, X) for member in model.estimators_])
    scored = unseen.any(axis=0)
    expected = np.array([opinions[unseen[:, i], i].mean(axis=0) for i in np.flatnonzero(scored)])
    assert np.isnan(out_of_bag(model)[~scored]).all()
    assert np.allclose(out_of_bag(model)[scored], expected)
    if kind in CLASSIFIERS:
        assert model.oob_score_ == pytest.approx(accuracy_score(y[scored], expected.argmax(axis=1)))
    else:
        assert model.oob_score_ == pytest.approx(r2_score(y[scored], expected))


@pytest.mark.parametrize(
    "model",
    [
        *(build(kind, bootstrap=True) for kind in BAGGED if kind in CLASSIFIERS),
        build(BaggingClassifier, estimator=KNeighborsClassifier(1)),
        build(BaggingClassifier, estimator=C45Classifier(min_samples_leaf=1)),
        build(BaggingClassifier, max_features=1),
    ],
)
def test_a_class_absent_from_a_sample_keeps_its_column(model):
    y = np.array(["a"] + ["b"] * 10 + ["c"] * 10)
    X = np.repeat([[0, 0], [5, 5], [9, 9]], [1, 10, 10], axis=0)
    probabilities = model.set_params(n_estimators=12).fit(X, y).predict_proba(X)
    saw_a = np.mean([0 in rows for rows in model.estimators_samples_])
    assert 0 < saw_a < 1
    assert np.allclose(probabilities[[0, 1, -1]], [[saw_a, 1 - saw_a, 0], [0, 1, 0], [0, 0, 1]])


def test_members_can_balance_their_own_classes():
    X, y = numbers(BaggingClassifier)[0], np.arange(80) < 20
    stump = DecisionTreeClassifier(max_depth=1, class_weight="balanced")
    for tree in trees_of(build(BaggingClassifier, estimator=stump).fit(X, y)):
        assert tree.value[0, 0] == pytest.approx(0.5)


@each(named("ForestClassifier", "TreesClassifier"))
@pytest.mark.parametrize("class_weight", ["balanced", {1: 9}])
def test_class_weights_even_out_the_roots(kind, class_weight):
    X, y = numbers(kind, 300)[0], np.arange(300) < 30
    model = build(kind, n_estimators=20, max_depth=1, class_weight=class_weight).fit(X, y * 1)
    assert np.mean([tree.value[0, 0, 1] for tree in trees_of(model)]) == pytest.approx(
        0.5, abs=0.03
    )


@pytest.mark.parametrize("member", [LogisticRegression(), RidgeClassifier(), GaussianNB()])
def test_a_sample_that_lacks_the_rare_class_votes_for_the_other(member):
    X = np.arange(100.0)[:, None]
    y = np.where(X[:, 0] < 97, "common", "rare")
    bag = BaggingClassifier(member, n_estimators=50, oob_score=True, random_state=0).fit(X, y)
    lacking = [n for n, rows in enumerate(bag.estimators_samples_) if rows.max() < 97]
    assert lacking
    assert all((bag.estimators_[n].predict(X) == "common").all() for n in lacking)
    assert bag.predict_proba(X)[:, 1].max() <= 1 - len(lacking) / 50 + 1e-12
    assert bag.oob_score_ > 0.9
