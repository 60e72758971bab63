"""A tree under construction: its nodes so far, its rows, and the leaves waiting to be split.

One array holds the rows, and each node owns a stretch of it. Splitting a node rearranges that
stretch, so that each child again owns one:

    before   [ 0  1  2  3  4  5 ]
    after    [ 1  4 | 0  2  3  5 ]
"""

from collections import namedtuple

import numpy as np

from forestlib._engine.jit import Array, read_only, record
from forestlib.coding import Coded, code_of, make_key, position_of
from forestlib.traversal import LEAF, NODE, UNDEFINED, partition
from forestlib.tree import Tree

# A node, with what it needs only while the tree grows. Codes up to `cut` go left, and `slot` is
# where its histogram is kept, if it has one.
GROWTH = {"start": "i4", "depth": "i4", "slot": "i4", "gain": "f8", "cut": "f8", "priority": "f8"}
BUD = record(**{name: NODE[name] for name in NODE.names or ()}, **GROWTH)
PROGRESS = record(n_nodes="i8", n_listed="i8", n_examined="i8", n_waiting="i8", n_slots="i8")
Parts = namedtuple("Parts", "table rows spare nodes values constant heap listed marks progress")


class Sapling(Parts):
    """The arrays that `new_sapling` makes. Its methods are for Python, between kernel calls."""

    def with_room(self) -> "Sapling":
        return self if has_room(self) else self._replace(listed=np.tile(self.listed, 2))

    def harvest(self) -> Tree:
        """Copy out the finished tree, and leave the sapling ready to start another."""
        n_nodes, n_listed, *_ = self.progress.item()
        self.progress.fill(0)
        # A BUD begins with a NODE. Copy just that, as bytes, which is far quicker than by field.
        nodes = self.nodes[:n_nodes].getfield(f"V{NODE.itemsize}").copy().view(NODE)
        listed = np.sort(self.listed[:n_listed]).astype(np.int32)  # the keys' low halves
        return Tree(nodes, self.values[:n_nodes].copy(), listed, len(self.table.missing))


