"""Random forests and Extra-Trees: bagging of trees that draw their features at every node."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, hstack

from forestlib import bagging, cart, ensemble
from forestlib._engine.jit import Array
from forestlib._input import base
from forestlib._input.parameters import CLASS_WEIGHT, integer, one_of, param

FOREST_CLASS_WEIGHT = CLASS_WEIGHT | one_of("balanced_subsample")


class Forest(bagging.Bagging, cart.TreeParameters):
    """Bagging whose members are trees, built from the forest's own parameters."""

    n_estimators: int = param(100, integer(1), positional=True)

    @property
    def estimator(self) -> cart.DecisionTree:
        """The tree that is copied. Class weights act on the samples, unless each has its own."""
        class_weight = "balanced" if self._balances_each_sample() else None
        return ensemble.kind_of_tree(self)._like(self)._copy(class_weight=class_weight)

    def _balances_each_sample(self) -> bool:
        return vars(self).get("class_weight") == "balanced_subsample"

    def _weigh_classes(self, y: Array, weight: Array) -> Array:
        return weight if self._balances_each_sample() else super()._weigh_classes(y, weight)

    def _template(self) -> cart.DecisionTree:
        return self.estimator

    @property
    def feature_importances_(self) -> Array:
        """The mean of the trees' importances."""
        return ensemble.mean_importances(self.estimators_)

    def apply(self, X: Any) -> Array:
        """The leaf that each row reaches in each tree: rows by trees."""
        X = self._encode(X)  # as numbers
        leaves = [member.tree_.apply(X) for member in self.estimators_]
        return np.column_stack(leaves)

    def decision_path(self, X: Any) -> tuple[csr_matrix, Array]:
        """The trees' decision paths side by side, and the column at which each one starts."""
        X = self._encode(X)
        paths = [member.tree_.decision_path(X) for member in self.estimators_]
        return hstack(paths, format="csr"), np.cumsum([0] + [path.shape[1] for path in paths])


class RandomForestClassifier(base.Classifier, Forest):
    """Bagged trees, in which each node tries only a few features drawn at random.

    `max_features` is how many: the square root of their number by default. The other parameters
    are those of `DecisionTreeClassifier`, for each tree, and of `BaggingClassifier`, without
    `splitter`, `ccp_cost`, `estimator` and `bootstrap_features`. `class_weight` may also be
    "balanced_subsample", which evens out the classes in each tree's own sample.

    Examples
    --------
    >>> from forestlib.datasets import load_spambase
    >>> forest = RandomForestClassifier(oob_score=True, random_state=0).fit(*load_spambase())
    >>> forest.oob_score_ > 0.95
    True
    """

    criterion: str = param("gini", cart.CLASS_CRITERIA)
    max_features: float | str | None = "sqrt"
    class_weight: dict | str | None = param(None, FOREST_CLASS_WEIGHT)
    voting: str = param("soft", bagging.VOTING)


class RandomForestRegressor(base.Regressor, Forest):
    """A random forest that predicts a number.

    The parameters are those of `DecisionTreeRegressor` and `BaggingRegressor`, without `splitter`
    and `estimator`. By default a node tries every feature, as in scikit-learn, which makes it plain
    bagging.

    Examples
    --------
    >>> from forestlib.datasets import load_bikeshare
    >>> forest = RandomForestRegressor(max_features=0.5, oob_score=True, random_state=0)
    >>> forest.fit(*load_bikeshare()).oob_score_ > 0.9
    True
    """

    criterion: str = param("squared_error", cart.NUMBER_CRITERIA)
    max_features: float | str | None = 1.0


class ExtraTreesClassifier(base.Classifier, Forest):
    """A forest whose nodes keep the best of a few random cuts, and whose trees see every row.

    The parameters are those of `RandomForestClassifier`, with `bootstrap` off by default.

    Examples
    --------
    >>> from forestlib.datasets import load_penguins
    >>> X, y = load_penguins()
    >>> ExtraTreesClassifier(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    splitter = "random"
    bootstrap: bool = False
    criterion: str = param("gini", cart.CLASS_CRITERIA)
    max_features: float | str | None = "sqrt"
    class_weight: dict | str | None = param(None, FOREST_CLASS_WEIGHT)
    voting: str = param("soft", bagging.VOTING)


class ExtraTreesRegressor(base.Regressor, Forest):
    """Extra-Trees that predict a number.

    The parameters are those of `RandomForestRegressor`, with `bootstrap` off by default.

    Examples
    --------
    >>> trees = ExtraTreesRegressor(n_estimators=1000, random_state=0).fit([[0], [10]], [0, 100])
    >>> trees.predict([[2], [5]]).round(-1)  # random cuts average out to a ramp
    array([20., 50.])
    """

    splitter = "random"
    bootstrap: bool = False
    criterion: str = param("squared_error", cart.NUMBER_CRITERIA)
    max_features: float | str | None = 1.0
