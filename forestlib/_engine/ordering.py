"""Lining up a node's rows in the order of one feature: by sorting them, or by tallying them."""

from typing import NamedTuple

from forestlib._engine.columns import DenseColumns, SparseColumns, column_for, find_entries
from forestlib._engine.items import Item, Items, read_item
from forestlib._engine.jit import Array, step, step_by_kind, unsigned
from forestlib._engine.keys import (
    HANDFUL,
    PADDING,
    Sorted,
    code_of,
    make_key,
    position_of,
    sort_few,
    sort_keys,
)
from forestlib._engine.scratch import Scratch, Splitter
from forestlib._engine.tallies import tally_column, tally_keys
from forestlib.growth.records import OpenNode


class OrderedRows(NamedTuple):
    """A node's rows in a line. Rows that no cut could part may have been merged into one item."""

    keys: Array
    items: Items
    size: int


class Gathered(NamedTuple):
    n_keys: int
    low: int
    high: int


@step
def item_at(rows: OrderedRows, place: int) -> Item:
    return read_item(rows.items, position_of(rows.keys[unsigned(place)]))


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
    if keep_zeros:
        for i in range(len(rows)):
            keys[i] = make_key(codes[rows[i]], i)
        n_keys = len(rows)
    else:
        for i in range(len(rows)):
            code = codes[rows[i]]
            keys[unsigned(n_keys)] = make_key(code, i)
            n_keys += int(code > 0)
    return with_range(keys, n_keys, len(rows))


@step
def with_range(keys: Array, n_keys: int, n_rows: int) -> Gathered:
    """Add a key with the code 0 for any rows that were left out, and find the extreme codes."""
    keys[unsigned(n_keys)] = make_key(0, 0)  # it never crosses, so its position does not matter
    n_keys = min(n_keys + 1, n_rows)
    lowest = keys[0]
    highest = keys[0]
    for i in range(n_keys):
        lowest = min(lowest, keys[i])
        highest = max(highest, keys[i])
    return Gathered(n_keys, code_of(lowest), code_of(highest))


@step_by_kind
def gather(
    columns: DenseColumns, feature: int, node: OpenNode, keys: Array, keep_zeros: bool
) -> Gathered:
    codes = column_for(columns, feature, node.start, node.rows).entries
    return gather_column(codes, node.rows, keys, keep_zeros)


@gather.register
def gather_stored(
    columns: SparseColumns, feature: int, node: OpenNode, keys: Array, keep_zeros: bool
) -> Gathered:
    """Zeros are never read at all, unless negative values put them in the middle of the line."""
    if columns.has_negatives[feature]:
        codes = column_for(columns, feature, node.start, node.rows).entries
        return gather_column(codes, node.rows, keys, keep_zeros)
    n_found = find_entries(columns, feature, node.start, node.rows)
    for i in range(n_found):
        keys[i] = make_key(columns.entries[columns.found[i]], columns.positions[i])
    return with_range(keys, n_found, node.n_rows)


@step
def gather_and_order(feature: int, node: OpenNode, splitter: Splitter) -> Sorted:
    """Tally the keys if they outnumber the cells that they need; else sort them."""
    scratch = splitter.scratch
    table = splitter.table
    keep_zeros = table.n_categories[feature] > 0  # true of a categorical feature
    n_keys, low, high = gather(table.columns, feature, node, scratch.keys, keep_zeros)
    keys = scratch.keys[:n_keys]
    n_codes = high - low + 1
    if n_codes == 1:
        return Sorted(keys[:0])
    if n_codes * node.n_labels <= n_keys:
        return tally_keys(keys, low, n_codes, node, scratch)
    return sort_keys(keys, scratch.spare_keys, low, high, scratch.buckets)


@step
def order_handful(codes: Array, rows: Array, scratch: Scratch) -> Sorted:
    """Sort a few rows, padded to `HANDFUL`. Most nodes are this small.

    The end of a loop is a wrong guess for the processor, unless its length is always the same.
    """
    last = len(rows) - 1
    for i in range(HANDFUL):
        key = make_key(codes[rows[unsigned(min(i, last))]], i)
        scratch.keys[i] = key if i <= last else PADDING + i
    sort_few(scratch.keys, HANDFUL, scratch.spare_keys)
    return Sorted(scratch.spare_keys[: len(rows)])


@step
def order_rows(feature: int, node: OpenNode, splitter: Splitter) -> OrderedRows:
    """The node's rows in the order of a feature; none at all if it does not vary among them."""
    table = splitter.table
    scratch = splitter.scratch
    n_codes = table.missing[feature] + 1
    if node.n_rows <= HANDFUL:
        codes = column_for(table.columns, feature, node.start, node.rows).entries
        keys = order_handful(codes, node.rows, scratch).keys
    elif n_codes * node.n_labels <= node.n_rows and not table.is_mostly_zero[feature]:
        codes = column_for(table.columns, feature, node.start, node.rows).entries
        keys = tally_column(codes, n_codes, node, scratch).keys
    else:
        keys = gather_and_order(feature, node, splitter).keys
    varies = len(keys) > 0 and code_of(keys[0]) != code_of(keys[-1])
    return OrderedRows(keys, scratch.items, len(keys) if varies else 0)
