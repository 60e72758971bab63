"""Reading one feature of a node's rows, from a dense table or a sparse one."""

from typing import Any, NamedTuple

import numpy as np

from forestlib._engine.jit import Array, dtype_of, read_only, step, step_by_kind, unsigned, wide
from forestlib._engine.searching import count_below
from forestlib.growth.records import OpenNode

SEARCH_COST = 16  # looking for one row in a column costs as much as reading this many entries
SMALL_TABLE_BYTES = 10_000_000  # a processor's largest cache holds it all
SMALL_NODE_BYTES = 2_000_000
MAX_ROW_BYTES = 512
SCATTERED = 8  # a node with one row in this many, or fewer, has about one to a line of the cache
ZERO = -1  # the place of a value that a sparse table does not store
MAX_SURVEYED = 2_000  # entries; a node with more is likely to have most features anyway
NOWHERE = np.iinfo(np.uint32).max


class Column(NamedTuple):
    entries: Array  # by row


class DenseColumns(NamedTuple):
    entries: Array  # entries[feature, row] is a code or a value
    by_row: Array  # the same, transposed; or empty
    values: Array  # those that codes stand for, row after row

    def for_one_thread(self) -> "DenseColumns":
        return DenseColumns(*map(read_only, self))


def is_worth_having_by_row(entries: Array) -> bool:
    """Whether a table is too large for the cache, and yet a row fits in a few lines of it."""
    row_bytes = len(entries) * entries.itemsize
    return entries.nbytes > SMALL_TABLE_BYTES and row_bytes <= MAX_ROW_BYTES


class Survey:
    """A look at which features a node's rows store."""

    number: int
    is_of_open_node: bool


class SparseColumns(NamedTuple):
    """Feature j stores ``entries[starts[j]:starts[j + 1]]``. Its other rows have ``zeros[j]``."""

    starts: Array
    rows: Array
    entries: Array
    values: Array
    zeros: Array
    has_negatives: Array
    row_starts: Array  # the same entries by row, to see which features a small node has at all
    row_features: Array
    # Scratch space:
    place: Array  # where each row now is among the partitioner's rows
    positions: Array  # of the rows that `find_entries` found, within their node
    found: Array  # and the numbers of their entries
    column: Array
    seen_in: Array  # for each feature, the latest survey that met it
    survey: Array

    @classmethod
    def of(cls, X: Any, entries: Array, zeros: Array) -> "SparseColumns":
        negative = np.flatnonzero(X.data < 0)
        has_negatives = np.zeros(X.shape[1], dtype=np.bool_)
        has_negatives[np.searchsorted(X.indptr, negative, side="right") - 1] = True
        by_row = X.tocsr()
        return cls(
            starts=X.indptr.astype(np.int64),
            rows=X.indices.astype(np.uint32),
            entries=entries,
            values=X.data,
            zeros=zeros,
            has_negatives=has_negatives,
            row_starts=by_row.indptr.astype(np.int64),
            row_features=by_row.indices.astype(np.uint32),
            place=np.empty(X.shape[0], dtype=np.uint32),
            positions=np.empty(X.shape[0] + 1, dtype=np.uint32),
            found=np.empty(X.shape[0] + 1, dtype=np.uint64),
            column=np.empty(X.shape[0], dtype=entries.dtype),
            seen_in=np.empty(X.shape[1], dtype=np.int64),
            survey=np.empty(1, dtype=dtype_of(Survey)),
        )

    def for_one_thread(self) -> "SparseColumns":
        first_scratch = self._fields.index("place")
        shared = [read_only(array) for array in self[:first_scratch]]
        own = [np.zeros_like(array) for array in self[first_scratch:]]
        return SparseColumns(*shared, *own)


