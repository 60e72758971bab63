"""Each feature as small integers that keep its order, made once for a whole fit.

A tree only ever asks which of two values is larger, so ranks serve as well as the values, and
integers can be counted instead of compared. Missing cells take the code after the last.

    values   2.5   0.1   NaN   2.5   7.0
    codes      1     0     3     1     2

Random cuts sort nothing, so for them the values stay as they are.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from forestlib._engine.columns import DenseColumns, SparseColumns, is_worth_having_by_row
from forestlib._engine.distinct import TOO_MANY, Distinct, find_distinct, new_distinct
from forestlib._engine.jit import Array, kernel, read_only

MOSTLY = 0.7


class CodedTable(NamedTuple):
    columns: DenseColumns | SparseColumns
    missing: Array  # what stands for a missing cell, in each feature
    n_categories: Array  # in each feature that is split by subsets; 0 in the others
    is_mostly_zero: Array  # whether most rows have a feature's lowest code


def count_categories(categories: list[Array | None]) -> Array:
    counts = np.array([0 if names is None else len(names) for names in categories])
    # Two categories have a single split between them, which a threshold finds faster.
    return np.where(counts > 2, counts, 0)


@kernel
def assign_ranks(column: Array, order: Array, ranks: Array) -> int:
    """Walk up the sorted column, numbering its distinct values. Return the code for "missing"."""
    rank = 0
    previous = column[order[0]]
    for row in order:
        rank += int(column[row] != previous)
        ranks[row] = rank
        previous = column[row]
    return rank if previous == np.inf else rank + 1


def missing_as_infinity(values: Array) -> Array:
    """No input may hold infinity, so it is free to mean "missing", and it sorts last."""
    return np.fmin(values, np.inf, order="C")


def rank_column(X: Array, feature: int, distinct: Distinct, codes: Array) -> int:
    """Fill `codes`, and return the code for "missing". Of few values, sort only one of each."""
    n_values = find_distinct(X, feature, distinct)
    if n_values == TOO_MANY:
        column = missing_as_infinity(X[:, feature])
        return assign_ranks(column, column.argsort(), codes)
    values = distinct.values[:n_values]
    ranks = np.empty(n_values, dtype=codes.dtype)
    missing = assign_ranks(values, values.argsort(), ranks)
    ranks.take(distinct.which, out=codes, mode="clip")  # the default mode would make a copy
    return missing


def rank_dense(X: Array, n_categories: Array) -> tuple[DenseColumns, Array]:
    codes = np.empty(X.T.shape, dtype=np.uint32)
    missing = n_categories.copy()
    distinct = new_distinct(len(X))
    X = read_only(X)
    for feature in range(X.shape[1]):
        if n_categories[feature] > 0:
            codes[feature] = np.fmin(X[:, feature], n_categories[feature])
        else:
            missing[feature] = rank_column(X, feature, distinct, codes[feature])
    by_row = codes.T.copy() if is_worth_having_by_row(codes) else np.empty((0, 0), codes.dtype)
    return DenseColumns(codes, by_row, X.ravel()), missing


def rank_sparse(X: Any) -> tuple[SparseColumns, Array]:
    """Rank the stored entries of all features at once, each with one zero added to them."""
    n_features = X.shape[1]
    every_feature = np.arange(n_features)
    features = np.concatenate([every_feature.repeat(np.diff(X.indptr)), every_feature])
    values = np.concatenate([missing_as_infinity(X.data), np.zeros(n_features)])
    order = np.lexsort((values, features))
    in_order = values[order]
    firsts = X.indptr[:-1] + every_feature
    lasts = X.indptr[1:] + every_feature

    rises = np.concatenate([[0], in_order[1:] != in_order[:-1]]).cumsum()
    ranks = rises - rises[firsts][features[order]]
    codes = np.empty(len(values), dtype=np.uint32)
    codes[order] = ranks
    missing = ranks[lasts] + (in_order[lasts] != np.inf)
    return SparseColumns.of(X, entries=codes[: X.nnz], zeros=codes[X.nnz :]), missing


def rank_features(X: Any, categories: list[Array | None]) -> CodedTable:
    """The table with each value replaced by its rank, and each category by its index."""
    n_categories = count_categories(categories)
    if issparse(X):
        return CodedTable(
            *rank_sparse(X.tocsc()), n_categories, np.ones(X.shape[1], dtype=np.bool_)
        )
    columns, missing = rank_dense(X, n_categories)
    n_above_zero = np.array([np.count_nonzero(codes) for codes in columns.entries])
    is_mostly_zero = (n_above_zero < (1 - MOSTLY) * len(X)) & (n_categories == 0)
    return CodedTable(columns, missing, n_categories, is_mostly_zero)


def keep_values(X: Any, categories: list[Array | None]) -> CodedTable:
    """The table as it is, but column by column, and with infinity for a missing cell."""
    columns: DenseColumns | SparseColumns
    if issparse(X):
        X = X.tocsc()
        columns = SparseColumns.of(
            X, entries=missing_as_infinity(X.data), zeros=np.zeros(X.shape[1])
        )
    else:
        if np.isnan(X.min()):
            X = missing_as_infinity(X)
        by_row = X if is_worth_having_by_row(X.T) else np.empty((0, 0))
        columns = DenseColumns(X.T.copy(), by_row, values=np.empty(0))
    missing = np.full(X.shape[1], np.inf)
    return CodedTable(columns, missing, count_categories(categories), np.zeros(0, dtype=np.bool_))


def for_one_thread(table: CodedTable) -> CodedTable:
    """Share the table's data, read-only, and add scratch space that is not shared."""
    columns, *by_feature = table
    return CodedTable(columns.for_one_thread(), *map(read_only, by_feature))
