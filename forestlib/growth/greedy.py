"""Growing a tree: examine each new leaf, split the most promising, and repeat."""

from typing import Any, NamedTuple

import numpy as np

from forestlib._engine.bookkeeping import (
    add_root,
    count_work,
    look_up_thresholds,
    prepare,
    propose,
    split_next,
)
from forestlib._engine.growing_tree import (
    GrowingTree,
    can_split,
    finish,
    has_new_leaf,
    is_empty,
    next_new_leaf,
    resumed,
    should_pause,
    take_finished,
)
from forestlib._engine.jit import Array, kernel, read_only, step
from forestlib._engine.partition import Partitioner
from forestlib._engine.randomness import generator
from forestlib._engine.scratch import Splitter
from forestlib._engine.summaries import Target, open_node
from forestlib.growth.records import OpenNode, Rules
from forestlib.growth.splitters import best_split
from forestlib.growth.stopping import gains_enough, should_stop
from forestlib.tree import Tree


@step
def examine(node: OpenNode, tree: GrowingTree, splitter: Splitter, rules: Rules) -> None:
    """Unless a stopping rule applies, propose the best split of a new leaf."""
    if should_stop(node, rules):
        return
    prepare(splitter, node)
    split = best_split(node, splitter, rules.max_features)
    count_work(node, rules.max_features, tree)
    if gains_enough(split, node, rules):
        propose(split, node, tree, splitter)


@kernel
def grow(
    tree: GrowingTree,
    target: Target,
    partitioner: Partitioner,
    splitter: Splitter,
    rules: Rules,
) -> bool:
    """Grow the tree for a while. Return whether it is finished."""
    if is_empty(tree):
        add_root(tree, target.weight, partitioner, splitter)
    while has_new_leaf(tree) or can_split(tree):
        if should_pause(tree):
            return False
        if has_new_leaf(tree):
            number = next_new_leaf(tree)
            node = open_node(number, partitioner.rows, target, tree, splitter)
            examine(node, tree, splitter, rules)
        else:
            split_next(tree, partitioner, splitter)
    look_up_thresholds(tree, splitter)
    finish(tree)
    return True


class Grower(NamedTuple):
    """Grows trees on one coded table, one after another, in the same scratch memory."""

    tree: GrowingTree
    partitioner: Partitioner
    splitter: Splitter
    rules: Rules

    def grow(self, y: Array, weight: Array, seed: Any) -> Tree:
        """One tree for these numbers, or indices of classes."""
        target = Target(read_only(y.astype(np.float64, copy=False)), read_only(weight))
        self.splitter.rng[:] = generator(seed)
        tree = self.tree
        while not grow(tree, target, self.partitioner, self.splitter, self.rules):
            tree = resumed(tree)
        return take_finished(tree, self.splitter.n_features)
