"""CART: binary trees for classes and for numbers."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from forestlib import measures, weakest_link
from forestlib._engine import coding
from forestlib._engine.growing_tree import new_growing_tree
from forestlib._engine.jit import Array
from forestlib._engine.partition import new_partitioner
from forestlib._engine.scratch import BestSplitter, RandomSplitter, new_splitter
from forestlib._input import base, parameters
from forestlib._input.parameters import FRACTION, NONE, how_many, integer, number, one_of, param
from forestlib.growth.greedy import Grower
from forestlib.growth.records import Rules
from forestlib.tree import Tree

# Only a float: 1.0 means every row, but the integer 1 is too few to split.
SHARE = parameters.rule(float | np.floating, FRACTION.wording, FRACTION.allows)
FEATURES = integer(1) | FRACTION | one_of("sqrt", "log2", None)
CLASS_CRITERIA = one_of("gini", "entropy", "log_loss")
NUMBER_CRITERIA = one_of("squared_error")
CATEGORY_SPLITS = one_of("auto", "subsets")


def normalised(importances: Array) -> Array:
    """Shares that add up to 1, or all zeros."""
    total = importances.sum()
    return importances / total if total > 0 else importances


def most_leaves(n_rows: int, min_samples_leaf: int, max_depth: int, limit: int | None) -> int:
    """The most leaves that a tree could have, so that its memory can be set aside."""
    by_rows = max(n_rows // min_samples_leaf, 1)
    by_depth = 2 ** min(max_depth, 31)
    return int(min(by_rows, by_depth, limit or by_rows))


class TreeParameters(base.TableEstimator):
    """How a tree grows and is pruned, whether alone, in a forest or in a booster."""

    max_depth: int | None = param(None, integer(1) | NONE)
    min_samples_split: float = param(2, integer(2) | SHARE)
    min_samples_leaf: float = param(1, integer(1) | parameters.PROPER_FRACTION)
    min_weight_fraction_leaf: float = param(0.0, number(0, 0.5))
    max_features: float | str | None = param(None, FEATURES)
    max_leaf_nodes: int | None = param(None, integer(2) | NONE)
    min_impurity_decrease: float = param(0.0, number(0))
    ccp_alpha: float = param(0.0, number(0))
    category_splits: str = param("auto", CATEGORY_SPLITS)


class DecisionTree(base.SingleTree, TreeParameters):
    """What the classifier and the regressor share, which is all but the kind of target."""

    criterion: str = param("squared_error", NUMBER_CRITERIA)
    splitter: str = param("best", one_of("best", "random"))
    ccp_cost = "impurity"

    def _grow(self, training: base.Training) -> Tree:
        grower = self._grower(self._code(training.X), training.y)
        return self._grow_with(grower, training.y, training.weight)

    def _code(self, X: Any) -> coding.CodedTable:
        if self.splitter == "random":
            return coding.keep_values(X, self._schema.subsets)
        return coding.rank_features(X, self._schema.subsets)

    def _grower(self, table: coding.CodedTable, y: Array) -> Grower:
        """This tree's parameters as plain numbers, and the memory that growing it needs."""
        n_rows = len(y)
        n_features = len(table.missing)
        n_classes = vars(self).get("n_classes_", 1)
        most_categories = table.n_categories.max()
        rules = Rules(
            max_features=min(how_many(self.max_features, n_features), n_features),
            max_depth=int(self.max_depth or n_rows),
            min_samples_split=how_many(self.min_samples_split, n_rows, np.ceil),
            min_samples_leaf=how_many(self.min_samples_leaf, n_rows, np.ceil),
            min_impurity_decrease=float(self.min_impurity_decrease),
        )
        n_leaves = most_leaves(n_rows, rules.min_samples_leaf, rules.max_depth, self.max_leaf_nodes)
        best_first = self.max_leaf_nodes is not None
        tree = new_growing_tree(n_leaves, n_classes, most_categories, best_first)
        splitter = new_splitter(
            RandomSplitter if self.splitter == "random" else BestSplitter,
            table,
            y=y,
            n_classes=n_classes,
            max_nodes=len(tree.nodes),
            criterion=measures.CRITERIA[self.criterion],
            min_samples_leaf=rules.min_samples_leaf,
            min_weight_fraction_leaf=float(self.min_weight_fraction_leaf),
        )
        return Grower(tree, new_partitioner(n_rows, most_categories), splitter, rules)

    def _grow_with(self, grower: Grower, y: Array, weight: Array) -> Tree:
        self.max_features_ = grower.rules.max_features
        tree = grower.grow(y, self._weigh_classes(y, weight), self.random_state)
        if self.ccp_alpha > 0:
            return weakest_link.Prunings(tree, self.ccp_cost).at(self.ccp_alpha)
        return tree

    @classmethod
    def _like(cls, owner: base.TableEstimator) -> Self:
        """A tree with those of an ensemble's parameters that a tree has too."""
        shared = [name for name in cls._rules if hasattr(owner, name)]
        return cls(**{name: getattr(owner, name) for name in shared})

    def _for_table_of(self, owner: base.TableEstimator) -> Self:
        """A copy that knows the columns, and for a classifier the classes, of a fitted `owner`."""
        names = ["n_features_in_", "feature_names_in_", "n_outputs_", "categories_"]
        names += ["_columns", "_schema"]
        if isinstance(self, base.Classifier):
            names += ["classes_", "n_classes_"]
        known = vars(owner)
        return self._copy(**{name: known[name] for name in names if name in known})

    def _copier(self, table: coding.CodedTable, y: Array) -> Callable[..., Any]:
        """A function that fits copies of this tree, for an ensemble that has coded its table.

        Each copy of a regressor may have a target of its own. Those of a classifier share `y`.
        """
        grower = self._grower(table, y)

        def fit_copy(y: Array, weight: Array, seed: int) -> DecisionTree:
            copy = self._copy(random_state=seed)
            copy.tree_ = copy._grow_with(grower, y, weight)
            return copy

        return fit_copy

    def apply(self, X: Any) -> Array:
        """The index of the leaf that each row reaches."""
        return self.tree_.apply(self._encode(X))

    def decision_path(self, X: Any) -> Any:
        """A sparse matrix of rows by nodes, with a one wherever a row passes through a node."""
        return self.tree_.decision_path(self._encode(X))

    @property
    def feature_importances_(self) -> Array:
        """Each feature's share of the impurity that the splits removed."""
        return normalised(self._schema.per_column(self.tree_.impurity_decreases()))

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """Grow a full tree, and list the values of `ccp_alpha` at which it shrinks.

        Returns
        -------
        Bunch
            `ccp_alphas`, ascending and each once; and for the subtree at each, its training error
            `impurities` and its `n_leaves`.
        """
        full = self._copy(ccp_alpha=0.0).fit(X, y, sample_weight)
        return weakest_link.Prunings(full.tree_, self.ccp_cost).path()


