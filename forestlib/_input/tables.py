"""From the user's table to the matrix of floats that trees read. A missing cell is NaN."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils import check_array

from forestlib import target_statistics
from forestlib._engine.jit import Array, read_only
from forestlib._input import frames
from forestlib._input.categories import Vocabulary
from forestlib._input.columns import (
    Averaged,
    Column,
    Ignored,
    Levels,
    Named,
    Ranked,
    as_numbers,
    learn_vocabulary,
)
from forestlib._input.sparse import as_sparse_table

Table: TypeAlias = Any  # a pandas frame, a NumPy array or a sparse matrix
Categories = list[Array | None]  # for each column, its categories' names, or None for numbers
Splits = Literal["auto", "subsets", "branches"]  # how an estimator splits categories

MAX_ROWS = 50_000_000  # rows and nodes are numbered in 32 bits


def as_table(X: Any) -> Table:
    """A frame of any library as a pandas frame; anything else as a matrix, dense or sparse."""
    table = as_sparse_table(X) if issparse(X) else as_dense_table(X)
    if table.shape[0] > MAX_ROWS:
        raise ValueError(f"X has {table.shape[0]:,} rows; the limit is {MAX_ROWS:,}.")
    return table


def as_dense_table(X: Any) -> Table:
    if isinstance(X, np.ma.MaskedArray):
        X = pd.DataFrame(X).to_numpy()
    elif isinstance(X, list | tuple):
        # As objects, so that one column of text does not turn the numbers beside it into text.
        X = np.array(X, dtype=object)
        if X.ndim == 1 and len(X) and np.ndim(X[0]):
            raise ValueError("The rows of X differ in length.")
    elif not isinstance(X, np.ndarray | pd.DataFrame):
        X = frames.as_pandas(X)
    is_table = isinstance(X, pd.DataFrame) or (type(X) is np.ndarray and X.dtype.kind != "c")
    if not is_table or X.ndim != 2 or 0 in X.shape:
        X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    return X


def take_rows(table: Table, rows: Array) -> Table:
    return table[rows] if issparse(table) else table.take(rows, axis=0)


def take_columns(table: Table, columns: Array) -> Table:
    if issparse(table):
        return table[:, columns]
    taken = table.take(columns, axis=1)
    if isinstance(taken, pd.DataFrame) and not taken.columns.is_unique:  # one was taken twice
        taken.columns = [f"{name} ({place})" for place, name in enumerate(taken.columns)]
    return taken


def holds_only_numbers(table: Table) -> bool:
    if not isinstance(table, pd.DataFrame):
        return table.dtype.kind in "fiu"
    dtypes = set(table.dtypes.to_numpy())
    return all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in dtypes)


def columns_of(table: Table) -> Iterator[pd.Series]:
    for _, column in pd.DataFrame(table).items():
        yield frames.with_plain_dtype(column)


class Schema:
    """What training learned about a table's columns, which is all that it takes to encode one.

    Column j of the table is column j of the matrix. Target statistics for more than two classes
    take several columns, and all but the first are added at the matrix's right-hand end.
    """

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.is_numeric = all(column is None for column in columns)
        self.extra_sources: list[int] = []  # the table's column behind each added one
        for j, column in enumerate(columns):
            if isinstance(column, Averaged):
                self.extra_sources += [j] * (column.statistics.means.shape[2] - 1)

    @classmethod
    def of_subsets(cls, categories: Categories) -> "Schema":
        """The schema of a model that splits all its categories by name, as in format 1."""
        return cls([None if names is None else Named(Vocabulary(names)) for names in categories])

    @property
    def categories(self) -> Categories:
        """For each column of the table, the names of its categories."""
        return [None if column is None else names_of(column) for column in self.columns]

    @property
    def subsets(self) -> Categories:
        """For each column of the matrix, its categories; None if it is cut at thresholds."""
        own = [names_of(c) if type(c) in (Named, Levels) else None for c in self.columns]
        return own + [None] * len(self.extra_sources)

    @property
    def sources(self) -> Array:
        """For each column of the matrix, the column of the table that it comes from."""
        return np.array([*range(len(self.columns)), *self.extra_sources])

    def places(self, j: int) -> list[int]:
        """The columns of the matrix that come from column j of the table."""
        added = enumerate(self.extra_sources, start=len(self.columns))
        return [j, *(place for place, source in added if source == j)]

    def per_column(self, amounts: Array) -> Array:
        """Add up amounts for the matrix's columns, such as importances, by the table's columns."""
        return np.bincount(self.sources, amounts) if self.extra_sources else amounts

    def encode(self, table: Table, training: bool = False) -> Any:
        """The table as a float64 matrix. The `training` table's statistics are cross-fitted."""
        if issparse(table):
            if not self.is_numeric:
                raise ValueError("X is a sparse matrix, but the model was fitted on categories.")
            return table
        if self.is_numeric and holds_only_numbers(table):
            matrix = table if isinstance(table, np.ndarray) else table.to_numpy()
        else:
            matrix = np.empty((len(table), len(self.columns) + len(self.extra_sources)), order="F")
            for j, cells in enumerate(columns_of(table)):
                try:
                    self._fill(matrix, j, cells, training)
                except (TypeError, ValueError) as error:
                    raise ValueError(f"Cannot read column {cells.name!r}: {error}.") from None
        matrix = np.ascontiguousarray(matrix, dtype=np.float64)
        if np.isinf(matrix).any():
            name = pd.DataFrame(table).columns.tolist()[np.isinf(matrix).any(axis=0).argmax()]
            raise ValueError(f"Column {name!r} contains infinity. Mark unknown values with NaN.")
        return read_only(matrix)

    def _fill(self, matrix: Array, j: int, cells: pd.Series, training: bool) -> None:
        column = self.columns[j]
        if column is None:
            matrix[:, j] = as_numbers(cells)
        elif not isinstance(column, Averaged):
            matrix[:, j] = column.numbers(cells)
        elif training:
            matrix[:, self.places(j)] = column.for_training_rows(cells)
        else:
            matrix[:, self.places(j)] = column.for_new_rows(cells)


