"""Post-pruning. Each function takes a fitted CART tree and returns a pruned copy."""

from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import Bunch

from forestlib import cart, measures, weakest_link
from forestlib._engine.jit import Array
from forestlib._input import base, tables
from forestlib._input.parameters import integer, number, require, rule
from forestlib.tree import Tree

Model = TypeVar("Model", bound=cart.DecisionTree)
CART = rule(cart.DecisionTree, "a DecisionTreeClassifier or DecisionTreeRegressor")


def prune_at_depth(model: Model, depth: int) -> Model:
    """Turn every node at `depth` into a leaf, useful or not.

    Examples
    --------
    >>> from forestlib import DecisionTreeClassifier
    >>> from forestlib.datasets import load_penguins
    >>> full = DecisionTreeClassifier(random_state=0).fit(*load_penguins())
    >>> prune_at_depth(full, 2).get_n_leaves()
    4
    """
    require("model", model, CART)
    require("depth", depth, integer(0))
    cut = np.isin(range(model.tree_.node_count), model.tree_.levels()[depth : depth + 1])
    return model._copy(tree_=model.tree_.pruned(cut))


def prune_bottom_up(tree: Tree, errors_as_leaf: Array) -> Tree:
    """From the bottom up, replace a subtree by a leaf whenever the leaf errs no more."""
    errors = errors_as_leaf.copy()  # of each node's subtree, once pruned
    cut = np.zeros(tree.node_count, dtype=bool)
    for level in reversed(tree.levels()):
        splits = level[tree.children_left[level] > 0]
        as_subtree = errors[tree.children_left[splits]] + errors[tree.children_right[splits]]
        cut[splits] = errors_as_leaf[splits] <= as_subtree * (1 + 1e-12)
        errors[splits] = np.minimum(errors_as_leaf[splits], as_subtree)
    return tree.pruned(cut)


def losses_on_paths(model: Model, X: Any, y: Any, weight: Any) -> tuple[Array, Array, Array]:
    """For each visit of a row to a node: the node, the weight, and the loss of stopping there."""
    paths, value = model.decision_path(X), model.tree_.value[:, 0]
    rows, nodes = paths.nonzero()
    y, weight = base.one_per_row("y", y, paths.shape[0]), base.read_weights(weight, paths.shape[0])
    if is_classifier(model):
        actual = pd.Index(model.classes_.tolist()).get_indexer(y)
        if (actual < 0).all() and len(y) > 1:
            raise ValueError(f"y must hold labels like those of fit, {model.classes_}.")
        losses = value.argmax(axis=1)[nodes] != actual[rows]
        # An unseen label has the index -1, which picks the 1 at the end.
        weight *= np.append(getattr(model, "class_weight_", np.ones(model.n_classes_)), 1)[actual]
    else:
        losses = (value[nodes, 0] - base.finite_numbers("y", y)[rows]) ** 2
    return nodes, weight[rows], losses


def prune_reduced_error(model: Model, X: Any, y: Any, sample_weight: Any = None) -> Model:
    """Remove every subtree that does no better than a leaf on held-out rows `X`, `y`.

    Errors are misclassified rows for a classifier and squared errors for a regressor.

    Examples
    --------
    >>> from forestlib import DecisionTreeClassifier
    >>> full = DecisionTreeClassifier().fit([[1], [2], [3], [4], [5]], [0, 0, 1, 1, 0])
    >>> full.get_n_leaves(), prune_reduced_error(full, [[1], [4], [5]], [0, 1, 1]).get_n_leaves()
    (3, 2)
    """
    require("model", model, CART)
    nodes, weight, losses = losses_on_paths(model, X, y, sample_weight)
    errors = np.bincount(nodes, weight * losses, model.tree_.node_count)
    return model._copy(tree_=prune_bottom_up(model.tree_, errors))


def prune_pessimistic(model: Model, confidence: float = 0.25) -> Model:
    """C4.5's rule: judge each leaf by an upper bound on its errors, with no held-out rows.

    A smaller `confidence` is more pessimistic and prunes more. Weights are read as counts of rows.

    Examples
    --------
    >>> from forestlib import DecisionTreeClassifier
    >>> from forestlib.datasets import load_spambase
    >>> full = DecisionTreeClassifier(random_state=0).fit(*load_spambase())
    >>> prune_pessimistic(full).get_n_leaves() < full.get_n_leaves()
    True
    """
    require("model", model, rule(cart.DecisionTreeClassifier, "a DecisionTreeClassifier"))
    require("confidence", confidence, number(0, 0.5, above=True))
    weights = model.tree_.weighted_n_node_samples
    errors = np.round(weights * (1 - model.tree_.value[:, 0].max(axis=1)), 9)
    bounds = np.vectorize(measures.pessimistic_errors)(weights, errors, confidence)
    return model._copy(tree_=prune_bottom_up(model.tree_, bounds))


