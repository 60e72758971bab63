"""Small inputs that tree libraries get wrong, each for every estimator to which it can apply."""

import pickle
import re

import numpy as np
import pytest

import forestlib
from forestlib import (
    AdaBoostClassifier,
    C45Classifier,
    DecisionTreeClassifier,
    ID3Classifier,
    export_text,
)

from .kit import (
    ALL,
    ALWAYS_SAMPLING,
    BAGGED,
    BINARY,
    CART,
    CLASSIFIERS,
    HISTOGRAM,
    MULTIWAY,
    REGRESSORS,
    build,
    column,
    each,
    eager,
    named,
    numbers,
    output,
    trees_of,
    without,
)

RANDOM_CUTS = named("Extra")
HALFWAY_CUTS = without(ALL, [*RANDOM_CUTS, C45Classifier])


def fits_exactly(model, X, y):
    return np.allclose(model.fit(X, y).predict(X), y)


@each(ALL)
@pytest.mark.parametrize(
    "pair",
    [
        (20240104, 20240105),
        (0, 1e-8),
        (1, np.nextafter(1, 2)),
        (np.nextafter(1, 0), 1),
        (0, 5e-324),
        (1.6e308, 1.7e308),
        (-1.7e308, 1.7e308),
    ],
)
def test_any_two_numbers_are_separated_by_a_finite_cut(kind, pair):
    model = eager(kind)
    assert fits_exactly(model, column(*pair), [0, 1])
    assert pair[0] <= trees_of(model)[0].threshold[0] < pair[1]


@each(CART + MULTIWAY)
@pytest.mark.parametrize("pair", [(0.1, 0.2), (1 / 3, 2 / 3), (0, 1e-8), (1e15, 1e15 + 1)])
def test_at_a_cut_and_beside_it_predictions_follow_the_exported_rule(kind, pair):
    model = eager(kind).fit(column(*pair), [0, 1])
    cut = float(re.search(r"<= +(\S+)", export_text(model))[1])
    X = column(np.nextafter(cut, -np.inf), cut, np.nextafter(cut, np.inf))
    assert model.predict(X).tolist() == [0, 0, 1]


@each(without(ALL, CART + MULTIWAY))
def test_at_a_cut_and_beside_it_an_ensemble_follows_its_threshold(kind):
    model = eager(kind, n_estimators=1, max_iter=1).fit(column(0.1, 0.2), [0, 1])
    cut = trees_of(model)[0].threshold[0]
    X = column(np.nextafter(cut, -np.inf), cut, np.nextafter(cut, np.inf))
    assert np.allclose(model.predict(X), [0, 0, 1])


@each(without(REGRESSORS, RANDOM_CUTS + ALWAYS_SAMPLING))
@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1, 1e9), (1e99, 0), (1e-99, 0)])
def test_the_target_s_units_do_not_move_the_cut(kind, scale, shift):
    y = np.array([0, 0, 0, 1, 1, 1, 1, 1]) * scale + shift
    tree = trees_of(eager(kind).fit(column(*range(8)), y))[0]
    assert (tree.n_leaves, tree.threshold[0]) == (2, 2.5)


@each(REGRESSORS)
def test_a_constant_target_gives_one_leaf(kind):
    X = numbers(kind)[0]
    model = build(kind).fit(X, np.full(80, 1234.567), np.linspace(0.1, 3, 80))
    assert {tree.n_leaves for tree in trees_of(model)} == {1}
    assert model.predict(X) == pytest.approx(1234.567, rel=1e-15)


