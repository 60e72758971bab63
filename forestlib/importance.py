"""How much a model relies on each feature, measured by taking the feature away."""

from collections.abc import Callable
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy.sparse import issparse
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv, cross_val_score
from sklearn.utils import Bunch

from forestlib import bagging, ensemble
from forestlib._engine.jit import Array
from forestlib._engine.randomness import generator
from forestlib._input import parameters, targets
from forestlib._input.parameters import require
from forestlib._input.tables import Table, as_table, take_columns, take_rows
from forestlib.sampling import shuffled


def summary(drops: Array) -> Bunch:
    """`importances` has a row for each feature and a column for each repeat."""
    return Bunch(importances=drops, importances_mean=drops.mean(1), importances_std=drops.std(1))


def drops_when_shuffled(score: Callable, X: Table, columns: list, shuffles: list) -> Array:
    """For each column and shuffle, how far the score falls."""
    baseline = score(X)
    spoiled = X.copy()
    drops = []
    for column in columns:
        own_drops = []
        for order in shuffles:  # the row numbers, in a random order
            copy_column(X, spoiled, column, order)
            own_drops.append(baseline - score(spoiled))
        drops.append(own_drops)
        copy_column(X, spoiled, column, np.arange(len(X)))  # put it back
    return np.array(drops)


def copy_column(source: Table, target: Table, column: int | list[int], order: Array) -> None:
    """Copy a column, or several that belong together, with the rows in the given order."""
    for place in np.atleast_1d(column):
        if isinstance(source, np.ndarray):
            target[:, place] = source[order, place]
        else:
            target.isetitem(place, source.iloc[:, place].array[order])


def dense_table(X: Any) -> Table:
    if issparse(X):
        raise TypeError("A sparse matrix cannot be shuffled by column. Pass X.toarray() instead.")
    return as_table(X)


def permutation_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    n_repeats: int = 5,
    n_jobs: int | None = None,
    random_state: Any = None,
    sample_weight: Any = None,
) -> Any:
    """The fall in a fitted model's score when one column is shuffled. Use held-out rows.

    Parameters
    ----------
    scoring : str, callable, list, dict or None
        One of scikit-learn's scorers, or several. None means the model's own `score`.
    n_repeats : int
        How many times to shuffle each column.
    n_jobs : int or None
        How many columns to work on at once. The result does not depend on it.

    Returns
    -------
    Bunch or dict
        `importances` (features by repeats), `importances_mean` and `importances_std`. With
        several scorers, a dict of those by the scorers' names.

    Examples
    --------
    >>> from forestlib import DecisionTreeClassifier
    >>> X, y = [[i, 0] for i in range(20)], [0] * 10 + [1] * 10
    >>> tree = DecisionTreeClassifier().fit(X, y)
    >>> permutation_importance(tree, X, y, random_state=0).importances_mean > 0
    array([ True, False])
    """
    require("n_repeats", n_repeats, parameters.integer(1))
    require("n_jobs", n_jobs, parameters.N_JOBS)
    require("random_state", random_state, parameters.SEED)
    table = dense_table(X)
    scorer = check_scoring(estimator, scoring)
    options = {} if sample_weight is None else {"sample_weight": sample_weight}

    def score(table: Table) -> Array:
        scores = scorer(estimator, table, y, **options)
        return np.array([*scores.values()] if isinstance(scores, dict) else scores)

    rng = generator(random_state)
    shuffles = [shuffled(len(table), rng) for _ in range(n_repeats)]
    n_columns = table.shape[1]
    batches = np.array_split(np.arange(n_columns), min(effective_n_jobs(n_jobs), n_columns))
    tasks = [delayed(drops_when_shuffled)(score, table, batch, shuffles) for batch in batches]
    drops = np.concatenate(Parallel(n_jobs, prefer="threads")(tasks))
    if drops.ndim == 2:
        return summary(drops)
    names = scorer(estimator, table, y, **options)
    return {name: summary(drops[:, :, place]) for place, name in enumerate(names)}


def oob_scorer(voter: ensemble.Voter, y: Array) -> Callable[[Table], float]:
    """One member's accuracy, or minus its mean squared error, on rows with these targets."""
    if voter.classes is None:
        return lambda table: -np.mean((voter.opinion(table)[:, 0] - y) ** 2)
    return lambda table: np.mean(voter.opinion(table).argmax(axis=1) == y)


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
    require("forest", forest, parameters.rule(bagging.Bagging, "bagging or a forest"))
    require("random_state", random_state, parameters.SEED)
    table = dense_table(X)
    columns: list = list(range(forest.n_features_in_))
    n_rows = len(forest._sampler.weight)
    if len(table) != n_rows:
        raise ValueError(f"X must be the {n_rows} training rows; it has {len(table)}.")
    # Encoded as in training, so that no row meets its own target in a target statistic.
    table = ensemble.table_for_members(forest, table, training=True)
    if forest._own_trees:
        columns = [forest._schema.places(column) for column in columns]
    y = targets.one_per_row("y", y, n_rows)
    if is_classifier(forest):
        y = targets.known_class_indices("y", y, forest.classes_)
    else:
        y = targets.finite_numbers("y", y)

    rng = generator(random_state)
    drops = []
    for voter, rows in zip(forest._voters(), forest._unseen_rows(), strict=False):
        if len(rows) > 0:
            score = oob_scorer(voter, y[rows])
            shuffles = [shuffled(len(rows), rng)]
            drops.append(drops_when_shuffled(score, take_rows(table, rows), columns, shuffles))
    if not drops:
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
    table = as_table(X)
    folds = list(check_cv(cv, y, classifier=is_classifier(estimator)).split(table, y))

    def fold_scores(part: Table) -> Array:
        return cross_val_score(estimator, part, y, scoring=scoring, cv=folds, error_score="raise")

    baseline = fold_scores(table)
    columns = np.arange(table.shape[1])
    drops = []
    for column in columns:
        others = take_columns(table, columns[columns != column])
        drops.append(baseline - fold_scores(others))
    return summary(np.array(drops))