@step
def find_entries(columns: SparseColumns, feature: int, start: int, rows: Array) -> int:
    """Find the feature's entries among `rows`, which begin at `start`. Return how many they are."""
    first = columns.starts[feature]
    stored = columns.rows[first : columns.starts[feature + 1]]
    n_found = 0
    if len(stored) <= SEARCH_COST * len(rows):
        for i in range(len(stored)):
            position = wide(columns.place[stored[i]]) - start
            columns.positions[unsigned(n_found)] = position & NOWHERE
            columns.found[unsigned(n_found)] = first + i
            n_found += int((position >= 0) & (position < len(rows)))
    else:
        for position in range(len(rows)):
            i = min(count_below(stored, rows[position]), len(stored) - 1)
            columns.positions[unsigned(n_found)] = position
            columns.found[unsigned(n_found)] = first + i
            n_found += int(stored[unsigned(i)] == rows[position])
    return n_found


@step_by_kind
def column_for(columns: DenseColumns, feature: int, start: int, rows: Array) -> Column:
    """An array in which each of `rows` can look up its entry for the feature.

    A small node's rows are scattered along every column. Read row by row instead, all their
    features stay in the cache, for this node and for those below it.
    """
    is_scattered = len(rows) * SCATTERED <= len(columns.by_row)
    fits_cache = len(rows) * columns.by_row.strides[0] <= SMALL_NODE_BYTES
    entries = (
        columns.by_row[:, feature] if is_scattered and fits_cache else columns.entries[feature]
    )
    return Column(entries)


@column_for.register
def spelled_out_column(columns: SparseColumns, feature: int, start: int, rows: Array) -> Column:
    zero = columns.zeros[feature]
    for i in range(len(rows)):
        columns.column[rows[i]] = zero
    for i in range(find_entries(columns, feature, start, rows)):
        columns.column[rows[columns.positions[i]]] = columns.entries[columns.found[i]]
    return Column(columns.column)


@step_by_kind
def place_of_code(columns: DenseColumns, feature: int, code: int, node: OpenNode) -> int:
    """Where in `columns.values` to find what a code stands for. One of the node's rows has it."""
    codes = column_for(columns, feature, node.start, node.rows).entries
    i = 0
    while codes[node.rows[unsigned(i)]] != code:
        i += 1
    return wide(node.rows[i]) * len(columns.entries) + feature


@place_of_code.register
def stored_place_of_code(columns: SparseColumns, feature: int, code: int, node: OpenNode) -> int:
    if code == columns.zeros[feature]:
        return ZERO
    find_entries(columns, feature, node.start, node.rows)
    i = 0
    while columns.entries[columns.found[i]] != code:
        i += 1
    return wide(columns.found[i])


@step
def value_at(columns: DenseColumns | SparseColumns, place: int) -> float:
    return 0.0 if place == ZERO else columns.values[place]


@step_by_kind
def note_places(columns: DenseColumns, start: int, rows: Array, is_root: bool) -> None:
    """Tell the table that `rows` now stand from `start` on. A dense table has no need to know."""


@note_places.register
def note_sparse_places(columns: SparseColumns, start: int, rows: Array, is_root: bool) -> None:
    if is_root:
        columns.place.fill(NOWHERE)
    for i in range(len(rows)):
        columns.place[rows[i]] = start + i


@step_by_kind
def survey(columns: DenseColumns, node: OpenNode) -> None:
    """Note which features a small node's rows store. In a dense table, they all do."""


@survey.register
def survey_stored(columns: SparseColumns, node: OpenNode) -> None:
    latest = columns.survey[0]
    latest.number += 1
    latest.is_of_open_node = node.n_rows * len(columns.rows) <= MAX_SURVEYED * len(columns.place)
    if latest.is_of_open_node:
        number = latest.number
        for row in node.rows:
            for entry in range(columns.row_starts[row], columns.row_starts[row + 1]):
                columns.seen_in[columns.row_features[unsigned(entry)]] = number


@step_by_kind
def is_absent(columns: DenseColumns, feature: int) -> bool:
    """Whether the open node's survey found the feature in none of its rows."""
    return False


@is_absent.register
def is_not_stored(columns: SparseColumns, feature: int) -> bool:
    latest = columns.survey[0]
    return latest.is_of_open_node and columns.seen_in[unsigned(feature)] != latest.number
