"""Finding a cell among the categories that training saw, however it is written."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from forestlib._engine.jit import Array
from forestlib._input.text import as_float

MISSING = -1
UNSEEN = -2
EXACT_IN_FLOAT32 = 2**24


def spellings(value: Any) -> list[Hashable]:
    """Ever looser forms of a value: without stray spaces, then without case, then as a number."""
    spaced = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    forms: list[Hashable] = [("spaces", spaced), ("case", spaced.casefold())]
    number = as_float(value)
    if number is not None:
        is_fraction = abs(number) < EXACT_IN_FLOAT32 and not number.is_integer()
        forms.append(float(np.float32(number)) if is_fraction else number)
    return forms


def is_float32(dtype: Any) -> bool:
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = dtype.categories.dtype
    return getattr(dtype, "numpy_dtype", dtype) == np.float32


@dataclass
class Vocabulary:
    """The categories of one column. A category's code is its position in `names`."""

    names: Array
    is_ordered: bool = False

    def __reduce__(self) -> tuple:
        return Vocabulary, (self.names, self.is_ordered)  # without the look-up tables

    @cached_property
    def code_of(self) -> dict[Hashable, int]:
        return {name: code for code, name in enumerate(self.names)}

    @cached_property
    def codes_by_spelling(self) -> dict[Hashable, list[int]]:
        codes = defaultdict(list)
        for code, name in enumerate(self.names):
            for spelling in spellings(name):
                codes[spelling].append(code)
        return dict(codes)

    @cached_property
    def holds_text(self) -> bool:
        return any(isinstance(name, str) for name in self.names)

    @cached_property
    def holds_numbers(self) -> bool:
        return any(as_float(name) is not None for name in self.names)

    @cached_property
    def bins(self) -> pd.IntervalIndex | None:
        """The categories as intervals, if they come from `pd.cut`."""
        if len(self.names) and all(isinstance(name, pd.Interval) for name in self.names):
            return pd.IntervalIndex(self.names)
        return None

    def codes(self, column: pd.Series) -> Array:
        """Each cell's code, or MISSING, or UNSEEN."""
        cells, distinct = pd.factorize(column)
        values = distinct.tolist()
        if is_float32(column.dtype):
            self.refuse_rounded_codes(values)
        codes = [self.code(value, column.dtype) for value in values]
        # factorize marks a missing cell -1, which picks the entry at the end.
        return np.array([*codes, MISSING])[cells]

    def refuse_rounded_codes(self, values: list[float]) -> None:
        """Beyond 2²⁴, float32 rounds several whole numbers to the same one."""
        large = {value for value in values if abs(value) >= EXACT_IN_FLOAT32}
        for name in self.names if large else []:
            rounded = float(np.float32(float(name))) if isinstance(name, Real) else name
            if rounded != name and rounded in large:
                raise ValueError(f"float32 cannot hold its category {name!r}. Use a wider type")

    def code(self, value: Any, dtype: Any) -> int:
        """The code of the one category that the value can mean."""
        if value in self.code_of:
            return self.code_of[value]
        if self.bins is not None and isinstance(value, Real):
            return self.bin_of(value)
        alike = self.spelled_like(value)
        if len(alike) > 1:
            raise ValueError(f"{value!r} could be any of {self.names[alike].tolist()}")
        if alike:
            return alike[0]
        if isinstance(value, str) and not value.strip():
            return MISSING
        self.refuse_another_kind(value)
        return self.place_in_order(value, dtype) if self.is_ordered else UNSEEN

    def spelled_like(self, value: Any) -> list[int]:
        for spelling in spellings(value):
            codes = self.codes_by_spelling.get(spelling, [])
            if isinstance(spelling, float) and isinstance(value, str):
                # Two texts, such as "1.1" and "1.10", are two names even if one number.
                codes = [code for code in codes if not isinstance(self.names[code], str)]
            if codes:
                return codes
        return []

    def bin_of(self, number: Real) -> int:
        assert self.bins is not None
        codes = np.flatnonzero(self.bins.contains(number))
        if len(codes) != 1:
            raise ValueError(
                f"it held bins from {self.names[0]} to {self.names[-1]} in training, and "
                f"{number!r} is in {len(codes)} of them. Cut the column as you did then"
            )
        return int(codes[0])

    def refuse_another_kind(self, value: Any) -> None:
        """An unseen category is of the same kind as the seen ones. Anything else is a mistake."""
        if self.bins is not None:
            if isinstance(value, pd.Interval) and not self.bins.overlaps(value).any():
                return  # one of the same bins, which no training row fell into
            raise ValueError(
                f"the bin {value} is none of training's, such as {self.names[0]}. "
                "Cut the column at the same edges, or pass the raw numbers"
            )
        if isinstance(value, str):
            fits = self.holds_text or (self.holds_numbers and as_float(value) is not None)
        else:
            fits = self.holds_numbers or not self.holds_text
        if len(self.names) and not fits:
            first = self.names[0]
            raise ValueError(f"it held values like {first!r} in training, and now {value!r}")

    def place_in_order(self, value: Any, dtype: Any) -> int:
        """A new level counts as the nearest old one, if its own column says where it belongs."""
        levels = dtype.categories.tolist() if getattr(dtype, "ordered", False) else []
        known = [position for position, level in enumerate(levels) if level in self.code_of]
        if not known or [levels[position] for position in known] != self.names.tolist():
            raise ValueError(
                f"{value!r} has no place in the order {self.names.tolist()}. Make the column an "
                "ordered category that lists it among those, or mark the cell as missing"
            )
        return int(np.abs(np.array(known) - levels.index(value)).argmin())
