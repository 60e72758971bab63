"""Tables of polars, Arrow and their like, as the pandas frames that they stand for."""

from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd


def as_pandas_column(column: nw.Series) -> Any:
    """Narwhals's own `to_pandas` would make users of polars install pyarrow."""
    if column.dtype in (nw.Categorical, nw.Enum):
        cells = column.to_list()
        if nw.is_ordered_categorical(column):
            return pd.Categorical(cells, column.cat.get_categories().to_list(), ordered=True)
        return pd.Categorical(cells)
    if column.dtype.is_nested():
        return pd.Series(column.to_list(), dtype=object)
    return column.to_numpy()


def as_pandas(X: Any) -> Any:
    """Another library's frame as a pandas frame. Anything else comes back as it is."""
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("X is a lazy table, which holds no rows yet. Collect it first.")
    if not isinstance(frame, nw.DataFrame):
        return X
    return pd.DataFrame({name: as_pandas_column(frame[name]) for name in frame.columns})


def with_plain_dtype(column: pd.Series) -> pd.Series:
    """An Arrow dictionary column as a `category` column. Any other comes back as it is."""
    arrow_type = getattr(column.dtype, "pyarrow_dtype", None)
    if not hasattr(arrow_type, "index_type"):
        return column
    return column.array.__arrow_array__().to_pandas().rename(column.name)
