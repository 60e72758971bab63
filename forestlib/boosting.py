"""Gradient boosting: the loop over rounds, and the booster that fits exact trees to the gradient.

Histogram boosting shares the loop, and AdaBoost the staged predictions.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from forestlib import cart, losses
from forestlib._engine import randomness, threads
from forestlib._engine.jit import Array, read_only
from forestlib._input import base, parameters
from forestlib._input.parameters import FRACTION, NONE, how_many, integer, number, one_of, param
from forestlib.tree import Grove, Tree

REGRESSION_LOSSES = one_of("squared_error", "absolute_error", "huber", "quantile")


class Rows(NamedTuple):
    """Some of the data, and the model's raw output for it so far."""

    X: Array
    y: Array
    weight: Array
    raw: Array

    def mean(self, loss: losses.Loss) -> float:
        return (loss.per_row(self.y, self.raw) * self.weight).sum() / self.weight.sum()


def choose_held_out(strata: Array, weight: Array, fraction: float, rng: Array) -> Array:
    """Mark a random `fraction` of each stratum, but never all of one."""
    held_out = np.zeros(len(strata), dtype=bool)
    for stratum in np.flatnonzero(np.bincount(strata, weight)) if fraction else []:
        rows = np.flatnonzero((strata == stratum) & (weight > 0))
        size = min(round(fraction * len(rows)), len(rows) - 1)
        held_out[rows[randomness.draw(len(rows), size, False, rng)]] = True
    if fraction and not held_out.any():
        raise ValueError(f"validation_fraction={fraction} holds out none of {len(strata)} samples.")
    return held_out


class Booster(base.TableEstimator):
    """F = `baseline_` + `learning_rate` * (the sum of many small trees).

    A subclass's `_fit` calls `_boost`. Its `_rounds` adds one round after another and yields their
    trees, and its `_trees` lists them all.
    """

    learning_rate: float = param(0.1, number(0, 1000))
    validation_fraction: float = param(0.1, parameters.PROPER_FRACTION)
    n_iter_no_change: Any = param(None, integer(1) | NONE)
    tol: float = param(1e-4, number(0))
    verbose: int = param(0, integer(0))

    def _boost(self, X: Array, y: Array, weight: Array, n_rounds: int, stop_early: bool) -> Array:
        """Add rounds until there are enough or the held-out loss stalls. Return those losses."""
        rng, n_classes = randomness.generator(self.random_state), getattr(self, "n_classes_", 0)
        self._loss: Any = losses.loss_named(self.loss, n_classes, getattr(self, "alpha", 0.5))
        strata = y if n_classes else np.zeros(len(y), dtype=int)
        held_out = choose_held_out(strata, weight, stop_early * self.validation_fraction, rng)
        training = ~held_out & (weight > 0)
        self.baseline_ = self._loss.baseline(y[training], weight[training])
        self._step, self._grove = self.learning_rate, Grove()

        def select(kept: Array) -> Rows:
            part = X if kept.all() else read_only(X.compress(kept, axis=0))
            return Rows(part, y[kept], weight[kept], np.tile(self.baseline_[:, None], len(part)))

        validation, rounds = select(held_out), self._rounds(select(training), rng)
        history = [validation.mean(self._loss)] if stop_early else []
        for trees in threads.with_progress(rounds, n_rounds, self.verbose):
            if not np.abs(np.concatenate([tree.value for tree in trees])).max() < 1e140:
                raise ValueError(f"Boosting diverged at learning_rate={self.learning_rate}.")
            if stop_early:
                validation.raw[:] += self._change(trees, validation.X)
                history.append(validation.mean(self._loss))
                last = len(history) - 1 - int(self.n_iter_no_change)
                if last >= 0 and min(history[last + 1 :]) >= history[last] - self.tol:
                    break  # none of the latest rounds beat the round before them
        return np.array(history)

    def _change(self, trees: list[Tree], X: Array) -> Array:
        return self._step * np.array([tree.predict(X)[:, 0] for tree in trees])

    def _raw(self, X: Any) -> Array:
        X, n_jobs = self._encode(X), vars(self).get("n_jobs", 1)
        totals = self._grove.total(self._trees(), X, len(self.baseline_), n_jobs)
        return (self.baseline_ + self._step * totals).T

    def _staged_raw(self, X: Any) -> Iterator[Array]:
        X, trees, raw = self._encode(X), self._trees(), self.baseline_[:, None]
        for one_round in threads.slices(len(trees), len(raw)):
            yield (raw := raw + self._change(trees[one_round], X))

    def _output(self, X: Any) -> Array:
        return self._raw(X).T

    def _probabilities(self, raw: Array) -> Array:
        return self._loss.probabilities(raw).T

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """`predict` after each round."""
        return (raw[0] for raw in self._staged_raw(X))


