"""The clerical work of growing an exact tree: writing questions into nodes, and moving rows."""

import numpy as np

from forestlib._engine.columns import column_for, note_places, place_of_code, survey, value_at
from forestlib._engine.growing_tree import (
    GrowingTree,
    add_children,
    add_leaf,
    newest_on_stack,
    next_to_split,
    set_categories,
    set_threshold,
    wait_on_stack,
    wait_to_split,
)
from forestlib._engine.jit import Array, step, step_by_kind, wide
from forestlib._engine.node_values import flag_random_subset
from forestlib._engine.partition import Partitioner, partition, question_of
from forestlib._engine.scratch import BestSplitter, RandomSplitter, Splitter
from forestlib.growth.records import LARGEST, OpenNode, Split
from forestlib.growth.thresholds import midpoint

LATER = -np.inf  # a threshold that is still a pair of codes


@step
def add_root(
    tree: GrowingTree, weight: Array, partitioner: Partitioner, splitter: Splitter
) -> None:
    """Give the root the rows that have weight. The others might as well have been deleted."""
    n_rows = 0
    for row in splitter.root_order:
        partitioner.rows[n_rows] = row
        n_rows += int(weight[row] > 0)
    note_places(splitter.table.columns, 0, partitioner.rows[:n_rows], True)
    add_leaf(tree, 0, 0, n_rows)
    for feature in range(splitter.n_features):  # forget how the last tree shuffled them
        splitter.deck[feature] = feature


@step
def prepare(splitter: Splitter, node: OpenNode) -> None:
    """Do whatever the search of every feature would otherwise repeat."""
    survey(splitter.table.columns, node)


@step_by_kind
def settle(splitter: BestSplitter, split: Split, node: OpenNode, tree: GrowingTree) -> None:
    """Work out the details that only a winning split needs."""
    table = splitter.table
    if table.n_categories[split.feature] > 0:
        return
    if split.next_code == table.missing[split.feature]:
        set_threshold(tree, node.number, split, np.inf)
        return
    set_threshold(tree, node.number, split, LATER)
    growth = tree.growth[node.number]
    growth.below = place_of_code(table.columns, split.feature, int(split.cut), node)
    growth.above = place_of_code(table.columns, split.feature, split.next_code, node)


@settle.register
def settle_random(
    splitter: RandomSplitter, split: Split, node: OpenNode, tree: GrowingTree
) -> None:
    if splitter.table.n_categories[split.feature] > 0:
        flag_random_subset(split, node, splitter)
    else:
        set_threshold(tree, node.number, split, np.inf if split.cut == LARGEST else split.cut)


@step
def look_up_thresholds(tree: GrowingTree, splitter: Splitter) -> None:
    """Each look misses the cache. Done all together, they wait for memory at the same time."""
    for number in range(tree.progress[0].n_nodes):
        if tree.nodes[number].threshold == LATER:
            below = value_at(splitter.table.columns, tree.growth[number].below)
            above = value_at(splitter.table.columns, tree.growth[number].above)
            tree.nodes[number].threshold = midpoint(below, above)


@step
def propose(split: Split, node: OpenNode, tree: GrowingTree, splitter: Splitter) -> None:
    """Give a leaf its question, and let it wait its turn to be split."""
    settle(splitter, split, node, tree)
    n_categories = splitter.table.n_categories[split.feature]
    if n_categories > 0:
        goes_left = splitter.scratch.goes_left[split.feature, :n_categories]
        set_categories(tree, node.number, split, goes_left)
    if tree.best_first:
        wait_to_split(tree, node.number, split.gain * node.share)
    else:
        wait_on_stack(tree, node.number)


@step
def count_work(node: OpenNode, n_features: int, tree: GrowingTree) -> None:
    tree.progress[0].n_cells += node.n_rows * n_features


@step
def split_next(tree: GrowingTree, partitioner: Partitioner, splitter: Splitter) -> None:
    """Carry out the most promising proposal: part the leaf's rows between two new leaves."""
    number = next_to_split(tree) if tree.best_first else newest_on_stack(tree)
    node = tree.nodes[number]
    table = splitter.table
    start = wide(tree.growth[number].start)
    rows = partitioner.rows[start : start + node.count]
    column = column_for(table.columns, wide(node.feature), start, rows)
    question = question_of(node, tree.growth[number].cut, table.missing[node.feature], tree.listed)
    n_left = partition(rows, column.entries, question, partitioner)
    note_places(table.columns, start, rows, False)
    add_children(tree, number, n_left)
