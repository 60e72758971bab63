"""The search for a node's best question.

Each feature that the node draws offers it a split. For Extra-Trees, that is one cut at random,
found with no sorting at all. Otherwise it is the best of every possible cut.
"""

import numpy as np

from forestlib._engine.jit import Array, in_any_order, unsigned
from forestlib._engine.randomness import draw_next, uniform
from forestlib.coding import Coded, code_of, make_key, midpoint, position_of
from forestlib.gains import TIE, Search, best_cut, is_too_small, sweep, variance_gain
from forestlib.ordering import Bench, gather, order_by_code, order_categories
from forestlib.sapling import Sapling, adopt, list_categories

VALUE, SHARE, AMOUNT = range(3)  # the rows of `bench.flat`
MAX_ORDERS = 16  # or the work would grow as the square of the number of classes


def gather_values(column: Array, rows: Array, values: Array, salt: int) -> tuple[float, float]:
    """Copy out the node's values. Return the lowest and the highest, infinite if any is missing.

    A `salt` turns each category into a random number, so that a threshold picks a random subset.
    Scrambling the category's index does that with no table, and gives no two the same number.
    """
    low, high = np.inf, -np.inf
    for i in range(len(rows)):
        value = column[rows[i]]
        if salt and value < np.inf:
            # An integer hash: multiply, fold the high bits down, and multiply again.
            number = (int(value) ^ salt) * 0x45D9F3B & 0xFFFFFFFF
            value = float((number ^ number >> 16) * 0x45D9F3B & 0xFFFFFFFF)
        values[i], low, high = value, low if low < value else value, high if high > value else value
    return low, high


@in_any_order
def total_in_range(above: float, up_to: float, n: int, flat: Array) -> tuple[int, float, float]:
    """The count, share and amount of the rows with a value in (above, up_to]."""
    count, share, amount = 0, 0.0, 0.0
    for i in range(n):
        is_right = (above < flat[VALUE, i]) & (flat[VALUE, i] <= up_to)
        count += int(is_right)
        share += is_right * flat[SHARE, i]
        amount += is_right * flat[AMOUNT, i]
    return count, share, amount


def gain_of_range(above: float, up_to: float, search: Search, bench: Bench) -> float:
    """The gain when the rows with a value in (above, up_to] go right."""
    items, values, n_rows = bench.items, bench.flat[VALUE], len(search.rows)
    count, share, amount = total_in_range(above, up_to, n_rows, bench.flat)
    if is_too_small(count, share, search):
        return -np.inf
    if len(search.classes) == 1:
        return variance_gain(share, amount)

    # Merge the right child into one cell per class, and sweep just those.
    cells, keys = items[n_rows:], bench.keys[: len(search.classes) + 1]
    for k in range(len(search.classes)):
        # Only the total count matters, so the first cell carries it all.
        cells[k].share, cells[k].label, cells[k].count = 0.0, k, 0 if k else count
        keys[k + 1] = make_key(1, n_rows + k)
    for i in range(n_rows):
        is_right = (above < values[i]) & (values[i] <= up_to)
        cells[unsigned(items[i].label)].share += is_right * items[i].share
    sweep(keys, items, bench.gains, search)
    return bench.gains[1]


def random_threshold(j: int, low: float, high: float, search: Search, bench: Bench) -> None:
    """Try one threshold, drawn uniformly between the node's lowest and highest value."""
    node, has_missing, missing_left = search.node, high == np.inf, False
    if has_missing:
        high = low
        for value in bench.flat[VALUE, : len(search.rows)]:
            high = max(high, value if value < np.inf else low)
        missing_left = low < high and uniform(bench.rng) < 0.5
    cut, threshold = low, np.inf  # if all known values are equal, ask "is it missing?"
    if low < high:
        fraction = uniform(bench.rng)
        drawn = (1 - fraction) * low + fraction * high
        cut = threshold = drawn if low <= drawn < high else low  # rounding can reach `high`
    gain = gain_of_range(cut, high if missing_left else np.inf, search, bench)
    if gain > node.gain + TIE * node.impurity:
        adopt(node, j, gain, cut, threshold, (has_missing, missing_left))


def as_subset(column: Array, search: Search, bench: Bench, sapling: Sapling) -> None:
    """List the categories on the side away from the missing values, or else on the lighter side."""
    node, rows, values, n_keys = search.node, search.rows, bench.flat[VALUE], 0
    high_share = total_in_range(node.cut, np.inf, len(rows), bench.flat)[1]
    list_low = not node.missing_left if node.saw_missing else high_share > 0.5 - TIE
    for i in range(len(rows)):
        # A missing value is infinite, which `int` cannot take. Its key is not kept.
        bench.keys[unsigned(n_keys)] = make_key(int(min(column[rows[i]], len(sapling.marks))), i)
        n_keys += int(((values[i] <= node.cut) == list_low) & (values[i] < np.inf))
    list_categories(bench.keys[:n_keys], node, sapling)


