"""Merging the rows that share a code and a class into one cell. Cells need no sorting.

The cells are items too, kept after those of the node's rows.
"""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, step, unsigned, wide
from forestlib._engine.keys import Sorted, code_of, make_key, position_of
from forestlib._engine.scratch import Item, Scratch
from forestlib.growth.records import OpenNode

# Adding to a cell must wait for the last addition to it. So when there are few cells, rows take
# turns among this many copies of them.
COPIES = 4
ROWS_PER_COPIED_CELL = 4


class Cells(NamedTuple):
    items: Array
    size: int  # of one copy
    n_copies: int


@step
def empty_cells(n_codes: int, n_items: int, node: OpenNode, scratch: Scratch) -> Cells:
    size = n_codes * node.n_labels
    n_copies = COPIES if size * COPIES * ROWS_PER_COPIED_CELL <= n_items else 1
    items = scratch.items[node.n_rows : node.n_rows + size * n_copies]
    items.view(np.uint8).fill(0)
    return Cells(items, size, n_copies)


@step
def add_item(item: Item, cell: Item) -> None:
    # Reading all before writing any lets the processor start on the next row.
    share = cell.share + item.share
    amount = cell.amount + item.amount
    count = cell.count + item.count
    cell.share = share
    cell.amount = amount
    cell.count = count


@step
def add_to_cell(item: Item, code: int, turn: int, n_labels: int, cells: Cells) -> None:
    copy = turn & (cells.n_copies - 1)
    add_item(item, cells.items[unsigned(copy * cells.size + code * n_labels + item.label)])


@step
def filled_cells(cells: Cells, low: int, node: OpenNode, scratch: Scratch) -> Sorted:
    """A key for each cell that has rows."""
    for copy in range(1, cells.n_copies):
        for place in range(cells.size):
            add_item(cells.items[copy * cells.size + place], cells.items[place])
    n_filled = 0
    code = low
    label = 0
    for place in range(cells.size):
        scratch.spare_keys[unsigned(n_filled)] = make_key(code, node.n_rows + place)
        cells.items[place].label = label
        n_filled += int(cells.items[place].count > 0)
        is_last_label = label + 1 == node.n_labels
        code += int(is_last_label)
        label = 0 if is_last_label else label + 1
    return Sorted(scratch.spare_keys[:n_filled])


@step
def tally_column(codes: Array, n_codes: int, node: OpenNode, scratch: Scratch) -> Sorted:
    """Tally straight from a column that has few codes in all."""
    cells = empty_cells(n_codes, node.n_rows, node, scratch)
    for i in range(node.n_rows):
        add_to_cell(scratch.items[i], wide(codes[node.rows[i]]), i, node.n_labels, cells)
    return filled_cells(cells, 0, node, scratch)


@step
def tally_keys(keys: Array, low: int, n_codes: int, node: OpenNode, scratch: Scratch) -> Sorted:
    """Tally keys whose codes have turned out to lie close together."""
    cells = empty_cells(n_codes, len(keys), node, scratch)
    for i in range(len(keys)):
        item = scratch.items[position_of(keys[i])]
        add_to_cell(item, code_of(keys[i]) - low, i, node.n_labels, cells)
    return filled_cells(cells, low, node, scratch)
