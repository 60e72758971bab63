"""A splitter: the training data, and the scratch arrays that every node's search uses again."""

from typing import NamedTuple, TypeVar

import numpy as np

from forestlib._engine.coding import CodedTable, for_one_thread
from forestlib._engine.columns import DenseColumns, is_absent
from forestlib._engine.jit import Array, UInt32, dtype_of, step, unsigned
from forestlib._engine.keys import N_BUCKETS
from forestlib._engine.randomness import draw_next
from forestlib.growth.records import OpenNode


class Item:
    """What one row, or several merged, adds to a side of a split."""

    share: float  # of the node's weight
    amount: float  # share * (target - the node's mean)
    label: UInt32  # its class, numbered among those in the node
    count: UInt32  # of rows


class ClassShare:
    """One class of a node, during a sweep."""

    p: float  # its share of the node
    r: float  # the part of that which has crossed to the right
    terms: float  # its two terms of the entropy


class Category:
    """The rows of a node that have one category."""

    weight: float
    total: float  # of weight * target
    average: float
    start: int  # where they are among the rows in the order of their codes
    stop: int


class Scratch(NamedTuple):
    items: Array  # the node's rows, and after them cells that merge rows
    classes: Array
    label_of_class: Array
    keys: Array
    spare_keys: Array
    regrouped_keys: Array
    buckets: Array
    gains: Array
    categories: Array
    category_keys: Array
    goes_left: Array  # for each feature, which categories its latest split sends left
    # For random cuts, the items' fields apart, so that several can be read at once.
    values: Array
    shares: Array
    amounts: Array
    labels: Array


class Splitter(NamedTuple):
    table: CodedTable
    n_features: int
    criterion: int
    min_samples_leaf: int
    min_weight_fraction_leaf: float
    rng: Array
    deck: Array  # of features, to draw from
    constant: Array  # for each node, a bit for each feature that is known not to vary there
    scratch: Scratch


class BestSplitter(Splitter):
    """Tries every cut of a feature."""


class RandomSplitter(Splitter):
    """Tries one cut of a feature, drawn at random."""


Kind = TypeVar("Kind", bound=Splitter)


def new_scratch(n_rows: int, n_classes: int, n_categories: Array) -> Scratch:
    """Room for the root. Memory that is never written costs nothing."""
    n_keys = max(n_rows, n_classes) + 1
    most_categories = n_categories.max() + 1  # "missing" is one more
    return Scratch(
        items=np.empty(2 * n_keys, dtype=dtype_of(Item)),
        classes=np.empty(n_classes, dtype=dtype_of(ClassShare)),
        label_of_class=np.empty(n_classes, dtype=np.uint32),
        keys=np.empty(n_keys, dtype=np.int64),
        spare_keys=np.empty(n_keys, dtype=np.int64),
        regrouped_keys=np.empty(n_keys, dtype=np.int64),
        buckets=np.empty(N_BUCKETS, dtype=np.uint32),
        gains=np.empty(n_keys),
        categories=np.empty(most_categories, dtype=dtype_of(Category)),
        category_keys=np.empty((2, most_categories), dtype=np.int64),
        goes_left=np.empty((len(n_categories), most_categories), dtype=np.bool_),
        values=np.empty(n_rows),
        shares=np.empty(n_rows),
        amounts=np.empty(n_rows),
        labels=np.empty(n_rows, dtype=np.uint32),
    )


def new_splitter(
    kind: type[Kind],
    table: CodedTable,
    *,
    n_rows: int,
    n_classes: int,
    max_nodes: int,
    criterion: int,
    min_samples_leaf: int,
    min_weight_fraction_leaf: float,
) -> Kind:
    n_features = len(table.missing)
    # A sparse table sees quickly that a feature is constant, and has too many to remember.
    n_words = n_features // 32 + 1 if isinstance(table.columns, DenseColumns) else 0
    return kind(
        table=for_one_thread(table),
        n_features=n_features,
        criterion=criterion,
        min_samples_leaf=min_samples_leaf,
        min_weight_fraction_leaf=min_weight_fraction_leaf,
        rng=np.empty(1, dtype=np.uint64),
        deck=np.arange(n_features),
        constant=np.empty((max_nodes, n_words), dtype=np.uint32),
        scratch=new_scratch(n_rows, n_classes, table.n_categories),
    )


@step
def draw_new_feature(splitter: Splitter, n_drawn: int) -> int:
    """A random feature that is not among the `n_drawn` that this node already has."""
    return draw_next(splitter.deck, n_drawn, splitter.rng)


@step
def is_known_constant(feature: int, node: OpenNode, splitter: Splitter) -> bool:
    if splitter.constant.shape[1] == 0:
        return is_absent(splitter.table.columns, feature)
    word = splitter.constant[unsigned(node.number), unsigned(feature >> 5)]
    return word >> (feature & 31) & 1 == 1


@step
def remember_constant(feature: int, node: OpenNode, splitter: Splitter) -> None:
    if splitter.constant.shape[1] > 0:
        splitter.constant[node.number, feature >> 5] |= 1 << (feature & 31)


@step
def inherit_constants(number: int, parent: int, splitter: Splitter) -> None:
    """What is constant in a node is constant in its children. Nothing is known of the root."""
    for word in range(splitter.constant.shape[1]):
        splitter.constant[number, word] = splitter.constant[parent, word] if number > 0 else 0
