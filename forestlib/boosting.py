"""Gradient boosting with exact trees: each round fits a tree to the loss's negative gradient."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier

from forestlib import cart, losses
from forestlib._engine.jit import Array
from forestlib._input import base, parameters
from forestlib._input.parameters import FRACTION, how_many, integer, one_of, param
from forestlib.ensemble import HasMembers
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
    steps = loss.best_steps(leaves)  # listed by the leaf's number
    member.tree_.set_leaf_values(steps)
    F += rate * steps[leaves]
    return member


class RoundLosses(NamedTuple):
    in_bag: float
    left_out_before: float
    left_out_after: float


class GradientBoosting(HasMembers, Booster, cart.TreeParameters):
    n_estimators: int = param(100, integer(1))
    subsample: float = param(1.0, FRACTION)
    max_depth: int | None = 3

    def _fit(self, training: base.Training) -> None:
        # A warm start begins with the rounds that there are.
        self.estimators_: Any = list(vars(self).get("estimators_", []))
        n_earlier = len(self.estimators_)
        parameters.require_more("n_estimators", self.n_estimators, n_earlier)
        hold_out = self.n_iter_no_change is not None
        self._round_losses: list[RoundLosses] = []
        self._boost(training, self.n_estimators - n_earlier, None, hold_out, history=[])
        self.n_estimators_ = len(self.estimators_)
        members = np.fromiter(chain(*self.estimators_), dtype=object)
        self.estimators_ = members.reshape(self.n_estimators_, -1)

        new = self._loss.reported_factor * np.reshape(vars(self).pop("_round_losses"), (-1, 3))
        in_bag, left_out_before, left_out = new.T
        self.train_score_ = self._extended("train_score_", in_bag)
        if self.subsample < 1:
            self.oob_scores_ = self._extended("oob_scores_", left_out)
            self.oob_improvement_ = self._extended("oob_improvement_", left_out_before - left_out)
            self.oob_score_ = self.oob_scores_[-1]

    def _extended(self, name: str, new: Array) -> Array:
        """An attribute with one entry for each round, after any that a warm start kept."""
        n_earlier = self.n_estimators_ - len(new)
        earlier = np.append(vars(self).get(name, []), np.full(n_earlier, np.nan))
        return np.append(earlier[:n_earlier], new)

    def _template(self) -> cart.DecisionTreeRegressor:
        return cart.DecisionTreeRegressor._like(self)

    def _rounds(self, rows: Rows, n_rounds: int, rng: Array) -> Iterator[list[Tree]]:
        template = self._template()._for_table_of(self)
        fit_copy = template._copier(template._code(rows.X), rows.y)
        for _ in range(n_rounds):
            in_bag = self._subsample(rows, rng)
            # With many classes, each has its own output F and its own tree.
            current = self._loss.for_each_output(rows.y, rows.raw, in_bag.weight)
            seeds = draw_seeds(len(current), rng)
            left_out = rows._replace(weight=rows.weight - in_bag.weight)
            before = left_out.mean_loss(self._loss)
            members = []
            for F, loss, seed in zip(rows.raw, current, seeds, strict=True):
                fit_tree = partial(fit_copy, weight=in_bag.weight, seed=seed)
                members.append(boost_once(rows.X, F, loss, fit_tree, self.learning_rate))
            self.estimators_.append(members)
            after = left_out.mean_loss(self._loss)
            self._round_losses.append(RoundLosses(in_bag.mean_loss(self._loss), before, after))
            yield [member.tree_ for member in members]

    def _subsample(self, rows: Rows, rng: Array) -> Rows:
        """The same rows, with no weight on those that sit this round out."""
        if self.subsample == 1:
            return rows
        n_rows = len(rows.y)
        sample = draw(n_rows, how_many(self.subsample, n_rows), rng, replace=False)
        return rows._replace(weight=rows.weight * times_drawn(sample, n_rows))

    def _trees(self) -> list[Tree]:
        return [member.tree_ for member in chain(*self.estimators_)]

    def apply(self, X: Any) -> Array:
        """The leaf that each row reaches in each round and, for a classifier, each tree of it."""
        X = self._encode(X)
        leaves = np.column_stack([tree.apply(X) for tree in self._trees()])
        return leaves.reshape(-1, *self.estimators_.shape) if is_classifier(self) else leaves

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
    warm_start : bool
        Let `fit` keep the rounds that there are, and add more up to `n_estimators`.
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
    oob_scores_, oob_improvement_ : array
        With `subsample`, the same loss on the rows that sat each round out, and its fall in that
        round.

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
