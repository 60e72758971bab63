"""From a column of a file's cells to numbers, dates, booleans or text."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from forestlib._input import text
from forestlib._input.files.numerals import DECIMAL_MARKS

# Narrower than among numbers: in a column of text, "None" or "unknown" is a fair answer.
NO_TEXT = re.compile(r"|\?|NA|N/A|n/a|NaN|nan|NULL|null|<NA>|#N/A|#NAME\?|#[A-Z/0]+!")


def as_text(cells: pd.Series) -> pd.Series:
    gaps = [cell for cell in cells.unique() if NO_TEXT.fullmatch(cell)]
    return cells.mask(cells.isin(gaps)).infer_objects()


def in_one_case(cells: pd.Series) -> pd.Series:
    """Spell "male", "Male" and "MALE" as most rows do. Codes, such as "Co" and "CO", stay apart."""
    commonest: dict[str, str] = {}
    respelled = {}
    for cell in cells.value_counts().index:
        word = cell.casefold()
        is_word = word.replace(" ", "").isalpha() and (len(word) > 2 or word == "no")
        if is_word and (cell.islower() or cell.isupper() or cell[1:].islower() or cell.istitle()):
            respelled[cell] = commonest.setdefault(word, cell)
    return cells.map(lambda cell: respelled.get(cell, cell))


def or_as_names(cells: pd.Series) -> str:
    return f"If the column holds names or codes, pass categories=[{cells.name!r}]"


def quote(cells: pd.Series, is_culprit: pd.Series) -> str:
    """Where the first culprit is, and what it says."""
    line = is_culprit.idxmax()
    return f"{cells[line]!r} on line {line}"


def possible_marks(numerals: pd.DataFrame) -> list[str]:
    """The decimal marks with which every cell is a number or a blank."""
    filled = numerals[~numerals["is_blank"]]
    return [mark for mark in DECIMAL_MARKS if filled[mark].notna().all()]


def units_agree(numerals: pd.DataFrame) -> bool:
    units = set(numerals["unit"][~numerals["is_blank"]].unique())
    if any(re.fullmatch(text.CURRENCY, unit) for unit in units):
        units.discard("")  # accountants write the sign on the first line alone
    return len(units) <= 1


def as_numbers(cells: pd.Series, numerals: pd.DataFrame, marks: list[str]) -> pd.Series:
    """The column's numbers, given the decimal marks that it may have."""
    values = numerals[marks[0]]
    differs = (values != numerals[marks[-1]]) & values.notna()
    if differs.any():
        raise ValueError(
            f"column {cells.name!r} has {quote(cells, differs)}, which could be a decimal or "
            'have a thousands mark. Say which with decimal="." or decimal=","'
        )
    if (values.abs() < 2**53).all() and (values % 1 == 0).all():
        return values.astype(np.int64)
    if values.abs().max() >= 2**53 and cells.str.isdecimal().all():
        return pd.to_numeric(cells)  # identifiers, which floats would round
    return values


def why_not_numbers(cells: pd.Series, numerals: pd.DataFrame, marks: list[str]) -> str:
    filled = ~numerals["is_blank"]
    best = max(marks, key=lambda mark: numerals[mark].count())
    is_unreadable = filled & numerals[best].isna()
    if is_unreadable.any():
        return (
            f"column {cells.name!r} holds numbers, but also {quote(cells, is_unreadable)}. Correct "
            f"or empty that cell, or delete the line if it is no data, such as a row of units. "
            f"{or_as_names(cells)}"
        )
    is_other = filled & (numerals["unit"] != numerals["unit"][filled].iloc[0])
    return (
        f"column {cells.name!r} mixes units: {quote(cells, filled)}, but {quote(cells, is_other)}. "
        f"Write them all in one. {or_as_names(cells)}"
    )


def date_formats(example: str, day_first: bool | None) -> set[str]:
    """The ways in which a column with this date may be written."""
    if re.match(r"\d{4}-\d\d-\d\d", example):
        return {"ISO8601"}
    if re.match(r"\d{4}", example):
        orders = [False]
    else:
        orders = [True, False] if day_first is None else [day_first]
    short = re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d", example)
    if short:  # pandas guesses nothing for a year of two digits
        return {
            short[1].join(["%d", "%m", "%y"] if first else ["%m", "%d", "%y"]) for first in orders
        }
    with warnings.catch_warnings(action="ignore"):  # that the date allows only one order
        guesses = {guess_datetime_format(example, dayfirst=first) for first in orders}
    formats = {guess for guess in guesses if guess}
    return formats | {form.replace("%B", "%b") for form in formats}  # "May" is long and short


def as_dates(cells: pd.Series, is_blank: pd.Series, day_first: bool | None) -> pd.Series:
    """Dates, if one format reads them all. Times of day alone stay text."""
    cells = cells.mask(is_blank)
    example = next(filter(text.DATE.fullmatch, cells.dropna()))
    has_zone = re.search(r":\d\d\s?(?:Z|UTC|GMT|[-+]\d\d:?\d\d)$", example) is not None
    readings = [
        pd.to_datetime(cells, format=form, errors="coerce", utc=has_zone)
        for form in sorted(date_formats(example, day_first))
    ]
    if not readings:
        return cells.infer_objects()
    best = max(readings, key=pd.Series.count)
    is_unreadable = best.isna() & ~is_blank
    if is_unreadable.any():
        raise ValueError(
            f"column {cells.name!r} holds dates like {example!r}, but also "
            f"{quote(cells, is_unreadable)}. Write them all in one way. {or_as_names(cells)}"
        )
    for other in readings:
        differs = (other != best) & ~is_blank
        if other.count() == best.count() and differs.any():
            raise ValueError(
                f"column {cells.name!r} has {quote(cells, differs)}, which could start with the "
                "day or the month. Say which with day_first=True or day_first=False"
            )
    return best


def read_column(
    cells: pd.Series,
    numerals: pd.DataFrame,
    marks: list[str],
    likely_marks: list[str],
    day_first: bool | None,
) -> pd.Series:
    """A column's values. It may use any of `marks`; `likely_marks` decide if several fit."""
    is_blank = numerals["is_blank"]
    counts = cells[~is_blank].value_counts(sort=False).to_dict()
    if not counts:
        words = as_text(cells)
        return words if words.notna().any() else words.astype(float)
    if all(cell.lower() in ("true", "false") for cell in counts):
        truths = cells.str.lower() == "true"
        return truths.astype("boolean").mask(is_blank) if is_blank.any() else truths

    fitting = [mark for mark in possible_marks(numerals) if mark in marks]
    if fitting and units_agree(numerals):
        if text.are_padded(list(counts)):
            return cells.mask(is_blank).infer_objects()
        return as_numbers(cells, numerals, fitting if len(fitting) == 1 else likely_marks)
    if text.is_mostly(text.DATE, counts):
        return as_dates(cells, is_blank, day_first)
    if text.are_numbers(counts, has_markers=False):
        raise ValueError(why_not_numbers(cells, numerals, marks))
    return as_text(in_one_case(cells))
