"""Putting a node's rows in the order of one feature, mostly without comparing them."""

import math
from collections import namedtuple

import numpy as np

from forestlib._engine.jit import Array, unsigned, wide
from forestlib.coding import code_of, make_key, position_of
from forestlib.gains import CLASS, ITEM, Search

FEW_KEYS = 32
MAX_DIGIT_BITS = 11  # 2,048 buckets still fit in the processor's fastest cache

# The workbench: scratch arrays that every node's search uses again. `keys` are a node's keys as
# gathered, `ordered` the same in order, and `spare` the result of a second sort. There are `gains`
# for each cut, and `features` is the deck to draw from. Categories and histograms borrow these.
Bench = namedtuple("Bench", "keys ordered spare gains flat items classes buckets features rng")


def new_bench(n_rows: int, n_features: int, n_classes: int) -> Bench:
    return Bench(  # type: ignore[misc]
        *np.empty((3, n_rows + 1), dtype=np.int64),
        gains=np.empty(n_rows + 1),
        flat=np.empty((3, n_rows)),  # for random cuts: numbers to be read several at once
        items=np.empty(2 * n_rows + 1, dtype=ITEM),  # the node's rows, then cells that merge them
        classes=np.empty(n_classes, dtype=CLASS),
        buckets=np.empty(2**MAX_DIGIT_BITS, dtype=np.uint32),
        features=np.arange(n_features),
        rng=np.empty(1, dtype=np.uint64),
    )


def gather(codes: Array, rows: Array, keys: Array, keep_zeros: bool) -> tuple[int, int, int]:
    """Make a key for each row. Return how many there are, and the lowest and highest code.

    Rows at a feature's minimum never cross to the right of a threshold, so one key can stand for
    them all. In a table of mostly zeros, that leaves little to sort.
    """
    n_keys, low, high = 0, codes[rows[0]], codes[rows[0]]
    for i in range(len(rows)):
        code = codes[rows[i]]
        low, high = min(low, code), max(high, code)
        keys[unsigned(n_keys)] = make_key(code, i)
        n_keys += int(keep_zeros | (code > 0))
    # The stand-in for the rows left out. It never crosses, so its position does not matter.
    keys[n_keys] = make_key(0, 0)
    return min(n_keys + 1, len(rows)), wide(low), wide(high)


def bit_length(number: float) -> int:
    """The exponent of the lowest power of two that is above `number`."""
    return math.frexp(float(number))[1]


def radix_sort(keys: Array, ordered: Array, low: int, high: int, buckets: Array) -> None:
    """Deal the keys into buckets by one digit of their code at a time, lowest digit first."""
    # Wider digits mean fewer passes but more buckets: keep to about as many buckets as keys.
    code_bits, widest = bit_length(high - low), min(bit_length(len(keys)) + 1, MAX_DIGIT_BITS)
    n_passes = (code_bits + widest - 1) // widest
    digit_bits = (code_bits + n_passes - 1) // n_passes
    mask, lowest, source, target = (1 << digit_bits) - 1, make_key(low, 0), keys, ordered
    for done in range(n_passes):
        shift, filled = 32 + done * digit_bits, 0
        buckets[: mask + 1].fill(0)
        for i in range(len(keys)):
            buckets[unsigned((source[i] - lowest) >> shift & mask)] += 1
        for digit in range(mask + 1):  # from each bucket's size to where it starts
            buckets[digit], filled = filled, filled + buckets[digit]
        for i in range(len(keys)):
            bucket = unsigned((source[i] - lowest) >> shift & mask)
            target[buckets[bucket]] = source[i]
            buckets[bucket] += 1
        source, target = target, source
    # After an even number of passes the result is in `keys`, so copy it over.
    for i in range(0 if n_passes % 2 else len(keys)):
        ordered[i] = keys[i]


def sort_keys(keys: Array, ordered: Array, low: int, high: int, buckets: Array) -> None:
    """Write `keys`, whose codes lie in [low, high], to `ordered`. `keys` is used as scratch."""
    if len(keys) > FEW_KEYS:
        return radix_sort(keys, ordered, low, high, buckets)
    # A key's place is the number of smaller keys. Quadratic, but with no branch to mispredict.
    for i in range(len(keys)):
        place = 0
        for other in range(len(keys)):
            place += keys[other] < keys[i]
        ordered[unsigned(place)] = keys[i]


def sort_by_score(n_keys: int, bench: Bench) -> None:
    """Sort the positions in `bench.keys` by the scores in `bench.gains`, into `bench.spare`."""
    keys, scores, lowest, highest = bench.keys, bench.gains, np.inf, -np.inf
    for i in range(n_keys):
        lowest, highest = min(lowest, scores[i]), max(highest, scores[i])
    for i in range(n_keys):  # codes that spread the scores over 30 bits
        fraction = (scores[i] - lowest) / (highest - lowest) if highest > lowest else 0.0
        keys[i] = make_key(int(fraction * (2**30 - 1) + 0.5) if fraction > 0 else 0, keys[i])
    sort_keys(keys[:n_keys], bench.spare, 0, 2**30 - 1, bench.buckets)


def tally(keys: Array, low: int, high: int, search: Search, bench: Bench) -> int:
    """Merge the rows that share a code and a class into one cell. Cells need no sorting."""
    n_rows, n_labels = len(search.rows), len(search.classes)
    cells, n_filled = bench.items[n_rows : n_rows + (high - low + 1) * n_labels], 0
    cells.view(np.uint8).fill(0)
    for i in range(len(keys)):
        item = bench.items[position_of(keys[i])]
        cell = cells[unsigned((code_of(keys[i]) - low) * n_labels + item.label)]
        cell.share += item.share
        cell.amount += item.amount
        cell.count += 1
    for code in range(low, high + 1):
        for label in range(n_labels):
            place = (code - low) * n_labels + label
            bench.ordered[unsigned(n_filled)] = make_key(code, n_rows + place)
            cells[unsigned(place)].label = label
            n_filled += int(cells[unsigned(place)].count > 0)
    return n_filled


def order_by_code(keys: Array, low: int, high: int, search: Search, bench: Bench) -> int:
    """Fill `bench.ordered`, and return its length. Tally unless cells outnumber keys."""
    if (high - low + 1) * len(search.classes) <= len(keys):
        return tally(keys, low, high, search, bench)
    sort_keys(keys, bench.ordered, low, high, bench.buckets)
    return len(keys)


def order_categories(by_code: Array, label: int, search: Search, bench: Bench) -> None:
    """Put whole categories in the order of their mean target, or of their share of one class.

    With a number or two classes to predict, the best subset is a cut in this order (Fisher, 1958;
    Breiman et al., 1984). The result is in `bench.keys`.
    """
    first, share, amount = 0, 0.0, 0.0
    for i in range(len(by_code)):
        item, bench.keys[i] = bench.items[position_of(by_code[i])], i
        share += item.share
        amount += item.amount if len(search.classes) == 1 else item.share * (item.label == label)
        if i + 1 == len(by_code) or code_of(by_code[i + 1]) != code_of(by_code[i]):
            bench.gains[first : i + 1].fill(amount / max(share, 1e-300))  # the category's score
            first, share, amount = i + 1, 0.0, 0.0
    sort_by_score(len(by_code), bench)
    for i in range(len(by_code)):
        bench.keys[i] = by_code[position_of(bench.spare[i])]