def prune_cost_complexity(model: Model, alpha: float) -> Model:
    """Keep the smallest subtree with the least training error plus `alpha` per leaf.

    For `alpha` above zero this is the tree that ``ccp_alpha=alpha`` fits, without growing it again.

    Examples
    --------
    >>> from forestlib import DecisionTreeRegressor
    >>> full = DecisionTreeRegressor().fit([[0], [1], [2], [3]], [0, 1, 10, 11])
    >>> [prune_cost_complexity(full, alpha).get_n_leaves() for alpha in (0, 0.125, 25)]
    [4, 2, 1]
    """
    require("model", model, CART)
    require("alpha", alpha, number(0))
    tree = weakest_link.Prunings(model.tree_, model.ccp_cost).at(alpha)
    return model._copy(tree_=tree, ccp_alpha=max(alpha, model.ccp_alpha))


def prune_by_cross_validation(
    model: Model, X: Any, y: Any, *, cv: Any = 10, one_se: bool = True, sample_weight: Any = None
) -> Bunch:
    """Grow `model` in full, and choose `ccp_alpha` by cross-validation.

    Each fold grows one tree and scores all of its prunings at once.

    Parameters
    ----------
    cv : int or splitter
        The folds. A number means that many, shuffled by the model's `random_state`, and stratified
        for a classifier.
    one_se : bool
        Take the smallest tree within one standard error of the best, rather than the best.

    Returns
    -------
    Bunch
        The pruned `model` and its `alpha`; and for each subtree on the path its `ccp_alphas`,
        `n_leaves`, cross-validated `errors` (error rate or mean squared error) and
        `standard_errors`. The subtree chosen is number `index`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from forestlib import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier(ccp_cost="misclassification", random_state=0)
    >>> prune_by_cross_validation(tree, *load_iris(return_X_y=True)).n_leaves
    array([9, 7, 4, 3, 2, 1])
    """
    require("model", model, CART)
    full, X = clone(model).set_params(ccp_alpha=0.0).fit(X, y, sample_weight), tables.as_table(X)
    y, weight = base.one_per_row("y", y, len(X)), base.read_weights(sample_weight, len(X))
    prunings = weakest_link.Prunings(full.tree_, model.ccp_cost)
    folds = check_cv(cv, y, classifier=is_classifier(model))
    if isinstance(cv, int | np.integer):
        folds = type(folds)(cv, shuffle=True, random_state=model.random_state)
    # A subtree is best over a range of alpha; the geometric middle stands for the range.
    middles = np.append(np.sqrt(prunings.alphas[:-1]) * np.sqrt(prunings.alphas[1:]), np.inf)

    # Squared errors are measured in this unit, or their own squares could overflow.
    unit = 1.0 if is_classifier(model) else full.tree_.impurity[0] or 1.0
    moments = np.zeros((3, len(middles)))  # total weight, loss and squared loss
    for train, test in folds.split(X, y):
        fold = clone(full).fit(X.take(train, axis=0), y[train], weight[train])
        in_fold = weakest_link.Prunings(fold.tree_, model.ccp_cost)
        nodes, weights, losses = losses_on_paths(fold, X.take(test, axis=0), y[test], weight[test])
        for power in range(3):
            by_node = np.bincount(nodes, weights * (losses / unit) ** power, fold.tree_.node_count)
            moments[power] += in_fold.sum_over_leaves(by_node, middles)
    errors, mean_squares = moments[1:] / moments[0]
    spread = np.sqrt(np.maximum(mean_squares - errors**2, 0) / np.count_nonzero(weight))

    slack = 1e-9 * abs(errors.min()) + one_se * spread[errors.argmin()]
    index = int(np.flatnonzero(errors <= errors.min() + slack)[-1])
    scores = prunings.path() | {"errors": unit * errors, "standard_errors": unit * spread}
    best = full._copy(tree_=prunings.at(prunings.alphas[index]), ccp_alpha=prunings.alphas[index])
    return Bunch(model=best, alpha=float(best.ccp_alpha), index=index, **scores)
