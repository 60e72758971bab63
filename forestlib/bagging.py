"""Bagging: fit copies of an estimator on random samples of the rows, and average them."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score, r2_score

from forestlib import ensemble, tree
from forestlib._engine import threads
from forestlib._engine.jit import Array
from forestlib._engine.randomness import draw, draw_seeds, generator
from forestlib._input import base, parameters, tables
from forestlib._input.parameters import FLAG, FRACTION, NONE, how_many, integer, param, require

CELLS_PER_TASK = 2_000_000  # enough to hide joblib's overhead, and still to see Ctrl-C
NEVER_OUT = "{} rows were in every sample, so have no out-of-bag prediction. Raise n_estimators."
VOTING = parameters.one_of("soft", "hard")


class RowSampler(NamedTuple):
    """Draws each member's rows from its seed, so that the samples need not be stored."""

    size: int
    replace: bool
    weight: Array

    def rows(self, seed: int) -> Array:
        rng = generator(seed + 1)  # a stream apart from the member's own
        if not self.replace or (self.weight == 1).all():
            present = np.flatnonzero(self.weight > 0)
            return present[draw(len(present), self.size, self.replace, rng)]
        ends, spots = self.weight.cumsum(), draw(2**53, self.size, True, rng) / 2**53
        return np.searchsorted(ends / ends[-1], spots, side="right")

    def weights(self, seed: int) -> Array:
        """A sample as weights: a row that is drawn twice weighs 2."""
        counts = np.bincount(self.rows(seed), minlength=len(self.weight))
        return counts * (1.0 if self.replace else self.weight)


def fit_members(plan: tuple, sampler: RowSampler, seeds: list[int], features: list[Array]) -> list:
    """Fit a member for each seed and set of features, on the rows that the seed draws."""
    fit_member = ensemble.start_fitting(*plan)
    return list(map(fit_member, map(sampler.weights, seeds), seeds, features))


