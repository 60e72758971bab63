"""Growing a tree from histograms, by the second-order gain.

A leaf whose rows have gradient sum G and hessian sum H should predict -G / (H + lambda). That
lowers the loss by about half its *score*, G^2 / (H + lambda). A split's gain is the children's
scores less the parent's.

After a split, only the smaller child's rows are tallied. The larger child takes over its parent's
histogram, less the smaller's.
"""

from functools import partial

import numpy as np

from forestlib import tree
from forestlib._engine import threads
from forestlib._engine.jit import Array, kernel, unsigned
from forestlib.coding import make_key, position_of
from forestlib.gains import Rules, as_bits, first_best
from forestlib.histograms import PAIR, accumulate, read_pair, subtract, tally_rows, to_integers
from forestlib.ordering import Bench, sort_by_score
from forestlib.sapling import Sapling, adopt, has_room, list_categories, plant, propose, split_next

MIN_HESSIAN = 1e-3  # with less, a Newton step is wild
SMOOTHING = 10.0  # added to H when ordering categories, so that a rare one is not extreme
FEW_ROWS = 10  # a category with fewer, and too few for a leaf, goes with the missing values
MANY_CELLS = 400_000  # a tally this large is worth waking other threads for
FINISHED, NEEDS_ROOM = -1, -2


def children_score(left: tuple, node: tuple, rules: Rules) -> float:
    """G_L^2 / (H_L + lambda) + G_R^2 / (H_R + lambda), from pairs of sums; 0 if barred."""
    g_left, h_left, n_left = read_pair(left[0], left[1], rules.units)
    g_right, h_right, n_right = read_pair(node[0] - left[0], node[1] - left[1], rules.units)
    barred = (min(n_left, n_right) < rules.min_samples_leaf) | (min(h_left, h_right) < MIN_HESSIAN)
    h_left, h_right = h_left + rules.l2, h_right + rules.l2
    return 0.0 if barred else (g_left**2 * h_right + g_right**2 * h_left) / (h_left * h_right)


def best_bin(j: int, g: Array, h: Array, node: np.record, rules: Rules, scores: Array) -> None:
    """Offer the node the best cut of feature j's running totals. The last bin is "missing"."""
    total, has_missing = (g[-1], h[-1]), h[-1] > h[-2]
    for missing_left in range(1 + has_missing):
        more_g, more_h, highest = missing_left * (g[-1] - g[-2]), missing_left * (h[-1] - h[-2]), 0
        # No bin depends on another, so the processor scores several with each instruction.
        for b in range(len(g) - 1):
            scores[b] = children_score((g[b] + more_g, h[b] + more_h), total, rules)
            highest = max(highest, as_bits(scores[b]))
        cut = first_best(scores, highest, node)
        if cut >= 0:
            adopt(node, j, scores[cut], float(cut), 0.0, (has_missing, missing_left == 1))


def in_bin(totals: Array, b: int) -> int:
    """Undo the running total."""
    return totals[b] - totals[b - 1] if b else totals[0]


def regroup_categories(g: Array, h: Array, rules: Rules, bench: Bench) -> int:
    """Make new running totals with the categories in the order of G / H. Return how many bins.

    The categories go to `bench.keys`, and the totals to `bench.ordered` and `bench.spare`.
    """
    n_kept = 0
    for code in range(len(g) - 1):
        own_g, own_h, count = read_pair(in_bin(g, code), in_bin(h, code), rules.units)
        bench.gains[n_kept], bench.keys[n_kept] = own_g / (own_h + SMOOTHING), code
        n_kept += int(count >= min(FEW_ROWS, rules.min_samples_leaf))
    sort_by_score(n_kept, bench)
    new_g, new_h, sum_g, sum_h = bench.ordered, bench.spare, 0, 0
    for i in range(n_kept):
        code = position_of(bench.spare[i])
        sum_g, sum_h = sum_g + in_bin(g, code), sum_h + in_bin(h, code)
        bench.keys[i], new_g[i], new_h[i] = make_key(code, i), sum_g, sum_h
    new_g[n_kept], new_h[n_kept] = g[-1], h[-1]
    return n_kept + 1


def find_split(sums: Array, node: np.record, rules: Rules, bench: Bench, sapling: Sapling) -> None:
    """Give the node the question with the highest score, if that beats `node.gain`."""
    for j, is_categorical in enumerate(sapling.table.is_categorical):
        start, stop = sapling.table.starts[j], sapling.table.starts[j + 1]
        g, h = sums[0, start:stop], sums[1, start:stop]
        if is_categorical:
            n_bins = regroup_categories(g, h, rules, bench)
            g, h = bench.ordered[:n_bins], bench.spare[:n_bins]
        if len(g) > 1:
            best_bin(j, g, h, node, rules, bench.gains)
        if node.feature == j and is_categorical:
            # Unlisted categories go with the missing values, or else to the heavier side.
            keys, cut, count_bits = bench.keys[: len(g) - 1], int(node.cut), rules.units[2]
            left_is_heavier = 2 * (h[cut] >> count_bits) > h[-1] >> count_bits
            list_after = node.missing_left if node.saw_missing else left_is_heavier
            list_categories(keys[cut + 1 :] if list_after else keys[: cut + 1], node, sapling)
        elif node.feature == j:
            node.threshold = sapling.table.levels[start + int(node.cut)]


