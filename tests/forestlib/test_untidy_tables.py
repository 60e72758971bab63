"""A table that is not quite as it should be gives the clean result, or an error that says why."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import forestlib as fl

from .kit import ALL, build, each, eager, mixed_table, output

TREE = fl.DecisionTreeRegressor
SIZES = ["XS", "S", "M", "L", "XL"]
AMOUNTS = [str(10 + i) for i in range(20)]


def frame(cells):
    return pd.DataFrame({"x": cells})


def memorised(cells):
    """A tree that predicts each cell's position."""
    return TREE().fit(frame(cells), range(len(cells)))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([*AMOUNTS, "?"], r"'\?'.*na_values"),
        (["1", "2", "?"], r"'\?'.*na_values"),
        ([*AMOUNTS, "#DIV/0!"], "#DIV/0!"),
        ([*AMOUNTS, "twelve"], "'twelve'"),
        ([*AMOUNTS, " "], "' '"),
        (AMOUNTS, "'10'.*to_numeric"),
        (["1,5", "2,5", "3"], "'1,5'.*decimal="),
        (["900", "1,200"], "'1,200'.*thousands="),
        ([f"${cell}" for cell in AMOUNTS], r"'\$10'"),
        ([f"{cell} kg" for cell in AMOUNTS], "'10 kg'"),
        ([f"{cell}%" for cell in AMOUNTS], "'10%'"),
        *(
            ([date, date, "?"], f"dates.*{date[:6]}.*to_datetime")
            for date in ["2024-01-31", "31/01/2024", "1/31/24", "31.01.2024", "31 Jan 2024"]
            + ["January 31, 2024", "2024-01-31T09:30:00Z", "2024-01", "9:30 am"]
        ),
    ],
)
def test_numbers_and_dates_as_text_are_refused_unless_declared_categories(cells, cause):
    with pytest.raises(ValueError, match=f"Column 'x'.*{cause}"):
        memorised(cells)
    assert set(memorised(pd.Categorical(cells)).categories_[0]) == set(cells)


@each(ALL)
def test_every_estimator_refuses_numbers_as_text(kind):
    with pytest.raises(ValueError, match=r"Column 'x'.*'\?'"):
        build(kind).fit(frame([*AMOUNTS, "?"]), np.arange(21) % 2)


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", "3+"],
        ["1", "2", "3"],
        ["10-19", "20-29"],
        ["1st", "2nd"],
        ["May", "June", "?"],
        [f"{code:05}" for code in range(0, 20000, 999)],
        [f"SKU {code}" for code in range(20)],
        [f"Market {code}" for code in range(2000, 2020)],
    ],
)
def test_labels_with_digits_are_categories(cells):
    assert set(memorised(cells).categories_[0]) == set(cells)


@each(ALL)
def test_spaces_and_case_do_not_hide_a_category(kind):
    X, y = mixed_table(kind)
    model = build(kind).fit(X, y)
    for colour in (" " + X["colour"], X["colour"].str.upper(), X["colour"].str.title() + "\xa0"):
        assert np.array_equal(output(model, X.assign(colour=colour)), output(model, X))


BINS = pd.cut([1, 15, 25], [0, 10, 20, 30])


@pytest.mark.parametrize(
    ("seen", "given"),
    [
        (pd.Categorical([0.1, 0.2, 0.3]), np.float32([0.1, 0.2, 0.3])),
        (pd.Categorical(np.float32([0.1, 0.2, 0.3])), [0.1, 0.2, 0.3]),
        (pd.Categorical([1, 2, 3]), ["1", "2.0", " 3"]),
        (["1", "2", "3"], [1.0, 2.0, 3.0]),
        ([False, True], ["FALSE", "true"]),
        (["Ko\u0308ln", "a", "A"], ["Köln", " a", "A "]),
        (BINS, [10, 10.5, 30]),
        (BINS, BINS.astype(str)),
        (pd.cut([1, 15, 25], 3), [1, 15, 25]),
    ],
)
def test_a_cell_with_one_reading_gives_the_clean_result(seen, given):
    assert memorised(seen).predict(frame(given)).tolist() == list(range(len(seen)))


@pytest.mark.parametrize(
    ("seen", "given", "cause"),
    [
        (["Private", "private"], ["PRIVATE"], "could be any of"),
        (BINS, [31], "31 is in 0 of them"),
        (BINS, pd.cut([1, 9], 2), "same edges"),
        (pd.cut([1, 9], 2, labels=["low", "high"]), [3.5], "like 'low'.*now 3.5"),
        (pd.cut([1, 9], 2, labels=[1, 2]), [3.5], "no place in the order"),
        ([True, False], ["yes"], "now 'yes'"),
        (pd.Categorical([2**24, 2**24 + 1]), np.float32([2**24 + 1]), "float32"),
        ([1.0, 2.0], ["1", "1,5"], "the cell '1,5'"),
        (pd.Categorical(SIZES[:4], SIZES[:4], ordered=True), ["XL"], "no place in the order"),
    ],
)
def test_a_cell_with_no_reading_or_several_is_refused(seen, given, cause):
    with pytest.raises(ValueError, match=f"column 'x'.*{cause}"):
        memorised(seen).predict(frame(given))


