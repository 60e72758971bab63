"""Merging the rows that share a code and a class into one cell. Cells need no sorting.

The cells are items too, kept after those of the node's rows.
"""

from typing import NamedTuple

from forestlib._engine.instructions import add_pair
from forestlib._engine.items import Items
from forestlib._engine.jit import Array, step, step_by_kind, unsigned, wide
from forestlib._engine.keys import Sorted, code_of, make_key, position_of
from forestlib._engine.scratch import COPIES, MAX_COPY_LENGTH, Scratch
from forestlib.growth.records import OpenNode


class Cells(NamedTuple):
    sums: Array  # each cell's share and, if there is only one label, its amount after that
    counts: Array  # empty, if nobody will ask
    n_labels: int
    size: int
    copy_length: int  # in `sums`; 0 if there is a single copy


class InColumn(NamedTuple):
    """All of a node's rows, and where to look up their codes."""

    codes: Array
    rows: Array


class InKeys(NamedTuple):
    keys: Array
    low: int


class Entry(NamedTuple):
    code: int  # counted from the lowest that has a cell
    position: int


@step_by_kind
def entry_at(source: InColumn, i: int) -> Entry:
    return Entry(wide(source.codes[source.rows[i]]), unsigned(i))


@entry_at.register
def entry_of_key(source: InKeys, i: int) -> Entry:
    key = source.keys[i]
    return Entry(code_of(key) - source.low, unsigned(position_of(key)))


@step
def empty_cells(n_codes: int, node: OpenNode, scratch: Scratch) -> Cells:
    size = n_codes * node.n_labels
    length = 2 * size if node.n_labels == 1 else size
    has_copies = length <= MAX_COPY_LENGTH
    sums = scratch.cell_sums[: length * COPIES if has_copies else length]
    sums.fill(0.0)
    counts = scratch.cell_counts[:size]
    return Cells(sums, counts, node.n_labels, size, length if has_copies else 0)


@step
def add_up(source: InColumn | InKeys, n_entries: int, items: Items, cells: Cells) -> None:
    """A loop for each job, since any test inside one would cost as much as its work."""
    if cells.n_labels == 1:
        for i in range(n_entries):
            code, at = entry_at(source, i)
            place = (i & (COPIES - 1)) * cells.copy_length + 2 * code
            add_pair(cells.sums, place, items.shares[at], items.amounts[at])
    else:
        for i in range(n_entries):
            code, at = entry_at(source, i)
            cell = code * cells.n_labels + wide(items.labels[at])
            place = (i & (COPIES - 1)) * cells.copy_length + cell
            cells.sums[unsigned(place)] += items.shares[at]
    if len(cells.counts) > 0:
        cells.counts.fill(0)
        for i in range(n_entries):
            code, at = entry_at(source, i)
            label = wide(items.labels[at]) if cells.n_labels > 1 else 0
            cells.counts[unsigned(code * cells.n_labels + label)] += 1


@step
def merge_copies(cells: Cells) -> None:
    """Add the other copies to the first."""
    length = cells.copy_length
    for place in range(length):
        total = cells.sums[place]
        for copy in range(1, COPIES):
            total += cells.sums[unsigned(copy * length + place)]
        cells.sums[place] = total


@step
def filled_cells(cells: Cells, low: int, node: OpenNode, scratch: Scratch) -> Sorted:
    """An item and a key for each cell that has rows."""
    merge_copies(cells)
    items = scratch.items
    n_filled = 0
    code = low
    label = 0
    for cell in range(cells.size):
        position = node.n_rows + n_filled
        at = unsigned(position)
        scratch.spare_keys[unsigned(n_filled)] = make_key(code, position)
        if len(cells.counts) > 0:
            items.counts[at] = cells.counts[cell]
        if cells.n_labels == 1:
            share = cells.sums[unsigned(2 * cell)]
            items.amounts[at] = cells.sums[unsigned(2 * cell + 1)]
            code += 1
        else:
            share = cells.sums[cell]
            items.labels[at] = label
            is_last_label = label + 1 == cells.n_labels
            code += int(is_last_label)
            label = 0 if is_last_label else label + 1
        items.shares[at] = share
        n_filled += int(share > 0)
    return Sorted(scratch.spare_keys[:n_filled])


@step
def tally_column(codes: Array, n_codes: int, node: OpenNode, scratch: Scratch) -> Sorted:
    """Tally straight from a column that has few codes in all."""
    cells = empty_cells(n_codes, node, scratch)
    add_up(InColumn(codes, node.rows), node.n_rows, scratch.items, cells)
    return filled_cells(cells, 0, node, scratch)


@step
def tally_keys(keys: Array, low: int, n_codes: int, node: OpenNode, scratch: Scratch) -> Sorted:
    """Tally keys whose codes have turned out to lie close together."""
    cells = empty_cells(n_codes, node, scratch)
    add_up(InKeys(keys, low), len(keys), scratch.items, cells)
    return filled_cells(cells, low, node, scratch)