class StagedClassifier(base.Classifier):
    """A classifier built in rounds, whose raw output has a row per class or one row for two."""

    def _winner(self, raw: Array) -> Array:
        return self.classes_.take(raw[0] > 0 if self.n_classes_ == 2 else raw.argmax(axis=0))

    def predict(self, X: Any) -> Array:
        """The class with the highest raw output."""
        return self._winner(self._raw(X))

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class."""
        return self._probabilities(self._raw(X))

    def decision_function(self, X: Any) -> Array:
        """The raw output F: one number for two classes, and otherwise one for each class."""
        return raw[0] if len(raw := self._raw(X)) == 1 else raw.T

    def staged_decision_function(self, X: Any) -> Iterator[Array]:
        """`decision_function` after each round."""
        return (raw[0] if len(raw) == 1 else raw.T for raw in self._staged_raw(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Array]:
        """`predict_proba` after each round."""
        return map(self._probabilities, self._staged_raw(X))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """`predict` after each round."""
        return map(self._winner, self._staged_raw(X))


def boost_once(grow: Callable, loss: losses.Loss, rows: Rows, rate: float, rng: Array) -> list:
    """One round: fit a tree to each negative gradient, choose its leaf values, and take a step."""
    X, y, weight, raw = rows
    g, h = loss.derivatives(y, raw, weight)
    # K trees all push on the same probabilities, so each takes (K - 1) / K of its step.
    damping, members = (len(raw) - 1) / len(raw) or 1.0, []
    for k, seed in enumerate(randomness.draw_seeds(len(raw), rng)):
        members.append(grow(-g[k], weight, seed))
        tree = members[-1].tree_
        leaves, n_nodes = tree.apply(X), tree.node_count
        if loss.leaf_values:
            steps = loss.leaf_values(y - raw[k], weight, leaves, n_nodes)
        else:
            steps = -damping * losses.ratio_by_leaf(weight * g[k], weight * h[k], leaves, n_nodes)
        np.copyto(tree.value[:, 0, 0], steps, where=tree.children_left < 0)
        raw[k] += (rate * steps).take(leaves)
    return members


class GradientBoosting(Booster, cart.TreeParameters):
    n_estimators: int = param(100, integer(1))
    subsample: float = param(1.0, FRACTION)
    max_depth: int | None = 3

    def _fit(self, X: Array, y: Array, weight: Array, table: Any) -> None:
        self.estimators_: Any = []
        self._boost(X, y, weight, self.n_estimators, self.n_iter_no_change is not None)
        self.estimators_, self.n_estimators_ = np.array(self.estimators_), len(self.estimators_)

    def _rounds(self, rows: Rows, rng: Array) -> Iterator[list]:
        template, n = cart.DecisionTreeRegressor._like(self)._adopt_schema(self), len(rows.y)
        grow, in_bag = template._nursery(template._code(rows.X), n), rows
        for _ in range(self.n_estimators):
            if self.subsample < 1:
                drawn = randomness.draw(n, how_many(self.subsample, n), False, rng)
                in_bag = rows._replace(weight=rows.weight * np.bincount(drawn, minlength=n))
            self.estimators_.append(boost_once(grow, self._loss, in_bag, self.learning_rate, rng))
            yield [member.tree_ for member in self.estimators_[-1]]

    def _trees(self) -> list:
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

    Examples
    --------
    >>> from forestlib.datasets import load_penguins
    >>> GradientBoostingClassifier(n_estimators=20).fit(*load_penguins()).estimators_.shape
    (20, 3)
    """

    loss: str = param("log_loss", one_of("log_loss", "exponential"))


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
