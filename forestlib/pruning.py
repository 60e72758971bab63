"""Post-pruning. Each function takes a fitted CART tree and returns a pruned copy."""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import Bunch

from forestlib import cart, measures, weakest_link
from forestlib._engine.jit import Array
from forestlib._input import tables, targets
from forestlib._input.parameters import integer, number, require, rule
from forestlib.tree import Tree

Model = TypeVar("Model", bound=cart.DecisionTree)
ROUNDING = 1 + 1e-12  # errors that differ by less than this factor are equal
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
    cut = np.zeros(model.tree_.node_count, dtype=bool)
    for level in model.tree_.levels()[depth:]:
        cut[level] = True
    return model._copy(tree_=model.tree_.pruned(cut))


def prune_bottom_up(tree: Tree, errors_as_leaf: Array) -> Tree:
    """Replace a subtree by a leaf whenever the leaf errs no more."""
    errors = errors_as_leaf.copy()  # of each node's subtree, once pruned
    cut = np.zeros(tree.node_count, dtype=bool)
    for node in reversed(tree.splits()):  # children before their parents
        left, right = tree.children(node)
        errors_as_subtree = errors[left] + errors[right]
        if errors_as_leaf[node] <= errors_as_subtree * ROUNDING:
            cut[node] = True
        else:
            errors[node] = errors_as_subtree
    return tree.pruned(cut)


class Visits(NamedTuple):
    """For each visit of a row to a node: the node, the weight, and the loss of stopping there."""

    node: Array
    weight: Array
    loss: Array


def visits_to_nodes(model: Any, X: Any, y: Any, sample_weight: Any) -> Visits:
    paths = model.decision_path(X)
    rows, nodes = paths.nonzero()
    y = targets.one_per_row("y", y, paths.shape[0])
    weight = targets.read_weights(sample_weight, len(y))
    value = model.tree_.value[:, 0]
    if not is_classifier(model):
        residuals = value[nodes, 0] - targets.finite_numbers("y", y)[rows]
        return Visits(nodes, weight[rows], residuals**2)

    actual = targets.class_indices(y, model.classes_)
    if (actual < 0).all() and len(y) > 1:
        raise ValueError(f"y must hold labels like those of fit, {model.classes_}.")
    factors = getattr(model, "class_weight_", np.ones(model.n_classes_))
    weight *= np.append(factors, 1)[actual]  # an unseen label's index, -1, picks the 1
    return Visits(nodes, weight[rows], value.argmax(axis=1)[nodes] != actual[rows])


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
    visits = visits_to_nodes(model, X, y, sample_weight)
    errors = np.bincount(visits.node, visits.weight * visits.loss, model.tree_.node_count)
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


def cross_validate_prunings(
    full: Any, alphas: Array, X: Any, y: Array, weight: Array, folds: Any
) -> tuple[Array, Array]:
    """The held-out error of pruning at each of the `alphas`, and its standard error."""
    # Squared errors are measured in this unit, or their own squares could overflow.
    unit = 1.0 if is_classifier(full) else full.tree_.impurity[0] or 1.0
    totals = np.zeros((3, len(alphas)))  # of weight times the loss to the powers 0, 1 and 2
    for train, test in folds.split(X, y):
        model = clone(full).fit(tables.take_rows(X, train), y[train], weight[train])
        prunings = weakest_link.Prunings(model.tree_, full.ccp_cost)
        visits = visits_to_nodes(model, tables.take_rows(X, test), y[test], weight[test])
        for power in range(3):
            amounts = visits.weight * (visits.loss / unit) ** power
            by_node = np.bincount(visits.node, amounts, model.tree_.node_count)
            totals[power] += prunings.sum_over_leaves(by_node, alphas)
    errors, mean_squares = totals[1:] / totals[0]
    variance = np.maximum(mean_squares - errors**2, 0)
    return unit * errors, unit * np.sqrt(variance / np.count_nonzero(weight))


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
    full = clone(model).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
    X = tables.as_table(X)
    y = targets.one_per_row("y", y, X.shape[0])
    weight = targets.read_weights(sample_weight, len(y))
    folds = check_cv(cv, y, classifier=is_classifier(model))
    if isinstance(cv, int | np.integer):
        folds = type(folds)(cv, shuffle=True, random_state=model.random_state)

    prunings = weakest_link.Prunings(full.tree_, model.ccp_cost)
    # A subtree is best over a range of alpha; the geometric middle stands for the range.
    middles = np.append(np.sqrt(prunings.alphas[:-1]) * np.sqrt(prunings.alphas[1:]), np.inf)
    errors, standard_errors = cross_validate_prunings(full, middles, X, y, weight, folds)

    good_enough = errors.min() + 1e-9 * abs(errors.min())
    if one_se:
        good_enough += standard_errors[errors.argmin()]
    index = int(np.flatnonzero(errors <= good_enough)[-1])  # the smallest such tree
    alpha = float(prunings.alphas[index])
    return Bunch(
        model=full._copy(tree_=prunings.at(alpha), ccp_alpha=alpha),
        alpha=alpha,
        index=index,
        errors=errors,
        standard_errors=standard_errors,
        **prunings.path(),
    )
