"""Histogram boosting's losses, constraints and validation rows, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.metrics import mean_pinball_loss

from forestlib import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from .kit import HISTOGRAM, each, output


def counts(n_rows=600, seed=0):
    """So few values that both libraries give each its own bin."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 30, (n_rows, 3)).astype(float)
    return X, rng.poisson(np.exp(X[:, 0] / 15 - X[:, 1] / 30 + np.sin(X[:, 2]) / 2)).astype(float)


def both(kind, X, y, fit_options=None, **settings):
    twin = getattr(ensemble, kind.__name__)
    settings = {"max_iter": 8, "max_leaf_nodes": 6} | settings
    return [library(**settings).fit(X, y, **fit_options or {}) for library in (kind, twin)]


def target_for(kind, y):
    return y > 1 if kind is HistGradientBoostingClassifier else y


@pytest.mark.kernel
def test_poisson_loss_agrees():
    X, y = counts()
    ours, theirs = both(HistGradientBoostingRegressor, X, y, loss="poisson")
    assert np.allclose(ours.predict(X), theirs.predict(X), rtol=1e-5)
    assert np.allclose(list(ours.staged_predict(X))[-1], ours.predict(X))
    with pytest.raises(ValueError, match="never negative"):
        ours.fit(X, y - 1)


@pytest.mark.parametrize(("loss", "level"), [("absolute_error", 0.5), ("quantile", 0.9)])
def test_quantiles_are_as_good_and_cover_their_share(loss, level):
    X, y = counts(3000)
    y += np.random.default_rng(1).random(len(y))
    settings = {"loss": loss, "quantile": level, "max_iter": 60}
    models = both(HistGradientBoostingRegressor, X[:2000], y[:2000], **settings)
    ours, theirs = (model.predict(X[2000:]) for model in models)
    losses = [mean_pinball_loss(y[2000:], guess, alpha=level) for guess in (ours, theirs)]
    assert losses[0] == pytest.approx(losses[1], rel=0.03)
    assert np.mean(y[2000:] <= ours) == pytest.approx(level, abs=0.04)


@pytest.mark.kernel
@each(HISTOGRAM)
def test_monotonic_constraints_agree_and_hold(kind):
    X, y = counts()
    ours, theirs = both(kind, X, target_for(kind, y), monotonic_cst=[0, -1, 1], max_leaf_nodes=12)
    assert np.allclose(output(ours, X), output(theirs, X), atol=1e-5)
    free, _ = both(kind, X, target_for(kind, y))
    for model, should_hold in [(ours, True), (free, False)]:
        curves = [output(model, np.c_[X[:40, :2], np.full(40, value)]) for value in range(30)]
        rises = np.diff(np.reshape(curves, (30, 40, -1))[:, :, -1], axis=0)
        assert (rises >= -1e-12).all() == should_hold


def test_constraints_by_name_and_those_that_cannot_be_met():
    X, y = counts()
    frame = pd.DataFrame(X, columns=list("abc"))
    by_name = HistGradientBoostingRegressor(monotonic_cst={"c": 1}, max_iter=3).fit(frame, y)
    by_place = HistGradientBoostingRegressor(monotonic_cst=[0, 0, 1], max_iter=3).fit(frame, y)
    assert np.array_equal(by_name.predict(frame), by_place.predict(frame))
    frame["b"] = np.where(frame["b"] > 9, "high", "low")
    for constraints, cause in [({"z": 1}, "no such"), ([1], "1 entries"), ({"b": 1}, "no order")]:
        with pytest.raises(ValueError, match=cause):
            HistGradientBoostingRegressor(monotonic_cst=constraints).fit(frame, y)
    with pytest.raises(ValueError, match="two classes"):
        HistGradientBoostingClassifier(monotonic_cst=[1, 0, 0]).fit(X, y % 3)


def test_max_features_draws_that_share_at_each_node():
    X, _ = counts()
    model = HistGradientBoostingRegressor(
        max_features=0.3, max_iter=300, max_depth=1, learning_rate=1e-4, random_state=0
    )
    y = X @ [100, 20, 20]
    roots = [tree.feature[0] for (tree,) in model.fit(X, y).trees_]
    assert roots.count(0) / 300 == pytest.approx(1 / 3, abs=0.08)  # one feature in three is drawn
    roots = [tree.feature[0] for (tree,) in model.set_params(max_features=0.4).fit(X, y).trees_]
    assert roots.count(0) / 300 == pytest.approx(2 / 3, abs=0.08)  # 1.2 features is rounded up


@each(HISTOGRAM)
def test_it_stops_by_the_users_own_rows(kind):
    X, y = counts(900)
    y = target_for(kind, y)
    own_rows = {"X_val": X[600:], "y_val": y[600:]}
    settings = {"early_stopping": True, "max_iter": 200, "learning_rate": 0.5, "max_depth": 1}
    ours, theirs = both(kind, X[:600], y[:600], own_rows, **settings)
    assert ours.n_iter_ == theirs.n_iter_ < 200
    assert np.allclose(ours.validation_score_, theirs.validation_score_, rtol=1e-5)
    assert np.allclose(ours.train_score_, theirs.train_score_, rtol=1e-5)
    assert kind(max_iter=2).fit(X[:600], y[:600], **own_rows).do_early_stopping_
    with pytest.raises(ValueError, match="both X_val and y_val"):
        kind().fit(X, y, X_val=X)
    with pytest.raises(ValueError, match="early_stopping is False"):
        kind(early_stopping=False).fit(X, y, **own_rows)


@each(HISTOGRAM)
def test_threads_that_share_one_tree_give_identical_bits(kind):
    X, y = counts(45_000)
    frame = pd.DataFrame(X).mask(X == 7).astype({2: "category"})
    answers = set()
    for n_jobs in (1, 2, 4):
        model = kind(max_iter=4, n_jobs=n_jobs, random_state=0).fit(frame, target_for(kind, y))
        answers.add(output(model, frame).tobytes())
    assert len(answers) == 1


def test_features_of_few_values_are_told_apart_after_being_tallied_together():
    rng = np.random.default_rng(0)
    X = rng.integers(0, [2, 2, 3, 5, 7, 16, 40, 1], (9_000, 8)).astype(float)
    y = np.sin(X @ rng.normal(size=8) / 4) + X[:, :3].prod(axis=1) + rng.normal(size=len(X))
    X[rng.random(len(X)) < 0.1, 3] = np.nan
    ours, theirs = both(HistGradientBoostingRegressor, X, y, max_leaf_nodes=31)
    assert np.allclose(ours.predict(X), theirs.predict(X), atol=1e-5)


def test_a_root_with_almost_no_hessian_takes_no_step():
    # The first round makes the model certain, and wrong about one row: G is about 1 and H about 0.
    X = np.repeat([[0], [1]], 30, axis=0)
    y = X[:, 0].copy()
    y[0] = 1
    ours, theirs = both(HistGradientBoostingClassifier, X, y, learning_rate=20.0, max_iter=2)
    assert np.allclose(ours.decision_function(X), theirs.decision_function(X))
    assert ours.score(X, y) == 59 / 60
