"""The clerical work of growing a tree from histograms: posting jobs, and writing nodes."""

from forestlib._engine.bins import Bins
from forestlib._engine.growing_tree import (
    GrowingTree,
    add_children,
    add_leaf,
    set_categories,
    set_threshold,
    wait_to_split,
)
from forestlib._engine.histograms import (
    NO_SUMS,
    Pool,
    free_all_slots,
    histogram_of,
    in_bin,
    part_of,
    read_tallies,
    take_slot,
    up_to_bin,
)
from forestlib._engine.jit import step
from forestlib._engine.nodes import asks_about_categories, right_of
from forestlib._engine.shards import (
    ADD_STEPS,
    NO_NODE,
    SPLIT,
    TALLY_ROOT,
    Gradients,
    Shards,
    run_job,
)
from forestlib.growth.monotonic import UNBOUNDED, Bounds
from forestlib.growth.newton import Histogram, Sums, minus, plus
from forestlib.growth.records import Split


@step
def total_of(number: int, tree: GrowingTree, pool: Pool) -> Sums:
    holding = pool.holdings[number]
    return Sums(holding.G, holding.H, float(tree.nodes[number].count))


@step
def set_total(number: int, total: Sums, pool: Pool) -> None:
    pool.holdings[number].G = total.G
    pool.holdings[number].H = total.H


@step
def bounds_of(number: int, pool: Pool) -> Bounds:
    return Bounds(pool.holdings[number].lowest, pool.holdings[number].highest)


@step
def set_bounds(number: int, bounds: Bounds, pool: Pool) -> None:
    pool.holdings[number].lowest = bounds.lowest
    pool.holdings[number].highest = bounds.highest


@step
def move_rows(to_tally: int, shards: Shards, gradients: Gradients) -> None:
    """Carry out the job that has been prepared, and tally the rows of one new leaf, or of none."""
    shards.job[0].to_tally = to_tally
    run_job(shards, gradients)


@step
def fill_histogram(number: int, shards: Shards, pool: Pool) -> Histogram:
    """The histogram of the leaf that has just been tallied."""
    histogram = histogram_of(number, pool)
    read_tallies(shards, histogram, pool)
    if number == 0:  # any feature's last running total covers all the rows
        set_total(0, up_to_bin(histogram, shards.bins.starts[1] - 1), pool)
    return histogram


@step
def add_root(tree: GrowingTree, shards: Shards, pool: Pool) -> int:
    """Start a tree, and prepare the job that gives its root all the rows."""
    free_all_slots(pool)
    add_leaf(tree, 0, 0, len(shards.rows))
    set_bounds(0, UNBOUNDED, pool)
    pool.holdings[0].slot = take_slot(pool)
    shards.job[0].kind = TALLY_ROOT
    return 0


@step
def total_on_left(parent: int, tree: GrowingTree, bins: Bins, pool: Pool) -> Sums:
    node = tree.nodes[parent]
    start = bins.starts[node.feature]
    histogram = part_of(histogram_of(parent, pool), start, bins.starts[node.feature + 1])
    total = NO_SUMS
    if asks_about_categories(node):
        for category in tree.listed[node.listed_start : node.listed_stop]:
            total = plus(total, in_bin(histogram, category))
    else:
        total = up_to_bin(histogram, int(tree.growth[parent].cut))
        if node.missing_left:
            total = plus(total, in_bin(histogram, len(histogram.G) - 1))
    return total


@step
def split_leaf(parent: int, tree: GrowingTree, shards: Shards, pool: Pool) -> int:
    """Give a leaf children, and prepare the job that parts its rows. Return the smaller child."""
    node = tree.nodes[parent]
    left = total_on_left(parent, tree, shards.bins, pool)
    n_left = int(left.n_rows)
    add_children(tree, parent, n_left)
    set_total(node.left, left, pool)
    set_total(right_of(node), minus(total_of(parent, tree, pool), left), pool)
    tree.progress[0].n_cells += node.count * len(shards.bins.codes) // 8

    job = shards.job[0]
    job.kind = SPLIT
    job.parent = parent
    job.left = node.left
    job.feature = node.feature
    job.cut = tree.growth[parent].cut
    job.missing_left = node.missing_left
    job.n_categories = node.listed_stop - node.listed_start
    for place in range(job.n_categories):
        shards.categories[place] = tree.listed[node.listed_start + place]

    left_is_smaller = n_left <= node.count - n_left
    larger = right_of(node) if left_is_smaller else node.left
    smaller = node.left if left_is_smaller else right_of(node)
    pool.holdings[larger].slot = pool.holdings[parent].slot
    pool.holdings[smaller].slot = take_slot(pool)
    return int(smaller)


@step
def propose(split: Split, number: int, tree: GrowingTree, bins: Bins, pool: Pool) -> None:
    """Give a leaf its question, and let it wait its turn to be split."""
    n_categories = bins.n_categories[split.feature]
    if n_categories > 0:
        set_categories(tree, number, split, pool.goes_left[split.feature, :n_categories])
    else:
        set_threshold(tree, number, split, bins.edges[bins.starts[split.feature] + int(split.cut)])
    # Without a limit on leaves, taking the smallest first keeps few histograms waiting.
    priority = split.gain if tree.best_first else -float(tree.nodes[number].count)
    wait_to_split(tree, number, priority)


@step
def take_steps(tree: GrowingTree, rate: float, shards: Shards, gradients: Gradients) -> None:
    """Add `rate` times its leaf's value to each training row's output."""
    job = shards.job[0]
    job.kind = ADD_STEPS
    job.n_nodes = tree.progress[0].n_nodes
    for number in range(job.n_nodes):
        shards.steps[number] = rate * tree.values.shares[number]
    move_rows(NO_NODE, shards, gradients)
