"""What all estimators share: checking parameters, reading tables and targets, and being saved."""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Self, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, validation

from forestlib._engine.jit import Array
from forestlib._input import saving, tables
from forestlib._input.parameters import NONE, integer, param, require, rule

MAX_CLASSES = 10_000  # every node stores a share for each
MAX_MAGNITUDE = 1e100  # of targets and weights, whose squares and products must stay finite
SEED = integer(0, 2**32 - 1) | rule(np.random.RandomState, "a RandomState") | NONE


def one_per_row(name: str, given: Any, n_rows: int) -> Array:
    """`given` as a flat array with no gaps."""
    values = np.asarray(given)
    if isinstance(given, list | tuple) and values.dtype.kind == "U":
        values = np.array(given, dtype=object)  # or NumPy would spell out any NaN or number in it
    if values.ndim != 1 or values.dtype.kind == "c":
        if name != "y":
            raise ValueError(f"{name} must be one real number a row; its shape is {values.shape}.")
        values = validation.column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows but {name} has {len(values)}.")
    if np.ma.is_masked(given) or pd.isna(values).any():
        raise ValueError(f"Input {name} contains NaN or another missing value.")
    return values


def finite_numbers(name: str, values: Array) -> Array:
    try:
        numbers = values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}.") from None
    if not np.abs(numbers).max() <= MAX_MAGNITUDE:
        raise ValueError(f"Input {name} contains infinity, NaN or a value beyond {MAX_MAGNITUDE}.")
    return numbers


def read_weights(given: Any, n_rows: int, name: str = "sample_weight") -> Array:
    """One weight per row; ones by default."""
    if given is None:
        return np.ones(n_rows)
    weight = finite_numbers(name, one_per_row(name, given, n_rows))
    if weight.min() < 0 or not weight.any():
        raise ValueError(f"{name} must hold no negative weight, and one that is not zero.")
    return weight


@dataclass_transform(eq_default=False, kw_only_default=True)
class Parameterised(BaseEstimator):
    """Subclasses are dataclasses: each lists its parameters once, and inherits the rest."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(eq=False, repr=False, kw_only=True)(cls)
        declared = [f for base in cls.__mro__[::-1] if is_dataclass(base) for f in fields(base)]
        cls._rules = {field.name: field.metadata["rule"] for field in declared if field.metadata}


class TableEstimator(Parameterised):
    """An estimator that takes real tables: numbers, text, categories and missing cells.

    A subclass supplies `_fit`, and `_output`, which gives each row its class shares or one number.
    """

    random_state: Any = param(None, SEED)

    def _check_parameters(self) -> None:
        for name, own_rule in self._rules.items():
            require(name, getattr(self, name), own_rule)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the table X and the target y. A row of weight 0 is as good as deleted.

        If this fails or is interrupted, the model stays as it was.
        """
        self._check_parameters()
        # Fit a copy that lacks the old results, whose names end in "_". Take it over on success.
        table, fresh = tables.as_table(X), self._copy()
        fresh.__dict__ = {name: value for name, value in vars(self).items() if name[-1] != "_"}
        fresh._columns = table.columns.tolist() if isinstance(table, pd.DataFrame) else []
        is_named = {*map(type, fresh._columns)} == {str}
        header = table if is_named else np.empty((1, table.shape[1]))
        validation.validate_data(fresh, header, y, skip_check_array=True)
        y = fresh._read_target(one_per_row("y", y, len(table)))
        weight = read_weights(sample_weight, len(table))
        n_classes = vars(fresh).get("n_classes_", 0)
        fresh._schema = tables.learn_schema(table, y, weight, n_classes, self._category_splits())
        fresh.categories_ = fresh._schema.categories
        fresh._fit(fresh._schema.encode(table, training=True), y, weight, table)
        self.__dict__ = fresh.__dict__
        return self

    def _category_splits(self) -> tables.Splits:
        """The estimator's own `category_splits`, or that of the trees that it is made of."""
        member = vars(self).get("estimator")
        return getattr(self if member is None else member, "category_splits", "auto")

    def _copy(self, **changes: Any) -> Self:
        """A shallow copy, made far faster than by `copy.copy`."""
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | changes
        return twin

    def _encode(self, X: Any, training: bool = False) -> Array:
        """Check that X has the training columns, and return it as numbers."""
        n_features = self.n_features_in_  # which says so if the model is not fitted
        table = tables.as_table(X)
        columns = table.columns.tolist() if isinstance(table, pd.DataFrame) else []
        if columns != self._columns or table.shape[1] != n_features:
            validation.validate_data(self, table, reset=False, skip_check_array=True)
            if columns and self._columns:  # labels that scikit-learn does not compare
                raise ValueError(f"X must have the columns {self._columns}, in the same order.")
        return self._schema.encode(table, training)

    def _weigh_classes(self, y: Array, weight: Array) -> Array:
        """Multiply each row's weight by its class's. "balanced" evens out the classes' totals."""
        if not (given := vars(self).get("class_weight")):
            return weight
        y, labels = y.astype(np.intp), self.classes_.tolist()
        if given == "balanced":
            totals = np.bincount(y, weight, len(labels))
            factors = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
        elif given.keys() <= set(labels) or given.keys() >= set(labels):
            factors = np.array([given.get(label, 1.0) for label in labels])
        else:
            raise ValueError(f"class_weight names {list(given)}; the classes are {labels}.")
        self.class_weight_ = finite_numbers("class_weight", factors)
        return read_weights(weight * self.class_weight_[y], len(y), "class_weight")

    def __getattr__(self, name: str) -> Any:
        """Python calls this for a missing attribute. Before `fit`, say why it is missing."""
        if name.endswith("_") and "categories_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return super().__getattribute__(name)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return saving.stamped(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(saving.unstamped(state))
        if "categories_" in state and "_schema" not in state:  # format 1
            self._schema = tables.Schema.of_subsets(self.categories_)


class Regressor(RegressorMixin, TableEstimator):
    """Predicts a number."""

    def _read_target(self, y: Array) -> Array:
        return finite_numbers("y", y)

    def predict(self, X: Any) -> Array:
        """The number predicted for each row."""
        return self._output(X)[:, 0]


class Classifier(ClassifierMixin, TableEstimator):
    """Predicts a class. Inside, a class is its index in `classes_`."""

    def _read_target(self, y: Array) -> Array:
        indices, classes = pd.factorize(y, sort=True)
        if len(is_text := {isinstance(label, str) for label in classes}) > 1:
            raise ValueError("The labels in y mix text and numbers.")
        if classes.dtype == object and is_text == {False}:
            classes = np.array(classes.tolist())
        if classes.dtype.kind == "f" and (finite_numbers("y", classes) % 1).any():
            raise ValueError("Unknown label type: continuous. Use a regressor for numbers.")
        if len(classes) > MAX_CLASSES:
            raise ValueError(f"y has {len(classes):,} classes; the limit is {MAX_CLASSES:,}.")
        self.classes_, self.n_classes_ = classes, len(classes)
        return indices

    def predict_proba(self, X: Any) -> Array:
        """Each row's probability of each class, in the order of `classes_`."""
        return self._output(X)

    def predict(self, X: Any) -> Array:
        """The most probable class for each row."""
        return self.classes_.take(self.predict_proba(X).argmax(axis=1))


class SingleTree(TableEstimator):
    """An estimator that is one tree, `tree_`, whether binary or multiway."""

    def _output(self, X: Any) -> Array:
        return self.tree_.predict(self._encode(X))

    def get_depth(self) -> int:
        """How many questions the longest path asks."""
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """How many leaves the tree has."""
        return self.tree_.n_leaves
