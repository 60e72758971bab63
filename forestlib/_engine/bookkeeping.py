"""The clerical work of growing an exact tree: writing questions into nodes, and moving rows."""

import numpy as np

from forestlib._engine.columns import column_for, note_places, value_of_code
from forestlib._engine.growing_tree import (
    GrowingTree,
    add_children,
    add_leaf,
    next_to_split,
    set_categories,
    set_threshold,
    wait_to_split,
)
from forestlib._engine.jit import Array, step, step_by_kind, wide
from forestlib._engine.node_values import copy_items, flag_random_subset
from forestlib._engine.partition import Partitioner, partition, question_of
from forestlib._engine.scratch import BestSplitter, RandomSplitter, Splitter
from forestlib.growth.records import LARGEST, OpenNode, Split
from forestlib.growth.thresholds import midpoint


@step
def add_root(
    tree: GrowingTree, weight: Array, partitioner: Partitioner, splitter: Splitter
) -> None:
    """Give the root the rows that have weight. The others might as well have been deleted."""
    n_rows = 0
    for row in range(len(weight)):
        partitioner.rows[n_rows] = row
        n_rows += int(weight[row] > 0)
    note_places(splitter.table.columns, 0, partitioner.rows[:n_rows], True)
    add_leaf(tree, 0, 0, n_rows)
    for feature in range(splitter.n_features):  # forget how the last tree shuffled them
        splitter.deck[feature] = feature


@step_by_kind
def prepare(splitter: BestSplitter, node: OpenNode) -> None:
    """Do whatever the search of every feature would otherwise repeat."""


@prepare.register
def prepare_random_cuts(splitter: RandomSplitter, node: OpenNode) -> None:
    copy_items(node, splitter.scratch)


@step_by_kind
def settle(splitter: BestSplitter, split: Split, node: OpenNode) -> float:
    """Work out the details that only a winning split needs. Return its threshold, if it has one."""
    table = splitter.table
    if table.n_categories[split.feature] > 0:
        return np.nan
    if split.next_code == table.missing[split.feature]:
        return np.inf
    below = value_of_code(table.columns, split.feature, int(split.cut), node)
    above = value_of_code(table.columns, split.feature, split.next_code, node)
    return midpoint(below, above)


@settle.register
def settle_random_cut(splitter: RandomSplitter, split: Split, node: OpenNode) -> float:
    if splitter.table.n_categories[split.feature] > 0:
        flag_random_subset(split, node, splitter)
        return np.nan
    return np.inf if split.cut == LARGEST else split.cut


@step
def propose(split: Split, node: OpenNode, tree: GrowingTree, splitter: Splitter) -> None:
    """Give a leaf its question, and let it wait its turn to be split."""
    threshold = settle(splitter, split, node)
    if np.isnan(threshold):
        n_categories = splitter.table.n_categories[split.feature]
        goes_left = splitter.scratch.goes_left[split.feature, :n_categories]
        set_categories(tree, node.number, split, goes_left)
    else:
        set_threshold(tree, node.number, split, threshold)
    # Without a limit on leaves the order is free, and the newest leaf is still in the cache.
    priority = split.gain * node.share if tree.best_first else float(node.number)
    wait_to_split(tree, node.number, priority)


@step
def count_work(node: OpenNode, n_features: int, tree: GrowingTree) -> None:
    tree.progress[0].n_cells += node.n_rows * n_features


@step
def split_next(tree: GrowingTree, partitioner: Partitioner, splitter: Splitter) -> None:
    """Carry out the most promising proposal: part the leaf's rows between two new leaves."""
    number = next_to_split(tree)
    node = tree.nodes[number]
    table = splitter.table
    start = wide(tree.growth[number].start)
    rows = partitioner.rows[start : start + node.count]
    column = column_for(table.columns, wide(node.feature), start, rows)
    question = question_of(node, tree.growth[number].cut, table.missing[node.feature], tree.listed)
    n_left = partition(rows, column.entries, question, partitioner)
    note_places(table.columns, start, rows, False)
    add_children(tree, number, n_left)
