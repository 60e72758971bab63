"""From the user's table to a matrix of floats: a category is its index, a missing cell is NaN."""

from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from forestlib._engine.jit import Array, read_only

Table: TypeAlias = pd.DataFrame | Array
Categories = list[Array | None]  # for each column, its categories' names, or None for numbers

MAX_ROWS = 50_000_000  # rows and nodes are numbered in 32 bits
NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal"}
NAMES = {"string", "categorical", "boolean", "empty"}
ONE_KIND = "each cell of the X argument must be a string, a boolean or a number, a kind to a column"


def as_table(X: Any) -> Table:
    """A frame as it is; anything else as a two-dimensional array. Neither may be empty."""
    X = pd.DataFrame(X).to_numpy() if isinstance(X, np.ma.MaskedArray) else X
    if isinstance(X, list | tuple):
        # As objects, so that one column of text does not turn the numbers beside it into text.
        X = np.array(X, dtype=object)
        if X.ndim == 1 and len(X) and np.ndim(X[0]):
            raise ValueError("The rows of X differ in length.")
    is_table = isinstance(X, pd.DataFrame) or (type(X) is np.ndarray and X.dtype.kind != "c")
    if not is_table or X.ndim != 2 or 0 in X.shape:
        X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    if len(X) > MAX_ROWS:
        raise ValueError(f"X has {len(X):,} rows; the limit is {MAX_ROWS:,}.")
    return X


def holds_only_numbers(table: Table) -> bool:
    dtypes = [table.dtype] if isinstance(table, np.ndarray) else set(table.dtypes.to_numpy())
    return all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in dtypes)


def names_in(column: pd.Series, is_spelled_out: bool) -> Array | None:
    """The sorted names in a column of text, categories or booleans; None for numbers."""
    with suppress(ValueError):
        column = column.astype(float) if is_spelled_out else column
    if (kind := pd.api.types.infer_dtype(column)) not in NUMBERS | NAMES:
        raise TypeError(f"Column {column.name!r} holds {kind} values, but {ONE_KIND}. Convert it.")
    return np.array(pd.factorize(column, sort=True)[1], dtype=object) if kind in NAMES else None


def learn_categories(table: Table) -> Categories:
    if holds_only_numbers(table):
        return [None] * table.shape[1]
    # An array of strings has spelled out its numbers too.
    is_text = isinstance(table, np.ndarray) and table.dtype.kind == "U"
    return [names_in(column, is_text) for _, column in pd.DataFrame(table).items()]


def as_numbers(column: pd.Series, names: Array | None) -> Array:
    """Each cell's number, or its index in `names`. A name that is not there counts as missing."""
    if names is None:
        if column.dtype.kind in "mMc":
            raise ValueError(f"it held numbers in training, and now {column.dtype} values")
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    cells, distinct = pd.factorize(column)
    seen, index_of = distinct.tolist(), {name: index for index, name in enumerate(names)}
    if seen and {isinstance(name, str) for name in names} == {not isinstance(seen[0], str)}:
        raise ValueError(f"it held values like {names[0]!r} in training, and now {seen[0]!r}")
    # factorize marks a missing cell -1, which picks the NaN at the end.
    return np.array([*(index_of.get(name, np.nan) for name in seen), np.nan])[cells]


def encode(table: Table, categories: Categories) -> Array:
    """The table as the float64 matrix that every kernel reads."""
    if holds_only_numbers(table) and all(names is None for names in categories):
        matrix = table if isinstance(table, np.ndarray) else table.to_numpy()
    else:
        matrix = np.empty(table.shape, order="F")
        for j, (name, column) in enumerate(pd.DataFrame(table).items()):
            try:
                matrix[:, j] = as_numbers(column, categories[j])
            except (TypeError, ValueError) as error:
                raise ValueError(f"Cannot read column {name!r}: {error}.") from None
    if np.isinf(matrix := np.ascontiguousarray(matrix, dtype=np.float64)).any():
        name = pd.DataFrame(table).columns.tolist()[np.isinf(matrix).any(axis=0).argmax()]
        raise ValueError(f"Column {name!r} contains infinity. Mark unknown values with NaN.")
    return read_only(matrix)
