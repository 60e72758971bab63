"""The split of one feature that Extra-Trees tries: a single cut at random, with no sorting."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import step
from forestlib._engine.node_values import (
    Span,
    classes_in_range,
    highest_known,
    read_values,
    total_in_range,
)
from forestlib._engine.randomness import random_below, random_between, uniform
from forestlib._engine.scratch import Splitter
from forestlib.growth.criteria import is_too_small, limits_leaves, sweep, variance_gain
from forestlib.growth.records import BARRED, LARGEST, NO_SPLIT, OpenNode, Split


class Values(NamedTuple):
    """The values that a node's rows have for one feature."""

    feature: int
    span: Span  # where they are
    lowest: float
    highest: float
    saw_missing: bool
    missing_left: bool
    salt: int


@step
def random_threshold(values: Values, node: OpenNode, splitter: Splitter) -> Split:
    """Draw one threshold between the lowest and highest value, and score it."""
    threshold = random_between(values.lowest, values.highest, splitter.rng)
    gain = gain_of_threshold(threshold, values, node, splitter)
    return split_at(threshold, gain, values)


@step
def gain_of_threshold(
    threshold: float, values: Values, node: OpenNode, splitter: Splitter
) -> float:
    scratch = splitter.scratch
    up_to = values.highest if values.missing_left else np.inf  # a missing value is infinite
    if node.n_labels == 1 or limits_leaves(splitter):
        right = total_in_range(threshold, up_to, values.span, scratch)
        if is_too_small(right.n_rows, right.share, node, splitter):
            return BARRED
        if node.n_labels == 1:
            return variance_gain(right.share, right.amount)
    by_class = classes_in_range(threshold, up_to, values.span, node, scratch)
    sweep(by_class, node, splitter, scratch.gains)
    return scratch.gains[1]


@step
def split_at(threshold: float, gain: float, values: Values) -> Split:
    if values.lowest == values.highest and values.salt == 0:
        threshold = LARGEST  # all known values are equal, so ask "is it missing?"
    return Split(
        feature=values.feature,
        gain=gain,
        cut=threshold,
        next_code=0,
        saw_missing=values.saw_missing,
        missing_left=values.missing_left,
        salt=values.salt,
    )


@step
def one_random_cut(feature: int, node: OpenNode, splitter: Splitter) -> Split:
    """Categories get random numbers, to be cut like any others. Missing values toss a coin."""
    salt = 0
    if splitter.table.n_categories[feature] > 0:
        salt = 1 + random_below(2**32, splitter.rng)
    span = read_values(splitter.table.columns, feature, node, salt, splitter.scratch)
    if span.lowest == span.highest:
        return NO_SPLIT

    highest = span.highest
    saw_missing = highest == np.inf
    missing_left = False
    if saw_missing:
        highest = highest_known(span, splitter.scratch)
        missing_left = span.lowest < highest and uniform(splitter.rng) < 0.5
    values = Values(feature, span, span.lowest, highest, saw_missing, missing_left, salt)
    return random_threshold(values, node, splitter)
