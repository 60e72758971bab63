"""The search for a node's best question, read off its histogram."""

from typing import NamedTuple

from forestlib._engine.bins import Bins
from forestlib._engine.histograms import (
    NO_SUMS,
    Pool,
    as_histogram,
    histogram_of,
    in_bin,
    part_of,
    roomy_cuts,
    set_bin,
    up_to_bin,
)
from forestlib._engine.jit import Array, step
from forestlib._engine.keys import position_of, sort_by_score
from forestlib._engine.randomness import draw_next
from forestlib._engine.searching import as_bits, first_reaching, from_bits
from forestlib.growth.monotonic import Bounds, monotonic_gain
from forestlib.growth.newton import Histogram, Sums, can_be_leaf, minus, newton_gain, plus, score
from forestlib.growth.records import NO_FEATURE, TIE, Split, split_without_cut

SMOOTHING = 10.0  # added to H when ordering categories, so that a rare one is not extreme
FEW_ROWS = 10  # a category with fewer, and too few for a leaf, goes with the missing values
LEAST_GAIN = 1e-9  # as a part of the node's score: any less may be rounding error


class NewtonRules(NamedTuple):
    """A histogram booster's parameters."""

    max_features: int
    max_depth: int
    min_samples_leaf: int
    l2: float
    learning_rate: float
    is_monotonic: bool
    directions: Array  # for each feature: 1 to rise with it, -1 to fall, 0 for either
    deck: Array  # of features, to draw from
    rng: Array


class NewtonNode(NamedTuple):
    number: int
    total: Sums
    bounds: Bounds


@step
def score_cuts(
    cuts: Histogram,
    extra: Sums,
    feature: int,
    node: NewtonNode,
    rules: NewtonRules,
    gains: Array,
) -> float:
    """Fill `gains` for a cut after each bin, with `extra` on the left too. Return the highest."""
    direction = rules.directions[feature]
    highest = 0
    # No bin depends on another, so the processor scores several with each instruction.
    for b in range(len(cuts.G)):
        left = plus(up_to_bin(cuts, b), extra)
        right = minus(node.total, left)
        if rules.is_monotonic:
            gain = monotonic_gain(left, right, node.total, direction, node.bounds, rules.l2)
        else:
            gain = newton_gain(left, right, node.total, rules.l2)
        is_allowed = can_be_leaf(left, rules.min_samples_leaf) & can_be_leaf(
            right, rules.min_samples_leaf
        )
        gain = gain if is_allowed else 0.0
        gains[b] = gain
        highest = max(highest, as_bits(gain))
    return from_bits(highest)


@step
def best_bin(
    histogram: Histogram,
    feature: int,
    best: Split,
    node: NewtonNode,
    rules: NewtonRules,
    pool: Pool,
) -> Split:
    """A feature's best cut, if that beats `best`. Try the last bin, "missing", on each side."""
    missing = in_bin(histogram, len(histogram.G) - 1)
    saw_missing = missing.n_rows > 0
    for attempt in range(2 if saw_missing else 1):
        missing_left = attempt == 1
        extra = missing if missing_left else NO_SUMS
        first, stop = roomy_cuts(histogram, extra, node.total, rules.min_samples_leaf)
        cuts = part_of(histogram, first, stop)
        highest = score_cuts(cuts, extra, feature, node, rules, pool.gains)
        slack = TIE * (highest + score(node.total, rules.l2))
        if highest > best.gain + slack:
            place = first_reaching(pool.gains, highest - slack)
            b = first + place
            best = Split(
                feature, pool.gains[place], float(b), b + 1, saw_missing, missing_left, salt=0
            )
    return best


@step
def in_order_of_steps(
    histogram: Histogram, rules: NewtonRules, pool: Pool
) -> tuple[Histogram, Array]:
    """A histogram with the categories in the order of G / H, and the categories in that order."""
    common = pool.category_keys[0]
    n_common = 0
    for category in range(len(histogram.G) - 1):
        sums = in_bin(histogram, category)
        common[n_common] = category
        pool.gains[n_common] = sums.G / (sums.H + SMOOTHING)
        n_common += int(sums.n_rows >= min(FEW_ROWS, rules.min_samples_leaf))
    scores = pool.gains[:n_common]
    order = sort_by_score(scores, pool.category_keys[1], pool.category_keys[2], pool.buckets).keys

    regrouped = part_of(as_histogram(pool.regrouped), 0, n_common + 1)
    total = NO_SUMS
    for place in range(n_common):
        order[place] = common[position_of(order[place])]
        total = plus(total, in_bin(histogram, order[place]))
        set_bin(regrouped, place, total)
    set_bin(regrouped, n_common, up_to_bin(histogram, len(histogram.G) - 1))
    return regrouped, order


@step
def remember_subset(split: Split, regrouped: Histogram, order: Array, pool: Pool) -> None:
    """Unlisted categories go right: with the missing values, or else to the heavier side."""
    cut = int(split.cut)
    left_is_heavier = 2 * regrouped.H[cut] > regrouped.H[-1]
    list_after = split.missing_left if split.saw_missing else left_is_heavier
    goes_left = pool.goes_left[split.feature]
    goes_left.fill(False)
    for place in range(len(order)):
        goes_left[order[place]] = (place > cut) == list_after


@step
def best_newton_split(node: NewtonNode, bins: Bins, rules: NewtonRules, pool: Pool) -> Split:
    """The split with the highest Newton gain, among all features or `max_features` of them."""
    least_gain = LEAST_GAIN * score(node.total, rules.l2)
    best = split_without_cut(NO_FEATURE, least_gain, saw_missing=False)
    whole = histogram_of(node.number, pool)
    for n_drawn in range(rules.max_features):
        feature = n_drawn
        if rules.max_features < len(rules.deck):
            feature = draw_next(rules.deck, n_drawn, rules.rng)
        histogram = part_of(whole, bins.starts[feature], bins.starts[feature + 1])
        is_categorical = bins.n_categories[feature] > 0
        order = pool.category_keys[0]
        if is_categorical:
            histogram, order = in_order_of_steps(histogram, rules, pool)
        best = best_bin(histogram, feature, best, node, rules, pool)
        if is_categorical and best.feature == feature:
            remember_subset(best, histogram, order, pool)
    return best
