"""One feature's values in a node, unsorted, for a cut that is drawn at random."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.columns import DenseColumns, SparseColumns, column_for, find_entries
from forestlib._engine.jit import Array, step, step_by_kind, step_in_any_order, unsigned
from forestlib._engine.keys import make_key
from forestlib._engine.ordering import OrderedRows
from forestlib._engine.scratch import Scratch, Splitter
from forestlib.growth.records import TIE, OpenNode, Split


class Span(NamedTuple):
    """The first `size` of the scratch values. The highest is infinite if any is missing."""

    size: int
    lowest: float
    highest: float


class Side(NamedTuple):
    n_rows: int
    share: float
    amount: float


@step
def scrambled(category: float, salt: int) -> float:
    """A category as a random number, so that a threshold picks a random subset.

    An integer hash does that with no table, and gives no two categories the same number.
    """
    number = (int(category) ^ salt) * 0x45D9F3B & 0xFFFFFFFF
    return float((number ^ number >> 16) * 0x45D9F3B & 0xFFFFFFFF)


@step
def copy_item(source: int, place: int, scratch: Scratch) -> None:
    item = scratch.items[source]
    scratch.shares[place] = item.share
    scratch.amounts[place] = item.amount
    scratch.labels[place] = item.label


@step
def copy_items(node: OpenNode, scratch: Scratch) -> None:
    for i in range(node.n_rows):
        copy_item(i, i, scratch)


@step
def read_column(column: Array, rows: Array, salt: int, values: Array) -> Span:
    lowest = np.inf
    highest = -np.inf
    for i in range(len(rows)):
        value = column[rows[i]]
        value = value if value < np.inf else np.inf  # NaN becomes infinity
        if salt != 0 and value < np.inf:
            value = scrambled(value, salt)
        values[i] = value
        # Spelled so, each is a single instruction.
        lowest = lowest if lowest < value else value
        highest = highest if highest > value else value
    return Span(len(rows), lowest, highest)


@step_by_kind
def read_values(
    columns: DenseColumns, feature: int, node: OpenNode, salt: int, scratch: Scratch
) -> Span:
    """Copy out the node's values, as `scrambled` numbers if there is a `salt`."""
    column = column_for(columns, feature, node.start, node.rows).entries
    return read_column(column, node.rows, salt, scratch.values)


@read_values.register
def read_stored_values(
    columns: SparseColumns, feature: int, node: OpenNode, salt: int, scratch: Scratch
) -> Span:
    """Zeros go left of any threshold, and so need no reading, unless there are negative values."""
    if columns.has_negatives[feature]:
        copy_items(node, scratch)
        column = column_for(columns, feature, node.start, node.rows).entries
        return read_column(column, node.rows, 0, scratch.values)
    n_found = find_entries(columns, feature, node.start, node.rows)
    for i in range(n_found):
        copy_item(columns.positions[i], i, scratch)
    span = read_column(columns.entries, columns.found[:n_found], 0, scratch.values)
    if n_found == node.n_rows:
        return span
    return Span(n_found, 0.0, max(0.0, span.highest))


@step
def highest_known(span: Span, scratch: Scratch) -> float:
    highest = span.lowest
    for value in scratch.values[: span.size]:
        highest = max(highest, value if value < np.inf else span.lowest)
    return highest


@step_in_any_order
def total_in_range(above: float, up_to: float, size: int, scratch: Scratch) -> Side:
    """Add up the rows with a value in (above, up_to]."""
    count = 0
    share = 0.0
    amount = 0.0
    for i in range(size):
        is_inside = (above < scratch.values[i]) & (scratch.values[i] <= up_to)
        count += int(is_inside)
        share += is_inside * scratch.shares[i]
        amount += is_inside * scratch.amounts[i]
    return Side(count, share, amount)


@step
def classes_in_range(
    above: float, up_to: float, size: int, node: OpenNode, scratch: Scratch
) -> OrderedRows:
    """The rows with a value in (above, up_to], merged by class, after a stand-in for the rest."""
    cells = scratch.items[node.n_rows :]
    for label in range(node.n_labels):
        cells[label].share = 0.0
        cells[label].label = label
        scratch.keys[label + 1] = make_key(1, node.n_rows + label)
    for i in range(size):
        is_inside = (above < scratch.values[i]) & (scratch.values[i] <= up_to)
        cells[unsigned(scratch.labels[i])].share += is_inside * scratch.shares[i]
    return OrderedRows(scratch.keys, scratch.items, node.n_labels + 1)


@step
def flag_random_subset(split: Split, node: OpenNode, splitter: Splitter) -> None:
    """Flag the categories on the side away from the missing values, or else on the lighter side."""
    column = column_for(splitter.table.columns, split.feature, node.start, node.rows).entries
    goes_left = splitter.scratch.goes_left[split.feature]
    goes_left.fill(False)
    n_categories = splitter.table.n_categories[split.feature]
    high_share = 0.0
    for i in range(node.n_rows):
        value = column[node.rows[i]]
        category = int(value) if value < n_categories else n_categories  # or "missing"
        goes_left[unsigned(category)] = True
        is_high = scrambled(category, split.salt) > split.cut
        high_share += is_high * splitter.scratch.items[i].share
    list_low = not split.missing_left if split.saw_missing else high_share > 0.5 - TIE
    for category in range(n_categories):
        is_low = scrambled(category, split.salt) <= split.cut
        goes_left[category] &= is_low == list_low
