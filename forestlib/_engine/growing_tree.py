"""A tree under construction: its nodes so far, and the leaves that wait to be split."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, Int32, dtype_of, step
from forestlib._engine.nodes import NODE, asks_about_categories, clear_question, is_leaf, right_of
from forestlib._engine.packed_values import PackedValues, copy_values, room_for_values
from forestlib.growth.records import Split
from forestlib.tree import Tree

CELLS_PER_CALL = 20_000_000  # Python sees Ctrl-C only between calls: about five a second


class Growth:
    """What a node needs only while the tree grows."""

    parent: Int32
    depth: Int32
    start: Int32  # of its rows
    cut: float  # its threshold, as a code
    priority: float
    # Where the values either side of its threshold are. They are all looked up at the end.
    below: int
    above: int


class Progress:
    n_nodes: int
    n_examined: int
    n_waiting: int
    n_listed: int
    n_cells: int  # read since the last pause


class GrowingTree(NamedTuple):
    nodes: Array
    values: PackedValues
    growth: Array
    listed: Array
    waiting: Array  # a stack, or a binary heap in which place p outranks 2p + 1 and 2p + 2
    progress: Array
    most_categories: int
    best_first: bool


def new_growing_tree(
    max_leaves: int, n_values: int, most_categories: int, best_first: bool
) -> GrowingTree:
    """Room for the largest possible tree. Memory that is never written costs nothing."""
    max_nodes = 2 * max_leaves - 1
    return GrowingTree(
        nodes=np.empty(max_nodes, dtype=NODE),
        values=room_for_values(max_nodes, n_values),
        growth=np.empty(max_nodes, dtype=dtype_of(Growth)),
        listed=np.empty(64 * most_categories, dtype=np.int32),
        waiting=np.empty(max_leaves, dtype=np.int32),
        progress=np.zeros(1, dtype=dtype_of(Progress)),
        most_categories=int(most_categories),
        best_first=best_first,
    )


def resumed(tree: GrowingTree) -> GrowingTree:
    """The tree after a pause, with more room for categories if it needs that."""
    tree.progress[0].n_cells = 0
    if should_pause(tree):
        return tree._replace(listed=np.tile(tree.listed, 2))
    return tree


def take_finished(tree: GrowingTree, n_features: int) -> Tree:
    """Copy out the finished tree, and leave the arrays ready for another."""
    n_nodes = tree.progress["n_nodes"].item()  # in Python, far quicker than a record's attribute
    # Copying records as bytes is far quicker than field by field.
    nodes = np.frombuffer(tree.nodes[:n_nodes].view(np.uint8).copy(), dtype=NODE)
    listed = tree.listed[: tree.progress["n_listed"].item()].copy()
    tree.progress.view(np.int64).fill(0)
    return Tree(nodes, copy_values(tree.values, n_nodes), listed, n_features)


@step
def is_empty(tree: GrowingTree) -> bool:
    return tree.progress[0].n_nodes == 0


@step
def is_full(tree: GrowingTree) -> bool:
    return tree.progress[0].n_nodes == len(tree.nodes)


@step
def has_new_leaf(tree: GrowingTree) -> bool:
    return tree.progress[0].n_examined < tree.progress[0].n_nodes


@step
def next_new_leaf(tree: GrowingTree) -> int:
    tree.progress[0].n_examined += 1
    return tree.progress[0].n_examined - 1


@step
def can_split(tree: GrowingTree) -> bool:
    return tree.progress[0].n_waiting > 0 and not is_full(tree)


@step
def should_pause(tree: GrowingTree) -> bool:
    """Whether Python should have a turn, to notice Ctrl-C or to make `listed` longer."""
    progress = tree.progress[0]
    lacks_room = progress.n_listed + tree.most_categories > len(tree.listed)
    return lacks_room or progress.n_cells > CELLS_PER_CALL


@step
def add_leaf(tree: GrowingTree, parent: int, start: int, count: int) -> None:
    """Append a leaf that owns `count` rows from `start` on."""
    number = tree.progress[0].n_nodes
    tree.progress[0].n_nodes += 1
    clear_question(tree.nodes[number])
    tree.nodes[number].count = count
    growth = tree.growth[number]
    growth.parent = parent
    growth.depth = tree.growth[parent].depth + 1 if number > 0 else 0
    growth.start = start


@step
def add_children(tree: GrowingTree, parent: int, n_left: int) -> None:
    start = tree.growth[parent].start
    tree.nodes[parent].left = tree.progress[0].n_nodes
    add_leaf(tree, parent, start, n_left)
    add_leaf(tree, parent, start + n_left, tree.nodes[parent].count - n_left)


@step
def set_threshold(tree: GrowingTree, number: int, split: Split, threshold: float) -> None:
    node = tree.nodes[number]
    node.feature = split.feature
    node.threshold = threshold
    node.saw_missing = split.saw_missing
    node.missing_left = split.missing_left
    tree.growth[number].cut = split.cut


@step
def set_categories(tree: GrowingTree, number: int, split: Split, goes_left: Array) -> None:
    """Let the node list the categories that are flagged. Others, and missing ones, go right."""
    node = tree.nodes[number]
    node.feature = split.feature
    node.threshold = np.nan
    node.saw_missing = split.saw_missing
    tree.growth[number].cut = 0.0
    n_listed = tree.progress[0].n_listed
    node.listed_start = n_listed
    for category in range(len(goes_left)):
        tree.listed[n_listed] = category
        n_listed += int(goes_left[category])
    node.listed_stop = n_listed
    tree.progress[0].n_listed = n_listed


@step
def wait_on_stack(tree: GrowingTree, number: int) -> None:
    """Let a leaf that has its question wait, when the order of the splits does not matter."""
    tree.waiting[tree.progress[0].n_waiting] = number
    tree.progress[0].n_waiting += 1


@step
def newest_on_stack(tree: GrowingTree) -> int:
    """Take the leaf that has waited least, and so is still in the cache."""
    tree.progress[0].n_waiting -= 1
    return int(tree.waiting[tree.progress[0].n_waiting])


@step
def wait_to_split(tree: GrowingTree, number: int, priority: float) -> None:
    """Let a leaf that has its question wait its turn."""
    tree.growth[number].priority = priority
    place = tree.progress[0].n_waiting
    tree.progress[0].n_waiting += 1
    while place > 0:
        above = (place - 1) // 2
        if tree.growth[tree.waiting[above]].priority >= priority:
            break
        tree.waiting[place] = tree.waiting[above]
        place = above
    tree.waiting[place] = number


@step
def next_to_split(tree: GrowingTree) -> int:
    """Take the waiting leaf with the highest priority."""
    heap = tree.waiting
    growth = tree.growth
    tree.progress[0].n_waiting -= 1
    n_waiting = tree.progress[0].n_waiting
    first = heap[0]
    last = heap[n_waiting]
    place = 0
    while 2 * place + 1 < n_waiting:
        below = 2 * place + 1
        below += int(growth[heap[below + 1]].priority > growth[heap[below]].priority)
        if growth[heap[below]].priority <= growth[last].priority:
            break
        heap[place] = heap[below]
        place = below
    heap[place] = last
    return int(first)


@step
def finish(tree: GrowingTree) -> None:
    for node in tree.nodes[: tree.progress[0].n_nodes]:
        if is_leaf(node):  # it may hold a question that it never got to ask
            clear_question(node)
        elif not node.saw_missing and not asks_about_categories(node):
            # Where training met no missing value, the best guess is the way most rows went.
            node.missing_left = tree.nodes[node.left].weight > tree.nodes[right_of(node)].weight
