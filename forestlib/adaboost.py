"""AdaBoost: each member concentrates on the rows that the earlier ones got wrong."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from forestlib import boosting, ensemble, losses
from forestlib._engine import randomness, threads
from forestlib._engine.jit import Array
from forestlib._input.parameters import ESTIMATOR, integer, number, param

LEAST_WEIGHT = np.finfo(np.float64).eps  # no row is ever forgotten altogether


def member_say(error: float, n_classes: int) -> float:
    """log((1 - error) / error) + log(K - 1): positive for any member that beats guessing."""
    return np.log((1 - error) / error) + np.log(n_classes - 1)


def reweigh(weight: Array, wrong: Array, say: float) -> Array:
    """Make the rows that were wrong exp(say) times as heavy, relative to the others."""
    lighter = weight * np.where(wrong, 1.0, np.exp(-say))  # shrinking the rest cannot overflow
    return np.maximum(lighter / lighter.sum(), LEAST_WEIGHT * (weight > 0))


class AdaBoostClassifier(boosting.StagedClassifier, ensemble.MemberImportances, ensemble.Ensemble):
    """A weighted vote among weak classifiers fitted in turn (the SAMME algorithm).

    For two classes `decision_function` runs from -2 to 2, as in scikit-learn. `predict_proba`
    ranks rows well but stays far too close to even odds.

    Parameters
    ----------
    estimator : classifier or None
        What to boost; it must accept `sample_weight`. None means a tree of depth 1.
    n_estimators : int
        The most members. Boosting ends early at one that is perfect or no better than guessing.
    learning_rate : float
        A factor on every member's say.
    random_state : int, RandomState or None
        Seeds the members.
    verbose : int
        Show a progress bar.

    Attributes
    ----------
    estimators_ : list
        The fitted members.
    estimator_weights_, estimator_errors_ : array
        Each member's say, and its weighted training error.

    Examples
    --------
    >>> model = AdaBoostClassifier(n_estimators=3).fit([[1], [2], [3]], ["no", "yes", "no"])
    >>> print(model.predict([[1], [2], [3]]))
    ['no' 'yes' 'no']
    """

    estimator: Any = param(None, ESTIMATOR, positional=True)
    n_estimators: int = param(50, integer(1))
    learning_rate: float = param(1.0, number(0, 1000, above=True))

    def _fit(self, X: Array, y: Array, weight: Array, table: Any) -> None:
        weak = self._kind_of_tree(max_depth=1) if self.estimator is None else self.estimator
        fit_member = ensemble.start_fitting(*self._plan(weak, X, y, table, all_features=True))
        seeds = randomness.draw_seeds(self.n_estimators, randomness.generator(self.random_state))
        weight, self.estimators_, says, errors = weight / weight.sum(), [], list[float](), []
        for seed in threads.with_progress(seeds, len(seeds), self.verbose):
            member = fit_member(weight, seed, np.arange(self.n_features_in_))
            wrong = self._vote(member, X if self._own_trees else table) != y
            if (error := (weight * wrong).sum()) > max(0, 1 - 1 / self.n_classes_ - 1e-12):
                break
            self.estimators_.append(member)
            errors.append(error)
            if error == 0:
                says.append(1 + sum(says))  # not infinity: outvoting all the others is enough
                break
            says.append(self.learning_rate * member_say(error, self.n_classes_))
            weight = reweigh(weight, wrong, says[-1])
        if not says:
            raise ValueError("The first member is no better than guessing: use a stronger one.")
        self.estimator_weights_, self.estimator_errors_ = np.array(says, float), np.array(errors)

    def _staged_raw(self, X: Any) -> Iterator[Array]:
        """After each member, each class's share of the say, less the mean of the others' shares."""
        table, n, says = self._for_members(X), self.n_classes_, self.estimator_weights_
        # Column k is what a vote for class k adds to each row of the output.
        ballots = np.array([[-2, 2]]) if n == 2 else (n * np.eye(n) - 1) / max(n - 1, 1)
        total = np.zeros((len(ballots), len(table)))
        for member, say, all_say in zip(self.estimators_, says, says.cumsum(), strict=True):
            total += (say * ballots).take(self._vote(member, table), axis=1)
            yield total / all_say

    def _raw(self, X: Any) -> Array:
        return deque(self._staged_raw(X), maxlen=1)[0]  # the last stage

    def _probabilities(self, raw: Array) -> Array:
        return losses.LogLoss(self.n_classes_).probabilities(raw / max(self.n_classes_ - 1, 1)).T
