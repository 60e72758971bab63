"""Noticing that a column of text is really one of numbers or of dates."""

import re

import pandas as pd

FEW_CODES = 10  # this many whole numbers, such as "1", "2" and "3+", do no harm as categories

# What people and spreadsheets write in a cell that has no value.
MARKER = re.compile(
    r"[-–—?.*_]*|n\.?/?a\.?|n\.?d\.?|nan|null|none|nil|missing|unknown|<na>|#[\w/]+[!?]?|#+|err:\d+",
    re.IGNORECASE,
)
NUMBER = re.compile(
    r"""[<>≤≥~(]?\s?[-+−]?(?:[A-Z]{0,2}[$€£¥₹]|[A-Z]{3}\s)?\s?[-+−]?  # a bound, sign or currency
    [.,]?\d+(?:[.,'’\s]\d+)*\.?(?:[eE][-+]?\d+)?
    (?:\s?[%$€£¥₹]|\s[^\W\d][\w/]{0,5}|\s?°[CF]?|[kcm]?[gm]|[KM])?[-)]?  # a unit
    """,
    re.VERBOSE,
)
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
TIME = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s?(?:[ap]m)?\s?(?:z|utc|gmt|[-+]\d\d:?\d\d)?"
DATE = re.compile(
    rf"""(?:[a-z]{{3,9}},?\s)?  # a weekday
    (?: \d{{4}}[-/.][01]?\d[-/.][0-3]?\d
      | [0-3]?\d[-/.][0-3]?\d[-/.]\d{{4}}
      | [0-3]?\d[-/][0-3]?\d[-/]\d\d
      | [0-3]\d\.[01]\d\.\d\d
      | (?:19|20)\d\d[-/](?:0\d|1[012])
      | [01]?\d/(?:19|20)\d\d
      | \d{{1,2}}(?:st|nd|rd|th|\.)?[-\s]?{MONTH},?[-\s]?\d{{2,4}}
      | {MONTH}[-\s](?:\d{{1,2}}(?:st|nd|rd|th)?,?\s)?\d{{4}}
    )(?:,?[T\s]{TIME})?
    | {TIME}
    """,
    re.VERBOSE | re.IGNORECASE,
)
FOR_DATES = (
    "Make numbers of them, such as pd.to_datetime(column).dt.year, .dt.month and .dt.dayofweek, "
    "or drop the column."
)
OR_CATEGORIES = 'If they really are names, say so with .astype("category").'


def as_float(cell: object) -> float | None:
    """The number that Python reads in a cell, if any."""
    try:
        return float(cell)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None


def numbers_as_text(name: object, cells: list) -> str:
    """The message for a column of numbers that came as text. It quotes the cell most to blame."""
    culprit = next((cell for cell in cells if as_float(cell) is None), None)
    if culprit is None:
        culprit = next((cell for cell in cells if isinstance(cell, str)), cells[0])
        remedy = "Convert it with pd.to_numeric"
    elif NUMBER.fullmatch(str(culprit).strip()):
        remedy = (
            "Read the file with forestlib.read_table, or give pd.read_csv its decimal= and "
            "thousands= marks; remove any unit and convert with pd.to_numeric"
        )
    else:
        remedy = (
            f"If that marks a missing value, read the file with na_values=[{culprit!r}], or use "
            'pd.to_numeric(column, errors="coerce")'
        )
    return f"Column {name!r} holds numbers as text, such as the cell {culprit!r}. {remedy}."


def is_mostly(pattern: re.Pattern, counts: dict[str, int]) -> bool:
    """Whether nearly all the cells match, or most of the distinct ones."""
    matching = [count for cell, count in counts.items() if pattern.fullmatch(cell)]
    if not matching:
        return False
    return sum(matching) >= 0.9 * sum(counts.values()) or len(matching) >= 0.8 * len(counts)


def are_codes(cells: list[str], has_markers: bool) -> bool:
    """Whether numerals are labels: padded with zeros like postcodes, or a few small whole ones."""
    numerals = [cell for cell in cells if NUMBER.fullmatch(cell)]
    if all(cell.isdecimal() for cell in numerals):
        is_padded = any(len(cell) > 1 and cell.startswith("0") for cell in numerals)
        if is_padded and len(set(map(len, numerals))) == 1:
            return True
    if has_markers or len(numerals) > FEW_CODES:
        return False
    return not any(re.search(r"\d[.,'’\s]\d", cell) for cell in numerals)


def refuse_disguised_values(column: pd.Series) -> None:
    """Raise an error if a column of text holds numbers or dates, which are no categories."""
    distinct = column.value_counts(sort=False)
    written = dict(zip(map(str.strip, distinct.index), distinct.tolist(), strict=True))
    counts = {cell: count for cell, count in written.items() if not MARKER.fullmatch(cell)}
    if is_mostly(DATE, counts):
        example = next(filter(DATE.fullmatch, counts))
        raise ValueError(
            f"Column {column.name!r} holds dates or times as text, such as the cell {example!r}. "
            f"{FOR_DATES} {OR_CATEGORIES}"
        )
    has_markers = len(counts) < len(written)
    if is_mostly(NUMBER, counts) and not are_codes(list(counts), has_markers):
        raise ValueError(f"{numbers_as_text(column.name, list(distinct.index))} {OR_CATEGORIES}")
