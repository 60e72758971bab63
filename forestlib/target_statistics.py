"""Target statistics: a column of many rare categories, turned into numbers that cannot cheat.

Given hundreds of categories with a few rows each, some subset of them always fits the training
rows by luck. So each category is replaced by the mean target of its rows, with two precautions.
The mean is *smoothed* towards that of all rows. And it is *cross-fitted*: a training row's number
comes from other rows alone, just as a new row's will.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from forestlib._engine.jit import Array

FEW_CATEGORIES = 10  # this many are always split by subsets
MANY_CATEGORIES = 32
MOST_CATEGORIES = 254  # more are too slow to search, however many rows they have
N_FOLDS = 5
SMOOTHINGS = (0.25, 1.0, 4.0, 16.0, 64.0)
LEAST_EVIDENCE = 2.0  # in standard errors

# Only the commonest classes get a column of shares: fewer on a long table, to save memory.
MIN_SHARES = 8
MAX_SHARES = 64
MAX_CELLS = 5_000_000


def is_thin(n_categories: int, n_rows: int) -> bool:
    """Whether there are too many categories to search for a subset."""
    if n_categories <= FEW_CATEGORIES:
        return False
    if n_categories > MOST_CATEGORIES:
        return True
    rows_each = n_rows / n_categories
    if n_categories <= MANY_CATEGORIES:
        return rows_each < n_categories
    return rows_each < 5 * n_categories


def smoothed_means(
    category: Array, y: Array, weight: Array, prior: float, m: float, size: int
) -> Array:
    """Each category's mean of y, as if it had m more rows at the prior."""
    total = np.bincount(category, weights=weight * (y - prior), minlength=size)
    n = np.bincount(category, weights=weight, minlength=size)
    return prior + total / (n + m)


def cross_fit(category: Array, y: Array, weight: Array, fold: Array, m: float, size: int) -> Array:
    """means[f, c] is the mean of category c without fold f. The last uses all."""
    prior = np.average(y, weights=weight)
    means = []
    for left_out in range(N_FOLDS + 1):
        others = weight * (fold != left_out)
        means.append(smoothed_means(category, y, others, prior, m, size))
    return np.array(means)


def deal_folds(category: Array, weight: Array) -> Array:
    """Deal each category's rows round the folds like cards. A row of no weight is in none."""
    # The legacy generator's stream never changes, and so neither do the folds.
    shuffled = np.random.RandomState(0).permutation(np.flatnonzero(weight))
    by_category = shuffled[np.argsort(category[shuffled], kind="stable")]
    fold = np.full(len(category), N_FOLDS, dtype=np.uint8)
    fold[by_category] = np.arange(len(by_category)) % N_FOLDS
    return fold


@dataclass
class Statistics:
    """The numbers that stand for a column's categories: one each, or one for each class."""

    means: Array  # of shape (folds + 1, categories, numbers)
    fold: Array  # of each training row

    def for_new_rows(self, category: Array) -> Array:
        return self.means[N_FOLDS, category]

    def for_training_rows(self, category: Array) -> Array:
        return self.means[self.fold, category]


def targets_of(y: Array, weight: Array, n_classes: int) -> list[Array]:
    """What to average: a numeric target itself, or whether a row is of each class."""
    if n_classes <= 2:
        return [y.astype(np.float64)]
    n_shares = np.clip(MAX_CELLS // np.count_nonzero(weight), MIN_SHARES, MAX_SHARES)
    commonest = np.argsort(-np.bincount(y, weight, n_classes), kind="stable")[:n_shares]
    return [(y == label).astype(np.float64) for label in np.sort(commonest)]


def likeliest_class(category: Array, y: Array, weight: Array, fold: Array, size: int) -> Array:
    """Like `cross_fit`, but each category's heaviest class, counted from 1; 0 if it has no rows."""
    classes = []
    for left_out in range(N_FOLDS + 1):
        others = weight * (fold != left_out)
        totals = coo_array((others, (category, y + 1)), shape=(size, y.max() + 2))
        classes.append(totals.tocsr().argmax(axis=1))
    return np.array(classes, dtype=np.float64)


def evidence(guesses: Array, targets: Array, weight: Array) -> float:
    """By how many standard errors the cross-fitted guesses agree with the targets."""
    prior = np.average(targets, axis=0, weights=weight)
    scale = np.abs(targets - prior).max() or 1.0  # or fourth powers could overflow
    residuals = (targets - prior) / scale
    leanings = weight[:, None] * (guesses - prior) / scale
    variances = np.average(residuals**2, axis=0, weights=weight)
    # Two rows of a category each vouch for the other, which doubles the variance.
    standard_error = np.sqrt(2 * np.sum(leanings**2 * variances))
    if standard_error < 1e-9:
        return 0.0
    return np.sum(leanings * residuals) / standard_error


def learn_statistics(
    category: Array, y: Array, weight: Array, n_classes: int, size: int
) -> Statistics | None:
    """The statistics of categories 0 to size - 1, or None if they predict no better than luck."""
    weight = weight / weight[weight > 0].mean()  # so that m counts rows
    fold = deal_folds(category, weight)
    targets = targets_of(y, weight, n_classes)
    truth = np.column_stack(targets)

    def smoothed_by(m: float) -> Statistics:
        means = [cross_fit(category, target, weight, fold, m, size) for target in targets]
        return Statistics(np.stack(means, axis=2), fold)

    def squared_error(statistics: Statistics) -> float:
        return np.sum(weight @ (statistics.for_training_rows(category) - truth) ** 2)

    best = min(map(smoothed_by, SMOOTHINGS), key=squared_error)
    if evidence(best.for_training_rows(category), truth, weight) < LEAST_EVIDENCE:
        return None
    if n_classes > max(2, len(targets)):  # some classes have no column
        likeliest = likeliest_class(category, y, weight, fold, size)
        return Statistics(np.dstack([best.means, likeliest]), fold)
    return best
