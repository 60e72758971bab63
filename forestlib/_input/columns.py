"""The ways in which one column of a table becomes numbers."""

from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd

from forestlib._engine.jit import Array
from forestlib._input import text
from forestlib._input.categories import Vocabulary
from forestlib.target_statistics import N_FOLDS, Statistics, deal_folds

NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal"}
DATES = {"date", "datetime", "datetime64", "time", "period"}
ONE_KIND = "each cell of the X argument must be a string, a boolean or a number, a kind to a column"


@dataclass
class Named:
    """Categories that trees split by name: into two subsets, or a branch for each."""

    vocabulary: Vocabulary

    def numbers(self, column: pd.Series) -> Array:
        """Each cell's code. An unseen category counts as missing."""
        codes = self.vocabulary.codes(column)
        return np.where(codes < 0, np.nan, codes)


class Ranked(Named):
    """Ordered categories, which trees cut at a threshold on their codes."""


@dataclass
class Levels:
    """Ordered categories with a branch each. One that training lacked joins the nearest."""

    vocabulary: Vocabulary
    seen: Array  # the codes of those that have a branch

    def numbers(self, column: pd.Series) -> Array:
        codes = self.vocabulary.codes(column)
        halfway = (self.seen[:-1] + self.seen[1:]) / 2
        return np.where(codes < 0, np.nan, np.searchsorted(halfway, codes))


@dataclass
class Averaged:
    """Many rare categories, which trees cut at a threshold on their target statistics."""

    vocabulary: Vocabulary
    statistics: Statistics  # whose last two categories are UNSEEN and MISSING, -2 and -1

    def for_new_rows(self, column: pd.Series) -> Array:
        return self.statistics.for_new_rows(self.vocabulary.codes(column))

    def for_training_rows(self, column: pd.Series) -> Array:
        """Cross-fitted statistics, which are honest only for the very rows that they came from."""
        category = self.vocabulary.codes(column) % self.statistics.means.shape[1]
        fold = self.statistics.fold
        if len(category) != len(fold) or (deal_folds(category, fold < N_FOLDS) != fold).any():
            raise ValueError(
                "its many rare categories became target statistics of the rows of the first fit. "
                "Give the same rows in the same order, or fit afresh"
            )
        return self.statistics.for_training_rows(category)


@dataclass
class Ignored:
    """Many rare categories that say nothing about the target, such as names or row numbers."""

    vocabulary: Vocabulary

    def numbers(self, column: pd.Series) -> Array:
        return np.zeros(len(column))


Column = Named | Levels | Averaged | Ignored | None  # None is a column of numbers


def kind_of(column: pd.Series) -> str:
    """Pandas's word for what a column holds, seeing through the mixtures that `fillna` leaves."""
    kind = pd.api.types.infer_dtype(column)
    if kind not in ("mixed", "mixed-integer", "unknown-array"):
        return kind
    cells = column.dropna().tolist()
    if not all(isinstance(cell, Real | Decimal | np.bool_) for cell in cells):
        return kind
    has_booleans = any(isinstance(cell, bool | np.bool_) for cell in cells)
    return "boolean" if has_booleans and set(cells) <= {0, 1} else "floating"


def learn_vocabulary(column: pd.Series) -> Vocabulary | None:
    """The categories in a column of text, categories or booleans; None for numbers."""
    kind = kind_of(column)
    if kind in NUMBERS:
        return None
    if kind == "categorical" and column.cat.ordered and column.notna().any():
        return Vocabulary(np.array(column.cat.categories, dtype=object), is_ordered=True)
    if kind == "string":
        text.refuse_disguised_values(column)
    elif kind not in ("categorical", "boolean", "empty"):
        raise TypeError(why_unreadable(column, kind))
    names = pd.factorize(column, sort=True)[1]
    if kind == "boolean":
        names = names.astype(bool)
    return Vocabulary(np.array(names, dtype=object))


def why_unreadable(column: pd.Series, kind: str) -> str:
    cells = column.dropna().tolist()
    start = f"Column {column.name!r} holds {kind} values, but {ONE_KIND}."
    if kind in DATES:
        return f"{start} {text.FOR_DATES}"
    words = [cell for cell in cells if isinstance(cell, str)]
    others = [cell for cell in cells if not isinstance(cell, str)]
    if words and others:
        return (
            f"{start} It has both {words[0]!r} and {others[0]!r}. For numbers, use "
            f'pd.to_numeric(column, errors="coerce"). {text.OR_CATEGORIES}'
        )
    return f"{start} Convert it."


def as_numbers(column: pd.Series) -> Array:
    """A column that held numbers in training."""
    if column.dtype.kind in "mMc":
        raise ValueError(f"it held numbers in training, and now {column.dtype} values")
    try:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        for cell in column.dropna():
            if text.as_float(cell) is None:
                raise ValueError(
                    f"it held numbers in training, and now the cell {cell!r}. Write that as a "
                    "plain number, or as NaN if it is missing"
                ) from None
        return column.astype(object).to_numpy(dtype=np.float64, na_value=np.nan)
