"""What the two gradient boosters share: the loop over rounds, early stopping and prediction."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from forestlib import losses
from forestlib._engine import threads
from forestlib._engine.jit import Array, read_only
from forestlib._engine.randomness import generator
from forestlib._input import base, parameters
from forestlib._input.parameters import NONE, integer, number, param
from forestlib.sampling import draw
from forestlib.tree import Grove, Tree

DIVERGED = 1e140  # a step this large means that boosting has run away


class Rows(NamedTuple):
    """Some of the data, and the model's raw output for it so far."""

    X: Any
    y: Array
    weight: Array
    raw: Array

    def mean_loss(self, loss: losses.Loss) -> float:
        """NaN if no row has any weight."""
        total_weight = self.weight.sum()
        if total_weight == 0:
            return np.nan
        return (loss.per_row(self.y, self.raw) * self.weight).sum() / total_weight


def select(data: base.Training, kept: Array) -> base.Training:
    """The rows that are marked in `kept`."""
    if kept.all():
        return data
    X = data.X[kept] if issparse(data.X) else read_only(data.X.compress(kept, axis=0))
    return base.Training(X, data.y[kept], data.weight[kept], table=None)


def choose_held_out(strata: Array, weight: Array, fraction: float, rng: Array) -> Array:
    """Mark a random `fraction` of each stratum, but never all of one."""
    held_out = np.zeros(len(strata), dtype=bool)
    for stratum in np.flatnonzero(np.bincount(strata, weight)):
        rows = np.flatnonzero((strata == stratum) & (weight > 0))
        size = min(round(fraction * len(rows)), len(rows) - 1)
        held_out[rows[draw(len(rows), size, rng, replace=False)]] = True
    if not held_out.any():
        raise ValueError(f"validation_fraction={fraction} holds out none of {len(strata)} samples.")
    return held_out


def has_stalled(history: list[float], patience: int, tol: float) -> bool:
    """Whether none of the latest `patience` losses beats the one before them by `tol`."""
    if len(history) <= patience:
        return False
    return min(history[-patience:]) >= history[-patience - 1] - tol


class Booster(base.TableEstimator):
    """F = `baseline_` + `learning_rate` * (the sum of many small trees).

    A subclass's `_fit` calls `_boost`.
    """

    learning_rate: float = param(0.1, number(0, 1000))
    validation_fraction: float = param(0.1, parameters.PROPER_FRACTION)
    n_iter_no_change: Any = param(None, integer(1) | NONE)
    tol: float = param(1e-4, number(0))
    warm_start: bool = param(False, parameters.FLAG)
    verbose: int = param(0, integer(0))

    def _new_loss(self) -> losses.Loss:
        raise NotImplementedError

    def _rounds(self, rows: Rows, n_rounds: int, rng: Array) -> Iterator[list[Tree]]:
        """Add one round after another to the model and to ``rows.raw``, and yield its trees."""
        raise NotImplementedError

    def _trees(self) -> list[Tree]:
        """The trees of all rounds."""
        raise NotImplementedError

    def _boost(
        self,
        training: base.Training,
        n_rounds: int,
        validation: base.Training | None,
        hold_out: bool,
        history: list[float],
    ) -> list[float]:
        """Add up to `n_rounds`, stopping if the validation loss stalls. Return its history."""
        if not self._trees() or "_first_rng" not in vars(self):  # format 1 did not keep it
            self._first_rng = generator(self.random_state)
        # A warm start holds out the same rows again, and then draws on from where it stopped.
        rng = self._first_rng.copy()
        if hold_out:
            training, validation = self._hold_out(training, rng)
        training = select(training, training.weight > 0)
        if self._trees():
            self._resume(rng)
        else:
            self._start(training, rng)

        held_out = None if validation is None else self._as_rows(validation)
        if held_out is not None and not history:
            history = [held_out.mean_loss(self._loss)]
        rounds = self._rounds(self._as_rows(training), n_rounds, self._rng)
        for trees in threads.with_progress(rounds, n_rounds, self.verbose):
            self._check_steps(trees)
            self._allow_for_new_rate(trees)
            if held_out is not None:
                held_out.raw[:] += self._change(trees, held_out.X)
                history.append(held_out.mean_loss(self._loss))
                if has_stalled(history, int(self.n_iter_no_change), self.tol):
                    break
        return history

    def _hold_out(self, data: base.Training, rng: Array) -> tuple[base.Training, base.Training]:
        """Part the rows into those to train on and those to stop by."""
        strata = data.y if isinstance(self, base.Classifier) else np.zeros(len(data.y), dtype=int)
        held_out = choose_held_out(strata, data.weight, self.validation_fraction, rng)
        return select(data, ~held_out), select(data, held_out)

    def _start(self, training: base.Training, rng: Array) -> None:
        self._loss: Any = self._new_loss()
        self._step = self.learning_rate
        self._rng = rng
        self.baseline_ = self._loss.baseline(training.y, training.weight)
        self.n_trees_per_iteration_ = len(self.baseline_)

    def _resume(self, rng: Array) -> None:
        loss = self._new_loss()
        if type(loss) is not type(self._loss):
            raise ValueError("With warm_start, loss must stay as it was.")
        if self._step == 0:
            raise ValueError("A model fitted with learning_rate=0 cannot be started warm.")
        self._loss = loss
        self._rng = vars(self).get("_rng", rng).copy()
        self.n_trees_per_iteration_ = len(self.baseline_)

    def _check_steps(self, trees: list[Tree]) -> None:
        steps = np.concatenate([tree.value for tree in trees])
        if not np.abs(steps).max() < DIVERGED:
            raise ValueError(f"Boosting diverged at learning_rate={self.learning_rate}.")

    def _allow_for_new_rate(self, trees: list[Tree]) -> None:
        """Predictions use the first fit's learning rate for every tree, even after a warm start."""
        if self.learning_rate != self._step:
            for tree in trees:
                tree.value *= self.learning_rate / self._step

    def _as_rows(self, data: base.Training) -> Rows:
        raw = np.tile(self.baseline_[:, None], len(data.y))
        if self._trees():
            raw += self._change(self._trees(), data.X)
        return Rows(data.X, data.y, data.weight, raw)

    def _change(self, trees: list[Tree], X: Any, n_jobs: int | None = 1) -> Array:
        """What the trees of some whole rounds add to the raw output."""
        return self._step * Grove(trees).total(X, len(self.baseline_), n_jobs).T

    def _raw(self, X: Any) -> Array:
        X = self._encode(X)
        return self.baseline_[:, None] + self._change(self._trees(), X, vars(self).get("n_jobs", 1))

    def _staged_raw(self, X: Any) -> Iterator[Array]:
        X = self._encode(X)
        trees = self._trees()
        raw = self.baseline_[:, None]
        for one_round in threads.slices(len(trees), len(self.baseline_)):
            raw = raw + self._change(trees[one_round], X)
            yield raw

    def _output(self, X: Any) -> Array:
        raw = self._raw(X)
        return self._loss.predictions(raw).T

    def _probabilities(self, raw: Array) -> Array:
        return self._loss.probabilities(raw).T

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """`predict` after each round."""
        for raw in self._staged_raw(X):
            yield self._loss.predictions(raw)[0]
