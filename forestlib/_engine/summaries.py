"""A new leaf's prediction and impurity, and its rows as the items that a search adds up."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.growing_tree import GrowingTree
from forestlib._engine.items import LEAST_SHARE, Items
from forestlib._engine.jit import Array, step, unsigned, wide
from forestlib._engine.packed_values import PackedValues, store_shares
from forestlib._engine.scratch import Scratch, Splitter, inherit_constants
from forestlib.growth.records import OpenNode
from forestlib.measures import ENTROPY, GINI, SQUARED_ERROR, entropy, gini


class Target(NamedTuple):
    y: Array  # a number, or the index of a class
    weight: Array


class Summary(NamedTuple):
    weight: float
    impurity: float
    n_labels: int


@step
def summarise_numbers(rows: Array, target: Target, value: Array, items: Items) -> Summary:
    """Set a node's mean, and make an item of each row."""
    # Measured from one of its own targets, a constant target has a variance of exactly zero.
    origin = target.y[rows[0]]
    weight = 0.0
    total = 0.0
    for i in range(len(rows)):
        own_weight = target.weight[rows[i]]
        offset = target.y[rows[i]] - origin
        items.shares[i] = own_weight
        items.amounts[i] = offset
        weight += own_weight
        total += own_weight * offset
    mean_offset = total / weight
    value[0] = origin + mean_offset

    variance = 0.0
    for i in range(len(rows)):
        share = items.shares[i] / weight
        deviation = items.amounts[i] - mean_offset
        items.shares[i] = max(share, LEAST_SHARE)
        items.amounts[i] = share * deviation
        variance += share * deviation * deviation
    return Summary(weight, variance, 1)


@step
def weigh_classes(rows: Array, target: Target, scratch: Scratch) -> int:
    """Add up each stretch of rows that share a class. Return how many classes are present.

    They are labelled 0, 1, 2 and so on, so that a sweep skips the others.
    """
    n_labels = 0
    i = 0
    while i < len(rows):
        which = target.y[rows[unsigned(i)]]
        weight = 0.0
        while i < len(rows) and target.y[rows[unsigned(i)]] == which:
            own_weight = target.weight[rows[unsigned(i)]]
            scratch.items.shares[unsigned(i)] = own_weight
            scratch.items.labels[unsigned(i)] = n_labels
            weight += own_weight
            i += 1
        scratch.class_weights[unsigned(n_labels)] = weight
        scratch.classes[unsigned(n_labels)].which = int(which)
        scratch.classes[unsigned(n_labels)].stop = i
        n_labels += 1
    return n_labels


@step
def summarise_classes(
    rows: Array, target: Target, number: int, values: PackedValues, splitter: Splitter
) -> Summary:
    """Set a node's class shares, and make an item of each row."""
    scratch = splitter.scratch
    n_labels = weigh_classes(rows, target, scratch)
    weights = scratch.class_weights[:n_labels]
    weight = weights.sum()
    for label in range(n_labels):
        scratch.classes[label].p = weights[label] / weight
    store_shares(scratch.classes[:n_labels], number, values)
    if n_labels == 1:  # no search reads a pure node's items
        return Summary(weight, 0.0, 1)

    impurity = entropy(weights) if splitter.criterion == ENTROPY else gini(weights)
    # With two classes, Gini is twice the variance of a 0/1 target: one running sum will do.
    # Squared in the gain, the √2 gives that factor of two.
    as_number = splitter.criterion == GINI and n_labels == 2
    mean = scratch.classes[1].p
    items = scratch.items
    for i in range(len(rows)):
        share = max(items.shares[i] / weight, LEAST_SHARE)
        items.shares[i] = share
        if as_number:
            items.amounts[i] = share * np.sqrt(2) * (items.labels[i] - mean)
    return Summary(weight, impurity, 1 if as_number else n_labels)


@step
def open_node(
    number: int, all_rows: Array, target: Target, tree: GrowingTree, splitter: Splitter
) -> OpenNode:
    """Give a new leaf its prediction, and get ready to search it for a split."""
    node = tree.nodes[number]
    growth = tree.growth[number]
    rows = all_rows[growth.start : growth.start + node.count]
    if splitter.criterion == SQUARED_ERROR:
        summary = summarise_numbers(
            rows, target, tree.values.shares[number:], splitter.scratch.items
        )
    else:
        summary = summarise_classes(rows, target, number, tree.values, splitter)
    if splitter.min_samples_leaf > 1:
        splitter.scratch.items.counts[: len(rows)].fill(1)
    node.weight = summary.weight
    node.impurity = summary.impurity
    inherit_constants(number, growth.parent, splitter)
    return OpenNode(
        number=number,
        depth=wide(growth.depth),
        start=wide(growth.start),
        rows=rows,
        n_rows=len(rows),
        share=summary.weight / tree.nodes[0].weight,
        impurity=summary.impurity,
        n_labels=summary.n_labels,
    )
