"""A new leaf's prediction and impurity, and its rows as the items that a search adds up."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.growing_tree import GrowingTree
from forestlib._engine.jit import Array, step, wide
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
def summarise_numbers(rows: Array, target: Target, value: Array, items: Array) -> Summary:
    """Set a node's mean, and make an item of each row."""
    # Measured from one of its own targets, a constant target has a variance of exactly zero.
    origin = target.y[rows[0]]
    weight = 0.0
    total = 0.0
    for i in range(len(rows)):
        own_weight = target.weight[rows[i]]
        offset = target.y[rows[i]] - origin
        items[i].share = own_weight
        items[i].amount = offset
        weight += own_weight
        total += own_weight * offset
    mean_offset = total / weight
    value[0] = origin + mean_offset

    variance = 0.0
    for i in range(len(rows)):
        item = items[i]
        share = item.share / weight
        deviation = item.amount - mean_offset
        item.share = share
        item.amount = share * deviation
        item.label = 0
        item.count = 1
        variance += share * deviation * deviation
    return Summary(weight, variance, 1)


@step
def weigh_classes(rows: Array, target: Target, weights: Array, items: Array) -> None:
    """Add up each class's weight. Each row's own weight and class go to its item."""
    weights.fill(0.0)
    if len(weights) == 2:
        # Two totals can stay in registers, where adding is quickest.
        first = 0.0
        second = 0.0
        for i in range(len(rows)):
            weight = target.weight[rows[i]]
            y = target.y[rows[i]]
            items[i].share = weight
            items[i].label = int(y)
            first += weight * (1 - y)
            second += weight * y
        weights[0] = first
        weights[1] = second
    else:
        for i in range(len(rows)):
            items[i].share = target.weight[rows[i]]
            items[i].label = int(target.y[rows[i]])
            weights[items[i].label] += items[i].share


@step
def label_classes(shares: Array, scratch: Scratch) -> int:
    """Number the classes that are present 0, 1, 2 and so on, so that a sweep skips the others."""
    n_labels = 0
    for k in range(len(shares)):
        scratch.label_of_class[k] = n_labels
        scratch.classes[n_labels].p = shares[k]
        n_labels += int(shares[k] > 0)
    return n_labels


@step
def summarise_classes(rows: Array, target: Target, value: Array, splitter: Splitter) -> Summary:
    """Set a node's class shares, and make an item of each row."""
    scratch = splitter.scratch
    items = scratch.items[: len(rows)]
    weigh_classes(rows, target, value, items)
    weight = value.sum()
    impurity = entropy(value) if splitter.criterion == ENTROPY else gini(value)
    for k in range(len(value)):
        value[k] /= weight
    n_labels = label_classes(value, scratch)
    if n_labels == 1:  # no search reads a pure node's items
        return Summary(weight, impurity, 1)

    # With two classes, Gini is twice the variance of a 0/1 target: one running sum will do.
    # Squared in the gain, the √2 gives that factor of two.
    as_number = splitter.criterion == GINI and n_labels == 2
    mean = scratch.classes[1].p
    for i in range(len(items)):
        item = items[i]
        # A class whose share rounds to zero has no label of its own.
        label = min(wide(scratch.label_of_class[item.label]), n_labels - 1)
        item.share /= weight
        item.amount = item.share * np.sqrt(2) * (label - mean)
        item.label = 0 if as_number else label
        item.count = 1
    return Summary(weight, impurity, 1 if as_number else n_labels)


@step
def open_node(
    number: int, all_rows: Array, target: Target, tree: GrowingTree, splitter: Splitter
) -> OpenNode:
    """Give a new leaf its prediction, and get ready to search it for a split."""
    node = tree.nodes[number]
    growth = tree.growth[number]
    rows = all_rows[growth.start : growth.start + node.count]
    value = tree.values[number, 0]
    if splitter.criterion == SQUARED_ERROR:
        summary = summarise_numbers(rows, target, value, splitter.scratch.items)
    else:
        summary = summarise_classes(rows, target, value, splitter)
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
