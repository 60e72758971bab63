"""Rows that sum up other rows, and so are no examples."""

import re

import numpy as np
import pandas as pd

from forestlib._input.files.numerals import DECIMAL_MARKS

LABEL = re.compile(
    r"(?:.+\s)?(?:(?:sub-?)?total[se]?|sum(?:me|a)?|gesamt\w*|totaal|average|mean|итого|合[计計]):?",
    re.IGNORECASE,
)
MOST_AT_END = 3  # such as a subtotal, a total and an average
ROUNDING = 1e-3  # a sheet adds exact numbers, but saves them as they are shown


def sums_up(numerals: pd.DataFrame, row: int, stop: int, or_averages: bool) -> bool:
    """Whether a column's cell in this row is the sum of those in the rows before `stop`."""
    for mark in DECIMAL_MARKS:
        values = numerals[mark].to_numpy()
        above = values[:stop][np.isfinite(values[:stop])]
        if np.count_nonzero(above) < 2:
            continue
        candidates = [above.sum(), above.mean()] if or_averages else [above.sum()]
        if np.isclose(values[row], candidates, rtol=ROUNDING).any():
            return True
    return False


def is_total(table: pd.DataFrame, numerals: dict[str, pd.DataFrame], row: int, stop: int) -> bool:
    """Whether a row sums up those before `stop`. With no label, all its numbers must say so."""
    cells = table.iloc[row]
    has_label = any(
        LABEL.fullmatch(cell) and not (table[name].iloc[:stop] == cell).any()
        for name, cell in cells.items()
    )
    filled = [column for column in numerals.values() if column.iloc[row][[".", ","]].notna().any()]
    are_sums = [sums_up(column, row, stop, or_averages=False) for column in filled]
    if not filled:
        return False
    if has_label:
        return any(are_sums) or all(sums_up(c, row, stop, or_averages=True) for c in filled)
    has_gap = "" in cells.tolist()
    return stop >= 3 and all(are_sums) and (has_gap or len(filled) >= 2)


def count_data_rows(table: pd.DataFrame, numerals: dict[str, pd.DataFrame]) -> int:
    """How many rows come before the totals at the end, if there are any."""
    n_rows = len(table)
    for stop in range(max(2, n_rows - MOST_AT_END), n_rows):
        if all(is_total(table, numerals, row, stop) for row in range(stop, n_rows)):
            return stop
    return n_rows


def refuse_other_totals(table: pd.DataFrame) -> None:
    """Refuse a row with a total's label that comes last, or lacks what most rows have."""
    is_empty = table == ""
    is_suspect = is_empty.loc[:, is_empty.mean() < 0.5].any(axis=1)
    is_suspect.iloc[-1] = True
    ordinary = table[~is_suspect]
    for line, *cells in table[is_suspect].itertuples(name=None):
        first = next(filter(None, cells))
        if LABEL.fullmatch(first) and not (ordinary.iloc[:, cells.index(first)] == first).any():
            raise ValueError(
                f"line {line}, {first!r}, seems to sum up other rows. Delete it or, if it is a row "
                "like any other, change that cell"
            )
