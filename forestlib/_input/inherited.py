"""The base classes that come from scikit-learn. The file beside this one gives their types."""

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

__all__ = ["BaseEstimator", "ClassifierMixin", "RegressorMixin"]
