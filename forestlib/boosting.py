"""Gradient boosting with exact trees: each round fits a tree to the loss's negative gradient."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from forestlib import cart, losses
from forestlib._engine.jit import Array
from forestlib._engine.randomness import generator
from forestlib._input import base, parameters
from forestlib._input.parameters import FRACTION, how_many, integer, one_of, param
from forestlib.losses import CurrentLoss
from forestlib.rounds import Booster, Rows
from forestlib.sampling import draw, draw_seeds, times_drawn
from forestlib.staging import StagedClassifier
from forestlib.tree import Tree

REGRESSION_LOSSES = one_of("squared_error", "absolute_error", "huber", "quantile")


def boost_once(
    X: Array, F: Array, loss: CurrentLoss, fit_tree: Callable, rate: float
) -> cart.DecisionTreeRegressor:
    """Fit one more tree, and add its steps to F, the model's output on X."""
    pseudo_residuals = loss.negative_gradient()
    member = fit_tree(pseudo_residuals)
    leaves = member.tree_.apply(X)  # the leaf that each row reaches
    steps = loss.best_steps(leaves)  # one for each leaf
    member.tree_.set_leaf_values(steps)
    F += rate * steps[leaves]
    return member


class GradientBoosting(Booster, cart.TreeParameters):
    n_estimators: int = param(100, integer(1))
    subsample: float = param(1.0, FRACTION)
    max_depth: int | None = 3

    def _fit(self, training: base.Training) -> None:
        rng = generator(self.random_state)
        validation = None
        if self.n_iter_no_change is not None:
            training, validation = self._hold_out(training, rng)
        self.estimators_: Any = []
        self.train_score_: Any = []
        self._boost(training, validation, self.n_estimators, rng)
        self.estimators_ = np.array(self.estimators_)
        self.train_score_ = self._loss.reported_factor * np.array(self.train_score_)
        self.n_estimators_ = len(self.estimators_)

    def _rounds(self, rows: Rows, rng: Array) -> Iterator[list[Tree]]:
        template = cart.DecisionTreeRegressor._like(self)._for_table_of(self)
        fit_copy = template._copier(template._code(rows.X), len(rows.y))
        for _ in range(self.n_estimators):
            in_bag = self._subsample(rows, rng)
            # With many classes, each has its own output F and its own tree.
            current = self._loss.for_each_output(rows.y, rows.raw, in_bag.weight)
            seeds = draw_seeds(len(current), rng)
            members = []
            for F, loss, seed in zip(rows.raw, current, seeds, strict=True):
                fit_tree = partial(fit_copy, weight=in_bag.weight, seed=seed)
                members.append(boost_once(rows.X, F, loss, fit_tree, self.learning_rate))
            self.estimators_.append(members)
            self.train_score_.append(in_bag.mean_loss(self._loss))
            yield [member.tree_ for member in members]

    def _subsample(self, rows: Rows, rng: Array) -> Rows:
        """The same rows, with no weight on those that sit this round out."""
        if self.subsample == 1:
            return rows
        n_rows = len(rows.y)
        sample = draw(n_rows, how_many(self.subsample, n_rows), rng, replace=False)
        return rows._replace(weight=rows.weight * times_drawn(sample, n_rows))

    def _trees(self) -> list[Tree]:
        return [member.tree_ for member in self.estimators_.flat]

    @property
    def feature_importances_(self) -> Array:
        """Each feature's share of the impurity that all the trees' splits removed."""
        removed = np.sum([tree.impurity_decreases() for tree in self._trees()], axis=0)
        return cart.normalised(self._schema.per_column(removed))


class GradientBoostingClassifier(StagedClassifier, GradientBoosting):
    """Gradient boosting for classes.

    The parameters that are not listed here are those of `DecisionTreeRegressor`, for each tree,
    without `criterion` and `splitter`.

    Parameters
    ----------
    loss : {"log_loss", "exponential"}
        What to minimise. The second, for two classes only, is AdaBoost's.
    learning_rate : float
        A factor on every tree.
    n_estimators : int
        The most rounds. With more than two classes, a round has a tree for each.
    subsample : float
        The fraction of rows that each round draws, without replacement.
    n_iter_no_change : int or None
        Stop once this many rounds in a row fail to lower the held-out loss by `tol`.
    validation_fraction : float
        The fraction of rows held out for that.
    verbose : int
        Show a progress bar.

    Attributes
    ----------
    estimators_ : array of DecisionTreeRegressor
        One row per round. Leaves hold their steps before `learning_rate` is applied.
    n_estimators_ : int
        How many rounds ran.
    train_score_ : array
        The mean loss of each round's rows after it. As in scikit-learn, squared error is not
        halved, and two classes' log loss is doubled.

    Examples
    --------
    >>> from forestlib.datasets import load_penguins
    >>> GradientBoostingClassifier(n_estimators=20).fit(*load_penguins()).estimators_.shape
    (20, 3)
    """

    loss: str = param("log_loss", one_of("log_loss", "exponential"))

    def _new_loss(self) -> losses.Loss:
        kind = losses.Exponential if self.loss == "exponential" else losses.LogLoss
        return kind(self.n_classes_)


class GradientBoostingRegressor(base.Regressor, GradientBoosting):
    """Gradient boosting for numbers.

    The parameters that are not listed here are those of `GradientBoostingClassifier`.

    Parameters
    ----------
    loss : {"squared_error", "absolute_error", "huber", "quantile"}
        What to minimise.
    alpha : float
        The quantile to predict or, for "huber", the share of residuals that count as small.

    Examples
    --------
    >>> model = GradientBoostingRegressor(n_estimators=3, learning_rate=0.5)
    >>> print(*model.fit([[0], [1]], [0, 16]).staged_predict([[1]]))
    [12.] [14.] [15.]
    """

    loss: str = param("squared_error", REGRESSION_LOSSES)
    alpha: float = param(0.9, parameters.PROPER_FRACTION)

    def _new_loss(self) -> losses.Loss:
        return losses.regression_loss(self.loss, self.alpha)