def try_random_cut(j: int, search: Search, bench: Bench, sapling: Sapling) -> bool:
    """Offer the node one random split of feature j. Return whether it varies among the rows."""
    salt = 1 + int(uniform(bench.rng) * 2**32) if sapling.table.is_categorical[j] else 0
    low, high = gather_values(sapling.table.values[j], search.rows, bench.flat[VALUE], salt)
    if low == high:
        return False
    for i in range(len(search.rows) if search.node.feature < 0 else 0):  # once for each node
        bench.flat[SHARE, i], bench.flat[AMOUNT, i] = bench.items[i].share, bench.items[i].amount
    random_threshold(j, low, high, search, bench)
    if salt and search.node.feature == j:
        as_subset(sapling.table.values[j], search, bench, sapling)
    return True


def best_threshold(table: Coded, j: int, keys: Array, search: Search, bench: Bench) -> None:
    """Try every threshold, with missing values on the right and then on the left."""
    node, levels, missing = search.node, table.levels[table.starts[j] :], table.missing[j]
    has_missing = code_of(keys[-1]) == missing
    for missing_left in range(1 + has_missing):
        # Missing values sort last. Leave them out of the sweep, and they stay on the left.
        while missing_left and code_of(keys[-1]) == missing:
            keys = keys[:-1]
        sweep(keys, bench.items, bench.gains, search)
        cut = best_cut(keys, bench.gains, node)
        if cut:
            below, above = code_of(keys[cut - 1]), code_of(keys[cut])
            gain, threshold = bench.gains[cut], midpoint(levels[below], levels[above])
            adopt(node, j, gain, float(below), threshold, (has_missing, missing_left == 1))


def best_subset(j: int, keys: Array, search: Search, bench: Bench, sapling: Sapling) -> None:
    """Order the categories and cut that order. With many classes, try one order for each."""
    node, by_score, n_labels = search.node, bench.keys[: len(keys)], len(search.classes)
    for label in range(1 if n_labels == 2 else min(n_labels, MAX_ORDERS)):
        order_categories(keys, label, search, bench)
        sweep(by_score, bench.items, bench.gains, search)
        cut = best_cut(by_score, bench.gains, node)
        if cut:
            missing, share_after, missing_after = sapling.table.missing[j], 0.0, False
            adopt(node, j, bench.gains[cut], 0.0, np.nan, (code_of(keys[-1]) == missing, False))
            # Unlisted categories go right, so that must be the side of the missing values or,
            # if there are none, the heavier side.
            for key in by_score[cut:]:
                share_after += bench.items[position_of(key)].share
                missing_after |= code_of(key) == missing
            list_before = missing_after if node.saw_missing else share_after > 0.5 - TIE
            list_categories(by_score[:cut] if list_before else by_score[cut:], node, sapling)


def try_every_cut(j: int, search: Search, bench: Bench, sapling: Sapling) -> bool:
    """Offer the node feature j's best split. Return whether the feature varies among the rows."""
    table = sapling.table
    n_keys, low, high = gather(table.codes[j], search.rows, bench.keys, table.is_categorical[j])
    if low == high:
        return False
    keys = bench.ordered[: order_by_code(bench.keys[:n_keys], low, high, search, bench)]
    if table.is_categorical[j]:
        best_subset(j, keys, search, bench, sapling)
    else:
        best_threshold(table, j, keys, search, bench)
    return True


def find_split(index: int, search: Search, bench: Bench, sapling: Sapling) -> None:
    """Give the node its best question among `max_features` features, drawn afresh."""
    any_varies, at_random = False, len(sapling.table.values) > 0
    for n_drawn in range(len(bench.features)):
        if n_drawn >= search.rules.max_features and any_varies:
            break
        j = draw_next(bench.features, n_drawn, bench.rng)
        # Skip a feature that was constant higher up. Its flag is bit j % 32 of word j // 32.
        if sapling.constant[index, j >> 5] >> (j & 31) & 1:
            continue
        if at_random:
            varies = try_random_cut(j, search, bench, sapling)
        else:
            varies = try_every_cut(j, search, bench, sapling)
        any_varies |= varies
        sapling.constant[index, j >> 5] |= (not varies) << (j & 31)
        if search.node.gain >= search.node.impurity * (1 - TIE):
            break  # both children are pure, and no feature can do better
