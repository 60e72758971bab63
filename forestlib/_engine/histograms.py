"""Making and keeping the histograms of a growing tree.

A histogram holds running totals: bin b has the sums of bins 0 to b. That is the left child of a
split after b, so a search has no adding left to do. The totals are whole numbers of a unit that is
a power of two, so a sibling found by subtraction has no rounding error.
"""

from typing import NamedTuple

import numpy as np

from forestlib._engine.bins import Bins, Digit
from forestlib._engine.jit import Array, dtype_of, step, unsigned
from forestlib._engine.keys import N_BUCKETS, bit_length
from forestlib._engine.searching import as_bits, count_below, from_bits
from forestlib._engine.shards import Job, Shards
from forestlib.growth.newton import Histogram, Sums, minus

EXACT_BITS = 50  # sums this long, of either sign, fit in the low bits of LARGE
LARGE = 1.5 * 2.0**52
LARGE_BITS = as_bits(LARGE)
FEW_BINS = 64  # scoring them all is quicker than looking for those that matter
NO_SUMS = Sums(0.0, 0.0, 0.0)


class Holding:
    """What a node of a Newton tree holds besides its question."""

    slot: int  # of its histogram
    G: float
    H: float
    lowest: float
    highest: float


class Pool(NamedTuple):
    histograms: Array
    holdings: Array
    free_slots: Array  # a stack, whose height is its last entry
    # Scratch space for one feature:
    gains: Array
    folded: Array
    regrouped: Array
    category_keys: Array
    buckets: Array
    goes_left: Array


def new_pool(bins: Bins, n_slots: int, max_nodes: int) -> Pool:
    most_bins = np.diff(bins.starts).max()
    return Pool(
        histograms=np.empty((n_slots, 3, len(bins.edges))),
        holdings=np.empty(max_nodes, dtype=dtype_of(Holding)),
        free_slots=np.empty(n_slots + 1, dtype=np.int64),
        gains=np.empty(most_bins),
        folded=np.empty(2 * most_bins, dtype=np.int64),
        regrouped=np.empty((3, most_bins)),
        category_keys=np.empty((3, most_bins), dtype=np.int64),
        buckets=np.empty(N_BUCKETS, dtype=np.uint32),
        goes_left=np.empty((len(bins.codes), bins.n_categories.max()), dtype=np.bool_),
    )


def choose_units(job: Array, total_gradient: float, total_hessian: float, n_rows: int) -> None:
    """Make the integer units as fine as they can be, without any sum growing too long."""
    count_bits = bit_length(n_rows)
    hessian_bits = min(EXACT_BITS, 62 - count_bits)
    job["count_bits"] = count_bits
    job["per_gradient"] = 2.0 ** (EXACT_BITS - bit_length(total_gradient + 1e-250))
    job["per_hessian"] = 2.0 ** (hessian_bits - bit_length(total_hessian + 1e-250))


@step
def free_all_slots(pool: Pool) -> None:
    n_slots = len(pool.histograms)
    for place in range(n_slots):
        pool.free_slots[place] = n_slots - 1 - place
    pool.free_slots[-1] = n_slots


@step
def take_slot(pool: Pool) -> int:
    pool.free_slots[-1] -= 1
    return pool.free_slots[pool.free_slots[-1]]


@step
def free_slot(pool: Pool, slot: int) -> None:
    pool.free_slots[pool.free_slots[-1]] = slot
    pool.free_slots[-1] += 1


@step
def as_histogram(sums: Array) -> Histogram:
    return Histogram(sums[0], sums[1], sums[2])


@step
def histogram_of(node: int, pool: Pool) -> Histogram:
    return as_histogram(pool.histograms[pool.holdings[node].slot])


@step
def part_of(histogram: Histogram, start: int, stop: int) -> Histogram:
    return Histogram(histogram.G[start:stop], histogram.H[start:stop], histogram.n_rows[start:stop])


