"""One feature's values in a node, unsorted, for a cut that is drawn at random."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.columns import DenseColumns, SparseColumns, column_for, find_entries
from forestlib._engine.jit import Array, step, step_by_kind, step_in_any_order, unsigned, wide
from forestlib._engine.keys import make_key
from forestlib._engine.ordering import OrderedRows
from forestlib._engine.scratch import Scratch, Splitter
from forestlib._engine.searching import as_bits, from_bits
from forestlib.growth.records import TIE, OpenNode, Split

LONG_STRETCH = 6  # rows of a class, from which adding several at once pays


class Span(NamedTuple):
    """The first `size` of the scratch values. The highest is infinite if any is missing."""

    first_item: int  # the item that goes with the first value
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
def lesser(first: float, second: float) -> float:
    return first if first < second else second  # unlike `min`, a single instruction


@step
def greater(first: float, second: float) -> float:
    return first if first > second else second


@step
def read_column(column: Array, rows: Array, values: Array) -> Span:
    """Read from four places at a time, so that a comparison need not wait for the last.

    The four stretches may overlap, which does no harm.
    """
    size = len(rows)
    length = (size + 3) >> 2
    starts = (0, min(length, size - length), max(size - 2 * length, 0), size - length)
    lowest = np.inf
    highest = -np.inf
    for i in range(length):
        low = np.inf
        high = -np.inf
        for lane in range(4):
            position = unsigned(starts[lane] + i)
            value = column[rows[position]]
            values[position] = value
            low = value if lane == 0 else lesser(low, value)
            high = value if lane == 0 else greater(high, value)
        lowest = lesser(lowest, low)
        highest = greater(highest, high)
    return Span(0, size, lowest, highest)


@step
def scramble(values: Array, salt: int) -> Span:
    """Replace each category by its `scrambled` number. Missing values stay infinite."""
    lowest = as_bits(np.inf)
    highest = 0
    for i in range(len(values)):
        is_known = values[i] < np.inf
        number = scrambled(values[i] if is_known else 0.0, salt)
        value = number if is_known else np.inf
        values[i] = value
        lowest = min(lowest, as_bits(value))
        highest = max(highest, as_bits(value))
    return Span(0, len(values), from_bits(lowest), from_bits(highest))


@step_by_kind
def read_values(
    columns: DenseColumns, feature: int, node: OpenNode, salt: int, scratch: Scratch
) -> Span:
    """Copy out the node's values, as `scrambled` numbers if there is a `salt`."""
    column = column_for(columns, feature, node.start, node.rows).entries
    span = read_column(column, node.rows, scratch.values)
    if salt == 0 or span.lowest == span.highest:
        return span
    return scramble(scratch.values[: span.size], salt)


@read_values.register
def read_stored_values(
    columns: SparseColumns, feature: int, node: OpenNode, salt: int, scratch: Scratch
) -> Span:
    """Zeros go left of any threshold, and so need no reading, unless there are negative values."""
    if columns.has_negatives[feature]:
        column = column_for(columns, feature, node.start, node.rows).entries
        return read_column(column, node.rows, scratch.values)
    n_found = find_entries(columns, feature, node.start, node.rows)
    items = scratch.items
    for i in range(n_found):
        source = columns.positions[i]
        copy = unsigned(node.n_rows + i)
        items.shares[copy] = items.shares[source]
        items.amounts[copy] = items.amounts[source]
        items.labels[copy] = items.labels[source]
    span = read_column(columns.entries, columns.found[:n_found], scratch.values)
    lowest = span.lowest if n_found == node.n_rows else 0.0
    return Span(node.n_rows, n_found, lowest, max(0.0, span.highest))


@step
def highest_known(span: Span, scratch: Scratch) -> float:
    highest = span.lowest
    for value in scratch.values[: span.size]:
        highest = max(highest, value if value < np.inf else span.lowest)
    return highest


@step_in_any_order
def total_in_range(above: float, up_to: float, span: Span, scratch: Scratch) -> Side:
    """Add up the rows with a value in (above, up_to]."""
    count = 0
    share = 0.0
    amount = 0.0
    for i in range(span.size):
        is_inside = (above < scratch.values[i]) & (scratch.values[i] <= up_to)
        at = unsigned(span.first_item + i)
        count += int(is_inside)
        share += is_inside * scratch.items.shares[at]
        amount += is_inside * scratch.items.amounts[at]
    return Side(count, share, amount)


@step_in_any_order
def share_in_range(above: float, up_to: float, start: int, stop: int, scratch: Scratch) -> float:
    share = 0.0
    for i in range(unsigned(start), unsigned(stop)):
        is_inside = (above < scratch.values[i]) & (scratch.values[i] <= up_to)
        share += is_inside * scratch.items.shares[i]
    return share


@step
def classes_in_range(
    above: float, up_to: float, span: Span, node: OpenNode, scratch: Scratch
) -> OrderedRows:
    """The rows with a value in (above, up_to], merged by class, after a stand-in for the rest."""
    items = scratch.items
    first_cell = span.first_item + span.size
    # The copies that a sparse table makes are not in stretches by class.
    by_stretch = span.first_item == 0 and span.size >= LONG_STRETCH * node.n_labels
    start = 0
    for label in range(node.n_labels):
        share = 0.0
        if by_stretch:
            stop = scratch.classes[label].stop
            share = share_in_range(above, up_to, start, stop, scratch)
            start = stop
        items.shares[unsigned(first_cell + label)] = share
        items.labels[unsigned(first_cell + label)] = label
        scratch.keys[unsigned(label + 1)] = make_key(1, first_cell + label)
    if not by_stretch:
        for i in range(span.size):
            is_inside = (above < scratch.values[i]) & (scratch.values[i] <= up_to)
            at = unsigned(span.first_item + i)
            cell = unsigned(first_cell + wide(items.labels[at]))
            items.shares[cell] += is_inside * items.shares[at]
    return OrderedRows(scratch.keys, items, node.n_labels + 1)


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
        high_share += is_high * splitter.scratch.items.shares[i]
    list_low = not split.missing_left if split.saw_missing else high_share > 0.5 - TIE
    for category in range(n_categories):
        is_low = scrambled(category, split.salt) <= split.cut
        goes_left[category] &= is_low == list_low
