"""A table's ranks against NumPy's, and its two layouts against each other."""

import numpy as np
import pytest

import forestlib as fl
from forestlib._engine import columns
from forestlib._engine.coding import rank_features
from forestlib._engine.distinct import MOST_VALUES

from .kit import build, each, mixed_table, output

AWKWARD = [0.0, -0.0, np.nan, 5e-324, -5e-324, 1e308, -1e308, 1.0, np.nextafter(1, 2)]


@pytest.mark.parametrize(
    "n_values",
    [
        *[pytest.param(n, marks=pytest.mark.kernel) for n in (1, 2, 3, 9, 40)],
        *range(MOST_VALUES, MOST_VALUES + 5),
    ],
)
@pytest.mark.parametrize("repeats", [1, 2, 5])
def test_ranks_count_the_smaller_values_whether_few_or_many(n_values, repeats):
    rng = np.random.default_rng(n_values)
    pools = [[*AWKWARD, *rng.normal(size=n_values)], np.arange(n_values) * 1024.0]
    X = np.column_stack([rng.permutation(np.tile(pool[:n_values], repeats)) for pool in pools])
    table = rank_features(X, [None, None])
    for values, codes, missing in zip(X.T, table.columns.entries, table.missing, strict=True):
        known = np.unique(values[~np.isnan(values)])
        assert np.array_equal(codes, np.searchsorted(known, values))  # NaN sorts last
        assert missing == len(known)


@pytest.mark.kernel
@each([fl.RandomForestClassifier, fl.ExtraTreesRegressor])
def test_reading_small_nodes_by_row_gives_the_same_model(kind, monkeypatch):
    X, y = mixed_table(kind)
    by_column = output(build(kind, n_estimators=2).fit(X, y), X)
    monkeypatch.setattr(columns, "SMALL_TABLE_BYTES", 0)
    assert rank_features(np.eye(3), [None] * 3).columns.by_row.size > 0
    assert np.array_equal(output(build(kind, n_estimators=2).fit(X, y), X), by_column)
