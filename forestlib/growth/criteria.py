"""The gain of every possible cut, in one sweep along the ordered rows.

All rows start in the left child and cross to the right one at a time, highest first. A few
running sums are all that the gain needs, so a cut costs the same however many rows there are.

    rows       0   1   2   3 | 4   5   6
                    left     |   right        gains[4] belongs to this cut
"""

from forestlib._engine.jit import Array, step, wide
from forestlib._engine.ordering import OrderedRows, item_at
from forestlib._engine.scratch import Splitter
from forestlib.growth.records import BARRED, TIE, OpenNode
from forestlib.measures import ENTROPY, entropy_term

LEAST_BALANCE = 1e-12  # below this, a side's share is mostly rounding error


@step
def balance(share: float) -> float:
    """w (1 - w), but never quite zero, so that it is safe to divide by."""
    return max(share * (1 - share), LEAST_BALANCE)


@step
def variance_gain(share: float, amount: float) -> float:
    """Gain = A² / (w (1 - w)), if the right child has share w and amount A."""
    return amount * amount / balance(share)


@step
def variance_gains(rows: OrderedRows, gains: Array) -> None:
    """Move the rows to the right child one at a time, and score each cut."""
    share = 0.0
    amount = 0.0
    for cut in range(rows.size - 1, 0, -1):  # from the last row backwards
        row = item_at(rows, cut)
        share += row.share
        amount += row.amount
        gains[cut] = variance_gain(share, amount)


@step
def gini_gains(rows: OrderedRows, classes: Array, gains: Array) -> None:
    """Gain = Σ (r - w p)² / (w (1 - w)), where r is a class's part of the right child's share w.

    Multiplied out, the sum is Σ r² - 2 w Σ r p + w² Σ p², and a row changes only one r.
    """
    sum_pp = 0.0
    for one_class in classes:
        one_class.r = 0.0
        sum_pp += one_class.p**2
    share = 0.0
    sum_rr = 0.0
    sum_rp = 0.0
    for cut in range(rows.size - 1, 0, -1):
        row = item_at(rows, cut)
        own = classes[row.label]
        share += row.share
        sum_rr += row.share * (2 * own.r + row.share)
        sum_rp += row.share * own.p
        own.r += row.share
        gain = (sum_rr - share * (2 * sum_rp - share * sum_pp)) / balance(share)
        gains[cut] = min(abs(gain), 2 * balance(share))  # true bounds, against rounding error


@step
def entropy_gains(rows: OrderedRows, classes: Array, gains: Array) -> None:
    """Gain = H(class) + H(side) - H(class and side). A row changes two terms of the last."""
    for one_class in classes:
        one_class.r = 0.0
        one_class.terms = entropy_term(one_class.p)
    share = 0.0
    rise = 0.0  # how far H(class and side) has risen above H(class)
    for cut in range(rows.size - 1, 0, -1):
        row = item_at(rows, cut)
        own = classes[row.label]
        share += row.share
        own.r += row.share
        terms = entropy_term(own.r) + entropy_term(own.p - own.r)
        rise += terms - own.terms
        own.terms = terms
        gains[cut] = abs(entropy_term(share) + entropy_term(1 - share) - rise)


@step
def is_too_small(count: int, share: float, node: OpenNode, splitter: Splitter) -> bool:
    """Whether a child with these rows, or its sibling, would have too few or too little weight."""
    # Rows are counted only if their number is limited.
    smaller = min(count, node.n_rows - count)
    too_few = splitter.min_samples_leaf > 1 and smaller < splitter.min_samples_leaf
    too_light = (min(share, 1 - share) + TIE) * node.share < splitter.min_weight_fraction_leaf
    return too_few | too_light


@step
def limits_leaves(splitter: Splitter) -> bool:
    return splitter.min_samples_leaf > 1 or splitter.min_weight_fraction_leaf > 0


@step
def bar_small_children(rows: OrderedRows, node: OpenNode, splitter: Splitter) -> None:
    if not limits_leaves(splitter):
        return
    count = 0
    share = 0.0
    for cut in range(rows.size - 1, 0, -1):
        row = item_at(rows, cut)
        count += wide(row.n_rows)
        share += row.share
        if is_too_small(count, share, node, splitter):
            splitter.scratch.gains[cut] = BARRED


@step
def sweep(rows: OrderedRows, node: OpenNode, splitter: Splitter, gains: Array) -> None:
    """Fill in the gain of each cut, by the tree's criterion."""
    classes = splitter.scratch.classes[: node.n_labels]
    if node.n_labels == 1:
        variance_gains(rows, gains)
    elif splitter.criterion == ENTROPY:
        entropy_gains(rows, classes, gains)
    else:
        gini_gains(rows, classes, gains)
