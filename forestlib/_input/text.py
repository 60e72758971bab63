"""Noticing that a column of text is really one of numbers or of dates."""

import re
from collections import Counter

import pandas as pd

FEW_CODES = 10  # this many whole numbers, such as "1", "2" and "3+", do no harm as categories

# What people and spreadsheets write in a cell that has no value.
MARKER = re.compile(
    r"[-–—?.*_]*|n\.?/?a\.?|n\.?d\.?|nan|null|none|nil|missing|unknown|<na>|#[\w/]+[!?]?|#+|err:\d+",
    re.IGNORECASE,
)
CURRENCY = r"[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF"
UNIT = rf"\s?(?:{CURRENCY}|%|°[CF]?)|\s[^\W\d][\w/]{{0,5}}|[kcm]?[gm]"
NUMBER = re.compile(
    rf"""[<>≤≥~(]?\s?[-+−]?(?:{CURRENCY})?\s?[-+−]?  # a bound, sign or currency
    [.,]?\d+(?:[.,'’\s]\d+)*\.?(?:[eE][-+]?\d+)?
    (?:{UNIT}|[KM])?[-)]?  # a unit
    """,
    re.VERBOSE,
)
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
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
    """Whether nearly all the cells match, or most of the distinct ones, or all of those but one."""
    matching = [count for cell, count in counts.items() if pattern.fullmatch(cell)]
    if not matching:
        return False
    if len(matching) >= max(2, len(counts) - 1):
        return True
    return sum(matching) >= 0.9 * sum(counts.values()) or len(matching) >= 0.8 * len(counts)


def are_padded(numerals: list[str]) -> bool:
    """Whether numerals are padded with zeros to one length, like postcodes and unlike amounts."""
    if not all(cell.isdecimal() for cell in numerals):
        return False
    lengths = set(map(len, numerals))
    return len(lengths) == 1 and min(lengths) > 2 and any(cell[0] == "0" for cell in numerals)


def are_numbers(counts: dict[str, int], has_markers: bool) -> bool:
    """Whether cells of text, each with its count, are amounts and not labels."""
    if not is_mostly(NUMBER, counts):
        return False
    numerals = [cell for cell in counts if NUMBER.fullmatch(cell)]
    if are_padded(numerals):
        return False
    if has_markers or len(numerals) > FEW_CODES:
        return True
    return any(re.search(r"\d[.,'’\s]\d", cell) for cell in numerals)


def refuse_disguised_values(column: pd.Series) -> None:
    """Raise an error if a column of text holds numbers or dates, which are no categories."""
    distinct = column.value_counts(sort=False)
    written = Counter[str]()
    for cell, count in distinct.items():
        written[cell.strip()] += count
    counts = {cell: count for cell, count in written.items() if not MARKER.fullmatch(cell)}
    if is_mostly(DATE, counts):
        example = next(filter(DATE.fullmatch, counts))
        raise ValueError(
            f"Column {column.name!r} holds dates or times as text, such as the cell {example!r}. "
            f"{FOR_DATES} {OR_CATEGORIES}"
        )
    has_markers = len(counts) < len(written)
    if are_numbers(counts, has_markers):
        raise ValueError(f"{numbers_as_text(column.name, list(distinct.index))} {OR_CATEGORIES}")
