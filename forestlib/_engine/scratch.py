"""A splitter: the training data, and the scratch arrays that every node's search uses again."""

from typing import NamedTuple, TypeVar

import numpy as np

from forestlib._engine.coding import CodedTable, for_one_thread
from forestlib._engine.columns import DenseColumns, is_absent
from forestlib._engine.items import Items, new_items
from forestlib._engine.jit import Array, dtype_of, step, unsigned
from forestlib._engine.keys import HANDFUL, N_BUCKETS
from forestlib._engine.randomness import draw_next
from forestlib.growth.records import OpenNode

# Adding to a cell of a tally must wait for the last addition to it. So rows take turns among
# copies of the cells, unless those would crowd the fastest cache.
COPIES = 4
MAX_COPY_LENGTH = 1024


class ClassShare:
    """One class of a node, during a sweep."""

    p: float  # its share of the node
    r: float  # the part of that which has crossed to the right
    terms: float  # its two terms of the entropy
    which: int  # of the model's classes
    stop: int  # where its rows end among the node's


class Category:
    """The rows of a node that have one category."""

    weight: float
    total: float  # of weight * target
    average: float
    start: int  # where they are among the rows in the order of their codes
    stop: int


class Scratch(NamedTuple):
    items: Items
    classes: Array
    class_weights: Array
    cell_sums: Array
    cell_counts: Array  # empty, unless a rule limits the rows in a leaf
    keys: Array
    spare_keys: Array
    regrouped_keys: Array
    buckets: Array
    gains: Array
    categories: Array
    category_keys: Array
    goes_left: Array  # for each feature, which categories its latest split sends left
    values: Array  # of one feature, for a random cut


class Splitter(NamedTuple):
    table: CodedTable
    root_order: Array  # all the rows, with those of a class together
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


def new_scratch(n_rows: int, n_classes: int, n_categories: Array, counts_rows: bool) -> Scratch:
    """Room for the root. Memory that is never written costs nothing."""
    n_keys = max(n_rows, n_classes, HANDFUL) + 1
    most_categories = n_categories.max() + 1  # "missing" is one more
    return Scratch(
        items=new_items(2 * n_keys + n_classes),
        classes=np.empty(n_classes, dtype=dtype_of(ClassShare)),
        class_weights=np.empty(n_classes),
        cell_sums=np.empty(max(2 * n_keys, COPIES * MAX_COPY_LENGTH)),
        cell_counts=np.empty(n_keys if counts_rows else 0, dtype=np.uint32),
        keys=np.empty(n_keys, dtype=np.int64),
        spare_keys=np.empty(n_keys, dtype=np.int64),
        regrouped_keys=np.empty(n_keys, dtype=np.int64),
        buckets=np.empty(N_BUCKETS, dtype=np.uint32),
        gains=np.empty(n_keys),
        categories=np.empty(most_categories, dtype=dtype_of(Category)),
        category_keys=np.empty((2, most_categories), dtype=np.int64),
        goes_left=np.empty((len(n_categories), most_categories), dtype=np.bool_),
        values=np.empty(n_rows),
    )


def order_by_class(y: Array, n_classes: int) -> Array:
    """Splitting keeps the rows' order, so in every node each class is then one stretch of them."""
    if n_classes == 1:
        return np.arange(len(y), dtype=np.uint32)
    # NumPy sorts small integers by counting.
    return y.astype(np.min_scalar_type(n_classes)).argsort(kind="stable").astype(np.uint32)


def new_splitter(
    kind: type[Kind],
    table: CodedTable,
    *,
    y: Array,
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
        root_order=order_by_class(y, n_classes),
        n_features=n_features,
        criterion=criterion,
        min_samples_leaf=min_samples_leaf,
        min_weight_fraction_leaf=min_weight_fraction_leaf,
        rng=np.empty(1, dtype=np.uint64),
        deck=np.arange(n_features),
        constant=np.empty((max_nodes, n_words), dtype=np.uint32),
        scratch=new_scratch(len(y), n_classes, table.n_categories, min_samples_leaf > 1),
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
