"""Monotonic constraints: a model that may only rise, or only fall, as a feature grows.

A split on such a feature must put its two values in the right order. Its children's own splits
could undo that, so each side must also keep to its side of the middle of the two values.
"""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import step
from forestlib.growth.newton import Sums, leaf_value


class Bounds(NamedTuple):
    """The values that a node, and all below it, may take."""

    lowest: float
    highest: float


UNBOUNDED = Bounds(-np.inf, np.inf)


@step
def bounded_value(node: Sums, bounds: Bounds, l2: float) -> float:
    return min(max(leaf_value(node, l2), bounds.lowest), bounds.highest)


@step
def monotonic_gain(
    left: Sums, right: Sums, parent: Sums, direction: int, bounds: Bounds, l2: float
) -> float:
    """The Newton gain with bounded values, or 0 if they go against the `direction`, 1 or -1."""
    left_value = bounded_value(left, bounds, l2)
    right_value = bounded_value(right, bounds, l2)
    parent_value = bounded_value(parent, bounds, l2)
    # A score, G² / (H + λ), is -G times the value.
    gain = parent.G * parent_value - left.G * left_value - right.G * right_value
    return 0.0 if direction * (right_value - left_value) < 0 else gain


@step
def child_bounds(bounds: Bounds, middle: float, side: int) -> Bounds:
    """`side` is 1 for the child that must stay above `middle`, -1 for the other, and else 0."""
    if side > 0:
        return Bounds(middle, bounds.highest)
    if side < 0:
        return Bounds(bounds.lowest, middle)
    return bounds
