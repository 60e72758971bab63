"""CART: binary trees for classes and for numbers."""

from typing import Any, Self

import numpy as np

from forestlib import coding, gains, measures, ordering, sapling, weakest_link
from forestlib._engine.jit import Array
from forestlib._input import base, parameters
from forestlib._input.parameters import FRACTION, NONE, how_many, integer, number, one_of, param
from forestlib.growing import grow_tree

# Only a float: 1.0 means every row, but the integer 1 is too few to split.
SHARE = parameters.rule(float | np.floating, FRACTION.wording, FRACTION.allows)
FEATURES = integer(1) | FRACTION | one_of("sqrt", "log2", None)
FOR_CLASSES, FOR_NUMBERS = one_of("gini", "entropy", "log_loss"), one_of("squared_error")


def normalised(importances: Array) -> Array:
    return importances / (importances.sum() or 1.0)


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
    category_splits: str = param("auto", one_of("auto", "subsets"))


class DecisionTree(base.SingleTree, TreeParameters):
    """What the classifier and the regressor share, which is all but the kind of target."""

    splitter: str = param("best", one_of("best", "random"))
    ccp_cost = "impurity"

    def _fit(self, X: Array, y: Array, weight: Array, table: Any) -> None:
        self._grow(self._workshop(self._code(X), len(X)), y, weight)

    @classmethod
    def _like(cls, owner: base.TableEstimator) -> Self:
        """A tree with those of an ensemble's parameters that a tree has too."""
        return cls(**{name: getattr(owner, name) for name in cls._rules if hasattr(owner, name)})

    def _adopt_schema(self, owner: base.TableEstimator) -> Self:
        """A copy that knows the columns, and for a classifier the classes, of a fitted `owner`."""
        names = ["n_features_in_", "feature_names_in_", "categories_", "_columns", "_schema"]
        names += ["classes_", "n_classes_"] if isinstance(self, base.Classifier) else []
        return self._copy(**{name: vars(owner)[name] for name in names if name in vars(owner)})

    def _code(self, X: Array) -> coding.Coded:
        return coding.rank_features(X, self._schema.subsets, at_random=self.splitter == "random")

    def _workshop(self, table: coding.Coded, n_rows: int) -> tuple[Any, Any, Any]:
        """The rules for this tree's growth on a table, and the scratch memory that it needs."""
        depth, n_features = int(self.max_depth or n_rows), len(table.missing)
        n_tried = min(how_many(self.max_features, n_features), n_features)
        plan = measures.CRITERIA[self.criterion], n_tried, depth, self.max_leaf_nodes is not None
        min_split = how_many(self.min_samples_split, n_rows, np.ceil)
        min_leaf = how_many(self.min_samples_leaf, n_rows, np.ceil)
        shares = float(self.min_weight_fraction_leaf), float(self.min_impurity_decrease)
        rules = gains.Rules(*plan, min_split, min_leaf, *shares)
        most, n_values = n_rows // min_leaf or 1, vars(self).get("n_classes_", 1)
        max_leaves = int(min(self.max_leaf_nodes or n_rows, 2 ** min(depth, 31), most))
        # Histograms put a feature's bins on the bench, and those may outnumber the rows.
        bench = ordering.new_bench(max(n_rows, 1 + table.missing.max()), n_features, n_values)
        return rules, bench, sapling.new_sapling(table, n_rows, max_leaves, n_values)

    def _nursery(self, table: coding.Coded, n_rows: int) -> Any:
        """A function that grows copies of this tree, for an ensemble that has coded its table."""
        workshop = self._workshop(table, n_rows)
        return lambda y, weight, seed: self._copy(random_state=seed)._grow(workshop, y, weight)

    def _grow(self, workshop: tuple, y: Array, weight: Array) -> Self:
        self.tree_ = grow_tree(y, self._weigh_classes(y, weight), self.random_state, workshop)
        if self.ccp_alpha:
            self.tree_ = weakest_link.Prunings(self.tree_, self.ccp_cost).at(self.ccp_alpha)
        self.max_features_ = workshop[0].max_features
        return self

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

    criterion: str = param("gini", FOR_CLASSES)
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

    criterion: str = param("squared_error", FOR_NUMBERS)
