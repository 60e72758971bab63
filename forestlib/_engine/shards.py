"""All that histogram boosting does row by row, with the rows dealt out in one shard to a thread.

Rows are tallied as integers, in units small enough to lose nothing that matters. Such sums are
exact in any order, so the model does not depend on the number of shards. A row's count rides in
the low bits of its h, so that one addition tallies all three:

    pair = [ g ]  [ h | count ]

The thread that grows the tree posts one job after another. A helper does each job for its own
shard, and the grower does it for any shard that no helper has claimed. A late helper therefore
holds nobody up.
"""

from typing import NamedTuple

import numpy as np

from forestlib._engine.bins import GROUP, Bins
from forestlib._engine.instructions import add_pair, raise_shared, read_shared
from forestlib._engine.jit import IS_COMPILED, Array, dtype_of, long_step, step, unsigned, wide
from forestlib._engine.partition import Partitioner, Question, partition

# The kinds of job.
TALLY_ROOT, SPLIT, ADD_STEPS = range(3)
NO_NODE = -1
# The signals between threads. Each has a line of the cache to itself.
LINE = 16
POSTED = 0
DISMISSED = LINE
PATIENCE = 2_000_000  # looks at the signals, about a millisecond, before a helper gives up
ROWS_PER_SHARD = 10_000  # with fewer, sharing a job costs more than it saves
ROWS_AT_ONCE = 4096  # their pairs stay in the cache from one group of bundles to the next


class Job:
    kind: int
    # To tally the root: what one g and one h are in integer units.
    per_gradient: float
    per_hessian: float
    count_bits: int
    # To split:
    parent: int
    left: int
    to_tally: int  # one of the children, or NO_NODE
    feature: int
    cut: float
    missing_left: bool
    n_categories: int
    # To add the leaves' steps to the rows' outputs:
    n_nodes: int


class Stretch:
    """Where a node's rows are, among those of one shard."""

    start: int
    stop: int
    is_leaf: bool


class Gradients(NamedTuple):
    """For each training row: its weighted g and h, and the model's output so far."""

    g: Array
    h: Array
    raw: Array


class Shards(NamedTuple):
    bins: Bins
    bounds: Array  # shard s has the rows from bounds[s] up to bounds[s + 1]
    rows: Array
    spare: Array
    marks: Array
    stretches: Array  # stretches[shard, node]
    pairs: Array
    tallies: Array  # tallies[shard, bundle] holds a pair for each cell
    job: Array
    categories: Array  # that go left in the job's split
    steps: Array  # for each node
    signals: Array