def new_sapling(table: Coded, n_rows: int, max_leaves: int, n_values: int) -> Sapling:
    """Room for the largest possible tree. Memory that is never written costs nothing."""
    n_marks, n_nodes = 1 + table.missing[table.is_categorical].max(initial=0), 2 * max_leaves - 1
    return Sapling(  # type: ignore[misc]
        Coded._make(map(read_only, table)),
        *np.empty((2, n_rows), dtype=np.uint32),
        nodes=np.empty(n_nodes, dtype=BUD),
        values=np.empty((n_nodes, 1, n_values)),
        # For each node, a bit for each feature that is known not to vary there.
        constant=np.empty((n_nodes, len(table.missing) // 32 + 1), dtype=np.uint32),
        heap=np.empty(max_leaves, dtype=np.int32),  # the waiting leaves, highest priority first
        listed=np.empty(4 * n_marks, dtype=np.int64),
        marks=np.zeros(n_marks, dtype=np.bool_),  # a flag per category, all False between uses
        progress=np.zeros(1, dtype=PROGRESS),
    )


def has_room(sapling: Sapling) -> bool:
    """Whether `listed` has room for two more splits, however many categories they name."""
    return sapling.progress[0].n_listed + 2 * len(sapling.marks) <= len(sapling.listed)


def adopt(node: np.record, j: int, gain: float, cut: float, threshold: float, gaps: tuple) -> None:
    """Make a question about feature j the node's best so far.

    `gaps` says whether any of its rows lack the feature, and whether those go left.
    """
    node.feature, node.gain, node.cut, node.threshold = j, gain, cut, threshold
    (node.saw_missing, node.missing_left), node.listed_start, node.listed_stop = gaps, 0, 0


def list_categories(keys: Array, node: np.record, sapling: Sapling) -> None:
    """Let the node send left the categories that are the codes of these keys."""
    start = stop = sapling.progress[0].n_listed
    for key in keys:
        sapling.listed[stop] = make_key(start, code_of(key))  # so that one sort orders every list
        stop += int(not sapling.marks[code_of(key)])
        sapling.marks[code_of(key)] = True
    for key in sapling.listed[start:stop]:
        sapling.marks[position_of(key)] = False
    node.listed_start, node.listed_stop, node.threshold, node.missing_left = start, stop, np.nan, 0


def add_leaf(sapling: Sapling, start: int, count: int, parent: int) -> None:
    """Append a leaf that owns ``rows[start : start + count]``."""
    index = sapling.progress[0].n_nodes
    sapling.progress[0].n_nodes += 1
    node, above = sapling.nodes[index], sapling.nodes[parent]
    node.left, node.start, node.count = LEAF, start, count
    node.depth, node.slot = above.depth + 1 if index else 0, above.slot if index else 0
    adopt(node, UNDEFINED, -np.inf, 0.0, float(UNDEFINED), (False, False))
    for word in range(sapling.constant.shape[1]):
        sapling.constant[index, word] = sapling.constant[parent, word] if index else 0


def plant(weight: Array, sapling: Sapling) -> None:
    """Give the root the rows that have weight. The others might as well have been deleted."""
    n_rows = 0
    for row in range(len(weight)):
        sapling.rows[n_rows] = row
        n_rows += int(weight[row] > 0)
    add_leaf(sapling, 0, n_rows, 0)


def propose(sapling: Sapling, index: int, priority: float) -> None:
    """Let a leaf that has found its question wait its turn to be split.

    Waiting leaves form a binary heap, in which place p outranks places 2p + 1 and 2p + 2.
    """
    heap, nodes, progress = sapling.heap, sapling.nodes, sapling.progress[0]
    progress.n_listed = max(progress.n_listed, nodes[index].listed_stop)
    place, nodes[index].priority = progress.n_waiting, priority
    progress.n_waiting += 1
    while place > 0 and nodes[heap[(place - 1) // 2]].priority < priority:
        heap[place], place = heap[(place - 1) // 2], (place - 1) // 2
    heap[place] = index


def next_to_split(sapling: Sapling) -> int:
    """Take the waiting leaf with the highest priority."""
    heap, nodes, progress = sapling.heap, sapling.nodes, sapling.progress[0]
    progress.n_waiting -= 1
    first, last, place, child = heap[0], heap[progress.n_waiting], 0, 1
    while child < progress.n_waiting:
        child += int(nodes[heap[child + 1]].priority > nodes[heap[child]].priority)
        if nodes[heap[child]].priority <= nodes[last].priority:
            break
        heap[place], place, child = heap[child], child, 2 * child + 1
    heap[place] = last
    return int(first)


def split_next(sapling: Sapling) -> bool:
    """Carry out the most promising proposal. If none waits or the tree is full, finish the tree."""
    nodes, progress, table = sapling.nodes, sapling.progress[0], sapling.table
    if progress.n_waiting == 0 or progress.n_nodes == len(nodes):
        for node in nodes[: progress.n_nodes]:
            if node.left == LEAF:  # erase any question that it never got to ask
                adopt(node, UNDEFINED, 0.0, 0.0, float(UNDEFINED), (False, False))
            elif not node.saw_missing and not np.isnan(node.threshold):
                # Where training met no missing value, the best guess is the way most rows went.
                node.missing_left = nodes[node.left].weight > nodes[node.left + 1].weight
        return False
    index = next_to_split(sapling)
    node, j, listed = nodes[index], nodes[index].feature, sapling.listed
    rows, missing = sapling.rows[node.start : node.start + node.count], table.missing[j]
    if len(table.values):
        n_left = partition(rows, table.values[j], (node, node.cut, np.inf), listed, sapling)
    else:
        n_left = partition(rows, table.codes[j], (node, node.cut, missing), listed, sapling)
    node.left = progress.n_nodes
    add_leaf(sapling, node.start, n_left, index)
    add_leaf(sapling, node.start + n_left, len(rows) - n_left, index)
    return True
