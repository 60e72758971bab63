"""Losses, leaf values, rounds and early stopping."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from forestlib import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    losses,
)

from .kit import BOOSTED, CLASSIFIERS, build, column, each, named, numbers, output, trees_of

GRADIENT = named("Gradient")
LOSSES = {
    "squared": (losses.Loss(), 0),
    "absolute": (losses.regression_loss("absolute_error", 0.9), 0),
    "quantile": (losses.Pinball(0.8), 0),
    "huber": (losses.Huber(0.7), 0),
    "binary": (losses.LogLoss(2), 2),
    "exponential": (losses.Exponential(2), 2),
    "multiclass": (losses.LogLoss(3), 3),
}


def problem(name):
    (loss, n_classes), rng = LOSSES[name], np.random.default_rng(0)
    y = rng.integers(0, n_classes, 50) if n_classes else rng.normal(size=50)
    return loss, y, rng.normal(size=(3 if n_classes == 3 else 1, 50)), rng.uniform(0.1, 2, 50)


@pytest.mark.parametrize("name", LOSSES)
def test_derivatives_match_finite_differences(name):
    loss, y, raw, weight = problem(name)
    g, h = loss.derivatives(y, raw, weight)
    for k, nudge in enumerate(1e-4 * np.eye(len(raw))[:, :, None]):
        down, here, up = (loss.per_row(y, raw + step) for step in (-nudge, 0, nudge))
        assert g[k] == pytest.approx((up - down) / 2e-4, abs=1e-4)
        if not loss.leaf_values:
            assert h[k] == pytest.approx((up - 2 * here + down) / 1e-8, abs=1e-5)


@pytest.mark.parametrize("name", [name for name in LOSSES if name != "huber"])
def test_no_constant_near_the_baseline_has_less_loss(name):
    loss, y, raw, weight = problem(name)
    start = loss.baseline(y, weight)[:, None] + 0 * raw
    for nudge in 1e-3 * np.eye(len(raw))[:, :, None]:
        nearby = min(weight @ loss.per_row(y, start + step) for step in (nudge, -nudge))
        assert weight @ loss.per_row(y, start) < nearby


def one_round(model, n_classes=2):
    """For each leaf of the first tree: its value, and its rows' targets and weights."""
    X, y = numbers(type(model), 150, n_classes)
    weight = np.random.default_rng(0).uniform(0.1, 2, 150)
    tree = trees_of(model.fit(X, y, weight))[0]
    leaves = tree.apply(X)
    assert tree.n_leaves > 3
    return [
        (tree.value[leaf, 0, 0], y[leaves == leaf], weight[leaves == leaf]) for leaf in set(leaves)
    ]


@pytest.mark.parametrize(("loss", "level"), [("absolute_error", 0.5), ("quantile", 0.7)])
def test_a_leaf_takes_the_step_with_the_least_pinball_loss(loss, level):
    model = build(GradientBoostingRegressor, loss=loss, alpha=level, min_samples_leaf=8)
    for value, y, weight in one_round(model):
        misses = y - np.append(model.baseline_[0] + value, y)[:, None]
        own, *others = np.maximum(level * misses, (level - 1) * misses) @ weight
        assert own == pytest.approx(min(others))


def test_a_huber_leaf_is_the_median_plus_the_mean_clipped_deviation():
    model = build(GradientBoostingRegressor, loss="huber", alpha=0.6)
    leaves = one_round(model)

    def quantile(values, weight, level):
        return np.quantile(values, level, weights=weight, method="inverted_cdf")

    all_y, all_weight = (np.concatenate([leaf[part] for leaf in leaves]) for part in (1, 2))
    start = quantile(all_y, all_weight, 0.5)
    delta = quantile(abs(all_y - start), all_weight, 0.6)
    for value, y, weight in leaves:
        median = quantile(y - start, weight, 0.5)
        clipped = np.clip(y - start - median, -delta, delta)
        assert value == pytest.approx(median + np.average(clipped, weights=weight))


def test_a_multiclass_leaf_is_friedman_s_damped_newton_step():
    model = build(GradientBoostingClassifier)
    for value, y, weight in one_round(model, n_classes=3):
        p = softmax(model.baseline_)[0]
        assert value == pytest.approx(
            2 / 3 * np.average((y == 0) - p, weights=weight) / p / (1 - p)
        )


@pytest.mark.parametrize("level", [0.1, 0.9])
def test_a_quantile_model_has_that_share_of_rows_below_it(level):
    X, y = numbers(GradientBoostingRegressor, 1000)
    model = build(GradientBoostingRegressor, loss="quantile", alpha=level, n_estimators=40)
    assert np.mean(y < model.fit(X, y).predict(X)) == pytest.approx(level, abs=0.03)