@each(without(ALL, named("Bagging")))  # bagging draws its columns once, as it should
def test_constant_columns_do_not_use_up_the_draws(kind):
    X = np.ones((12, 20))
    X[:, 13] = np.arange(12)
    assert fits_exactly(eager(kind, max_features=1), X, np.arange(12) // 6)


# C4.5 and histogram boosting ask every split for some gain, and a stump cannot express XOR.
@each(without(ALL, [C45Classifier, AdaBoostClassifier, *HISTOGRAM, *ALWAYS_SAMPLING]))
def test_xor_takes_four_leaves(kind):
    model = eager(kind)
    assert fits_exactly(model, [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert np.count_nonzero(trees_of(model)[0].feature < 0) == 4


@each(without(ALL, [AdaBoostClassifier]))  # which refuses a first member that only guesses
def test_rows_that_cannot_be_told_apart_share_a_leaf(kind):
    model = eager(kind).fit(column(1, 1), [0, 1])
    assert {len(tree.feature) for tree in trees_of(model)} == {1}
    assert np.allclose(output(model, column(1)), 0.5)


@each([*CART, ID3Classifier])
def test_a_tree_three_thousand_deep(kind):
    X, y = column(*range(3000)), np.arange(3000) % 2
    model = pickle.loads(pickle.dumps(kind().fit(X, y)))
    assert np.array_equal(model.predict(X), y)
    assert export_text(model, max_depth=None).count("\n") == 3 * 3000 - 2
    if kind in CART:
        assert model.get_depth() == 2999
        assert forestlib.prune_cost_complexity(model, 0.1).get_n_leaves() == 1
        assert forestlib.prune_at_depth(model, 2000).get_n_leaves() == 2001
        assert forestlib.prune_reduced_error(model, X[-2:], y[-2:]).get_n_leaves() == 3000


@each(without(BINARY, CART + ALWAYS_SAMPLING))
def test_an_ensemble_of_trees_three_thousand_deep(kind):
    X, y = column(*range(3000)), np.arange(3000) % 2
    member = DecisionTreeClassifier() if kind is AdaBoostClassifier else None
    unlimited = {"max_depth": None, "max_leaf_nodes": None, "estimator": member}
    model = eager(kind, n_estimators=1, max_iter=1, **unlimited).fit(X, y)
    assert np.array_equal(output(pickle.loads(pickle.dumps(model)), X), output(model, X))
    assert kind in HISTOGRAM or np.allclose(model.predict(X), y)  # which has only 255 bins


@each(without(BINARY, ALWAYS_SAMPLING))
@pytest.mark.parametrize("heavier", [0, 1])
def test_a_missing_value_first_met_at_predict_goes_to_the_heavier_child(kind, heavier):
    # The heavier child is the one with fewer rows.
    x = np.array([heavier, 1 - heavier, 1 - heavier])
    model = eager(kind, n_estimators=1, max_iter=1).fit(column(*x), x, [5, 1, 1])
    assert np.array_equal(output(model, column(np.nan)), output(model, column(heavier)))


@each(BINARY)
def test_being_missing_can_be_the_question(kind):
    model = eager(kind)
    assert fits_exactly(model, column(1, 1, np.nan, np.nan), [0, 0, 1, 1])
    assert np.allclose(model.predict(column(-1e300, 1e300)), 0)
    assert kind not in CART or "is missing" in export_text(model)


@each(ALL)
def test_a_row_without_weight_does_not_place_the_cut(kind):
    model = eager(kind).fit(column(0, 1, 10), [0, 0, 1], [1, 0, 1])
    deleted = eager(kind).fit(column(0, 10), [0, 1])
    assert trees_of(model)[0].threshold[0] == trees_of(deleted)[0].threshold[0]
    assert kind not in HALFWAY_CUTS or trees_of(model)[0].threshold[0] == 5


@each(ALL)
def test_one_row_or_one_class(kind):
    X = numbers(kind)[0]
    for rows in (X[:1], X):
        model = build(kind).fit(rows, [7] * len(rows))
        assert np.allclose(model.predict(X), 7)
        assert kind not in CLASSIFIERS or np.array_equal(model.predict_proba(X), np.ones((80, 1)))


@each(ALL)
def test_a_column_of_nothing_but_missing_values_is_ignored(kind):
    X = np.column_stack([np.full(8, np.nan), np.arange(8)])
    model = eager(kind)
    assert fits_exactly(model, X, np.arange(8) // 4)
    assert np.array_equal(output(model, np.nan_to_num(X)), output(model, X))


@each(without(ALL, MULTIWAY + HISTOGRAM))  # these read weights as amounts of evidence
@pytest.mark.parametrize("power", [-300, 300])
def test_the_weights_units_do_not_matter(kind, power):
    X, y = numbers(kind)
    weight = np.linspace(0.5, 2, 80)
    plain, scaled = (build(kind).fit(X, y, weight * unit) for unit in (1, 2.0**power))
    assert np.allclose(output(plain, X), output(scaled, X))


@each(CART + BAGGED)
def test_weights_of_wildly_different_sizes_still_fit_every_row(kind):
    X, y = numbers(kind)
    weight = 10 ** np.random.default_rng(0).uniform(-30, 30, 80)
    assert np.allclose(eager(kind).fit(X, y, weight).predict(X), y)
