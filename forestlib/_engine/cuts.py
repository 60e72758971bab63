"""Picking the highest of a sweep's gains."""

from forestlib._engine.jit import Array, step
from forestlib._engine.ordering import OrderedRows, code_at
from forestlib._engine.searching import as_bits, first_reaching, from_bits
from forestlib.growth.records import BARRED, TIE, Cut, OpenNode


@step
def highest_cut(rows: OrderedRows, gains: Array, node: OpenNode) -> Cut:
    """The cut with the highest gain, and the first of equals."""
    highest = -1
    for position in range(1, rows.size):
        # No threshold can separate two rows that have the same code.
        is_separable = code_at(rows, position) != code_at(rows, position - 1)
        gain = gains[position]
        gain = gain if is_separable else BARRED
        gains[position] = gain
        highest = max(highest, as_bits(gain))
    if highest < 0:  # the bits of a negative number
        return Cut(0, BARRED)
    position = 1 + first_reaching(gains[1:], from_bits(highest) - TIE * node.impurity)
    return Cut(position, gains[position])
