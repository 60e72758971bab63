"""The gain of every possible cut, in one sweep along the sorted rows.

All rows start in the left child and cross to the right one at a time, highest first. A few
running sums are all that the gain needs, so a cut costs the same however many rows there are.

    keys       0   1   2   3 | 4   5   6
                    left     |   right        gains[4] belongs to this cut
"""

from collections import namedtuple
from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, record, wide
from forestlib.coding import code_of, position_of
from forestlib.measures import ENTROPY, entropy_term

# What one row, or several merged, adds to a side of a split: its `share` of the node's weight, its
# `amount`, which is share * (target - the node's mean), its `label`, which is its class among those
# in the node, and its `count` of rows.
ITEM = record(share=np.float64, amount=np.float64, label=np.uint32, count=np.uint32)
# A class's share p of the node, the part r of it that has crossed, and its terms of the entropy.
CLASS = record(p=np.float64, r=np.float64, terms=np.float64, label=np.uint32)

LEAST_SHARE = 1e-12  # below this, a side's share is mostly rounding error
TIE = 1e-10  # gains that differ by less than this part of the node's impurity are equal


class Rules(NamedTuple):
    """An estimator's parameters, as plain numbers."""

    criterion: int
    max_features: int
    max_depth: int
    best_first: bool
    min_samples_split: int
    min_samples_leaf: int
    min_weight_fraction_leaf: float
    min_impurity_decrease: float
    l2: float = 0.0
    units: tuple = ()  # of a histogram's integers


# What the search needs to know about a `node`, which holds the best question so far. It has just
# one of `classes` when a single number, the amount, describes each row's target. Either child
# must get `min_share` of its weight.
Search = namedtuple("Search", "node rows classes rules min_share")


def variance_gain(share: float, amount: float) -> float:
    """Gain = A^2 / (w (1 - w)), where the right child has share w and total amount A."""
    return amount * amount / max(share * (1 - share), LEAST_SHARE)


def variance_gains(keys: Array, items: Array, gains: Array) -> None:
    """Two running sums give the fall in variance at every cut."""
    share = amount = 0.0
    for i in range(len(keys) - 1, 0, -1):
        item = items[position_of(keys[i])]
        share += item.share
        amount += item.amount
        gains[i] = variance_gain(share, amount)


def gini_gains(keys: Array, items: Array, gains: Array, classes: Array) -> None:
    """Gain = sum over classes of (r - w p)^2 / (w (1 - w)), where r is the class's part of w.

    Multiplied out, the sum is sum(r^2) - 2 w sum(r p) + w^2 sum(p^2), and an item changes one r.
    """
    share = sum_rr = sum_rp = sum_pp = 0.0
    for k in range(len(classes)):
        classes[k].r, sum_pp = 0.0, sum_pp + classes[k].p ** 2
    for i in range(len(keys) - 1, 0, -1):
        item = items[position_of(keys[i])]
        own, share = classes[item.label], share + item.share
        sum_rr += item.share * (2 * own.r + item.share)
        sum_rp += item.share * own.p
        own.r += item.share
        balance = max(share * (1 - share), LEAST_SHARE)
        gain = (sum_rr - share * (2 * sum_rp - share * sum_pp)) / balance
        gains[i] = min(abs(gain), 2 * balance)  # true bounds, which keep rounding error in check


def entropy_gains(keys: Array, items: Array, gains: Array, classes: Array) -> None:
    """Gain = H(class) + H(side) - H(class and side). An item changes two terms of the last."""
    share = rise = 0.0  # how far H(class and side) has risen above H(class)
    for k in range(len(classes)):
        classes[k].r, classes[k].terms = 0.0, entropy_term(classes[k].p)
    for i in range(len(keys) - 1, 0, -1):
        item = items[position_of(keys[i])]
        own, share = classes[item.label], share + item.share
        own.r += item.share
        before, own.terms = own.terms, entropy_term(own.r) + entropy_term(own.p - own.r)
        rise += own.terms - before
        gains[i] = abs(entropy_term(share) + entropy_term(1 - share) - rise)


def is_too_small(count: int, share: float, search: Search) -> bool:
    """Whether a child with these rows, or its sibling, would have too few or too little weight."""
    too_few = min(count, len(search.rows) - count) < search.rules.min_samples_leaf
    return too_few | (min(share, 1 - share) + TIE < search.min_share)


def sweep(keys: Array, items: Array, gains: Array, search: Search) -> None:
    """Fill `gains` by the node's criterion, with minus infinity for the cuts that are barred."""
    if len(search.classes) == 1:
        variance_gains(keys, items, gains)
    elif search.rules.criterion == ENTROPY:
        entropy_gains(keys, items, gains, search.classes)
    else:
        gini_gains(keys, items, gains, search.classes)
    if search.rules.min_samples_leaf > 1 or search.min_share > 0:
        count, share = 0, 0.0
        for i in range(len(keys) - 1, 0, -1):
            item = items[position_of(keys[i])]
            count, share = count + wide(item.count), share + item.share
            gains[i] = -np.inf if is_too_small(count, share, search) else gains[i]


def as_bits(gain: float) -> int:
    """Read as integers, positive floats keep their order, and their maximum is quicker to find."""
    return wide(np.float64(gain).view(np.int64))


def first_best(gains: Array, highest_bits: int, node: np.record) -> int:
    """The first of the highest `gains`, or -1 unless it beats the node's best question so far."""
    highest, place = np.int64(highest_bits).view(np.float64), 0
    slack = TIE * max(node.impurity, highest)
    # Negative bits mean that every cut was barred.
    if highest_bits < 0 or not highest > node.gain + slack:
        return -1
    while gains[place] < highest - slack:
        place += 1
    return place


def best_cut(keys: Array, gains: Array, node: np.record) -> int:
    """The cut with the highest gain, the lowest of equals; 0 if the node has one as good."""
    highest = -1
    for i in range(1, len(keys)):
        # No threshold can separate two rows that have the same code.
        gain, separable = gains[i], code_of(keys[i]) != code_of(keys[i - 1])
        gains[i] = gain = gain if separable else -np.inf
        highest = max(highest, as_bits(gain))
    return 1 + first_best(gains[1:], highest, node)
