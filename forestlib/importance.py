"""How much a model relies on each feature, measured by taking the feature away."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv, cross_val_score
from sklearn.utils import Bunch

from forestlib import bagging
from forestlib._engine.jit import Array
from forestlib._engine.randomness import draw, generator
from forestlib._input import base, parameters
from forestlib._input.tables import Table, as_table


def summary(drops: Array) -> Bunch:
    """`importances` has a row for each feature and a column for each repeat."""
    return Bunch(importances=drops, importances_mean=drops.mean(1), importances_std=drops.std(1))


def drops_when_shuffled(
    score: Callable, table: Table, n_repeats: int, rng: Array, groups: list | None = None
) -> Array:
    """For each column, or group of them, and repeat: how far `score` falls when it is shuffled."""
    groups = groups or [[j] for j in range(table.shape[1])]
    baseline, shuffled = score(table), table.copy()
    drops, n_rows = np.empty((len(groups), n_repeats)), len(table)
    for j, group in enumerate(groups):
        for repeat in range(n_repeats):
            copy_columns(table, shuffled, group, draw(n_rows, n_rows, False, rng))
            drops[j, repeat] = baseline - score(shuffled)
        copy_columns(table, shuffled, group, np.arange(n_rows))
    return drops


def copy_columns(source: Table, target: Any, columns: list[int], rows: Array) -> None:
    for j in columns:
        if isinstance(source, np.ndarray):
            target[:, j] = source[rows, j]
        else:
            target.isetitem(j, source.iloc[:, j].array[rows])


def permutation_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    n_repeats: int = 5,
    random_state: Any = None,
) -> Bunch:
    """The fall in a fitted model's score when one column is shuffled. Use held-out rows.

    Returns
    -------
    Bunch
        `importances` (features by repeats), `importances_mean` and `importances_std`.

    Examples
    --------
    >>> from forestlib import DecisionTreeClassifier
    >>> X, y = [[i, 0] for i in range(20)], [0] * 10 + [1] * 10
    >>> tree = DecisionTreeClassifier().fit(X, y)
    >>> permutation_importance(tree, X, y, random_state=0).importances_mean > 0
    array([ True, False])
    """
    parameters.require("n_repeats", n_repeats, parameters.integer(1))
    scorer, table, rng = check_scoring(estimator, scoring), as_table(X), generator(random_state)
    return summary(drops_when_shuffled(lambda X: scorer(estimator, X, y), table, n_repeats, rng))


def oob_permutation_importance(forest: Any, X: Any, y: Any, *, random_state: Any = None) -> Bunch:
    """Breiman's importance: shuffle a column among each member's own out-of-bag rows.

    `X` and `y` must be the training data, in order. The result, per member, is the rise in error
    rate or in mean squared error.

    Returns
    -------
    Bunch
        `importances` (features by members), `importances_mean` and `importances_std`.

    Examples
    --------
    >>> from forestlib import RandomForestClassifier
    >>> from forestlib.datasets import load_penguins
    >>> X, y = load_penguins()
    >>> forest = RandomForestClassifier(random_state=0).fit(X, y)
    >>> X.columns[oob_permutation_importance(forest, X, y).importances_mean.argmax()]
    'bill_length_mm'
    """
    parameters.require("forest", forest, parameters.rule(bagging.Bagging, "bagging or a forest"))
    table, rng = forest._for_members(X), generator(random_state)
    if len(table) != (n_rows := len(forest._sampler.weight)):
        raise ValueError(f"X must be the {n_rows} training rows; it has {len(table)}.")
    y = base.one_per_row("y", y, n_rows)
    groups = None
    if forest._own_trees:  # no row may meet its own target in a target statistic
        table = forest._for_members(X, training=True)
        groups = [forest._schema.places(j) for j in range(forest.n_features_in_)]

    def drops_for(index: int, rows: Array) -> Array:
        def score(part: Table) -> float:
            opinion = forest._opinion(index, part)
            if is_classifier(forest):
                return np.mean(forest.classes_[opinion.argmax(axis=1)] == y[rows])
            return -np.mean((opinion[:, 0] - base.finite_numbers("y", y[rows])) ** 2)

        return drops_when_shuffled(score, table.take(rows, axis=0), 1, rng, groups)

    if not (drops := [drops_for(index, rows) for index, rows in forest._out_of_bag()]):
        raise ValueError("No row is out of bag: fit the forest with bootstrap=True.")
    return summary(np.hstack(drops))


def drop_column_importance(
    estimator: Any, X: Any, y: Any, *, scoring: Any = None, cv: Any = 5
) -> Bunch:
    """The fall in cross-validated score when the model is fitted again without one column.

    Returns
    -------
    Bunch
        `importances` (features by folds), `importances_mean` and `importances_std`.

    Examples
    --------
    >>> from forestlib import DecisionTreeClassifier
    >>> X, y = [[i % 2, i % 2] for i in range(20)], [0, 1] * 10
    >>> drop_column_importance(DecisionTreeClassifier(), X, y).importances_mean  # each has a twin
    array([0., 0.])
    """
    table, splitter = as_table(X), check_cv(cv, y, classifier=is_classifier(estimator))
    options = {"scoring": scoring, "cv": list(splitter.split(table, y)), "error_score": "raise"}
    columns = np.arange(table.shape[1])
    parts = (table.take(columns[columns != j], axis=1) for j in (-1, *columns))
    whole, *without = (cross_val_score(estimator, part, y, **options) for part in parts)
    return summary(whole - np.array(without))
