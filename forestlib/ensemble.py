"""What bagging and AdaBoost share: fitting and consulting members of any kind.

Our own trees take a short cut, if each sees every column. The table is coded once for all of them,
and they predict from the encoded matrix. Any other member gets the user's table as it came.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from forestlib import cart
from forestlib._engine.coding import CodedTable
from forestlib._engine.jit import Array
from forestlib._input import base, tables

FitMember = Callable[[Array, int], Any]  # from the rows' weights and a seed to a fitted member


class HasMembers:
    """Lets an ensemble be used as the list of its members: `len`, indexing and `for`."""

    def __len__(self: Any) -> int:
        return len(self.estimators_)

    def __getitem__(self: Any, index: Any) -> Any:
        return self.estimators_[index]

    def __iter__(self: Any) -> Iterator[Any]:
        return iter(self.estimators_)

    def __bool__(self) -> bool:
        return True  # or `if model:` would ask an unfitted model for its length

    @property
    def estimator_(self: Any) -> Any:
        """The estimator that the members are copies of."""
        check_is_fitted(self)
        return self._template()


class OwnTrees(NamedTuple):
    """A recipe for members that are forestlib's trees. It can be sent to another process."""

    template: cart.DecisionTree
    table: CodedTable
    y: Array

    def start(self) -> FitMember:
        """Set aside the memory that fitting needs. Each thread calls this for itself."""
        return partial(self.template._copier(self.table, self.y), self.y)


class Clones(NamedTuple):
    """A recipe for members of any other kind."""

    template: Any
    table: tables.Table
    y: Array
    columns_by_seed: dict[int, Array] | None

    def start(self) -> FitMember:
        return self.fit

    def fit(self, weight: Array, seed: int) -> Any:
        rows = np.flatnonzero(weight)
        member = self.new_member(seed, self.y[rows])
        table = self.table
        if self.columns_by_seed is not None:
            table = tables.take_columns(table, self.columns_by_seed[seed])
        if has_fit_parameter(member, "sample_weight"):
            sample = tables.take_rows(table, rows)
            return member.fit(sample, self.y[rows], sample_weight=weight[rows])
        if (weight % 1).any():
            raise ValueError(f"{type(member).__name__} does not accept sample_weight.")
        rows = rows.repeat(weight[rows].astype(np.intp))  # whole weights can become repeats
        return member.fit(tables.take_rows(table, rows), self.y[rows])

    def new_member(self, seed: int, y: Array) -> Any:
        is_ours = isinstance(self.template, base.TableEstimator)
        if is_classifier(self.template) and not is_ours and (y == y[0]).all():
            # Many classifiers refuse a sample of one class, from which there is one thing to learn.
            return DummyClassifier()
        seeded = [name for name in self.template.get_params() if name.endswith("random_state")]
        return clone(self.template).set_params(**dict.fromkeys(seeded, seed))


def kind_of_tree(owner: base.TableEstimator) -> type[cart.DecisionTree]:
    return cart.DecisionTreeClassifier if is_classifier(owner) else cart.DecisionTreeRegressor


def recipe_for(
    owner: Any,
    estimator: Any,
    training: base.Training,
    columns_by_seed: dict[int, Array] | None = None,
) -> OwnTrees | Clones:
    """How an ensemble is to fit copies of `estimator`: on all columns, or each on its own."""
    if is_classifier(estimator) != is_classifier(owner):
        raise ValueError(f"estimator must be a {owner.__sklearn_tags__().estimator_type}.")
    if type(estimator) is kind_of_tree(owner) and columns_by_seed is None:
        template = clone(estimator)._for_table_of(owner)
        template._check_parameters()
        return OwnTrees(template, template._code(training.X), training.y.astype(np.float64))
    y = owner.classes_[training.y] if is_classifier(owner) else training.y
    return Clones(estimator, training.table, y, columns_by_seed)


def table_for_members(owner: Any, X: Any, training: bool = False) -> tables.Table:
    """Check X, and return it in the form that the ensemble's members read."""
    matrix = owner._encode(X, training)
    return matrix if owner._own_trees else tables.as_table(X)


class Voter(NamedTuple):
    """A fitted member, as its ensemble consults it."""

    member: Any
    is_own_tree: bool
    classes: Array | None  # the ensemble's; None if it predicts numbers
    columns: Array | None = None  # None for all of them
    is_soft: bool = True

    def own_columns(self, table: tables.Table) -> tables.Table:
        return table if self.columns is None else tables.take_columns(table, self.columns)

    def vote(self, table: tables.Table) -> Array:
        """The index of the class that it predicts for each row."""
        if self.is_own_tree:
            tree = self.member.tree_
            return tree._read_value()[:, 0].argmax(axis=1).take(tree.apply(table))
        assert self.classes is not None
        return np.searchsorted(self.classes, self.member.predict(self.own_columns(table)))

    def opinion(self, table: tables.Table) -> Array:
        """For each row, one number, or one for each of the ensemble's classes."""
        if self.is_own_tree and self.is_soft:
            return self.member.tree_.predict(table)
        if self.classes is None:
            return np.reshape(self.member.predict(self.own_columns(table)), (-1, 1))
        n_rows = table.shape[0]
        opinion = np.zeros((n_rows, len(self.classes)))
        if self.is_soft and hasattr(self.member, "predict_proba"):
            known = np.searchsorted(self.classes, self.member.classes_)  # its rows may lack some
            opinion[:, known] = self.member.predict_proba(self.own_columns(table))
        else:
            opinion[np.arange(n_rows), self.vote(table)] = 1
        return opinion


def mean_importances(members: list, says: Array | None = None) -> Array:
    """The mean of the members' importances, weighted by their says if they have them."""
    shares = [member.feature_importances_ for member in members]
    return cart.normalised(np.average(shares, axis=0, weights=says))
