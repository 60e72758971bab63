"""What a booster minimises.

The model's raw output F has one row for each tree of a round (one, or one for each of many
classes) and a column for each training row. A loss supplies the best constant F, and its first and
second derivatives g and h with respect to F. Where a Newton step does not suit, it supplies
`leaf_values`, and its h is an unused 1.
"""

from typing import Any

import numpy as np

from forestlib._engine.jit import Array

MAX_EXPONENT = 300.0  # exp() of this still leaves room to add up many rows


def quantile_by_leaf(values: Array, weight: Array, level: float, leaves: Array, n: int) -> Array:
    """In each of n nodes, the least value that has a share `level` of the weight at or below it."""
    # Sort by value, then stably by leaf, so that each leaf owns a sorted stretch.
    order = values.argsort()
    order = order[weight[order] > 0]
    order = order[leaves[order].astype(np.min_scalar_type(n)).argsort(kind="stable")]
    ends = np.bincount(leaves[order], minlength=n).cumsum()
    starts, cumulative = np.append(0, ends[:-1]), np.append(0, weight[order].cumsum())
    wanted = cumulative[starts] + level * (1 - 1e-12) * (cumulative[ends] - cumulative[starts])
    return values[order[np.clip(np.searchsorted(cumulative, wanted) - 1, starts, ends - 1)]]


def ratio_by_leaf(above: Array, below: Array, leaves: Array, n_nodes: int) -> Array:
    top, bottom = np.bincount(leaves, above, n_nodes), np.bincount(leaves, below, n_nodes)
    return np.divide(top, bottom, out=np.zeros(n_nodes), where=bottom > 1e-150)


class Loss:
    """A loss L(y, F), and what a booster asks of it. This one is squared error, (y - F)^2 / 2."""

    leaf_values: Any = None  # set where a Newton step, -sum(g) / sum(h), does not suit a leaf

    def baseline(self, y: Array, weight: Array) -> Array:
        """The constant F with the least loss."""
        return np.array([y[0] + np.average(y - y[0], weights=weight)])

    def per_row(self, y: Array, raw: Array) -> Array:
        return (y - raw[0]) ** 2 / 2

    def derivatives(self, y: Array, raw: Array, weight: Array) -> tuple[Array, Array]:
        """g and h, each with the shape of F. Here the negative gradient is the residual."""
        return raw - y, np.ones_like(raw)


class Pinball(Loss):
    """L = level (y - F) above F, and (1 - level) (F - y) below. The best F is a quantile.

    Absolute error is the level 0.5 with a `scale` of 2.
    """

    def __init__(self, level: float, scale: float = 1.0) -> None:
        self.level, self.scale = level, scale

    def baseline(self, y: Array, weight: Array) -> Array:
        return quantile_by_leaf(y, weight, self.level, np.zeros(len(y), dtype=int), 1)

    def per_row(self, y: Array, raw: Array) -> Array:
        return self.scale * (y - raw[0]) * (self.level - (y < raw[0]))

    def derivatives(self, y: Array, raw: Array, weight: Array) -> tuple[Array, Array]:
        # A row that is fitted exactly pulls neither way.
        return self.scale * ((y < raw) - self.level * (y != raw)), np.ones_like(raw)

    def leaf_values(self, residual: Array, weight: Array, leaves: Array, n_nodes: int) -> Array:
        return quantile_by_leaf(residual, weight, self.level, leaves, n_nodes)


class Huber(Pinball):
    """Squared error for residuals up to delta, and absolute error beyond.

    Each round sets delta to a quantile of the residuals' sizes, as Friedman (2001) does.
    """

    def __init__(self, share_squared: float) -> None:
        self.level, self.typical, self.delta = 0.5, Pinball(share_squared), np.inf

    def per_row(self, y: Array, raw: Array) -> Array:
        capped = np.minimum(np.abs(y - raw[0]), self.delta)
        return capped * (np.abs(y - raw[0]) - capped / 2)

    def derivatives(self, y: Array, raw: Array, weight: Array) -> tuple[Array, Array]:
        self.delta = self.typical.baseline(np.abs(y - raw[0]), weight)[0] or np.inf
        return np.clip(raw - y, -self.delta, self.delta), np.ones_like(raw)

    def leaf_values(self, residual: Array, weight: Array, leaves: Array, n_nodes: int) -> Array:
        medians = super().leaf_values(residual, weight, leaves, n_nodes)
        capped = np.clip(residual - medians[leaves], -self.delta, self.delta)
        return medians + ratio_by_leaf(weight * capped, weight, leaves, n_nodes)


class LogLoss(Loss):
    """L = -log p(y), so g = p - y and h = p (1 - p).

    For two classes F is the log-odds of the second. For more, p is the softmax of an F for each.
    """

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes

    def baseline(self, y: Array, weight: Array) -> Array:
        logs = np.log(np.maximum(np.bincount(y, weight, self.n_classes) / weight.sum(), 1e-15))
        return np.diff(logs) if self.n_classes == 2 else logs - logs.mean()

    def per_row(self, y: Array, raw: Array) -> Array:
        return -np.log(np.maximum(self.probabilities(raw)[y, np.arange(len(y))], 1e-300))

    def derivatives(self, y: Array, raw: Array, weight: Array) -> tuple[Array, Array]:
        p = sigmoid(raw) if self.n_classes == 2 else self.probabilities(raw)
        # Each row of F has its class: just the second of two, or else all.
        return p - (y == np.arange(self.n_classes)[-len(p) :, None]), p * (1 - p)

    def probabilities(self, raw: Array) -> Array:
        """From F to a row of probabilities for each class."""
        if self.n_classes == 2:
            return sigmoid(np.concatenate([-raw, raw]))
        powers = np.exp(raw - raw.max(axis=0))
        return powers / powers.sum(axis=0)


def sigmoid(raw: Array) -> Array:
    return 1 / (1 + np.exp(np.minimum(-raw, MAX_EXPONENT)))


class Exponential(LogLoss):
    """L = exp(-s F) with s = -1 or +1: AdaBoost's loss. F is half the log-odds."""

    def baseline(self, y: Array, weight: Array) -> Array:
        if self.n_classes != 2:
            raise ValueError(f"loss='exponential' needs two classes, and y has {self.n_classes}.")
        return super().baseline(y, weight) / 2

    def per_row(self, y: Array, raw: Array) -> Array:
        return np.exp(np.minimum((1 - 2 * y) * raw[0], MAX_EXPONENT / 2))

    def derivatives(self, y: Array, raw: Array, weight: Array) -> tuple[Array, Array]:
        loss = self.per_row(y, raw)[None]
        return (1 - 2 * y) * loss, loss

    def probabilities(self, raw: Array) -> Array:
        return super().probabilities(2 * raw)


def loss_named(name: str, n_classes: int, level: float) -> Loss:
    """`level` is the quantile to predict or, for "huber", the share of small residuals."""
    losses = {"squared_error": Loss(), "absolute_error": Pinball(0.5, 2), "huber": Huber(level)}
    losses |= {"log_loss": LogLoss(n_classes), "exponential": Exponential(n_classes)}
    return Pinball(level) if name == "quantile" else losses[name]
