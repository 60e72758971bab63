"""AdaBoost: each member concentrates on the rows that the earlier ones got wrong."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score

from forestlib import cart, ensemble, losses
from forestlib._engine import threads
from forestlib._engine.jit import Array
from forestlib._engine.randomness import generator
from forestlib._input import base
from forestlib._input.parameters import ESTIMATOR, integer, number, param
from forestlib.sampling import draw_seeds
from forestlib.staging import StagedClassifier

LEAST_WEIGHT = np.finfo(np.float64).eps


def member_say(error: float, n_classes: int) -> float:
    """How much a member's vote counts: above 0 if it beats guessing."""
    return np.log((1 - error) / error) + np.log(n_classes - 1)


def reweigh(weight: Array, wrong: Array, say: float) -> Array:
    """Make the wrong rows exp(say) times as heavy, relative to the others."""
    factor = np.where(wrong, 1.0, np.exp(-say))  # shrinking cannot overflow
    weight = weight * factor
    return weight / weight.sum()


class AdaBoost(ensemble.HasMembers, base.TableEstimator):
    """What AdaBoost for classes and AdaBoost for numbers share."""

    estimator: Any = param(None, ESTIMATOR, positional=True)
    n_estimators: int = param(50, integer(1))
    learning_rate: float = param(1.0, number(0, 1000, above=True))
    verbose: int = param(0, integer(0))

    def _template(self) -> Any:
        raise NotImplementedError

    def _prepare(self, training: base.Training) -> tuple[ensemble.FitMember, Any]:
        """A function that fits a member, and the training table in the form that members read."""
        recipe = ensemble.recipe_for(self, self._template(), training)
        self._own_trees = isinstance(recipe, ensemble.OwnTrees)
        self.estimators_: list = []
        self.estimator_weights_ = np.empty(0)
        return recipe.start(), training.X if self._own_trees else training.table

    def _seeds(self) -> Iterable[int]:
        seeds = draw_seeds(self.n_estimators, generator(self.random_state))
        return threads.with_progress(seeds, len(seeds), self.verbose)

    @property
    def feature_importances_(self) -> Array:
        """The mean of the members' importances, weighted by their says."""
        return ensemble.mean_importances(self.estimators_, self.estimator_weights_)


class AdaBoostClassifier(StagedClassifier, AdaBoost):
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

    def _template(self) -> Any:
        return (
            cart.DecisionTreeClassifier(max_depth=1) if self.estimator is None else self.estimator
        )

    def _fit(self, training: base.Training) -> None:
        fit_member, table = self._prepare(training)
        guessing = max(0, 1 - 1 / self.n_classes_ - 1e-12)  # the error of a member that guesses
        floor = LEAST_WEIGHT * (training.weight > 0)  # no row is ever forgotten altogether

        says: list[float] = []
        errors = []
        weight = training.weight / training.weight.sum()
        for seed in self._seeds():
            member = fit_member(weight, seed)
            wrong = self._vote(member, table) != training.y
            error = (weight * wrong).sum()
            if error > guessing:
                break
            self.estimators_.append(member)
            errors.append(error)
            if error == 0:
                says.append(1 + sum(says))  # not infinity: outvoting all the others is enough
                break
            says.append(self.learning_rate * member_say(error, self.n_classes_))
            weight = np.maximum(reweigh(weight, wrong, says[-1]), floor)
        if not says:
            raise ValueError("The first member is no better than guessing: use a stronger one.")
        self.estimator_weights_ = np.array(says, dtype=float)
        self.estimator_errors_ = np.array(errors)

    def staged_score(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[float]:
        """`score` after each round."""
        for predicted in self.staged_predict(X):
            yield accuracy_score(y, predicted, sample_weight=sample_weight)

    def _vote(self, member: Any, table: Any) -> Array:
        return ensemble.Voter(member, self._own_trees, self.classes_).vote(table)

    def _ballots(self) -> Array:
        """Column k is what a vote for class k adds to each row of the raw output."""
        n_classes = self.n_classes_
        if n_classes == 2:
            return np.array([[-2, 2]])
        return (n_classes * np.eye(n_classes) - 1) / max(n_classes - 1, 1)

    def _staged_raw(self, X: Any) -> Iterator[Array]:
        """After each member, each class's share of the say, less the mean of the others' shares."""
        table = ensemble.table_for_members(self, X)
        ballots = self._ballots()
        total = np.zeros((len(ballots), table.shape[0]))
        total_say = 0.0
        for member, say in zip(self.estimators_, self.estimator_weights_, strict=True):
            total += (say * ballots).take(self._vote(member, table), axis=1)
            total_say += say
            yield total / total_say

    def _raw(self, X: Any) -> Array:
        return deque(self._staged_raw(X), maxlen=1)[0]  # the last stage

    def _probabilities(self, raw: Array) -> Array:
        return losses.LogLoss(self.n_classes_).probabilities(raw / max(self.n_classes_ - 1, 1)).T