def names_of(column: Any) -> Array:
    names = column.vocabulary.names
    return names[column.seen] if isinstance(column, Levels) else names


def learn_column(
    cells: pd.Series, y: Array, weight: Array, n_classes: int, splits: Splits
) -> Column:
    """Decide how a column is to be encoded."""
    vocabulary = learn_vocabulary(cells)
    if vocabulary is None:
        return None
    if vocabulary.is_ordered and splits != "branches":
        return Ranked(vocabulary)
    if not vocabulary.is_ordered and splits != "auto":
        return Named(vocabulary)
    if not vocabulary.is_ordered and len(vocabulary.names) <= target_statistics.FEW_CATEGORIES:
        return Named(vocabulary)

    codes = vocabulary.codes(cells)
    present = codes[(codes >= 0) & (weight > 0)]
    seen = np.flatnonzero(np.bincount(present))
    if vocabulary.is_ordered:
        return Levels(vocabulary, seen)
    if not target_statistics.is_thin(len(seen), len(present)):
        return Named(vocabulary)
    size = len(vocabulary.names) + 2  # UNSEEN and MISSING count back from the end
    statistics = target_statistics.learn_statistics(codes % size, y, weight, n_classes, size)
    return Ignored(vocabulary) if statistics is None else Averaged(vocabulary, statistics)


def learn_schema(table: Table, y: Array, weight: Array, n_classes: int, splits: Splits) -> Schema:
    """Study a training table. `y` holds class indices, or numbers if `n_classes` is 0."""
    if holds_only_numbers(table):
        return Schema([None] * table.shape[1])
    # An array of strings has spelled out its numbers too.
    is_spelled_out = isinstance(table, np.ndarray) and table.dtype.kind == "U"
    columns = []
    for cells in columns_of(table):
        if is_spelled_out:
            with suppress(ValueError):
                cells = cells.astype(float)
        columns.append(learn_column(cells, y, weight, n_classes, splits))
    return Schema(columns)
