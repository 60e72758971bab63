"""AdaBoost for numbers: Drucker's AdaBoost.R2."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.metrics import r2_score

from forestlib import cart, ensemble
from forestlib._engine.jit import Array
from forestlib._input import base
from forestlib._input.parameters import one_of, param
from forestlib.adaboost import LEAST_WEIGHT, AdaBoost
from forestlib.sampling import RowSampler

# From the size of a row's error, as a part of the largest, to how wrong the row counts as.
WRONGNESS = {
    "linear": lambda size: size,
    "square": lambda size: size**2,
    "exponential": lambda size: 1 - np.exp(-size),
}


def weighted_median(opinions: Array, says: Array) -> Array:
    """In each row, the lowest opinion that has at least half of all the say at or below it."""
    order = opinions.argsort(axis=1)
    say_so_far = says[order].cumsum(axis=1)
    middle = np.argmax(say_so_far >= say_so_far[:, -1:] / 2, axis=1)
    rows = np.arange(len(opinions))
    return opinions[rows, order[rows, middle]]


class AdaBoostRegressor(base.Regressor, AdaBoost):
    """The weighted median of regressors, each fitted on a sample that favours badly fitted rows.

    The other parameters, and the attributes, are those of `AdaBoostClassifier`.

    Parameters
    ----------
    estimator : regressor or None
        What to boost. None means a tree of depth 3.
    loss : {"linear", "square", "exponential"}
        How a row's error, as a part of the largest, raises its weight.

    Examples
    --------
    >>> X, y = [[i] for i in range(20)], [10] * 10 + [30] * 10
    >>> AdaBoostRegressor(random_state=0).fit(X, y).predict([[2], [17]])
    array([10., 30.])
    """

    loss: str = param("linear", one_of(*WRONGNESS))

    def _template(self) -> Any:
        return cart.DecisionTreeRegressor(max_depth=3) if self.estimator is None else self.estimator

    def _fit(self, training: base.Training) -> None:
        fit_member, table = self._prepare(training)
        is_present = training.weight > 0

        says: list[float] = []
        errors = []
        weight = training.weight / training.weight.sum()
        for seed in self._seeds():
            sampler = RowSampler(int(is_present.sum()), replace=True, weight=weight)
            member = fit_member(sampler.weights(seed), seed)
            sizes = np.abs(self._opinion(member, table) - training.y) * is_present
            wrongness = WRONGNESS[self.loss](sizes / (sizes.max() or 1.0))
            error = (weight * wrongness).sum()
            if error >= 0.5 and says:
                break
            self.estimators_.append(member)
            errors.append(error)
            if error == 0 or error >= 0.5:  # perfect, or all that there is: let it decide alone
                says.append(1 + sum(says))
                break
            says.append(self.learning_rate * np.log((1 - error) / error))
            # Measured from the worst row, the factors cannot all vanish.
            weight = weight * np.exp(says[-1] * (wrongness - wrongness.max()))
            weight = np.maximum(weight / weight.sum(), LEAST_WEIGHT * is_present)
        self.estimator_weights_ = np.array(says, dtype=float)
        self.estimator_errors_ = np.array(errors)

    def _opinion(self, member: Any, table: Any) -> Array:
        return ensemble.Voter(member, self._own_trees, classes=None).opinion(table)[:, 0]

    def _opinions(self, X: Any) -> Array:
        table = ensemble.table_for_members(self, X)
        return np.column_stack([self._opinion(member, table) for member in self.estimators_])

    def _output(self, X: Any) -> Array:
        return weighted_median(self._opinions(X), self.estimator_weights_)[:, None]

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """`predict` after each round."""
        opinions = self._opinions(X)
        for n_members in range(1, len(self.estimators_) + 1):
            yield weighted_median(opinions[:, :n_members], self.estimator_weights_)

    def staged_score(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[float]:
        """`score` after each round."""
        for predicted in self.staged_predict(X):
            yield r2_score(y, predicted, sample_weight=sample_weight)
