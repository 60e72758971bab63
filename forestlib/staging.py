"""Classifiers that are built in rounds, and can predict as they stood after each."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from forestlib._engine.jit import Array
from forestlib._input import base


def as_scores(raw: Array) -> Array:
    return raw[0] if len(raw) == 1 else raw.T


class StagedClassifier(base.Classifier):
    """Its raw output has a row for each class, or one row for two classes."""

    if TYPE_CHECKING:  # a subclass, or its other base, supplies these

        def _raw(self, X: Any) -> Array: ...
        def _staged_raw(self, X: Any) -> Iterator[Array]: ...
        def _probabilities(self, raw: Array) -> Array: ...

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
        return as_scores(self._raw(X))

    def staged_decision_function(self, X: Any) -> Iterator[Array]:
        """`decision_function` after each round."""
        return map(as_scores, self._staged_raw(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Array]:
        """`predict_proba` after each round."""
        return map(self._probabilities, self._staged_raw(X))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """`predict` after each round."""
        return map(self._winner, self._staged_raw(X))