class Bagging(ensemble.Ensemble):
    """All of bagging. Subclasses say what a member is, and which columns it sees."""

    max_samples: float | None = param(None, integer(1, tables.MAX_ROWS) | FRACTION | NONE)
    bootstrap: bool = param(True, FLAG)
    oob_score: bool = param(False, FLAG)
    n_jobs: int | None = param(None, parameters.N_JOBS)
    voting = "soft"

    def _fit(self, X: Array, y: Array, weight: Array, table: Any) -> None:
        row_weight = self._weigh_classes(y, weight)
        size = how_many(self.max_samples, n_present := int(np.count_nonzero(row_weight)))
        require("max_samples", size, integer(1, tables.MAX_ROWS if self.bootstrap else n_present))
        if self.oob_score and size == len(y) and not self.bootstrap:
            raise ValueError("oob_score needs rows to be left out: set bootstrap=True.")
        sampler, rng = RowSampler(size, self.bootstrap, row_weight), generator(self.random_state)
        seeds, features = draw_seeds(self.n_estimators, rng), self._draw_features(rng)
        plan = self._plan(self.estimator, X, y, table, len(features[0]) == self.n_features_in_)

        share = len(seeds) // (2 * effective_n_jobs(self.n_jobs))
        tasks = threads.slices(len(seeds), max(1, min(CELLS_PER_TASK // X.size, share)))
        run = Parallel(self.n_jobs, prefer="threads", return_as="generator")
        batches = run(delayed(fit_members)(plan, sampler, seeds[t], features[t]) for t in tasks)
        members = (member for batch in batches for member in batch)
        self.estimators_ = list(threads.with_progress(members, len(seeds), self.verbose))
        self.estimators_features_, self._seeds, self._sampler = features, seeds, sampler
        self._grove, self._n_outputs = tree.Grove(), getattr(self, "n_classes_", 1)
        if self.oob_score:
            self._score_out_of_bag(X if self._own_trees else table, y, weight)

    @property
    def estimators_samples_(self) -> list[Array]:
        """The rows that each member drew."""
        return [self._sampler.rows(seed) for seed in self._seeds[: len(self.estimators_)]]

    def _out_of_bag(self) -> Iterator[tuple[int, Array]]:
        """Each member's number, and the rows that it never saw, if there are any."""
        for index, seed in enumerate(self._seeds[: len(self.estimators_)]):
            if len(rows := np.flatnonzero(self._sampler.weights(seed) == 0)):
                yield index, rows

    def _opinion(self, index: int, table: Any) -> Array:
        """A member's opinion on each row: one number, or a column for each of our classes."""
        member = self.estimators_[index]
        if not self._own_trees:
            table = table.take(self.estimators_features_[index], axis=1)
        if is_classifier(self) and (self.voting == "hard" or not hasattr(member, "predict_proba")):
            return (self._vote(member, table)[:, None] == np.arange(self.n_classes_)) * 1.0
        if self._own_trees:
            return member.tree_.predict(table)
        if not is_classifier(self):
            return np.reshape(member.predict(table), (-1, 1))
        opinion = np.zeros((len(table), self.n_classes_))  # its rows may have lacked a class
        opinion[:, np.searchsorted(self.classes_, member.classes_)] = member.predict_proba(table)
        return opinion

    def _score_out_of_bag(self, table: Any, y: Array, weight: Array) -> None:
        """Predict each training row with only the members that never saw it."""
        totals, n_votes = np.zeros((len(y), self._n_outputs)), np.zeros(len(y))
        for index, rows in self._out_of_bag():
            totals[rows] += self._opinion(index, table.take(rows, axis=0))
            n_votes[rows] += 1
        if not n_votes.all():
            warnings.warn(NEVER_OUT.format(np.sum(n_votes == 0)), stacklevel=4)
        average, voted = totals / np.where(n_votes, n_votes, np.nan)[:, None], n_votes * weight > 0
        if is_classifier(self):
            self.oob_decision_function_, guess = average, average.argmax(axis=1)
        else:
            self.oob_prediction_ = guess = average[:, 0]
        score, pair = accuracy_score if is_classifier(self) else r2_score, (y[voted], guess[voted])
        self.oob_score_ = score(*pair, sample_weight=weight[voted]) if voted.any() else np.nan

    def _output(self, X: Any) -> Array:
        table, n_members = self._for_members(X), len(self.estimators_)
        if self._own_trees and self.voting == "soft":
            trees = [member.tree_ for member in self.estimators_]
            return self._grove.total(trees, table, self._n_outputs, self.n_jobs) / n_members
        return np.divide(sum(self._opinion(index, table) for index in range(n_members)), n_members)


class BaggingOfAnything(Bagging):
    """Bagging of any estimator, each copy of which keeps to its own columns."""

    estimator: Any = param(None, parameters.ESTIMATOR, positional=True)
    n_estimators: int = param(10, integer(1), positional=True)
    max_features: float = param(1.0, integer(1) | FRACTION)

    def _draw_features(self, rng: Array) -> list[Array]:
        total = self.n_features_in_
        require("max_features", size := how_many(self.max_features, total), integer(1, total))
        return [np.sort(draw(total, size, False, rng)) for _ in range(self.n_estimators)]


class BaggingClassifier(base.Classifier, BaggingOfAnything):
    """A vote among copies of any classifier, each fitted on its own sample of the rows.

    Parameters
    ----------
    estimator : classifier or None
        What to copy. None means a full `DecisionTreeClassifier`.
    n_estimators : int
        How many copies.
    max_samples : int, float or None
        How many rows each draws: a count, a fraction, or None for as many as there are.
    max_features : int or float
        How many columns each sees, drawn once per member.
    bootstrap : bool
        Draw rows with replacement. False is called pasting.
    voting : {"soft", "hard"}
        Average the members' probabilities, or count their predictions.
    oob_score : bool
        Score each training row with the members that never saw it.
    n_jobs : int or None
        How many members to fit at once; -1 uses every core. The model does not depend on it.
    random_state : int, RandomState or None
        Seeds the samples and the members.
    verbose : int
        Show a progress bar.

    Attributes
    ----------
    estimators_, estimators_features_ : list
        The fitted members, and the columns of each.
    oob_score_ : float
        The out-of-bag accuracy.
    oob_decision_function_ : array
        The out-of-bag probabilities; NaN for a row that every member saw.

    Examples
    --------
    >>> from forestlib.datasets import load_penguins
    >>> bag = BaggingClassifier(n_estimators=50, oob_score=True, random_state=0)
    >>> bag.fit(*load_penguins()).oob_score_ > 0.95
    True
    """

    voting: str = param("soft", VOTING)


class BaggingRegressor(base.Regressor, BaggingOfAnything):
    """The mean of copies of any regressor, each fitted on its own sample of the rows.

    The parameters are those of `BaggingClassifier`, without `voting`. With `oob_score`, the
    results are `oob_prediction_` and their R², `oob_score_`.

    Examples
    --------
    >>> from forestlib.datasets import load_bikeshare
    >>> bag = BaggingRegressor(n_estimators=30, oob_score=True, random_state=0)
    >>> bag.fit(*load_bikeshare()).oob_score_ > 0.9
    True
    """
