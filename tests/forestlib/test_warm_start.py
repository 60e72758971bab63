"""Growing an ensemble in stages gives what growing it at once gives."""

import numpy as np
import pytest

import forestlib as fl

from .kit import BAGGED, HISTOGRAM, build, each, mixed_table, named, numbers, output

BOOSTERS = named("GradientBoosting")


def grow_to(model, size, *data):
    name = "max_iter" if type(model) in HISTOGRAM else "n_estimators"
    return model.set_params(**{name: size}).fit(*data)


@each(BAGGED + BOOSTERS)
@pytest.mark.filterwarnings("ignore:.*in every sample")
def test_two_stages_equal_one(kind):
    X, y = mixed_table(kind, 200)
    settings = {"subsample": 0.6, "n_iter_no_change": 20, "early_stopping": True}
    settings |= {"oob_score": True, "bootstrap": True, "min_samples_leaf": 9}
    settings |= {"max_features": 0.7} if kind in HISTOGRAM else {}
    at_once = grow_to(build(kind, **settings), 7, X, y)
    staged = grow_to(build(kind, warm_start=True, **settings), 3, X, y)
    first = (staged.trees_ if kind in HISTOGRAM else staged.estimators_)[0]
    grow_to(staged, 7, X, y)
    assert np.all((staged.trees_ if kind in HISTOGRAM else staged.estimators_)[0] == first)
    assert np.allclose(output(staged, X), output(at_once, X))
    for name in ("oob_score_", "train_score_", "validation_score_"):
        assert np.allclose(getattr(staged, name, 0), getattr(at_once, name, 0))


@each(BAGGED + BOOSTERS)
def test_it_cannot_shrink_and_a_refused_stage_changes_nothing(kind):
    X, y = numbers(kind)
    model = build(kind, warm_start=True).fit(X, y)
    before = output(model, X)
    with pytest.raises(ValueError, match="at least the 5 fitted"):
        grow_to(model, 4, X, y)
    with pytest.raises(ValueError, match="features"):
        grow_to(model, 9, X[:, :2], y)
    with pytest.warns(UserWarning, match="nothing is added"):
        grow_to(model, 5, X, y)
    assert np.array_equal(output(model, X), before)


@each([fl.GradientBoostingRegressor, fl.HistGradientBoostingRegressor])
def test_a_new_learning_rate_acts_on_the_new_rounds_alone(kind):
    X = np.repeat([[0], [1]], 20, axis=0)
    y = 32.0 * X[:, 0]
    model = grow_to(kind(learning_rate=0.5, warm_start=True), 1, X, y)
    grow_to(model.set_params(learning_rate=0.25), 2, X, y)
    assert [stage[0] for stage in model.staged_predict([[1]])] == pytest.approx([24, 26])


def test_members_fitted_on_other_rows_have_no_out_of_bag_score():
    kind = fl.RandomForestRegressor
    model = fl.RandomForestRegressor(20, warm_start=True, oob_score=True).fit(*numbers(kind))
    with pytest.raises(ValueError, match="changed the rows"):
        grow_to(model, 25, *numbers(kind, seed=1))
    grow_to(model.set_params(oob_score=False), 25, *numbers(kind, seed=1))
    assert len(model) == 25 and not hasattr(model, "oob_score_")


def test_a_new_class_is_refused():
    X, y = numbers(fl.RandomForestClassifier)
    model = build(fl.RandomForestClassifier, warm_start=True).fit(X[y < 2], y[y < 2])
    with pytest.raises(ValueError, match=r"y holds 2, but the classes are \[0, 1\]"):
        grow_to(model, 9, X, y)
