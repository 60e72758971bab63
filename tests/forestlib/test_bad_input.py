"""Bad input gets an error that names the cause, and costs the user nothing."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier

import forestlib as fl

from .kit import ALL, CLASSIFIERS, REGRESSORS, build, column, each, mixed_table, numbers, output

X, Y = column(1, 2, 3, 4), [0, 0, 1, 1]
TREE = fl.DecisionTreeClassifier
BAD_TABLES = [
    (np.empty((0, 1)), "0 sample"),
    (np.empty((4, 0)), "0 feature"),
    ([1, 2, 3, 4], "2D"),
    (np.zeros((4, 1, 1)), "dim 3"),
    ([[1], [2, 3], [4], [5]], "differ in length"),
    (column(1, 2, np.inf, 4), "infinity"),
    ([[1], [2], [-np.inf], [None]], "infinity"),
    (X * 1j, "[Cc]omplex"),
    (np.arange(4).astype("datetime64[D]")[:, None], "datetime"),
    ([[1], ["two"], [3], [4]], "olumn 0"),
    (np.broadcast_to(0.0, (50_000_001, 1)), "limit is 50,000,000"),
]
BAD_TARGETS = [
    (None, "y is None"),
    (Y[:3], "4 rows but y has 3"),
    ([0, 1, np.nan, 1], "NaN"),
    ([0, 1, None, 1], "NaN"),
    (pd.array([0, 1, None, 1], dtype="Int64"), "NaN"),
    ([0, 1, np.inf, 1], "infinity"),
    (np.zeros((4, 2)), "1d"),
]
BAD_WEIGHTS = [
    ([1, 1, -1, 1], "negative"),
    ([0, 0, 0, 0], "zero"),
    ([1, 1, np.nan, 1], "sample_weight contains NaN"),
    ([1, 1, 1e101, 1], r"beyond 1e\+100"),
    ([1, 1], "sample_weight has 2"),
    (np.ones((4, 2)), "sample_weight"),
    (list("abcd"), "sample_weight must hold numbers"),
]
BAD_FITS = {
    "X": [((table, Y), cause) for table, cause in BAD_TABLES],
    "y": [((X, y), cause) for y, cause in BAD_TARGETS],
    "sample_weight": [((X, Y, weight), cause) for weight, cause in BAD_WEIGHTS],
}


def refused(cause):
    return pytest.raises((ValueError, TypeError), match=cause)


@each(ALL)
def test_fit_names_what_is_wrong(kind):
    for arguments, cause in sum(BAD_FITS.values(), []):
        with refused(cause):
            build(kind).fit(*arguments)


@each([TREE, fl.RandomForestRegressor, fl.HistGradientBoostingClassifier, fl.C45Classifier])
@pytest.mark.parametrize("part", BAD_FITS)
def test_a_refit_on_bad_input_keeps_the_fitted_model(kind, part):
    table, y = numbers(kind, 30)
    model = build(kind).fit(table, y)
    before = output(model, table)
    for arguments, cause in BAD_FITS[part]:
        with refused(cause):
            model.fit(*arguments)
        assert np.array_equal(output(model, table), before)


def test_a_refit_that_fails_midway_never_pairs_old_trees_with_new_columns():
    table, y = numbers(fl.AdaBoostClassifier)
    model = build(fl.AdaBoostClassifier).fit(table, y)
    with refused("no better than guessing"):
        model.fit(column(1, 1), [0, 1])
    with refused("not fitted|4 features"):
        model.predict(column(1))


@each(ALL)
def test_predict_names_what_is_wrong(kind):
    with pytest.raises(NotFittedError):
        kind().predict(X)
    model = build(kind).fit(X, Y)
    for table, cause in [*BAD_TABLES, (np.zeros((4, 2)), "2 features.*expecting 1")]:
        with refused(cause):
            model.predict(table)


@each(ALL)
def test_other_columns_at_predict_are_refused(kind):
    table, y = mixed_table(kind, 30)
    model = build(kind).fit(table, y)
    for changed, cause in [
        (table[table.columns[::-1]], "same order"),
        (table.drop(columns="ripe"), "missing:\n- ripe"),
        (table.assign(age=1), "unseen at fit time:\n- age"),
        (table.assign(size="large"), "'size'"),
        (table.assign(colour=1), "'colour'"),
    ]:
        with refused(cause):
            model.predict(changed)
    numbered = table.set_axis(range(3), axis=1)
    with refused("same order"):
        build(kind).fit(numbered, y).predict(numbered[[2, 1, 0]])


@each(CLASSIFIERS)
def test_bad_labels(kind):
    with refused("continuous"):
        kind().fit(X, [0.5, 1, 2, 3])
    with refused("mix text and numbers"):
        kind().fit(X, pd.Series(["a", 1, "a", 1]))
    with refused("10,001 classes; the limit is 10,000"):
        kind().fit(np.zeros((10_001, 1)), np.arange(10_001))


@pytest.mark.parametrize(
    ("kind", "y", "cause"),
    [
        (TREE, ["a", "b", np.nan, "a"], "NaN"),
        (TREE, ["a", 1, "a", 1], "mix text and numbers"),
        (fl.DecisionTreeRegressor, pd.to_timedelta([1, 2, None, 3], unit="s"), "NaN|numbers"),
        (fl.DecisionTreeRegressor, np.ma.masked_equal([1.0, 2, -999, 3], -999), "NaN"),
    ],
    ids=["NaN in a list of text", "numbers in a list of text", "NaT", "masked"],
)
def test_conversion_to_an_array_does_not_hide_a_bad_target(kind, y, cause):
    with refused(cause):
        kind().fit(X, y)


@each(REGRESSORS)
def test_bad_numbers_to_predict(kind):
    with refused("y must hold numbers"):
        kind().fit(X, list("abcd"))
    with refused(r"beyond 1e\+100"):
        kind().fit(X, [0, 0, 1, 1e101])


@each(ALL)
def test_every_parameter_is_checked_and_named(kind):
    for name in kind().get_params():
        for value in ("nonsense", -1.5, np.nan, np.inf, [7]):
            with refused(name):
                kind(**{name: value}).fit(X, Y)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (TREE(max_depth=0), "max_depth"),
        (TREE(min_samples_split=1), "min_samples_split"),
        (TREE(max_leaf_nodes=2**70), "max_leaf_nodes"),
        (TREE(class_weight={"cat": 2}), "class_weight"),
        (TREE(class_weight={0: -1}), "class_weight"),
        (TREE(class_weight={0: "heavy"}), "class_weight"),
        (fl.DecisionTreeRegressor(criterion="gini"), "criterion"),
        (fl.BaggingClassifier(TREE(max_depth=-1)), "max_depth"),
        (fl.BaggingClassifier(LinearRegression()), "must be a classifier"),
        (fl.BaggingClassifier(max_features=2), "max_features"),
        (fl.BaggingClassifier(max_samples=9, bootstrap=False), "max_samples"),
        (fl.RandomForestClassifier(max_samples=10**9), "max_samples.*to 50000000"),
        (fl.ExtraTreesClassifier(oob_score=True), "bootstrap"),
        (fl.AdaBoostClassifier(KNeighborsClassifier()), "sample_weight"),
        (fl.GradientBoostingRegressor(n_iter_no_change=2), "validation_fraction"),
        (fl.HistGradientBoostingRegressor(loss="quantile"), "'quantile' must be a fraction"),
        (fl.HistGradientBoostingRegressor(max_bins=256), "max_bins"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_parameters_that_cannot_be_met(model, cause):
    with refused(cause):
        model.fit(X, Y)


def test_exponential_loss_needs_two_classes():
    with refused("two classes"):
        fl.GradientBoostingClassifier(loss="exponential").fit(X, [0, 1, 2, 2])


def test_pruners_and_importances_name_what_is_wrong():
    tree, forest = TREE().fit(X, Y), build(fl.ExtraTreesClassifier).fit(X, Y)
    for function, arguments, cause in [
        (fl.prune_at_depth, (TREE(), 1), "not fitted"),
        (fl.prune_at_depth, (forest, 1), "DecisionTreeClassifier"),
        (fl.prune_at_depth, (tree, -1), "depth"),
        (fl.prune_cost_complexity, (tree, np.nan), "alpha"),
        (fl.prune_pessimistic, (tree, 0.9), "confidence"),
        (fl.prune_reduced_error, (tree, X, list("abab")), "labels"),
        (fl.prune_reduced_error, (tree, X, Y[:2]), "y has 2"),
        (fl.oob_permutation_importance, (forest, X, Y), "bootstrap"),
        (fl.oob_permutation_importance, (forest, X[:2], Y[:2]), "4 training rows"),
        (fl.oob_permutation_importance, (tree, X, Y), "forest"),
        (tree.tree_.apply, (np.zeros((4, 0)),), "1 columns"),
    ]:
        with refused(cause):
            function(*arguments)


@each(ALL)
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("whole", [np.uint8, np.int64])
def test_numpy_numbers_are_as_good_as_python_s(kind, whole):
    table, y = numbers(kind)
    plain = build(kind, n_iter_no_change=2, early_stopping=True, max_depth=3, ccp_alpha=2.0**-7)
    narrow = {int: whole, float: np.float32}
    values = {name: v for name, v in plain.get_params().items() if type(v) in narrow and v >= 0}
    typed = clone(plain).set_params(**{name: narrow[type(v)](v) for name, v in values.items()})
    assert np.allclose(output(typed.fit(table, y), table), output(plain.fit(table, y), table))
    for name in (name for name, value in values.items() if type(value) is float):
        with refused(name):
            clone(plain).set_params(**{name: np.float32("inf")}).fit(table, y)
