"""Each feature as at most 255 bins, made once for a whole fit.

A bin's edge is its upper one: the threshold of a split just after it. A category has a bin to
itself, and missing cells have the last bin.

Features with few bins are *bundled*, as the digits of one code. Two features of 16 bins are then
tallied with one addition a row, and told apart afterwards.
"""

from typing import NamedTuple

import numpy as np

from forestlib._engine.coding import count_categories
from forestlib._engine.jit import Array, dtype_of, kernel, read_only, unsigned
from forestlib._engine.threads import in_threads
from forestlib.growth.thresholds import midpoint

GROUP = 8  # this many bundles are tallied together, as their cells fit in the fastest cache
BYTE = 256
BLOCK = 512
MANY_ROWS = 10_000  # with fewer, binning is mostly Python, which threads cannot share
ROWS_PER_CELL = 32  # with fewer, telling a bundle's features apart costs more than it saves


class Digit:
    """A feature's place in a bundle. The bundle's higher digits are listed first."""

    feature: int
    bundle: int
    n_codes: int
    unit: int  # what a code of 1 adds to the bundle's code


class Bins(NamedTuple):
    codes: Array  # codes[feature, row]
    starts: Array  # feature j has the bins from starts[j] up to starts[j + 1]
    edges: Array
    n_categories: Array
    bundled: Array  # bundled[group, row, place] is the code of bundle GROUP * group + place
    digits: Array
    n_cells: Array  # in each bundle


@kernel
def place_edges(values: Array, counts: Array, crowded: float, edges: Array) -> int:
    """Give bins about equally many rows, and a `crowded` value a bin to itself. Count the edges."""
    n_edges = 0
    in_bin = 0.0
    to_place = counts.sum()
    for i in range(len(values) - 1):
        in_bin += counts[i]
        is_full = in_bin * (len(edges) + 1 - n_edges) >= to_place
        is_crowded = max(counts[i], counts[i + 1]) >= crowded
        if n_edges < len(edges) and (is_full or is_crowded):
            edges[n_edges] = midpoint(values[i], values[i + 1])
            n_edges += 1
            to_place -= in_bin
            in_bin = 0.0
    return n_edges


def bin_edges(column: Array, max_bins: int) -> Array:
    """The thresholds between the bins of a column of numbers."""
    values, repeats = np.unique(column[~np.isnan(column)], return_counts=True)
    counts = repeats.astype(np.float64)
    crowded = 0.0 if len(values) <= max_bins else np.inf
    # A very common value, such as zero, can fill only one bin: count it for no more than that.
    while crowded > 0 and counts.max() > 1.01 * counts.sum() / max_bins:
        crowded = counts.sum() / max_bins
        counts = np.minimum(counts, crowded)
    edges = np.empty(max_bins - 1)
    n_edges = place_edges(values, counts, crowded, edges)
    return edges[:n_edges]


@kernel
def assign_bins(column: Array, edges: Array, places: Array, codes: Array) -> bool:
    """Fill `codes`, and return whether any cell is missing.

    This is a binary search, in which a block of rows takes each step together. One row's steps
    wait for each other, but those of different rows overlap.
    """
    any_missing = False
    for start in range(0, len(column), len(places)):
        values = column[start : start + len(places)]
        places.fill(0)
        size = len(edges)
        while size > 1:
            half = size >> 1
            for i in range(len(values)):
                places[i] += half * (edges[unsigned(places[i] + half - 1)] < values[i])
            size -= half
        for i in range(len(values)):
            is_missing = np.isnan(values[i])
            codes[unsigned(start + i)] = len(edges) - 1 if is_missing else places[i]
            any_missing |= is_missing
    return any_missing


def plan_bundles(n_codes: Array, most_cells: int) -> list[list[int]]:
    """Fill each bundle with the feature of most codes that is left, then those of fewest."""
    waiting = np.argsort(n_codes, kind="stable").tolist()
    bundles = []
    while waiting:
        members = [waiting.pop()]
        n_cells = n_codes[members[0]]
        while waiting and n_cells * n_codes[waiting[0]] <= most_cells:
            n_cells *= n_codes[waiting[0]]
            members.insert(0, waiting.pop(0))
        bundles.append(members)
    return bundles


def bundle(codes: Array, n_codes: Array) -> tuple[Array, Array, Array]:
    """The bundled codes, the digits, and how many cells each bundle has."""
    n_rows = codes.shape[1]
    bundles = plan_bundles(n_codes, min(BYTE, n_rows // ROWS_PER_CELL))
    n_groups = (len(bundles) + GROUP - 1) // GROUP
    bundled = np.zeros((n_groups, n_rows, GROUP), dtype=codes.dtype)
    n_cells = np.array([n_codes[members].prod() for members in bundles])
    digits = []
    for number, members in enumerate(bundles):
        unit = int(n_cells[number])
        code = np.zeros(n_rows, dtype=codes.dtype)
        for feature in members:
            unit //= int(n_codes[feature])
            digits.append((feature, number, n_codes[feature], unit))
            if n_codes[feature] > 1:
                code += codes[feature] * unit
        bundled[number // GROUP, :, number % GROUP] = code
    return bundled, np.array(digits, dtype=dtype_of(Digit)), n_cells


def bin_features(X: Array, categories: list[Array | None], max_bins: int, n_jobs: int) -> Bins:
    """Code each value by its bin."""
    fits_byte = all(names is None or len(names) < BYTE for names in categories)
    codes = np.empty(X.T.shape, dtype=np.uint8 if fits_byte else np.uint32)
    n_codes = np.empty(len(categories), dtype=np.int64)

    def bin_feature(feature: int) -> Array:
        column = X[:, feature].copy()
        names = categories[feature]
        edges = bin_edges(column, max_bins) if names is None else np.arange(len(names) - 1) + 0.5
        # The last bin of values, and the bin of missing cells, have no edge.
        edges = np.append(edges, [np.inf, np.inf])
        any_missing = assign_bins(column, edges, np.empty(BLOCK, dtype=np.int64), codes[feature])
        n_codes[feature] = len(edges) if any_missing else len(edges) - 1
        return edges

    n_threads = n_jobs if len(X) > MANY_ROWS else 1
    edges = in_threads(bin_feature, range(len(categories)), n_threads)
    starts = np.cumsum([0, *map(len, edges)])
    parts = codes, starts, np.concatenate(edges), count_categories(categories)
    return Bins(*map(read_only, (*parts, *bundle(codes, n_codes))))
