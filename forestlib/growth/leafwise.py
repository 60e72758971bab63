"""Growing a tree from histograms, always splitting the leaf that gains most.

After a split, only the smaller child's rows are tallied. The larger child takes over its parent's
histogram, less the smaller's.
"""

from typing import NamedTuple

from forestlib._engine import threads
from forestlib._engine.bins import Bins
from forestlib._engine.growing_tree import (
    GrowingTree,
    can_split,
    finish,
    has_new_leaf,
    is_empty,
    is_full,
    next_new_leaf,
    next_to_split,
    resumed,
    should_pause,
    take_finished,
)
from forestlib._engine.histograms import Pool, choose_units, free_slot, histogram_of
from forestlib._engine.jit import kernel, step
from forestlib._engine.newton_bookkeeping import (
    add_root,
    bounds_of,
    fill_histogram,
    move_rows,
    propose,
    set_bounds,
    split_leaf,
    take_steps,
    total_of,
)
from forestlib._engine.randomness import generator
from forestlib._engine.shards import DISMISSED, NO_NODE, Gradients, Shards, help_with
from forestlib.growth.best_bin import NewtonNode, NewtonRules, best_newton_split
from forestlib.growth.monotonic import bounded_value, child_bounds
from forestlib.growth.newton import MIN_HESSIAN, subtract
from forestlib.growth.records import is_found
from forestlib.tree import Tree


@step
def must_stay_leaf(number: int, tree: GrowingTree, rules: NewtonRules, pool: Pool) -> bool:
    """The stopping rules."""
    is_deep = tree.growth[number].depth >= rules.max_depth
    total = total_of(number, tree, pool)
    is_small = total.n_rows < 2 * rules.min_samples_leaf or total.H < 2 * MIN_HESSIAN
    return is_deep or is_small or is_full(tree)


@step
def has_final_children(parent: int, tree: GrowingTree, rules: NewtonRules, pool: Pool) -> bool:
    left = int(tree.nodes[parent].left)
    return must_stay_leaf(left, tree, rules, pool) and must_stay_leaf(left + 1, tree, rules, pool)


@step
def examine(number: int, tree: GrowingTree, bins: Bins, rules: NewtonRules, pool: Pool) -> None:
    """Give a new leaf its Newton step and, unless a stopping rule applies, propose its split."""
    node = NewtonNode(number, total_of(number, tree, pool), bounds_of(number, pool))
    if node.total.H >= MIN_HESSIAN:
        tree.values.shares[number] = bounded_value(node.total, node.bounds, rules.l2)
    else:  # only a root can have so little, and its step would wreck every row's output
        tree.values.shares[number] = 0.0
    tree.nodes[number].weight = node.total.H
    tree.nodes[number].impurity = 0.0

    if not must_stay_leaf(number, tree, rules, pool):
        split = best_newton_split(node, bins, rules, pool)
        if is_found(split):
            propose(split, number, tree, bins, pool)
            return
    free_slot(pool, pool.holdings[number].slot)


@step
def bound_children(parent: int, tree: GrowingTree, rules: NewtonRules, pool: Pool) -> None:
    """Pass a node's bounds on, drawn tighter if its feature has a monotonic constraint."""
    bounds = bounds_of(parent, pool)
    left = int(tree.nodes[parent].left)
    left_value = bounded_value(total_of(left, tree, pool), bounds, rules.l2)
    right_value = bounded_value(total_of(left + 1, tree, pool), bounds, rules.l2)
    middle = (left_value + right_value) / 2
    direction = rules.directions[tree.nodes[parent].feature]
    set_bounds(left, child_bounds(bounds, middle, -direction), pool)
    set_bounds(left + 1, child_bounds(bounds, middle, direction), pool)


@step
def grow(
    tree: GrowingTree, shards: Shards, gradients: Gradients, rules: NewtonRules, pool: Pool
) -> bool:
    """Grow the tree for a while. Return whether it is finished."""
    while is_empty(tree) or has_new_leaf(tree) or can_split(tree):
        if should_pause(tree):
            return False
        if has_new_leaf(tree):
            examine(next_new_leaf(tree), tree, shards.bins, rules, pool)
            continue
        if is_empty(tree):
            parent = NO_NODE
            to_tally = add_root(tree, shards, pool)
        else:
            parent = next_to_split(tree)
            to_tally = split_leaf(parent, tree, shards, pool)
            bound_children(parent, tree, rules, pool)
            if has_final_children(parent, tree, rules, pool):
                to_tally = NO_NODE  # nobody would read their histograms
        move_rows(to_tally, shards, gradients)
        if to_tally != NO_NODE:
            histogram = fill_histogram(to_tally, shards, pool)
            if parent != NO_NODE:
                subtract(histogram_of(parent, pool), histogram)
    finish(tree)
    take_steps(tree, rules.learning_rate, shards, gradients)
    return True


@kernel
def take_part(
    shard: int,
    tree: GrowingTree,
    shards: Shards,
    gradients: Gradients,
    rules: NewtonRules,
    pool: Pool,
) -> bool:
    """The thread of shard 0 grows the tree, and the others help. Return whether it is done."""
    if shard == 0:
        return grow(tree, shards, gradients, rules, pool)
    help_with(shards, shard, gradients)
    return True


class HistogramGrower(NamedTuple):
    """Grows trees on one binned table, one after another, in the same scratch memory."""

    tree: GrowingTree
    shards: Shards
    rules: NewtonRules
    pool: Pool

    def grow(self, gradients: Gradients, total_g: float, total_h: float, seed: int) -> Tree:
        """One tree of Newton steps, which are added to ``gradients.raw``.

        The totals are those of the rows' |g| and h.
        """
        choose_units(self.shards.job, total_g, total_h, len(gradients.g))
        self.rules.rng[:] = generator(seed)
        self.rules.deck.sort()  # forget how the last tree shuffled it
        signals = self.shards.signals
        signals[DISMISSED] = 0

        def work(shard: int) -> GrowingTree:
            tree = self.tree
            try:
                while not take_part(shard, tree, self.shards, gradients, self.rules, self.pool):
                    tree = resumed(tree)
            finally:
                if shard == 0:
                    signals[DISMISSED] = 1
            return tree

        n_shards = len(self.shards.tallies)
        tree, *_ = threads.in_threads(work, range(n_shards), n_shards)
        return take_finished(tree, len(self.shards.bins.codes))
