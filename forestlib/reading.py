"""`read_table`: from a CSV file, as people really save it, to a frame that is ready to fit."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from forestlib._input.files import layout, totals, values
from forestlib._input.files.numerals import DECIMAL_MARKS, read_numerals
from forestlib._input.parameters import FLAG, NONE, integer, one_of, require, rule

CHARACTER = rule(str, "one character", lambda value: len(value) == 1)


def likely_marks(numerals: dict[str, pd.DataFrame]) -> list[str]:
    """The file's decimal mark, as the columns that allow only one show it; or else both."""
    allowed = [values.possible_marks(column) for column in numerals.values()]
    shown = {marks[0] for marks in allowed if len(marks) == 1}
    return sorted(shown) or list(DECIMAL_MARKS)


def read_table(
    path: str | os.PathLike,
    *,
    categories: Sequence[str] = (),
    decimal: str | None = None,
    day_first: bool | None = None,
    separator: str | None = None,
    header_line: int | None = None,
    encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Read a CSV file as a person or a spreadsheet saved it.

    Cells may be parted by commas, semicolons, tabs or bars. Numbers may have decimal commas,
    thousands marks, or one unit or currency to a column. A title above the header is left out,
    and so are empty rows, and a total row and notes below the data. An empty cell, a ``?`` or a
    spreadsheet's error such as ``#DIV/0!`` is missing. Where the file can be read in two ways,
    the error names the line, the cell and the parameter that settles it.

    Parameters
    ----------
    path : str or Path
        The file.
    categories : list of str
        Columns to read as categories, whatever they look like, such as postcodes.
    decimal : {".", ","}, optional
        The decimal mark. It is needed only if nothing shows what ``1,234`` means.
    day_first : bool, optional
        Whether ``01/02/2024`` is in February. It is needed only if no date shows it.
    separator : str, optional
        The character between cells.
    header_line : int, optional
        The line with the columns' names, counting from 1.
    encoding : str
        UTF-8 by default. Excel's plain "CSV" is often "cp1252", and its "Unicode text" "utf-16".

    Returns
    -------
    DataFrame
        With columns of numbers, booleans, dates and text. A first column with no name, which is
        how pandas and R save row labels, is the index.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "rents.csv")
    ...     _ = path.write_text("Rents\\ntown;rent\\nBonn;1.250,50\\nUlm;980\\nTotal;2.230,50")
    ...     print(read_table(path))
       town    rent
    0  Bonn  1250.5
    1   Ulm   980.0
    """
    require("categories", categories, rule(list | tuple, "a list of column names"))
    require("decimal", decimal, one_of(*DECIMAL_MARKS, None))
    require("day_first", day_first, FLAG | NONE)
    require("separator", separator, CHARACTER | NONE)
    require("header_line", header_line, integer(1) | NONE)
    try:
        text = Path(path).expanduser().read_text(encoding=encoding)
    except UnicodeError:
        raise ValueError(
            f"Cannot read {path}: it is not text in the encoding {encoding!r}. Save it from your "
            'spreadsheet as "CSV UTF-8", or pass its encoding, such as encoding="cp1252".'
        ) from None
    try:
        separator = separator or layout.find_separator(text)
        cells = layout.cells_of(text, separator, header_line)
        return typed_table(cells, categories, decimal, day_first, separator)
    except ValueError as error:
        raise ValueError(f"Cannot read {path}: {error}.") from None


def typed_table(
    cells: pd.DataFrame,
    categories: Sequence[str],
    decimal: str | None,
    day_first: bool | None,
    separator: str,
) -> pd.DataFrame:
    """Leave out the totals, and give each column of cells its type."""
    for name in categories:
        if name not in cells:
            raise ValueError(f"categories names {name!r}, but the columns are {list(cells)}")
    numerals = {name: read_numerals(cells[name]) for name in cells if name not in categories}
    n_rows = totals.count_data_rows(cells, numerals)
    cells = cells.iloc[:n_rows]
    numerals = {name: column.iloc[:n_rows] for name, column in numerals.items()}
    totals.refuse_other_totals(cells)

    marks = [decimal] if decimal else list(DECIMAL_MARKS)
    likely = likely_marks(numerals)
    columns = {}
    for name, column in cells.items():
        if name in categories:
            columns[name] = values.as_text(column).astype("category")
            continue
        # Between commas, 1.234 is the plain number that every program writes.
        is_plain = separator == "," and len(likely) > 1 and not column.str.contains(",").any()
        own_likely = ["."] if is_plain else likely
        columns[name] = values.read_column(column, numerals[name], marks, own_likely, day_first)
    table = pd.DataFrame(columns).reset_index(drop=True)
    return table.set_index("").rename_axis(None) if "" in table else table
