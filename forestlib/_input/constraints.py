"""Reading `monotonic_cst`."""

from typing import Any

import numpy as np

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
