"""What counts of classes say: how mixed they are, what a split tells, and how far to trust it.

A count table has a row for each branch and a column for each class. `count_table` makes one from
two columns of data; a nested list or an array does as well.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc as chi_square_tail
from scipy.special import ndtri

from forestlib._engine.jit import step

SQUARED_ERROR, GINI, ENTROPY = range(3)
CRITERIA = {"squared_error": SQUARED_ERROR, "gini": GINI, "entropy": ENTROPY, "log_loss": ENTROPY}


@step
def entropy_term(share: Any) -> Any:
    """-p log2(p), for one share or an array of them. A share of zero gives zero."""
    return -share * np.log2(np.maximum(share, 1e-300))


@step
def entropy(counts: np.ndarray) -> float:
    """H = -sum of p log2(p) over the class shares p, in bits.

    Examples
    --------
    >>> print(entropy(np.array([7, 7])), entropy(np.array([14, 0])))
    1.0 0.0
    """
    total = counts.sum()
    bits = 0.0
    for count in counts:
        if count > 0:
            bits += entropy_term(count / total)
    return bits


@step
def gini(counts: np.ndarray) -> float:
    """G = sum of p (1 - p): the chance that two rows drawn at random differ in class.

    Examples
    --------
    >>> print(gini(np.array([7, 7])), gini(np.array([14, 0])))
    0.5 0.0
    """
    total = counts.sum()
    chance = 0.0
    for count in counts:
        share = count / total
        chance += share * (1 - share)
    return chance


def count_table(column: ArrayLike, labels: ArrayLike) -> pd.DataFrame:
    """Count the rows of each class that have each value. Missing cells are left out.

    Examples
    --------
    >>> from forestlib.datasets import load_weather
    >>> X, y = load_weather()
    >>> count_table(X["outlook"], y).T.to_dict("list")
    {'overcast': [0, 4], 'rainy': [2, 3], 'sunny': [3, 2]}
    """
    # Rows are matched by position, whatever index they had.
    column = pd.Series(column).reset_index(drop=True)
    labels = pd.Series(labels).reset_index(drop=True)
    return pd.crosstab(column, labels)


def expected_entropy(table: ArrayLike) -> float:
    """The entropy left after a split: that of its branches, averaged by their size.

    Examples
    --------
    >>> round(expected_entropy([[0, 4], [2, 3], [3, 2]]), 4)
    0.6935
    """
    branches = np.asarray(table, dtype=float)
    bits = 0.0
    for branch in branches:
        share = branch.sum() / branches.sum()  # |S_v| / |S|
        bits += share * entropy(branch)
    return float(bits)


def information_gain(table: ArrayLike) -> float:
    """The entropy before a split, less the entropy expected after it, in bits.

    Examples
    --------
    >>> round(information_gain([[0, 4], [2, 3], [3, 2]]), 4)
    0.2467
    """
    class_totals = np.asarray(table, dtype=float).sum(axis=0)
    gain = entropy(class_totals) - expected_entropy(table)
    return max(0.0, float(gain))  # rounding can turn 0 into -1e-16


def split_information(table: ArrayLike) -> float:
    """The entropy of the branch sizes: how finely a split chops the rows, whatever their class.

    Examples
    --------
    >>> round(split_information([[0, 4], [2, 3], [3, 2]]), 4)
    1.5774
    """
    # SplitInfo = -Σ_v |S_v| / |S| · log₂(|S_v| / |S|)
    return float(entropy(np.asarray(table, dtype=float).sum(axis=1)))


def gain_ratio(table: ArrayLike) -> float:
    """Information gain per bit of split information; 0 if all rows take one branch.

    Examples
    --------
    >>> round(gain_ratio([[0, 4], [2, 3], [3, 2]]), 4)
    0.1564
    """
    if split_information(table) == 0:
        return 0.0
    return information_gain(table) / split_information(table)


def without_empty_lines(table: ArrayLike) -> np.ndarray:
    """A count table without its empty branches and absent classes."""
    counts = np.asarray(table, dtype=float)
    return counts[counts.any(axis=1)][:, counts.any(axis=0)]


def chi_square_p_value(table: ArrayLike) -> float:
    """The chance that a useless split would separate the classes at least as well as this one.

    Parameters
    ----------
    table : array-like of shape (branches, classes)
        The weight of each class in each branch. Empty branches and absent classes are ignored.

    Examples
    --------
    >>> round(chi_square_p_value([[2, 3], [4, 0], [3, 2]]), 3)
    0.17
    """
    observed = without_empty_lines(table)
    n_branches, n_classes = observed.shape
    if n_branches < 2 or n_classes < 2:
        return 1.0
    # If the split were useless, every branch would have the node's shares.
    branch_sizes = observed.sum(axis=1)
    class_shares = observed.sum(axis=0) / observed.sum()
    expected = np.outer(branch_sizes, class_shares)
    chi_square = np.sum((observed - expected) ** 2 / expected)
    degrees_of_freedom = (n_branches - 1) * (n_classes - 1)
    return float(chi_square_tail(degrees_of_freedom, chi_square))


def pessimistic_errors(n: float, errors: float, confidence: float) -> float:
    """C4.5's upper estimate of a leaf's errors: its weight times a pessimistic error rate.

    The rate is so high that a leaf with that true rate would make this few errors only with
    probability `confidence`. A small leaf is weak evidence, so its estimate is far above its count.

    Parameters
    ----------
    n : float
        The training rows in the leaf. Rows may be fractional.
    errors : float
        How many of them it gets wrong.
    confidence : float
        Above 0 and at most 0.5. Smaller is more pessimistic.

    Examples
    --------
    >>> round(pessimistic_errors(6, 0, confidence=0.25), 2)
    1.24
    >>> round(pessimistic_errors(14, 5, confidence=0.25), 2)
    6.76
    """
    if n == 0:
        return 0.0
    if errors < 1:
        # With no errors the rate r is exact: (1 - r)ⁿ = confidence. Interpolate up to one error.
        flawless = n * (1 - confidence ** (1 / n))
        return (1 - errors) * flawless + errors * pessimistic_errors(n, 1, confidence)
    f = (errors + 0.5) / n  # the observed rate, with a continuity correction
    if f >= 1:
        return max(n, errors)
    # The top of Wilson's interval: the r that lies z standard errors, √(r(1 - r)/n), above f.
    z = -float(ndtri(confidence))
    margin = z * (f * (1 - f) / n + (z / (2 * n)) ** 2) ** 0.5
    return n * (f + z**2 / (2 * n) + margin) / (1 + z**2 / n)
