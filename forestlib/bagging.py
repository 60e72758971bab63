"""Bagging: fit copies of an estimator on random samples of the rows, and average them."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from zlib import crc32

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.metaestimators import available_if

from forestlib import ensemble
from forestlib._engine import threads
from forestlib._engine.jit import Array
from forestlib._engine.randomness import generator
from forestlib._input import base, parameters, tables
from forestlib._input.parameters import FLAG, FRACTION, NONE, how_many, integer, param, require
from forestlib._input.tables import Table, take_rows
from forestlib.ensemble import FitMember, Voter
from forestlib.sampling import RowSampler, draw, draw_seeds  # format 1 looks for RowSampler here
from forestlib.tree import Grove

CELLS_PER_TASK = 5_000_000  # enough to hide joblib's overhead, and still to see Ctrl-C
NEVER_OUT = "{} rows were in every sample, so have no out-of-bag prediction. Raise n_estimators."
OUT_OF_BAG_RESULTS = ["oob_score_", "oob_decision_function_", "oob_prediction_"]
ON_OTHER_ROWS = ""  # in place of a digest, when not all members drew from the same rows
VOTING = parameters.one_of("soft", "hard")


def bag(fit_member: FitMember, sampler: RowSampler, seeds: list[int]) -> list:
    """Fit one member for each seed, on the sample that the seed draws."""
    members = []
    for seed in seeds:
        times_drawn = sampler.weights(seed)  # one number for every row
        member = fit_member(times_drawn, seed)
        members.append(member)
    return members


def predict_out_of_bag(
    X: Table, members: list[Voter], unseen_rows: Iterable[Array], width: int
) -> Array:
    """Predict each training row with only the members that never saw it."""
    n_rows = X.shape[0]
    totals = np.zeros((n_rows, width))  # a column for each class
    n_votes = np.zeros((n_rows, 1))
    for member, rows in zip(members, unseen_rows, strict=True):
        if len(rows) > 0:
            totals[rows] += member.opinion(take_rows(X, rows))
            n_votes[rows] += 1
    n_votes[n_votes == 0] = np.nan  # no votes, so no prediction
    return totals / n_votes


def digest_of(y: Array, sampler: RowSampler) -> str:
    """A fingerprint of the training rows and the way that they are sampled."""
    return (
        f"{crc32(y.tobytes())} {crc32(sampler.weight.tobytes())} {sampler.size} {sampler.replace}"
    )


def bag_one_batch(recipe: Any, sampler: RowSampler, seeds: list[int]) -> list:
    return bag(recipe.start(), sampler, seeds)


class Bagging(ensemble.HasMembers, base.TableEstimator):
    """All of bagging. Subclasses say what a member is, and which columns it sees."""

    max_samples: float | None = param(None, integer(1, tables.MAX_ROWS) | FRACTION | NONE)
    bootstrap: bool = param(True, FLAG)
    oob_score: bool | Callable = param(False, FLAG | parameters.Rule("a function", callable))
    warm_start: bool = param(False, FLAG)
    n_jobs: int | None = param(None, parameters.N_JOBS)
    verbose: int = param(0, integer(0))
    voting = "soft"

    def _template(self) -> Any:
        """The estimator that is copied."""
        raise NotImplementedError

    def _draw_columns(self, seeds: list[int], rng: Array) -> dict[int, Array] | None:
        """Each member's columns, by its seed; None if every member sees them all."""
        return None

    def _fit(self, training: base.Training) -> None:
        earlier = vars(self).get("estimators_", [])  # the members that a warm start keeps
        n_members = vars(self)["n_estimators"]
        parameters.require_more("n_estimators", n_members, len(earlier))
        rng = generator(self.random_state)
        seeds = draw_seeds(n_members, rng)[len(earlier) :]
        columns = self._draw_columns(seeds, rng)
        sampler = self._row_sampler(self._weigh_classes(training.y, training.weight))
        recipe = ensemble.recipe_for(self, self._template(), training, columns)
        own_trees = isinstance(recipe, ensemble.OwnTrees)
        if earlier and own_trees != self._own_trees:
            raise ValueError("With warm_start, estimator and max_features must stay as they were.")

        members = self._fit_members(recipe, sampler, seeds, n_cells=training.X.size)
        self.estimators_: list = [
            *earlier,
            *threads.with_progress(members, len(seeds), self.verbose),
        ]
        self._own_trees: bool = own_trees
        self._n_outputs = vars(self).get("n_classes_", 1)
        self._remember_draws(len(earlier), sampler, seeds, columns, training.y)
        for name in OUT_OF_BAG_RESULTS:
            vars(self).pop(name, None)
        if self.oob_score:
            self._score_out_of_bag(training)

    def _remember_draws(
        self, n_earlier: int, sampler: RowSampler, seeds: list[int], columns: Any, y: Array
    ) -> None:
        """Keep what it takes to say which rows and columns each member saw."""
        every_column = np.arange(self.n_features_in_)
        features = [every_column if columns is None else columns[seed] for seed in seeds]
        digest = digest_of(y, sampler)
        if n_earlier > 0:
            features = self.estimators_features_[:n_earlier] + features
            seeds = self._seeds[:n_earlier] + seeds
            if digest != vars(self).get("_digest"):
                digest = ON_OTHER_ROWS
        self.estimators_features_: list[Array] = features
        self._seeds: list[int] = seeds
        self._sampler = sampler
        self._digest = digest

    def _sample_seeds(self) -> list[int]:
        if vars(self).get("_digest") == ON_OTHER_ROWS:
            raise ValueError(
                "A warm start changed the rows or their sampling, so none is out of bag."
            )
        return self._seeds[: len(self.estimators_)]

    def _row_sampler(self, weight: Array) -> RowSampler:
        n_present = int(np.count_nonzero(weight))
        size = how_many(self.max_samples, n_present)
        require("max_samples", size, integer(1, tables.MAX_ROWS if self.bootstrap else n_present))
        if self.oob_score and size == len(weight) and not self.bootstrap:
            raise ValueError("oob_score needs rows to be left out: set bootstrap=True.")
        return RowSampler(size, self.bootstrap, weight)

    def _fit_members(
        self, recipe: Any, sampler: RowSampler, seeds: list[int], n_cells: int
    ) -> Iterator[Any]:
        """Share the seeds out among joblib's workers, a batch at a time."""
        n_workers = effective_n_jobs(self.n_jobs)
        batch_size = len(seeds)  # a batch's members all use the same scratch memory
        if n_workers > 1 or self.verbose:
            fair_share = len(seeds) // (2 * n_workers)
            batch_size = min(CELLS_PER_TASK // max(n_cells, 1), fair_share)
        tasks = []
        for batch in threads.slices(len(seeds), max(batch_size, 1)):
            tasks.append(delayed(bag_one_batch)(recipe, sampler, seeds[batch]))
        for members in Parallel(self.n_jobs, prefer="threads", return_as="generator")(tasks):
            yield from members

    @property
    def estimators_samples_(self) -> list[Array]:
        """The rows that each member drew."""
        return [self._sampler.rows(seed) for seed in self._sample_seeds()]

    def _unseen_rows(self) -> Iterator[Array]:
        """For each member, the training rows that it never saw."""
        for seed in self._sample_seeds():
            yield np.flatnonzero(self._sampler.weights(seed) == 0)

    def _voters(self) -> list[Voter]:
        classes = vars(self).get("classes_")
        voters = []
        for number, member in enumerate(self.estimators_):
            columns = None if self._own_trees else self.estimators_features_[number]
            voters.append(Voter(member, self._own_trees, classes, columns, self.voting == "soft"))
        return voters

    def _score_out_of_bag(self, training: base.Training) -> None:
        table = training.X if self._own_trees else training.table
        average = predict_out_of_bag(table, self._voters(), self._unseen_rows(), self._n_outputs)
        has_votes = ~np.isnan(average[:, 0])
        if not has_votes.all():
            warnings.warn(NEVER_OUT.format(np.sum(~has_votes)), stacklevel=4)
        if is_classifier(self):
            self.oob_decision_function_ = average
            predicted = average.argmax(axis=1)
        else:
            self.oob_prediction_ = predicted = average[:, 0]

        score = accuracy_score if is_classifier(self) else r2_score
        rows = np.flatnonzero(has_votes & (training.weight > 0))
        self.oob_score_ = np.nan
        if callable(self.oob_score):
            self.oob_score_ = self.oob_score(training.y[rows], predicted[rows])
        elif len(rows) > 0:
            weight = training.weight[rows]
            self.oob_score_ = score(training.y[rows], predicted[rows], sample_weight=weight)

    def _output(self, X: Any) -> Array:
        table = ensemble.table_for_members(self, X)
        if self._own_trees and self.voting == "soft":
            grove = Grove([member.tree_ for member in self.estimators_])
            total = grove.total(table, self._n_outputs, self.n_jobs)
        else:
            total = np.zeros((table.shape[0], self._n_outputs))
            for voter in self._voters():
                total += voter.opinion(table)
        return total / len(self.estimators_)


class BaggingOfAnything(Bagging):
    """Bagging of any estimator, each copy of which keeps to its own columns."""

    estimator: Any = param(None, parameters.ESTIMATOR, positional=True)
    n_estimators: int = param(10, integer(1), positional=True)
    max_features: float = param(1.0, integer(1) | FRACTION)
    bootstrap_features: bool = param(False, FLAG)

    def _template(self) -> Any:
        return ensemble.kind_of_tree(self)() if self.estimator is None else self.estimator

    def _draw_columns(self, seeds: list[int], rng: Array) -> dict[int, Array] | None:
        n_columns = self.n_features_in_
        size = how_many(self.max_features, n_columns)
        require("max_features", size, integer(1, n_columns))
        replace = self.bootstrap_features
        if size == n_columns and not replace:
            return None
        return {seed: np.sort(draw(n_columns, size, rng, replace=replace)) for seed in seeds}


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
    bootstrap_features : bool
        Draw the columns with replacement too.
    voting : {"soft", "hard"}
        Average the members' probabilities, or count their predictions.
    oob_score : bool or function
        Score each training row with the members that never saw it. A function is the measure to
        use, as in ``oob_score=f1_score``.
    warm_start : bool
        Let `fit` keep the members that there are, and add more up to `n_estimators`.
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

    @available_if(lambda bag: hasattr(bag._template(), "decision_function"))
    def decision_function(self, X: Any) -> Array:
        """The mean of the members' decision functions, if they have one."""
        table = ensemble.table_for_members(self, X)
        scores = []
        for voter in self._voters():
            if len(voter.member.classes_) < self.n_classes_:
                raise ValueError("A member's sample lacked a class. Use predict_proba instead.")
            scores.append(voter.member.decision_function(voter.own_columns(table)))
        return np.mean(scores, axis=0)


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
