"""Histograms: for every bin of every feature, the sums of g and h and the number of rows.

Each number becomes one of at most 255 bins, whose level is its upper edge: the threshold of a
split just after it. Rows are tallied as integers, in units small enough to lose nothing that
matters. Such sums are exact in any order, so a sibling found by subtraction has no rounding
error. A row's count rides in the low bits of its h, which saves a third of the additions:

    pair = [ g ]  [ h | count ]
"""

import numpy as np

from forestlib._engine.jit import Array, kernel, record, unsigned
from forestlib._engine.threads import in_threads
from forestlib.coding import Coded, coded, count_below, midpoint
from forestlib.ordering import bit_length

GROUP = 4  # this many features are tallied together, as their bins fit in the fastest cache
PAIR = record(gradient=np.int64, hessian_and_count=np.int64)


@kernel
def place_edges(values: Array, counts: Array, crowded: float, edges: Array) -> int:
    """Give bins about equally many rows, and a `crowded` value a bin to itself. Count the edges."""
    n_edges, in_bin, to_place = 0, 0.0, counts.sum()
    for i in range(len(values) - 1):
        in_bin += counts[i]
        is_full = in_bin * (len(edges) + 1 - n_edges) >= to_place
        if n_edges < len(edges) and (is_full or max(counts[i], counts[i + 1]) >= crowded):
            edges[n_edges] = midpoint(values[i], values[i + 1])
            n_edges, in_bin, to_place = n_edges + 1, 0.0, to_place - in_bin
    return n_edges


def bin_levels(column: Array, names: Array | None, max_bins: int) -> Array:
    """The bins' upper edges. The last bin of values, and the bin of missing cells, have none."""
    if names is not None:
        return np.append(np.arange(len(names) - 1) + 0.5, [np.inf, np.inf])
    values, repeats = np.unique(column[~np.isnan(column)], return_counts=True)
    counts, edges = repeats.astype(np.float64), np.empty(max_bins - 1)
    crowded = 0.0 if len(values) <= max_bins else np.inf
    # A very common value, such as zero, can fill only one bin: count it for no more than that.
    while crowded and counts.max() > 1.01 * counts.sum() / max_bins:
        counts = np.minimum(counts, crowded := counts.sum() / max_bins)
    return np.append(edges[: place_edges(values, counts, crowded, edges)], [np.inf, np.inf])


@kernel
def assign_bins(X: Array, j: int, levels: Array, codes: Array) -> None:
    for row in range(len(X)):
        codes[row] = len(levels) - 1 if np.isnan(X[row, j]) else count_below(levels, X[row, j])


def bin_features(X: Array, names: list, bins: int, n_jobs: int) -> Coded:
    """Code each value by its bin. A numeric feature gets at most this many `bins`."""
    levels = in_threads(lambda j: bin_levels(X[:, j], names[j], bins), range(len(names)), n_jobs)
    codes = np.empty(X.T.shape, np.uint8 if max(map(len, levels)) <= 256 else np.uint32)
    in_threads(lambda j: assign_bins(X, j, levels[j], codes[j]), range(len(names)), n_jobs)
    return coded(codes, levels, names)


@kernel
def to_integers(g: Array, h: Array, weight: Array, pairs: Array) -> tuple[float, float, int]:
    """Fill `pairs`. Return the units of g and h, and the bits that a count takes."""
    total_g = total_h = 1e-250
    for row in range(len(pairs)):
        total_g, total_h = total_g + abs(g[row] * weight[row]), total_h + h[row] * weight[row]
    count_bits = bit_length(len(pairs))
    per_g, per_h = 2.0**61 / total_g, 2.0 ** (61 - count_bits) / total_h  # no sum can overflow
    for row in range(len(pairs)):
        pairs[row].gradient = int(g[row] * weight[row] * per_g)
        pairs[row].hessian_and_count = int(h[row] * weight[row] * per_h + 0.5) << count_bits | 1
    return 1 / per_g, 1 / per_h, count_bits


def read_pair(gradient: int, packed: int, units: tuple) -> tuple[float, float, int]:
    """G, H and the number of rows."""
    return gradient * units[0], (packed >> units[2]) * units[1], packed & (1 << units[2]) - 1


@kernel
def tally_rows(table: Coded, rows: Array, pairs: Array, tallies: Array, n: int, k: int) -> None:
    """Add each row's pair to its bin of each feature. Of n threads, this is number k.

    Most of a large fit is spent here.
    """
    for j in range(k * GROUP, len(table.codes), n * GROUP):
        codes, starts, width = table.codes[j:], table.starts[j:], len(table.codes) - j
        # The four features of the group. A tuple stays in registers.
        first = starts[0], starts[1], starts[min(2, width)], starts[min(3, width)]
        for i in range(len(rows)):
            row = rows[i]
            gradient, hessian_and_count = pairs[row].gradient, pairs[row].hessian_and_count
            for place in range(GROUP):
                if place < width:
                    cell = tallies[unsigned(first[place] + codes[place, row])]
                    cell.gradient += gradient
                    cell.hessian_and_count += hessian_and_count


def accumulate(starts: Array, tallies: Array, histogram: Array) -> None:
    """Move the tallies into a histogram of running totals: bin b holds the sum of bins 0 to b.

    That is the left child of a split after b, so the search has no adding left to do.
    """
    for feature in range(len(starts) - 1):
        g = packed = np.int64(0)
        for cell in range(unsigned(starts[feature]), unsigned(starts[feature + 1])):
            g, packed = g + tallies[cell].gradient, packed + tallies[cell].hessian_and_count
            histogram[0, cell], histogram[1, cell] = g, packed
    tallies.view(np.int64).fill(0)


def subtract(parent: Array, child: Array) -> None:
    """Turn a parent's histogram into that of its other child, without reading a single row."""
    for part in range(2):
        for cell in range(parent.shape[1]):
            parent[part, cell] -= child[part, cell]
