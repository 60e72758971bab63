"""Newton boosting's leaf value and gain, which need only two sums over a node's rows."""

from typing import NamedTuple

from forestlib._engine.jit import Array, step

MIN_HESSIAN = 1e-3  # with less, a Newton step is wild


class Sums(NamedTuple):
    """G and H, the sums of g and h over some rows, and how many rows they are."""

    G: float
    H: float
    n_rows: float


class Histogram(NamedTuple):
    """The same three sums, for every bin."""

    G: Array
    H: Array
    n_rows: Array


@step
def leaf_value(node: Sums, l2: float) -> float:
    """The step that lowers the rows' loss most: -G / (H + λ)."""
    return -node.G / (node.H + l2)


@step
def score(node: Sums, l2: float) -> float:
    """Twice the fall in loss that this step brings: G² / (H + λ)."""
    return node.G**2 / (node.H + l2)


@step
def newton_gain(left: Sums, right: Sums, parent: Sums, l2: float) -> float:
    """How much better two leaves score than the one that they replace."""
    return score(left, l2) + score(right, l2) - score(parent, l2)


@step
def subtract(parent: Histogram, child: Histogram) -> None:
    """Turn a parent's histogram into its other child's, reading no rows."""
    for b in range(len(parent.G)):
        parent.G[b] -= child.G[b]
        parent.H[b] -= child.H[b]
        parent.n_rows[b] -= child.n_rows[b]


@step
def plus(first: Sums, second: Sums) -> Sums:
    return Sums(first.G + second.G, first.H + second.H, first.n_rows + second.n_rows)


@step
def minus(first: Sums, second: Sums) -> Sums:
    return Sums(first.G - second.G, first.H - second.H, first.n_rows - second.n_rows)


@step
def can_be_leaf(node: Sums, min_samples_leaf: int) -> bool:
    return (node.n_rows >= min_samples_leaf) & (node.H >= MIN_HESSIAN)