def test_an_unordered_bin_that_training_lacked_is_missing():
    bins = BINS.as_unordered()
    model = TREE().fit(frame(bins[:2]), [1, 2])
    assert model.predict(frame(bins[2:])) == model.predict(frame([None]))


def test_two_texts_for_one_number_are_two_names():
    model = TREE().fit(frame(pd.Categorical(["1.1", "2.0", None])), [1, 2, 3])
    assert model.predict(frame(["1.10"])) == 3


@each(ALL)
@pytest.mark.parametrize("declared", [SIZES, SIZES[:4]], ids=["in training", "only at predict"])
def test_ordered_categories_keep_their_order(kind, declared):
    X = frame(pd.Categorical(SIZES[:4] * 10, declared, ordered=True))
    model = eager(kind, n_estimators=20).fit(X, [0, 10, 20, 30] * 10)
    largest = frame(pd.Categorical(["L", "XL"], SIZES, ordered=True))
    assert np.array_equal(*output(model, largest))
    if kind is not fl.AdaBoostClassifier:  # whose stumps tell only two classes apart
        assert model.predict(largest) == pytest.approx([30, 30])


def test_rules_for_ordered_categories():
    X, y = frame(pd.Categorical(SIZES[1:4] * 2, SIZES, ordered=True)), [0, 0, 1] * 2
    assert fl.export_text(TREE().fit(X, y)).startswith("|--- x <= M\n")
    rules = fl.export_text(fl.ID3Classifier().fit(X, y)).splitlines()[::2]
    assert rules == ["|--- x = S", "|--- x = M", "|--- x = L"]


OTHER_LIBRARIES = {
    "polars": pl.from_pandas,
    "polars categories": lambda X: pl.from_pandas(X).cast({"colour": pl.Categorical}),
    "arrow": pa.Table.from_pandas,
    "arrow dictionary": lambda X: pa.Table.from_pandas(X.astype({"colour": "category"})),
    "pandas on arrow": lambda X: pa.Table.from_pandas(X.astype({"colour": "category"})).to_pandas(
        types_mapper=pd.ArrowDtype
    ),
}


@each(ALL)
def test_other_libraries_tables_are_read_as_pandas_frames_are(kind):
    X, y = mixed_table(kind)
    expected = output(build(kind).fit(X, y), X)
    for name, convert in OTHER_LIBRARIES.items():
        model = build(kind).fit(convert(X), pl.Series(y))
        assert model.feature_names_in_.tolist() == list(X), name
        assert np.array_equal(output(model, convert(X)), expected), name
        assert np.array_equal(output(model, X), expected), name
        with pytest.raises(ValueError, match="same order"):
            model.predict(convert(X[X.columns[::-1]]))


def test_other_libraries_keep_an_order_and_say_what_is_wrong():
    X = frame(pd.Categorical(SIZES[:4], SIZES, ordered=True))
    arrow = pa.Table.from_pandas(X)
    enum = pl.DataFrame({"x": SIZES[:4]}, {"x": pl.Enum(SIZES)})
    for table in (enum, arrow, arrow.to_pandas(types_mapper=pd.ArrowDtype)):
        assert TREE().fit(table, [0, 10, 20, 30]).predict(frame(["XL"])) == 30
    with pytest.raises(TypeError, match="lazy"):
        TREE().fit(enum.lazy(), range(4))
    with pytest.raises(TypeError, match="'x' holds mixed"):
        TREE().fit(pl.DataFrame({"x": [[1], [2]]}), range(2))
    with pytest.raises(TypeError, match="'x' holds date.*to_datetime"):
        TREE().fit(pl.from_pandas(frame(pd.date_range("2024", periods=2))), range(2))


@each(ALL)
def test_booleans_and_decimals_after_fillna(kind):
    X, y = mixed_table(kind)
    clean = X.assign(size=X["size"].round(2).fillna(0), ripe=X["ripe"].fillna(False))
    filled = X.assign(
        size=[Decimal(str(size)) if size else 0 for size in clean["size"]],
        ripe=X["ripe"].astype(object).fillna(0),
    )
    model = build(kind).fit(filled, y)
    assert np.array_equal(output(model, filled), output(build(kind).fit(clean, y), clean))
    assert str(model.categories_[2]) == "[False True]"
