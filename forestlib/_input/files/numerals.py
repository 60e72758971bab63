"""Numbers as they are typed: 1,234.5 and 1.234,5, $12 and 12 kg, (3) and 3-."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forestlib._input.text import CURRENCY, MARKER, UNIT

DECIMAL_MARKS = (".", ",")
PARTS = re.compile(
    rf"""(?P<sign>[-+]?)\s?(?P<currency>{CURRENCY})?\s?(?P<late_sign>-?)
    (?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?\.?)(?P<exponent>[eE][-+]?\d+)?
    (?P<unit>{UNIT})?(?P<last_sign>-?)""",
    re.VERBOSE,
)


def digits_pattern(decimal: str, thousands: str) -> re.Pattern:
    # Groups of three; or of two before the last, as in India.
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}'’\s]\d{{3}})*|(?:,\d\d)+)[{thousands}'’\s]\d{{3}}"
    return re.compile(rf"(?:\d*|{grouped})(?:[{decimal}]\d*)?")


DIGITS = {".": digits_pattern(".", ","), ",": digits_pattern(",", ".")}


def parts_of(cell: str) -> re.Match | None:
    plain = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    if plain.startswith("(") and plain.endswith(")"):  # an accountant's minus
        plain = "-" + plain[1:-1]
    return PARTS.fullmatch(plain)


def is_numeral(cell: str) -> bool:
    return parts_of(cell) is not None


def value_of(parts: re.Match, decimal: str) -> float:
    """The number, if `decimal` is the decimal mark; NaN if it cannot be."""
    signs = parts["sign"] + parts["late_sign"] + parts["last_sign"]
    if len(signs) > 1 or not DIGITS[decimal].fullmatch(parts["digits"]):
        return np.nan
    whole, _, fraction = parts["digits"].partition(decimal)
    if not whole.isdecimal():
        whole = re.sub(r"\D", "", whole)
    return float(f"{signs}{whole}.{fraction}{parts['exponent'] or ''}")


@dataclass
class Numeral:
    """One cell's value under each decimal mark, NaN where it has none, and its unit."""

    with_point: float = np.nan
    with_comma: float = np.nan
    unit: str = ""
    is_blank: bool = False


def read_numeral(cell: str) -> Numeral:
    parts = parts_of(cell)
    if parts:
        unit = (parts["currency"] or "") + (parts["unit"] or "").strip()
        return Numeral(value_of(parts, "."), value_of(parts, ","), unit)
    if cell.lower().lstrip("+-") in ("inf", "infinity"):
        return Numeral(float(cell), float(cell))
    return Numeral(is_blank=MARKER.fullmatch(cell) is not None)


def read_numerals(cells: pd.Series) -> pd.DataFrame:
    """A row for each cell, with the columns ".", ",", "unit" and "is_blank"."""
    positions, distinct = pd.factorize(cells)
    numerals = [read_numeral(cell) for cell in distinct.tolist()]
    table = pd.DataFrame(
        {
            ".": [numeral.with_point for numeral in numerals],
            ",": [numeral.with_comma for numeral in numerals],
            "unit": [numeral.unit for numeral in numerals],
            "is_blank": [numeral.is_blank for numeral in numerals],
        }
    )
    return table.take(positions).set_axis(cells.index)