class DecisionTreeClassifier(base.Classifier, DecisionTree):
    """A binary tree that predicts a class.

    Parameters
    ----------
    criterion : {"gini", "entropy", "log_loss"}
        The impurity that splits reduce. "log_loss" is another name for "entropy".
    splitter : {"best", "random"}
        Try every threshold of a feature, or one drawn at random.
    max_depth : int or None
        The most questions on any path.
    min_samples_split : int or float
        The fewest rows that a node needs in order to split. A float is a fraction of all rows.
    min_samples_leaf : int or float
        The fewest rows that a split may leave on either side. A float is a fraction of all rows.
    min_weight_fraction_leaf : float
        The least share of the training weight that a split may leave on either side.
    max_features : int, float, "sqrt", "log2" or None
        How many features each node draws and tries. None tries them all.
    random_state : int, RandomState or None
        Seeds those draws, which also break ties between equally good features.
    max_leaf_nodes : int or None
        Split the most promising leaf first, and stop at this many.
    min_impurity_decrease : float
        The least that a split must gain, times the node's share of the training weight.
    class_weight : dict, "balanced" or None
        A factor on the weight of each class's rows.
    ccp_alpha : float
        The price of a leaf in cost-complexity pruning. Zero prunes nothing.
    ccp_cost : {"impurity", "misclassification"}
        The training error that pruning weighs against leaves. Breiman's CART uses the second.
    category_splits : {"auto", "subsets"}
        "auto" replaces a column of many rare categories by cross-fitted target statistics.
        "subsets" searches for the best subset of any number of categories, and can overfit badly.

    Attributes
    ----------
    tree_ : Tree
        The nodes, as arrays.
    classes_ : array
        The labels, sorted, in the order of `predict_proba`'s columns.
    categories_ : list
        For each column, the names of its categories, or None if it holds numbers.

    Examples
    --------
    >>> from forestlib.datasets import load_penguins
    >>> X, y = load_penguins()
    >>> tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, y)
    >>> print(tree.predict(X.head(1)), round(tree.score(X, y), 2))
    ['Adelie'] 0.96
    """

    criterion: str = param("gini", CLASS_CRITERIA)
    class_weight: dict | str | None = param(None, parameters.CLASS_WEIGHT)
    ccp_cost: str = param("impurity", one_of("impurity", "misclassification"))


class DecisionTreeRegressor(base.Regressor, DecisionTree):
    """A binary tree that predicts a number: the mean of the training rows in a leaf.

    The parameters are those of `DecisionTreeClassifier`, without `class_weight` and `ccp_cost`.
    The one `criterion` is "squared_error".

    Examples
    --------
    >>> tree = DecisionTreeRegressor(max_depth=1).fit([[1], [2], [3], [4]], [1, 3, 10, 12])
    >>> tree.predict([[0], [100]])
    array([ 2., 11.])
    """