def examine(index: int, pool: Array, rules: Rules, bench: Bench, sapling: Sapling) -> None:
    """Give a new leaf its Newton step and, unless a stopping rule applies, propose its split."""
    node, last = sapling.nodes[index], sapling.table.missing[0]
    g, h, count = read_pair(pool[node.slot, 0, last], pool[node.slot, 1, last], rules.units)
    node.weight, node.impurity, sapling.values[index, 0, 0] = h, 0.0, -g / (h + rules.l2 + 1e-15)
    is_full = sapling.progress[0].n_nodes == len(sapling.nodes)
    if not is_full and count >= 2 * rules.min_samples_leaf and node.depth < rules.max_depth:
        own_score = g**2 / (h + rules.l2 + 1e-300)
        node.gain = own_score * (1 + 1e-9)  # a split must gain more than rounding error
        find_split(pool[node.slot], node, rules, bench, sapling)
        if node.feature >= 0:
            propose(sapling, index, node.gain - own_score if rules.best_first else node.slot)


@kernel
def grow(stock: tuple, rules: Rules, bench: Bench, sapling: Sapling, tallied: int) -> int:
    """Grow until FINISHED or NEEDS_ROOM, or return a large node for threads to tally.

    The next call names that node as `tallied`.
    """
    (weight, pairs, tallies, pool), nodes, progress = stock, sapling.nodes, sapling.progress[0]
    if progress.n_nodes == 0:
        plant(weight, sapling)
    while has_room(sapling):
        last, table = progress.n_nodes - 1, sapling.table
        smaller = last - int(last > 0 and nodes[last - 1].count <= nodes[last].count)
        node, parent_slot = nodes[smaller], nodes[smaller].slot
        if node.count * len(table.codes) < MANY_CELLS:
            tally_rows(table, sapling.rows[node.start :][: node.count], pairs, tallies, 1, 0)
        elif smaller != tallied:
            return smaller
        # Without a limit on leaves the smaller child is finished first, so its slot comes free.
        node.slot = progress.n_slots if rules.best_first or last == 0 else parent_slot + 1
        accumulate(table.starts, tallies, pool[node.slot])
        if last > 0:
            subtract(pool[parent_slot], pool[node.slot])
        for index in range(max(0, last - 1), last + 1):
            examine(index, pool, rules, bench, sapling)
        progress.n_slots += int(node.feature >= 0)  # a leaf with no question needs no histogram
        if not split_next(sapling):
            return FINISHED
    return NEEDS_ROOM


@kernel
def add_leaf_steps(steps: Array, sapling: Sapling, raw: Array) -> None:
    """Add the tree just grown to the training rows' output. Each leaf still has its rows."""
    for index, change in enumerate(steps):
        node = sapling.nodes[index]
        for i in range(node.count if node.left < 0 else 0):
            raw[sapling.rows[unsigned(node.start + i)]] += change


class HistGrower:
    """Grows trees on one binned table, one after another, in the same scratch memory."""

    def __init__(self, rules: Rules, bench: Bench, sapling: Sapling, l2: float) -> None:
        self.rules, self.bench, self.sapling = rules._replace(l2=l2), bench, sapling
        # Finishing the smaller child first halves the rows with each slot, so 32 are enough.
        n_slots, n_bins = len(sapling.heap) if rules.best_first else 32, len(sapling.table.levels)
        self.pairs, self.tallies = np.empty(len(sapling.rows), PAIR), np.zeros(n_bins, PAIR)
        self.pool = np.empty((n_slots, 2, n_bins), dtype=np.int64)

    def grow(self, g: Array, h: Array, weight: Array, n_jobs: int) -> tree.Tree:
        """One tree of Newton steps. Threads share out the features of each large tally."""
        rules = self.rules._replace(units=to_integers(g, h, weight, self.pairs))
        stock, index = (weight, self.pairs, self.tallies, self.pool), NEEDS_ROOM
        while (index := grow(stock, rules, self.bench, self.sapling, index)) != FINISHED:
            self.sapling = self.sapling.with_room()
            if index != NEEDS_ROOM:
                node, table = self.sapling.nodes[index], self.sapling.table
                job = table, self.sapling.rows[node.start :][: node.count], self.pairs, self.tallies
                threads.in_threads(partial(tally_rows, *job, n_jobs), range(n_jobs), n_jobs)
        return self.sapling.harvest()