def shards_for(n_rows: int, n_threads: int) -> int:
    """How many shards are worth having. Uncompiled threads could not run side by side."""
    return max(1, min(n_threads, n_rows // ROWS_PER_SHARD)) if IS_COMPILED else 1


def new_shards(bins: Bins, n_shards: int, max_nodes: int) -> Shards:
    n_rows = bins.codes.shape[1]
    most_categories = bins.n_categories.max()
    # Bundles exactly 4,096 bytes apart would look alike to the processor, and wait for each other.
    n_cells = bins.n_cells.max() + 4
    return Shards(
        bins=bins,
        bounds=np.arange(n_shards + 1) * n_rows // n_shards,
        rows=np.empty(n_rows, dtype=np.uint32),
        spare=np.empty(n_rows, dtype=np.uint32),
        marks=np.zeros((n_shards, most_categories + 1), dtype=np.bool_),
        stretches=np.empty((n_shards, max_nodes), dtype=dtype_of(Stretch)),
        pairs=np.empty((n_rows, 2), dtype=np.int64),
        tallies=np.empty((n_shards, len(bins.n_cells), 2 * n_cells), dtype=np.int64),
        job=np.zeros(1, dtype=dtype_of(Job)),
        categories=np.empty(most_categories, dtype=np.int32),
        steps=np.empty(max_nodes),
        signals=np.zeros(2 * LINE * (n_shards + 1), dtype=np.int64),
    )


@step
def give_rows(shards: Shards, shard: int, node: int, start: int, stop: int) -> None:
    stretch = shards.stretches[shard, node]
    stretch.start = start
    stretch.stop = stop
    stretch.is_leaf = True


@step
def start_tree(shards: Shards, shard: int, gradients: Gradients) -> None:
    """Turn the rows' g and h into pairs of integers, and give them all to the root."""
    job = shards.job[0]
    per_gradient = job.per_gradient
    per_hessian = job.per_hessian
    count_bits = job.count_bits
    start = shards.bounds[shard]
    stop = shards.bounds[shard + 1]
    for row in range(unsigned(start), unsigned(stop)):
        shards.rows[row] = row
        shards.pairs[row, 0] = int(gradients.g[row] * per_gradient)
        shards.pairs[row, 1] = int(gradients.h[row] * per_hessian + 0.5) << count_bits | 1
    give_rows(shards, shard, 0, start, stop)


@step
def split_rows(shards: Shards, shard: int) -> None:
    job = shards.job[0]
    bins = shards.bins
    missing = bins.starts[job.feature + 1] - bins.starts[job.feature] - 1
    categories = shards.categories[: job.n_categories]
    question = Question(job.cut, float(missing), job.missing_left, categories)
    partitioner = Partitioner(
        shards.rows, shards.spare[shards.bounds[shard] :], shards.marks[shard]
    )
    parent = shards.stretches[shard, job.parent]
    rows = shards.rows[parent.start : parent.stop]
    n_left = partition(rows, bins.codes[job.feature], question, partitioner)
    parent.is_leaf = False
    give_rows(shards, shard, job.left, parent.start, parent.start + n_left)
    give_rows(shards, shard, job.left + 1, parent.start + n_left, parent.stop)


@step
def tally_group(rows: Array, pairs: Array, codes: Array, tallies: Array) -> None:
    """Add each row's pair to its cell of up to GROUP bundles. Most of a large fit is spent here."""
    for i in range(len(rows)):
        row = rows[i]
        gradient = pairs[row, 0]
        hessian_and_count = pairs[row, 1]
        for place in range(GROUP):
            if place < len(tallies):
                add_pair(tallies[place], 2 * wide(codes[row, place]), gradient, hessian_and_count)


@step
def tally_rows(shards: Shards, shard: int, node: int) -> None:
    tallies = shards.tallies[shard]
    for bundle in range(len(tallies)):
        tallies[bundle, : 2 * shards.bins.n_cells[bundle]].fill(0)
    stretch = shards.stretches[shard, node]
    rows = shards.rows[stretch.start : stretch.stop]
    for start in range(0, len(rows), ROWS_AT_ONCE):
        some_rows = rows[start : start + ROWS_AT_ONCE]
        for group in range(len(shards.bins.bundled)):
            own_tallies = tallies[group * GROUP : (group + 1) * GROUP]
            tally_group(some_rows, shards.pairs, shards.bins.bundled[group], own_tallies)


@step
def add_steps(shards: Shards, shard: int, raw: Array) -> None:
    """Add the finished tree to the training rows' output. Each leaf still has its rows."""
    for node in range(shards.job[0].n_nodes):
        stretch = shards.stretches[shard, node]
        if stretch.is_leaf:
            change = shards.steps[node]
            rows = shards.rows[stretch.start : stretch.stop]
            for i in range(len(rows)):
                raw[rows[i]] += change


@step
def claim_signal(shard: int) -> int:
    return 2 * LINE * (shard + 1)


@step
def done_signal(shard: int) -> int:
    return claim_signal(shard) + LINE


@long_step
def do_job(shards: Shards, shard: int, gradients: Gradients) -> None:
    """Do the posted job for one shard, unless another thread has claimed it."""
    posted = read_shared(shards.signals, POSTED)
    if raise_shared(shards.signals, claim_signal(shard), posted) >= posted:
        return
    job = shards.job[0]
    if job.kind == TALLY_ROOT:
        start_tree(shards, shard, gradients)
    elif job.kind == SPLIT:
        split_rows(shards, shard)
    else:
        add_steps(shards, shard, gradients.raw)
    if job.to_tally != NO_NODE:
        tally_rows(shards, shard, job.to_tally)
    raise_shared(shards.signals, done_signal(shard), posted)


@step
def run_job(shards: Shards, gradients: Gradients) -> None:
    """Post `shards.job`, and return when it has been done for every shard."""
    posted = shards.signals[POSTED] + 1
    raise_shared(shards.signals, POSTED, posted)
    for shard in range(len(shards.tallies)):
        do_job(shards, shard, gradients)
    for shard in range(len(shards.tallies)):
        while read_shared(shards.signals, done_signal(shard)) < posted:
            pass


@step
def help_with(shards: Shards, shard: int, gradients: Gradients) -> None:
    """Do one shard's part of each job, until dismissed or until no job has come for a while."""
    n_looks = 0
    while n_looks < PATIENCE and read_shared(shards.signals, DISMISSED) == 0:
        n_looks += 1
        if read_shared(shards.signals, claim_signal(shard)) < read_shared(shards.signals, POSTED):
            do_job(shards, shard, gradients)
            n_looks = 0
