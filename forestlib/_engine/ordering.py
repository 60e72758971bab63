"""Lining up a node's rows in the order of one feature: by sorting them, or by tallying them."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.columns import DenseColumns, SparseColumns, column_for, find_entries
from forestlib._engine.jit import Array, step, step_by_kind, unsigned, wide
from forestlib._engine.keys import Sorted, code_of, make_key, position_of, sort_keys
from forestlib._engine.scratch import Item, Scratch, Splitter
from forestlib.growth.records import OpenNode


class OrderedRows(NamedTuple):
    """A node's rows in a line. Rows that no cut could part may have been merged into one item."""

    keys: Array
    items: Array
    size: int


class Gathered(NamedTuple):
    n_keys: int
    low: int
    high: int


@step
def item_at(rows: OrderedRows, place: int) -> Item:
    return rows.items[position_of(rows.keys[unsigned(place)])]


@step
def code_at(rows: OrderedRows, place: int) -> int:
    return code_of(rows.keys[unsigned(place)])


@step
def without_last_code(rows: OrderedRows) -> OrderedRows:
    last = code_at(rows, rows.size - 1)
    size = rows.size
    while code_at(rows, size - 1) == last:
        size -= 1
    return OrderedRows(rows.keys, rows.items, size)


@step
def gather_column(codes: Array, rows: Array, keys: Array, keep_zeros: bool) -> Gathered:
    """Make a key for each row, and note the lowest and highest code.

    Rows at a feature's minimum never cross to the right of a threshold, so one key can stand for
    them all. In a table of mostly zeros, that leaves little to sort.
    """
    n_keys = 0
    low = codes[rows[0]]
    high = low
    for i in range(len(rows)):
        code = codes[rows[i]]
        low = min(low, code)
        high = max(high, code)
        keys[unsigned(n_keys)] = make_key(code, i)
        n_keys += int(keep_zeros | (code > 0))
    # The stand-in for the rows left out. It never crosses, so its position does not matter.
    keys[n_keys] = make_key(0, 0)
    return Gathered(min(n_keys + 1, len(rows)), wide(low), wide(high))


@step_by_kind
def gather(
    columns: DenseColumns, feature: int, node: OpenNode, keys: Array, keep_zeros: bool
) -> Gathered:
    return gather_column(columns.entries[feature], node.rows, keys, keep_zeros)


@gather.register
def gather_stored(
    columns: SparseColumns, feature: int, node: OpenNode, keys: Array, keep_zeros: bool
) -> Gathered:
    """Zeros are never read at all, unless negative values put them in the middle of the line."""
    if columns.has_negatives[feature]:
        codes = column_for(columns, feature, node.start, node.rows).entries
        return gather_column(codes, node.rows, keys, keep_zeros)
    n_found = find_entries(columns, feature, node.start, node.rows)
    low = 0 if n_found < node.n_rows else wide(columns.entries[columns.found[0]])
    high = low
    for i in range(n_found):
        code = wide(columns.entries[columns.found[i]])
        low = min(low, code)
        high = max(high, code)
        keys[i] = make_key(code, columns.positions[i])
    keys[n_found] = make_key(0, 0)
    return Gathered(min(n_found + 1, node.n_rows), low, high)


@step
def tally(keys: Array, low: int, high: int, node: OpenNode, scratch: Scratch) -> Sorted:
    """Merge the rows that share a code and a class into one cell. Cells need no sorting."""
    n_labels = node.n_labels
    cells = scratch.items[node.n_rows : node.n_rows + (high - low + 1) * n_labels]
    cells.view(np.uint8).fill(0)
    for i in range(len(keys)):
        item = scratch.items[position_of(keys[i])]
        cell = cells[unsigned((code_of(keys[i]) - low) * n_labels + item.label)]
        cell.share += item.share
        cell.amount += item.amount
        cell.count += 1

    n_filled = 0
    for code in range(low, high + 1):
        for label in range(n_labels):
            place = (code - low) * n_labels + label
            scratch.spare_keys[unsigned(n_filled)] = make_key(code, node.n_rows + place)
            cells[unsigned(place)].label = label
            n_filled += int(cells[unsigned(place)].count > 0)
    return Sorted(scratch.spare_keys[:n_filled])


@step
def order_rows(feature: int, node: OpenNode, splitter: Splitter) -> OrderedRows:
    """The node's rows in the order of a feature; none at all if it does not vary among them."""
    scratch = splitter.scratch
    is_categorical = splitter.table.n_categories[feature] > 0
    gathered = gather(splitter.table.columns, feature, node, scratch.keys, is_categorical)
    keys = scratch.keys[: gathered.n_keys]
    n_cells = (gathered.high - gathered.low + 1) * node.n_labels
    if gathered.low == gathered.high:
        keys = keys[:0]
    elif n_cells <= len(keys):
        keys = tally(keys, gathered.low, gathered.high, node, scratch).keys
    else:
        keys = sort_keys(
            keys, scratch.spare_keys, gathered.low, gathered.high, scratch.buckets
        ).keys
    return OrderedRows(keys, scratch.items, len(keys))
