"""What all estimators share: checking parameters, reading tables and targets, and being saved."""

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, validation

from forestlib._engine.jit import Array
from forestlib._input import saving, tables, targets
from forestlib._input.inherited import BaseEstimator, ClassifierMixin, RegressorMixin
from forestlib._input.parameters import SEED, Rule, declare_parameters, param, require


class Training(NamedTuple):
    """What `fit` was given, checked and encoded."""

    X: Any  # a matrix of floats, dense or sparse
    y: Array  # numbers, or the indices of classes
    weight: Array
    table: Any  # as the user gave it, for members that read tables themselves


def column_labels(table: tables.Table) -> list:
    return table.columns.tolist() if isinstance(table, pd.DataFrame) else []


class TableEstimator(BaseEstimator):
    """An estimator that takes real tables: numbers, text, categories and missing cells.

    A subclass declares its parameters with `param`. It supplies `_fit`, and `_output`, which gives
    each row its class shares or one number.
    """

    random_state: Any = param(None, SEED)

    _rules: ClassVar[dict[str, Rule]]
    _takes_sparse: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        declare_parameters(cls)

    def _read_target(self, y: Array) -> Array:
        raise NotImplementedError

    def _fit(self, training: Training) -> None:
        raise NotImplementedError

    def _output(self, X: Any) -> Array:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the table X and the target y. A row of weight 0 is as good as deleted.

        If this fails or is interrupted, the model stays as it was.
        """
        fresh = self._working_copy()
        fresh._fit(fresh._read_training(X, y, sample_weight))
        return self._become(fresh)

    def _check_parameters(self) -> None:
        for name, rule in self._rules.items():
            require(name, getattr(self, name), rule)

    def _read_training(self, X: Any, y: Any, sample_weight: Any) -> Training:
        """Check the parameters and the data, and learn the table's columns and classes."""
        self._check_parameters()
        table = self._as_table(X)
        if "categories_" in vars(self):  # a warm start, which keeps the columns and classes
            return self._read_like_training(table, y, sample_weight, training=True)
        n_rows, n_columns = table.shape
        self._columns = column_labels(table)
        is_named = set(map(type, self._columns)) == {str}
        header = table if is_named else np.empty((1, n_columns))
        validation.validate_data(self, header, y, skip_check_array=True)
        self.n_features_in_: int = n_columns
        self.n_outputs_ = 1
        self.feature_names_in_: Array

        y = self._read_target(targets.one_per_row("y", y, n_rows))
        weight = targets.read_weights(sample_weight, n_rows)
        n_classes = vars(self).get("n_classes_", 0)
        declared = self._with_declared_categories(table)
        self._schema = tables.learn_schema(declared, y, weight, n_classes, self._category_splits())
        self.categories_ = self._schema.categories
        return Training(self._schema.encode(table, training=True), y, weight, table)

    def _read_like_training(
        self, X: Any, y: Any, sample_weight: Any, training: bool = False, suffix: str = ""
    ) -> Training:
        """Check more rows against the columns and classes that have been learned."""
        matrix = self._encode(X, training)
        y = targets.one_per_row("y" + suffix, y, matrix.shape[0])
        weight = targets.read_weights(sample_weight, len(y), "sample_weight" + suffix)
        if isinstance(self, Classifier):
            y = targets.known_class_indices("y" + suffix, y, self.classes_)
        else:
            y = targets.finite_numbers("y" + suffix, y)
        return Training(matrix, y, weight, X)

    def _with_declared_categories(self, table: tables.Table) -> tables.Table:
        """The table, with any columns that a parameter calls categories made so."""
        return table

    def _category_splits(self) -> tables.Splits:
        """The estimator's own `category_splits`, or that of the trees that it is made of."""
        member = vars(self).get("estimator")
        return getattr(self if member is None else member, "category_splits", "auto")

    def _as_table(self, X: Any) -> tables.Table:
        if issparse(X) and not self._takes_sparse:
            name = type(self).__name__
            raise TypeError(f"{name} does not take a sparse matrix. Pass X.toarray() instead.")
        return tables.as_table(X)

    def _encode(self, X: Any, training: bool = False) -> Any:
        """Check that X has the training columns, and return it as a matrix of floats."""
        n_features = self.n_features_in_  # which says so if the model is not fitted
        table = self._as_table(X)
        columns = column_labels(table)
        if columns != self._columns or table.shape[1] != n_features:
            validation.validate_data(self, table, reset=False, skip_check_array=True)
            if columns and self._columns:  # labels that scikit-learn does not compare
                raise ValueError(f"X must have the columns {self._columns}, in the same order.")
        return self._schema.encode(table, training)

    def _weigh_classes(self, y: Array, weight: Array) -> Array:
        """Multiply each row's weight by its class's, if the estimator has a `class_weight`."""
        class_weight = vars(self).get("class_weight")
        if not class_weight:
            return weight
        y = y.astype(np.intp)
        self.class_weight_ = targets.class_factors(class_weight, vars(self)["classes_"], y, weight)
        return targets.read_weights(weight * self.class_weight_[y], len(y), "class_weight")

    def _copy(self, **changes: Any) -> Self:
        """A shallow copy, made far faster than by `copy.copy`."""
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | changes
        return twin

    def _working_copy(self) -> Self:
        """A copy to fit. Unless it starts warm, it lacks old results, whose names end in "_"."""
        if vars(self).get("warm_start"):
            return self._copy()
        twin = object.__new__(type(self))
        twin.__dict__ = {name: value for name, value in vars(self).items() if name[-1] != "_"}
        return twin

    def _become(self, other: Self) -> Self:
        """Take over another model's state in one step, which Ctrl-C cannot leave half done."""
        self.__dict__ = other.__dict__
        return self

    if not TYPE_CHECKING:  # or a type checker would allow any attribute at all

        def __getattr__(self, name: str) -> Any:
            """Python calls this for a missing attribute. Before `fit`, say why it is missing."""
            if name.endswith("_") and "categories_" not in vars(self):
                kind = type(self).__name__
                raise NotFittedError(f"This {kind} is not fitted yet. Call fit first.")
            return super().__getattribute__(name)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = self._takes_sparse
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return saving.stamped(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A parameter that is newer than the saved model takes its default.
        defaults = {name: getattr(type(self), name) for name in self._rules}
        self.__dict__.update(defaults | saving.unstamped(state))
        if "categories_" in state and "_schema" not in state:  # format 1
            self._schema = tables.Schema.of_subsets(self.categories_)


declare_parameters(TableEstimator)


class Regressor(RegressorMixin, TableEstimator):
    """Predicts a number."""

    def _read_target(self, y: Array) -> Array:
        return targets.finite_numbers("y", y)

    def predict(self, X: Any) -> Array:
        """The number predicted for each row."""
        return self._output(X)[:, 0]


class Classifier(ClassifierMixin, TableEstimator):
    """Predicts a class. Inside, a class is its index in `classes_`."""

    def _read_target(self, y: Array) -> Array:
        self.classes_, indices = targets.learn_classes(y)
        self.n_classes_ = len(self.classes_)
        return indices

    def predict_proba(self, X: Any) -> Array:
        """Each row's probability of each class, in the order of `classes_`."""
        return self._output(X)

    def predict_log_proba(self, X: Any) -> Array:
        """The natural logarithm of `predict_proba`: minus infinity where that is zero."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> Array:
        """The most probable class for each row."""
        return self.classes_.take(self.predict_proba(X).argmax(axis=1))


class SingleTree(TableEstimator):
    """An estimator that is one tree, `tree_`, whether binary or multiway."""

    def _fit(self, training: Training) -> None:
        self.tree_ = self._grow(training)

    def _grow(self, training: Training) -> Any:
        raise NotImplementedError

    def _output(self, X: Any) -> Array:
        return self.tree_.predict(self._encode(X))

    def get_depth(self) -> int:
        """How many questions the longest path asks."""
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """How many leaves the tree has."""
        return self.tree_.n_leaves
