"""The things that growing a tree talks about."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, step

TIE = 1e-10  # gains that differ by less than this part of the node's impurity are equal
BARRED = -1e300  # the gain of a split that would leave a child too small
LARGEST = np.finfo(np.float64).max
NO_FEATURE = -1


class Rules(NamedTuple):
    """An estimator's parameters for when to split, as plain numbers."""

    max_features: int
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    min_impurity_decrease: float


class OpenNode(NamedTuple):
    """A new leaf, which may yet be split."""

    number: int
    depth: int
    start: int  # where its rows begin among all the rows
    rows: Array
    n_rows: int
    share: float  # of the training weight
    impurity: float
    n_labels: int  # its classes; or 1, when a single number describes each row's target


class Split(NamedTuple):
    """A question that a node could ask, and what it would gain."""

    feature: int
    gain: float
    cut: float  # the highest code, or value, that goes left
    next_code: int  # the lowest code that goes right
    saw_missing: bool
    missing_left: bool
    salt: int  # the secret behind a random subset of categories


class Cut(NamedTuple):
    """A place in a line of rows. Those before it go left."""

    position: int
    gain: float


@step
def split_without_cut(feature: int, gain: float, saw_missing: bool) -> Split:
    """A split by categories, or a gain to be beaten."""
    return Split(feature, gain, 0.0, 0, saw_missing, False, 0)


NO_SPLIT = split_without_cut(NO_FEATURE, -np.inf, saw_missing=False)


@step
def is_found(split: Split) -> bool:
    """Whether some feature differed between the node's rows."""
    return split.feature != NO_FEATURE


@step
def gains_more(split: Split, rival: Split, node: OpenNode) -> bool:
    """Whether `split` beats `rival` by more than rounding error."""
    return split.gain > rival.gain + TIE * node.impurity


@step
def leaves_pure_children(split: Split, node: OpenNode) -> bool:
    return split.gain >= node.impurity * (1 - TIE)
