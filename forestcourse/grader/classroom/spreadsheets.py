"""CSV files as spreadsheets save them, and as spreadsheets can safely open them."""

import csv
import io
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from forestcourse.errors import CourseError

FORMULA = r"\s*[=+\-@]|[\t\r\n]"

Row = dict[str, str]


def read_rows(path: Path) -> tuple[list[str], list[Row]]:
    """The header and the rows. Where decimals have commas, Excel separates with semicolons."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
        first = io.StringIO(text, newline="").readline()
        delimiter = max(",;\t", key=lambda mark: len(next(csv.reader([first], delimiter=mark), [])))
        header, *lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    except FileNotFoundError:
        raise CourseError(f"There is no {path}.") from None
    except csv.Error as error:
        raise CourseError(f"{path} has a quotation mark out of place ({error}).") from None
    except ValueError:
        raise CourseError(f"{path} cannot be read. Save it as 'CSV UTF-8'.") from None
    header = [_as_typed(name) for name in header]
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise CourseError(f"{path} has two columns called {repeated[0]!r}.")
    rows = []
    for number, line in enumerate(lines, 2):
        cells = [_as_typed(cell) for cell in line]
        named = header + [""] * (len(cells) - len(header))
        if any(cell for name, cell in zip(named, cells, strict=False) if not name):
            raise CourseError(
                f"Row {number} of {path} has an entry under no heading. "
                "The first row must name every column."
            )
        if any(cells):
            row = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
            rows.append({name: cell for name, cell in row.items() if name})
    return [name for name in header if name], rows


def _as_typed(cell: str) -> str:
    return re.sub(f"^'(?={FORMULA})", "", cell).strip()


def as_csv(header: list[str], rows: Iterable[Iterable[Any]], for_excel: bool = True) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_guarded(cell) for cell in row] for row in [header, *rows])
    # Without the byte-order mark, Excel garbles every name that is not ASCII.
    return text.getvalue().encode("utf-8-sig" if for_excel else "utf-8", errors="replace")


def _guarded(value: Any) -> str:
    text = as_text(value)
    return f"'{text}" if text != "-" and re.match(FORMULA, text) else text


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:g}" if isinstance(value, float) else str(value)


def as_number(text: str) -> float | None:
    """7.5 or 7,5; None for anything else."""
    if not re.fullmatch(r"\d*[.,]?\d+", text):
        return None
    number = float(text.replace(",", "."))
    return number if math.isfinite(number) else None
