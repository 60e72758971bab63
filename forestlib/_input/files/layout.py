"""Finding the table in a file's text: its separator, its header and its rows."""

import csv
import io
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from forestlib._input.files.numerals import is_numeral
from forestlib._input.files.values import NO_TEXT
from forestlib._input.text import DATE, MARKER

SEPARATORS = ("\t", ";", "|", ",")  # a comma is last, as it also turns up inside cells
SAMPLE = 200  # rows that are looked at to find the separator and the header
YEARS = range(1800, 2200)


@dataclass
class Row:
    line: int  # where it starts in the file, counting from 1
    cells: list[str]

    @property
    def n_filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def has_numbers(self) -> bool:
        return any(map(is_numeral, self.cells))


def split_rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything, with their cells trimmed."""
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            row = Row(line, [cell.strip() for cell in cells])
            if row.n_filled:
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {line} has a quotation mark that is not closed, or text after the closing one "
            f"({error})"
        ) from None


def find_separator(text: str) -> str:
    """The separator that gives the most rows one and the same number of cells."""

    def n_agreeing(separator: str) -> int:
        widths = Counter[int]()
        with suppress(ValueError):  # quotation marks make no sense with the wrong separator
            for row in islice(split_rows(text, separator), SAMPLE):
                widths[len(row.cells)] += 1
        del widths[1]
        return max(widths.values(), default=0)

    best = max(SEPARATORS, key=n_agreeing)
    return best if n_agreeing(best) else ","


def could_name(row: Row, n_columns: int) -> bool:
    """Whether a row fills most of the columns, or all but a first one of row labels."""
    lacks_only_first = not row.cells[0] and row.n_filled == n_columns - 1
    return row.n_filled > n_columns / 2 or lacks_only_first


def find_header(rows: list[Row]) -> int:
    """The position of the column names, below any title, export details or names of groups."""
    sample = rows[:SAMPLE]
    most = max(row.n_filled for row in sample)
    position = next(i for i, row in enumerate(sample) if could_name(row, most))
    # A fuller row of words, with numbers only further down, is the real header.
    for i in range(position + 1, len(sample) - 1):
        if sample[i].n_filled > sample[position].n_filled:
            if not sample[i].has_numbers and sample[i + 1].has_numbers:
                position = i
            break
    return position


def are_numbered_names(numerals: list[str]) -> bool:
    """Whether numbers in a header are names all the same: years in order, or 0, 1, 2."""
    if len(numerals) < 2 or not all(cell.isdecimal() for cell in numerals):
        return False
    numbers = [int(cell) for cell in numerals]
    if numbers[0] in YEARS and numbers[-1] in YEARS:
        return numbers == sorted(set(numbers))
    return numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def refuse_data_as_header(header: Row, body: list[Row]) -> None:
    values = [cell for cell in header.cells if is_numeral(cell) or DATE.fullmatch(cell)]
    if are_numbered_names(values):
        return
    below = [row.cells for row in body[:SAMPLE] if row.cells != header.cells]
    for j, name in enumerate(header.cells):
        if name and sum(cells[j : j + 1] == [name] for cells in below) > 1:
            values.append(name)
    if values:
        raise ValueError(
            f"line {header.line} should name the columns, but {values[0]!r} looks like data. Add a "
            "line of names, or say which line has them with header_line="
        )


def without_notes(body: list[Row], header: Row) -> list[Row]:
    """Leave out the lone remarks below a table, such as its source."""
    end = len(body)
    while end > 1 and body[end - 1].n_filled == 1 and header.n_filled > 1:
        first = body[end - 1].cells[0]
        if not first or is_numeral(first) or DATE.fullmatch(first):
            break
        is_whole_row = len(body[end - 1].cells) >= len(header.cells)
        if is_whole_row and " " not in first:
            break  # more likely a name whose other cells are missing
        if any(row.cells[0] == first for row in body[: end - 1]):
            break
        end -= 1
    return body[:end]


def says_nothing(cell: str) -> bool:
    """Whether a cell is a gap or part of a ruled line, in a column of any kind."""
    return bool(NO_TEXT.fullmatch(cell) or (MARKER.fullmatch(cell) and not cell.isalpha()))


def column_names(header: Row) -> list[str]:
    """The header's cells, less any empty ones at the end."""
    names = list(header.cells)
    while not names[-1]:
        names.pop()
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise ValueError(f"line {header.line} has {count} columns named {name!r}. Rename one")
    return names


def refuse_misfit(row: Row, names: list[str], separator: str) -> None:
    """A cell too few or too many would move the others into the wrong columns."""
    if len(row.cells) < len(names):
        raise ValueError(
            f"line {row.line} has {len(row.cells)} cells, but the header names {len(names)} "
            "columns. Give it an empty cell for each missing value, or delete it"
        )
    if any(row.cells[len(names) :]):
        raise ValueError(
            f"line {row.line} has more cells than the header's {len(names)} names. Put quotation "
            f"marks round any cell that holds {separator!r}, and give every column a name"
        )


def cells_of(text: str, separator: str, header_line: int | None) -> pd.DataFrame:
    """The table's cells as text, indexed by their line. A column with no name has the name ""."""
    rows = list(split_rows(text, separator))
    if not rows:
        raise ValueError("it is empty")
    if header_line is None:
        header, *body = rows[find_header(rows) :]
        refuse_data_as_header(header, body)
    elif header_line in (row.line for row in rows):
        header, *body = [row for row in rows if row.line >= header_line]
    else:
        raise ValueError(f"no row starts on line {header_line}, which header_line names")

    names = column_names(header)
    # Files that were joined end to end repeat their header.
    body = [row for row in without_notes(body, header) if row.cells != header.cells]
    body = [row for row in body if not all(map(says_nothing, row.cells))]
    if not body:
        raise ValueError("it has column names, but no rows")
    for row in body:
        refuse_misfit(row, names, separator)
    lines = [row.line for row in body]
    table = pd.DataFrame([row.cells[: len(names)] for row in body], lines, names, dtype=object)

    if len(names) == 1 and " " in names[0] and table[names[0]].str.contains(" ").all():
        raise ValueError(
            'it has no commas, semicolons or tabs. If spaces part its cells, pass separator=" "'
        )
    is_spacer = [not name and not table.iloc[:, j].any() for j, name in enumerate(names)]
    for j, name in enumerate(names):
        if j > 0 and not name and not is_spacer[j]:
            raise ValueError(f"column {j + 1} has values, but no name on line {header.line}")
    return table.loc[:, [not spacer for spacer in is_spacer]]
