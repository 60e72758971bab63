"""Reading the parameters that say something about each column."""

from typing import Any

import numpy as np
import pandas as pd

from forestlib._engine.jit import Array
from forestlib._input.columns import Ranked


def by_position(given: Any, model: Any) -> list:
    """A direction for each column of the table."""
    if not isinstance(given, dict):
        if isinstance(given, str):
            raise ValueError(f"monotonic_cst must be a dict or a list; got {given!r}.")
        if len(given) != model.n_features_in_:
            n_columns = model.n_features_in_
            raise ValueError(f"monotonic_cst has {len(given)} entries; X has {n_columns} columns.")
        return list(given)
    unknown = [name for name in given if name not in model._columns]
    if unknown:
        raise ValueError(f"monotonic_cst names {unknown}, and X has no such columns.")
    return [given.get(name, 0) for name in model._columns]


def read_directions(given: Any, model: Any) -> Array:
    """For each column of a model's matrix: 1 to rise with it, -1 to fall, and 0 for either."""
    directions = np.zeros(len(model._schema.sources), dtype=np.int64)
    if given is None:
        return directions
    for place, direction in enumerate(by_position(given, model)):
        if direction not in (-1, 0, 1):
            raise ValueError(f"monotonic_cst must hold -1, 0 or 1; got {direction!r}.")
        column = model._schema.columns[place]
        if direction != 0 and not (column is None or isinstance(column, Ranked)):
            name = model._columns[place] if model._columns else place
            raise ValueError(f"monotonic_cst constrains {name!r}, whose categories have no order.")
        directions[place] = direction
    return directions


def declare_categories(given: Any, table: Any) -> Any:
    """The table, with the columns that `categorical_features` picks as unordered categories."""
    if given is None or (isinstance(given, str) and given == "from_dtype"):
        return table
    frame = pd.DataFrame(table).copy(deep=False)
    picked = np.asarray(given)
    places = np.arange(frame.shape[1])
    if picked.ndim == 1 and picked.dtype.kind in "OU" and np.isin(picked, frame.columns).all():
        places = frame.columns.get_indexer(picked)
    elif picked.dtype.kind == "b" and picked.shape == places.shape:
        places = places[picked]
    elif picked.ndim == 1 and picked.dtype.kind != "b" and np.isin(picked, places).all():
        places = picked.astype(int)
    else:
        raise ValueError(
            f"categorical_features must be names, positions or a mask of X's {len(places)} columns;"
            f" got {given!r}."
        )
    for place in places:
        frame.isetitem(place, frame.iloc[:, place].astype("category").cat.as_unordered())
    return frame