@each(BOOSTED)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_stage_m_is_the_model_of_m_rounds(kind, n_classes):
    X, y = numbers(kind, n_classes=n_classes)
    model, shorter = build(kind).fit(X, y), build(kind, n_estimators=2, max_iter=2).fit(X, y)
    for method in ["predict", "predict_proba", "decision_function"][
        : 3 if kind in CLASSIFIERS else 1
    ]:
        stages = list(getattr(model, f"staged_{method}")(X))
        assert len(stages) == 5
        assert np.allclose(stages[1], getattr(shorter, method)(X))
        assert np.allclose(stages[-1], getattr(model, method)(X))


def test_each_round_of_subsampling_draws_its_own_rows():
    X, y = numbers(GradientBoostingRegressor, 200)
    trees = trees_of(build(GradientBoostingRegressor, subsample=0.3, learning_rate=0).fit(X, y))
    assert {tree.n_node_samples[0] for tree in trees} == {60}
    assert len({tree.value[0, 0, 0] for tree in trees}) == 5


@each(GRADIENT)
def test_early_stopping_holds_rows_out_and_ends_the_fit(kind):
    X, y = numbers(kind, 300, n_classes=2)
    stopping = {"early_stopping": True, "n_iter_no_change": 4, "validation_fraction": 0.2}
    trees = trees_of(build(kind, n_estimators=900, max_iter=900, **stopping).fit(X, y))
    assert 4 < len(trees) < 300
    assert trees[0].n_node_samples[0] == 240


def test_early_stopping_ends_at_the_first_stall():
    X, y = numbers(HistGradientBoostingRegressor, 300)
    model = HistGradientBoostingRegressor(
        early_stopping=True, n_iter_no_change=3, tol=0.002, random_state=0
    )
    scores = model.fit(X, y).validation_score_
    stalled = [max(scores[m - 2 : m + 1]) <= scores[m - 3] + 0.002 for m in range(3, len(scores))]
    assert stalled.index(True) + 3 == model.n_iter_ == len(scores) - 1


def test_adaboost_follows_samme_with_any_member():
    X, y = numbers(AdaBoostClassifier, 120)
    model = AdaBoostClassifier(LogisticRegression(C=1e3), n_estimators=4, learning_rate=0.7)
    weight, votes = np.full(120, 1 / 120), np.zeros((120, 3))
    for m in range(len(model.fit(X, y).estimators_)):
        guess = LogisticRegression(C=1e3).fit(X, y, weight).predict(X)
        error = weight[guess != y].sum()
        say = 0.7 * np.log(2 * (1 - error) / error)
        assert (model.estimator_errors_[m], model.estimator_weights_[m]) == pytest.approx(
            (error, say)
        )
        votes[np.arange(120), guess] += say
        weight *= np.exp(say * (guess != y))
        weight /= weight.sum()
    assert np.array_equal(model.predict(X), votes.argmax(axis=1))


def test_adaboost_with_a_perfect_first_member_stays_finite():
    X, y = column(0, 1, 2, 3), [0, 0, 1, 1]
    model = AdaBoostClassifier().fit(X, y)
    assert model.predict(X).tolist() == y
    assert np.isfinite([*model.estimator_weights_, *model.predict_proba(X).flat]).all()


@each([AdaBoostClassifier, *named("BoostingClassifier")])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_learning_rate_of_five_stays_finite(kind, n_classes):
    X, y = numbers(kind, 100, n_classes)
    model = build(kind, learning_rate=5, n_estimators=100, max_iter=100).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()
    assert np.allclose(output(model, X).sum(axis=1), 1)
    assert np.isfinite(getattr(model, "estimator_weights_", 0)).all()


@each(named("BoostingRegressor"))
@pytest.mark.filterwarnings("ignore:overflow")
def test_a_diverging_fit_says_so(kind):
    with pytest.raises(ValueError, match="learning_rate"):
        build(kind, learning_rate=1e6, n_estimators=99, max_iter=99).fit(*numbers(kind))


@each([GradientBoostingRegressor, GradientBoostingClassifier])
def test_importances_survive_boosting_until_the_residuals_vanish(kind):
    X, y = numbers(kind, 20, n_classes=2)
    model = kind(n_estimators=800, learning_rate=1, max_depth=None, random_state=0).fit(X, y)
    assert np.allclose(model.predict(X), y)
    assert model.feature_importances_.sum() == pytest.approx(1)
