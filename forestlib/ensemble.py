"""What bagging and AdaBoost share: fitting and consulting members of any kind.

Our own trees take a short cut, if each sees every column. The table is coded once for all of them,
and they predict from the encoded matrix. Any other member gets the user's table as it came.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import has_fit_parameter

from forestlib import cart, coding
from forestlib._engine.jit import Array
from forestlib._input import base, parameters, tables


def start_fitting(template: Any, data: Any, y: Array) -> Callable[[Array, int, Array], Any]:
    """A function that fits a member, given row weights, a seed and columns. One for each thread."""
    if isinstance(data, coding.Coded):
        grow_copy = template._nursery(data, len(y))
        return lambda weight, seed, _: grow_copy(y, weight, seed)

    def fit_clone(weight: Array, seed: int, features: Array) -> Any:
        seeds = {name: seed for name in template.get_params() if name.endswith("random_state")}
        member, rows = clone(template).set_params(**seeds), np.flatnonzero(weight)
        table = data.take(features, axis=1)
        if has_fit_parameter(member, "sample_weight"):
            return member.fit(table.take(rows, axis=0), y[rows], sample_weight=weight[rows])
        if (weight % 1).any():
            raise ValueError(f"{type(member).__name__} does not accept sample_weight.")
        rows = rows.repeat(weight[rows].astype(np.intp))  # whole weights can become repeats
        return member.fit(table.take(rows, axis=0), y[rows])

    return fit_clone


class Ensemble(base.TableEstimator):
    """An estimator made of fitted copies of another."""

    verbose: int = parameters.param(0, parameters.integer(0))

    @property
    def _kind_of_tree(self) -> type[cart.DecisionTree]:
        return cart.DecisionTreeClassifier if is_classifier(self) else cart.DecisionTreeRegressor

    def _plan(self, estimator: Any, X: Array, y: Array, table: Any, all_features: bool) -> tuple:
        """The arguments of `start_fitting`, which can be sent to another process."""
        estimator = self._kind_of_tree() if estimator is None else estimator
        if is_classifier(estimator) != is_classifier(self):
            raise ValueError(f"estimator must be a {self.__sklearn_tags__().estimator_type}.")
        self._own_trees = all_features and type(estimator) is self._kind_of_tree
        if not self._own_trees:
            return estimator, table, self.classes_[y] if is_classifier(self) else y
        template = clone(estimator)._adopt_schema(self)
        template._check_parameters()
        return template, template._code(X), y.astype(np.float64)

    def _for_members(self, X: Any, training: bool = False) -> tables.Table:
        """Check X, and return it in the form that `_consult` takes."""
        matrix = self._encode(X, training)
        return matrix if self._own_trees else tables.as_table(X)

    def _vote(self, member: Any, table: Any) -> Array:
        """The index of the class that a member predicts for each row."""
        if self._own_trees:
            return member.tree_.value[:, 0].argmax(axis=1).take(member.tree_.apply(table))
        return np.searchsorted(self.classes_, member.predict(table))


class MemberImportances:
    """For an ensemble whose members all see the same columns, so that their importances line up."""

    @property
    def feature_importances_(self: Any) -> Array:
        """The mean of the members' importances, weighted by their say if they have one."""
        shares = [member.feature_importances_ for member in self.estimators_]
        return cart.normalised(np.average(shares, 0, vars(self).get("estimator_weights_")))
