"""Reading what comes with a table, one value to a row: targets and weights."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import validation

from forestlib._engine.jit import Array

MAX_CLASSES = 10_000  # every node stores a share for each
MAX_MAGNITUDE = 1e100  # of targets and weights, whose squares and products must stay finite


def one_per_row(name: str, given: Any, n_rows: int) -> Array:
    """`given` as a flat array with no gaps."""
    values = np.asarray(given)
    if isinstance(given, list | tuple) and values.dtype.kind == "U":
        values = np.array(given, dtype=object)  # or NumPy would spell out any NaN or number in it
    if values.ndim != 1 or values.dtype.kind == "c":
        if not name.startswith("y"):
            raise ValueError(f"{name} must be one real number a row; its shape is {values.shape}.")
        values = validation.column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows but {name} has {len(values)}.")
    if np.ma.is_masked(given) or pd.isna(values).any():
        raise ValueError(f"Input {name} contains NaN or another missing value.")
    return values


def finite_numbers(name: str, values: Array) -> Array:
    try:
        numbers = values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}.") from None
    if not np.abs(numbers).max() <= MAX_MAGNITUDE:
        raise ValueError(f"Input {name} contains infinity, NaN or a value beyond {MAX_MAGNITUDE}.")
    return numbers


def read_weights(given: Any, n_rows: int, name: str = "sample_weight") -> Array:
    """One weight per row; ones by default."""
    if given is None:
        return np.ones(n_rows)
    weight = finite_numbers(name, one_per_row(name, given, n_rows))
    if weight.min() < 0 or not weight.any():
        raise ValueError(f"{name} must hold no negative weight, and one that is not zero.")
    return weight


def learn_classes(y: Array) -> tuple[Array, Array]:
    """The sorted labels, and the index of each row's label among them."""
    indices, classes = pd.factorize(y, sort=True)
    is_text = {isinstance(label, str) for label in classes}
    if len(is_text) > 1:
        raise ValueError("The labels in y mix text and numbers.")
    if classes.dtype == object and is_text == {False}:
        classes = np.array(classes.tolist())
    if classes.dtype.kind == "f" and (finite_numbers("y", classes) % 1).any():
        raise ValueError("Unknown label type: continuous. Use a regressor for numbers.")
    if len(classes) > MAX_CLASSES:
        raise ValueError(f"y has {len(classes):,} classes; the limit is {MAX_CLASSES:,}.")
    return classes, indices


def class_indices(y: Array, classes: Array) -> Array:
    """The index of each row's label among the `classes`, or -1 if it is not there."""
    return pd.Index(classes.tolist()).get_indexer(y)


def known_class_indices(name: str, y: Array, classes: Array) -> Array:
    """As `class_indices`, for rows that may hold no other label."""
    indices = class_indices(y, classes)
    if (indices < 0).any():
        stranger = y[indices < 0].tolist()[0]
        raise ValueError(f"{name} holds {stranger!r}, but the classes are {classes.tolist()}.")
    return indices


def class_factors(class_weight: dict | str, classes: Array, y: Array, weight: Array) -> Array:
    """The factor on each class's weights. "balanced" evens out the classes' totals."""
    labels = classes.tolist()
    if isinstance(class_weight, str):
        totals = np.bincount(y, weight, len(labels))
        even_share = totals.sum() / np.count_nonzero(totals)
        factors = even_share / np.where(totals > 0, totals, 1)
    elif class_weight.keys() <= set(labels) or class_weight.keys() >= set(labels):
        factors = np.array([class_weight.get(label, 1.0) for label in labels])
    else:
        raise ValueError(f"class_weight names {list(class_weight)}; the classes are {labels}.")
    return finite_numbers("class_weight", factors)