@step
def up_to_bin(histogram: Histogram, b: int) -> Sums:
    place = unsigned(b)
    return Sums(histogram.G[place], histogram.H[place], histogram.n_rows[place])


@step
def in_bin(histogram: Histogram, b: int) -> Sums:
    """Undo the running total."""
    before = up_to_bin(histogram, b - 1) if b > 0 else NO_SUMS
    return minus(up_to_bin(histogram, b), before)


@step
def roomy_cuts(histogram: Histogram, extra: Sums, total: Sums, min_rows: int) -> tuple[int, int]:
    """A range of bins that has every cut with enough rows on each side, if `extra` goes left."""
    if len(histogram.G) <= FEW_BINS:
        return 0, len(histogram.G) - 1
    first = count_below(histogram.n_rows, min_rows - extra.n_rows)
    stop = count_below(histogram.n_rows, total.n_rows - extra.n_rows - min_rows + 1)
    return first, stop


@step
def set_bin(histogram: Histogram, b: int, sums: Sums) -> None:
    place = unsigned(b)
    histogram.G[place] = sums.G
    histogram.H[place] = sums.H
    histogram.n_rows[place] = sums.n_rows


@step
def merge_shards(shards: Shards) -> None:
    """Add every shard's tallies to those of the first."""
    merged = shards.tallies[0]
    for shard in range(1, len(shards.tallies)):
        for bundle in range(len(merged)):
            total = merged[bundle]
            part = shards.tallies[shard, bundle]
            for i in range(2 * shards.bins.n_cells[bundle]):
                total[i] += part[i]


@step
def fold_digit(digit: Digit, cells: Array, own: Array) -> None:
    """Add up the cells by their highest digit into `own`, and by their other digits in place."""
    width = 2 * digit.unit
    for code in range(digit.n_codes):
        with_code = cells[code * width :]
        gradient = 0
        hessian_and_count = 0
        for cell in range(digit.unit):
            gradient += with_code[2 * cell]
            hessian_and_count += with_code[2 * cell + 1]
        own[2 * code] = gradient
        own[2 * code + 1] = hessian_and_count
        if code > 0:
            for i in range(width):
                cells[i] += with_code[i]


@step
def as_float(whole: int) -> float:
    """Write a whole number into the low bits of a large float, and take the large float away.

    Every processor can do several of these at once, which is not so of a plain conversion.
    """
    return from_bits(whole + LARGE_BITS) - LARGE


@step
def accumulate(cells: Array, n_codes: int, job: Job, histogram: Histogram) -> None:
    """From one feature's pairs of integers to its running totals."""
    gradient = 0
    hessian_and_count = 0
    for b in range(n_codes):
        gradient += cells[2 * b]
        hessian_and_count += cells[2 * b + 1]
        cells[2 * b] = gradient
        cells[2 * b + 1] = hessian_and_count

    gradient_unit = 1 / job.per_gradient
    hessian_unit = 1 / job.per_hessian
    count_bits = job.count_bits
    for b in range(n_codes):
        G = as_float(cells[2 * b]) * gradient_unit
        H = as_float(cells[2 * b + 1] >> count_bits) * hessian_unit
        n_rows = as_float(cells[2 * b + 1] & (1 << count_bits) - 1)
        set_bin(histogram, b, Sums(G, H, n_rows))
    if n_codes < len(histogram.G):  # no training row lacks this feature
        set_bin(histogram, n_codes, up_to_bin(histogram, n_codes - 1))


@step
def read_tallies(shards: Shards, histogram: Histogram, pool: Pool) -> None:
    """Fill a histogram from the tallies of the latest job."""
    bins = shards.bins
    merge_shards(shards)
    for digit in bins.digits:
        cells = shards.tallies[0, digit.bundle]
        if digit.unit > 1:
            fold_digit(digit, cells, pool.folded)
            cells = pool.folded
        own_bins = part_of(histogram, bins.starts[digit.feature], bins.starts[digit.feature + 1])
        accumulate(cells, digit.n_codes, shards.job[0], own_bins)
