"""What a booster minimises.

The model's raw output F has one row for each tree of a round (one, or one for each of many
classes) and a column for each training row. A loss supplies the best constant F, and its first and
second derivatives g and h with respect to F. Where a Newton step does not suit, it supplies
`leaf_values`, and its h is an unused 1.
"""

from typing import Any, NamedTuple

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
    starts = np.append(0, ends[:-1])

    weight_before = np.append(0, weight[order].cumsum())
    leaf_weight = weight_before[ends] - weight_before[starts]
    wanted = weight_before[starts] + level * (1 - 1e-12) * leaf_weight
    places = np.searchsorted(weight_before, wanted) - 1
    return values[order[np.clip(places, starts, ends - 1)]]


def ratio_by_leaf(above: Array, below: Array, leaves: Array, n_nodes: int) -> Array:
    """In each node, the sum of `above` divided by the sum of `below`; 0 if that is nothing."""
    top = np.bincount(leaves, above, n_nodes)
    bottom = np.bincount(leaves, below, n_nodes)
    return np.divide(top, bottom, out=np.zeros(n_nodes), where=bottom > 1e-150)


def safe_exp(exponent: Array) -> Array:
    return np.exp(np.minimum(exponent, MAX_EXPONENT))


def sigmoid(raw: Array) -> Array:
    return 1 / (1 + safe_exp(-raw))


class Loss:
    """A loss L(y, F), and what a booster asks of it. This one is squared error, (y - F)² / 2."""

    leaf_values: Any = None  # set where a Newton step, -sum(g) / sum(h), does not suit a leaf

    @property
    def reported_factor(self) -> int:
        """scikit-learn's gradient boosting reports twice this loss."""
        return 2 if type(self) is Loss else 1

    def baseline(self, y: Array, weight: Array) -> Array:
        """The constant F with the least loss."""
        return np.array([y[0] + np.average(y - y[0], weights=weight)])

    def per_row(self, y: Array, raw: Array) -> Array:
        return (y - raw[0]) ** 2 / 2

    def derivatives(self, y: Array, raw: Array, weight: Array) -> tuple[Array, Array]:
        """g and h, each with the shape of F. Here the negative gradient is the residual."""
        return raw - y, np.ones_like(raw)

    def predictions(self, raw: Array) -> Array:
        """From F to the target's own units."""
        return raw

    def for_each_output(self, y: Array, raw: Array, weight: Array) -> list["CurrentLoss"]:
        g, h = self.derivatives(y, raw, weight)
        # K trees all push on the same probabilities, so each takes (K - 1) / K of its step.
        damping = 1.0 if len(raw) == 1 else (len(raw) - 1) / len(raw)
        return [CurrentLoss(self, y, raw[k], g[k], h[k], weight, damping) for k in range(len(raw))]


class CurrentLoss(NamedTuple):
    """A loss at the start of a round, as one output F sees it."""

    loss: Loss
    y: Array
    F: Array
    g: Array
    h: Array
    weight: Array
    damping: float

    def negative_gradient(self) -> Array:
        """For each row, the way that F should move to lower the loss."""
        return -self.g

    def best_steps(self, leaves: Array) -> Array:
        """For each node, the step that most lowers the loss of the rows that end there."""
        n_nodes = leaves.max() + 1
        if self.loss.leaf_values:
            return self.loss.leaf_values(self.y - self.F, self.weight, leaves, n_nodes)
        newton_steps = -ratio_by_leaf(self.weight * self.g, self.weight * self.h, leaves, n_nodes)
        return self.damping * newton_steps


class Pinball(Loss):
    """L = level (y - F) above F, and (1 - level) (F - y) below. The best F is a quantile.

    Absolute error is the level 0.5 with a `scale` of 2.
    """

    def __init__(self, level: float, scale: float = 1.0) -> None:
        self.level = level
        self.scale = scale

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
        super().__init__(level=0.5)
        self.typical = Pinball(share_squared)
        self.delta = np.inf

    def per_row(self, y: Array, raw: Array) -> Array:
        size = np.abs(y - raw[0])
        capped = np.minimum(size, self.delta)
        return capped * (size - capped / 2)

    def derivatives(self, y: Array, raw: Array, weight: Array) -> tuple[Array, Array]:
        typical_size = self.typical.baseline(np.abs(y - raw[0]), weight)[0]
        self.delta = typical_size if typical_size > 0 else np.inf
        return np.clip(raw - y, -self.delta, self.delta), np.ones_like(raw)

    def leaf_values(self, residual: Array, weight: Array, leaves: Array, n_nodes: int) -> Array:
        medians = super().leaf_values(residual, weight, leaves, n_nodes)
        capped = np.clip(residual - medians[leaves], -self.delta, self.delta)
        return medians + ratio_by_leaf(weight * capped, weight, leaves, n_nodes)


class Poisson(Loss):
    """L = exp(F) - y F, for counts. F is the logarithm of the predicted mean."""

    def baseline(self, y: Array, weight: Array) -> Array:
        if y.min() < 0 or y.max() == 0:
            raise ValueError("loss='poisson' needs a y that is never negative, and not all zero.")
        return np.log(super().baseline(y, weight))

    def per_row(self, y: Array, raw: Array) -> Array:
        return safe_exp(raw[0]) - y * raw[0]

    def derivatives(self, y: Array, raw: Array, weight: Array) -> tuple[Array, Array]:
        mean = safe_exp(raw)
        return mean - y, mean

    def predictions(self, raw: Array) -> Array:
        return safe_exp(raw)


class LogLoss(Loss):
    """L = -log p(y), so g = p - y and h = p (1 - p).

    For two classes F is the log-odds of the second. For more, p is the softmax of an F for each.
    """

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes

    @property
    def reported_factor(self) -> int:
        return 2 if type(self) is LogLoss and self.n_classes == 2 else 1

    def baseline(self, y: Array, weight: Array) -> Array:
        shares = np.bincount(y, weight, self.n_classes) / weight.sum()
        logs = np.log(np.maximum(shares, 1e-15))
        return np.diff(logs) if self.n_classes == 2 else logs - logs.mean()

    def per_row(self, y: Array, raw: Array) -> Array:
        if self.n_classes == 2:
            own_probability = sigmoid((2 * y - 1) * raw[0])
        else:
            own_probability = self.probabilities(raw)[y, np.arange(len(y))]
        return -np.log(np.maximum(own_probability, 1e-300))

    def derivatives(self, y: Array, raw: Array, weight: Array) -> tuple[Array, Array]:
        if self.n_classes == 2:
            p = sigmoid(raw)
            return p - y, p * (1 - p)
        p = self.probabilities(raw)
        is_own_class = y == np.arange(self.n_classes)[:, None]
        return p - is_own_class, p * (1 - p)

    def probabilities(self, raw: Array) -> Array:
        """From F to a row of probabilities for each class."""
        if self.n_classes == 2:
            return sigmoid(np.concatenate([-raw, raw]))
        powers = np.exp(raw - raw.max(axis=0))
        return powers / powers.sum(axis=0)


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


def regression_loss(name: str, level: float) -> Loss:
    """`level` is the quantile to predict or, for "huber", the share of small residuals."""
    by_name = {
        "squared_error": Loss(),
        "absolute_error": Pinball(0.5, scale=2),
        "quantile": Pinball(level),
        "huber": Huber(level),
        "poisson": Poisson(),
    }
    return by_name[name]
