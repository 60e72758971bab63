"""Real tables go straight in, and every way of writing one down gives the same model."""

import io

import numpy as np
import pandas as pd
import pytest

from forestlib import BaggingClassifier, DecisionTreeClassifier, DecisionTreeRegressor, export_text

from .kit import (
    ALL,
    ALWAYS_SAMPLING,
    BINARY,
    CART,
    CLASSIFIERS,
    MULTIWAY,
    build,
    each,
    eager,
    mixed_table,
    named,
    numbers,
    output,
    trees_of,
    without,
)

FORMS_OF_A_FRAME = {
    "category": lambda X: X.astype({"colour": "category", "ripe": "category"}),
    "nullable": lambda X: X.astype({"size": "Float64", "colour": "string"}),
    "objects": lambda X: X.astype(object),
    "None for missing": lambda X: X.astype(object).where(X.notna(), None),
    "through CSV": lambda X: pd.read_csv(io.StringIO(X.to_csv(index=False))),
    "repeated index": lambda X: X.set_axis([3] * len(X)),
    "object array": lambda X: X.to_numpy(),
    "lists": lambda X: X.to_numpy().tolist(),
}
FORMS_OF_A_MATRIX = {
    "int8": lambda X: X.astype(np.int8),
    "float32": lambda X: X.astype(np.float32),
    "big-endian": lambda X: X.astype(">f8"),
    "column-major": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "tuples": lambda X: tuple(map(tuple, X)),
    "nullable integers": lambda X: pd.DataFrame(X).astype("Int64"),
    "text": lambda X: X.astype(str),
}


@each(ALL)
def test_every_form_of_a_table_gives_the_same_model(kind):
    X, y = numbers(kind, 40)
    tables = [(*mixed_table(kind, 40), FORMS_OF_A_FRAME), ((9 * X).round(), y, FORMS_OF_A_MATRIX)]
    for X, y, forms in tables:
        expected = output(build(kind).fit(X, y), X)
        for name, form in forms.items():
            assert np.allclose(output(build(kind).fit(form(X), y), form(X)), expected), name


@each(ALL)
def test_predictions_do_not_depend_on_which_categories_a_frame_holds_or_their_order(kind):
    X, y = mixed_table(kind)
    model = build(kind).fit(X.astype({"colour": "category"}), y)
    expected, some = output(model, X), X["colour"].isin(["red", "grey"]).to_numpy()
    backwards = pd.CategoricalDtype(["violet", "red", "grey", "green", "blue"])
    assert np.array_equal(output(model, X.astype({"colour": backwards})), expected)
    assert np.array_equal(output(model, X[some].astype({"colour": "category"})), expected[some])
    assert np.allclose([output(model, X[i : i + 1])[0] for i in range(12)], expected[:12])


@each(ALL)
@pytest.mark.parametrize("names", [["b", "d"], ["b", "d", "f", "h"]])
@pytest.mark.parametrize("saw_missing", [False, True])
def test_an_unseen_category_counts_as_missing(kind, names, saw_missing):
    cells = [*names, None] if saw_missing else names
    X = pd.DataFrame({"name": pd.Categorical(cells * 9, categories=[*names, "unused"])})
    model = eager(kind).fit(X, [i % 2 for i in range(len(cells))] * 9)
    missing, *unseen = output(model, pd.DataFrame({"name": [None, "a", "c", "z", "unused"]}))
    assert all(np.array_equal(answer, missing) for answer in unseen)


@each(without(BINARY, ALWAYS_SAMPLING))
@pytest.mark.parametrize("names", ["abb", "abc"])
def test_an_unseen_category_goes_to_the_heavier_child(kind, names):
    model = eager(kind, n_estimators=1, max_iter=1)
    model.fit([[name] for name in names], [0, 1, 1], [9, 1, 1])
    assert np.array_equal(output(model, [["z"]]), output(model, [["a"]]))


@each(CART)
def test_text_in_a_column_that_was_empty_in_training_is_unseen(kind):
    X, y = mixed_table(kind)
    model = build(kind).fit(X.assign(note=None), y)
    assert np.array_equal(output(model, X.assign(note="late")), output(model, X.assign(note=None)))


def test_bagging_subspaces_of_a_table_with_a_rarely_filled_text_column():
    X, y = mixed_table(BaggingClassifier)
    cells = X.assign(note=["late"] + [None] * 79).to_numpy().tolist()
    model = BaggingClassifier(n_estimators=20, max_features=3, random_state=0).fit(cells, y)
    assert model.score(cells, y) > 0.8


@each(without(BINARY, named("Extra") + ALWAYS_SAMPLING))
def test_one_split_divides_thousands_of_categories(kind):
    rng = np.random.default_rng(0)
    codes = np.arange(9000) % 3000
    X, y = (
        pd.DataFrame({"town": [f"town {code}" for code in codes]}),
        rng.integers(0, 2, 3000)[codes],
    )
    model = eager(kind, n_estimators=1, max_iter=1, max_depth=1, category_splits="subsets")
    if "estimator" in model.get_params():
        tree = DecisionTreeClassifier if kind in CLASSIFIERS else DecisionTreeRegressor
        model.set_params(estimator=tree(max_depth=1, category_splits="subsets"))
    model.fit(X, y)
    assert np.allclose(model.predict(X), y)
    assert 1400 < len(trees_of(model)[0].listed_categories(0)) < 1600


@each(MULTIWAY)
def test_a_branch_for_each_of_a_thousand_categories(kind):
    codes = np.arange(3000) % 1000
    X = pd.DataFrame({"town": pd.Categorical(codes)})
    model = kind().fit(X, codes % 2)
    assert (model.get_n_leaves(), model.score(X, codes % 2)) == (1000, 1)


@pytest.mark.parametrize(
    "cells",
    [
        pd.cut([1, 5, 9, 1], 3, ordered=False, labels=pd.interval_range(0, 9, 3)),
        pd.Categorical([10, 20, 30, 10]),
        pd.Categorical(["none", 1, 2, "none"]),
        ["São Paulo", "서울", "", "São Paulo"],
    ],
    ids=["intervals", "numbers", "text and numbers", "any script"],
)
def test_categories_of_any_sort_are_split_by_subset_and_named(cells):
    X = pd.DataFrame({"x": cells})
    model = DecisionTreeClassifier(max_depth=1).fit(X, [0, 1, 0, 0])
    assert model.predict(X).tolist() == [0, 1, 0, 0]
    assert str(cells[1]) in export_text(model)


def test_an_array_of_text_keeps_a_numeric_column_that_has_a_gap():
    X = np.array([["a", 1.0], ["a", 2.0], ["b", np.nan], ["b", 4.0]])
    assert DecisionTreeClassifier().fit(X, [0, 0, 1, 1]).categories_[1] is None


@each(CLASSIFIERS)
def test_labels_come_back_as_they_were_given(kind):
    X = np.arange(8)[:, None]
    for labels in (["yes", "no"], [True, False], [7, -2], [3.0, 1.0]):
        y = [labels[0]] * 4 + [labels[1]] * 4
        for form in (y, pd.Series(y, dtype="category"), pd.Series(y).convert_dtypes()):
            model = eager(kind).fit(X, form)
            assert model.classes_.tolist() == sorted(labels)
            assert model.predict(X).tolist() == y


@each(ALL)
def test_fitting_neither_changes_its_input_nor_keeps_a_view_of_it(kind):
    arrays = (*numbers(kind), np.linspace(1, 2, 80))
    X, y, weight = (array.copy() for array in arrays)
    model = build(kind).fit(X, y, weight)
    assert all(map(np.array_equal, (X, y, weight), arrays))
    expected = output(model, X)
    X[:], y[:], weight[:] = 0, 0, 0
    assert np.array_equal(output(model, arrays[0]), expected)


@each(ALL)
@pytest.mark.parametrize("labels", [[0, 1, 2, "new"], [0, 0, 1, 2], ["a", "b", None, "d"]])
def test_column_labels_need_not_be_names(kind, labels):
    X, y = numbers(kind, 30)
    frame = pd.DataFrame(X, columns=pd.Index(labels, dtype=object))
    assert np.array_equal(
        output(build(kind).fit(frame, y), frame), output(build(kind).fit(X, y), X)
    )
