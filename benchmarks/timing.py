"""Races between libraries, through their public `fit` and `predict`."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from sklearn.inspection import permutation_importance
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GridSearchCV
from threadpoolctl import threadpool_limits

import forestlib
from benchmarks.models import models_for
from benchmarks.tables import Table

FIT_SECONDS = 0.3


class Result(NamedTuple):
    method: str
    work: str
    table: str
    threads: int
    library: str
    seconds: float
    score: float  # accuracy or R² on the table's held-out rows


def fastest(work: Callable[[], Any], budget: float) -> float:
    """The best time of up to 20 runs: those that fit in `budget` seconds, or three in a second."""
    times: list[float] = []
    while sum(times) < (budget if len(times) >= 3 else 1.0) and len(times) < 20:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def score(model: Any, table: Table) -> float:
    metric = accuracy_score if table.n_classes else r2_score
    return metric(table.y_test, model.predict(table.X_test))


def race_models(method: str, table: Table, threads: int) -> Iterator[Result]:
    """Time each library's fit, its prediction of the held-out rows, and of one row."""
    for library, model in models_for(method, table, threads).items():
        with threadpool_limits(threads):
            times = {"fit": fastest(partial(model.fit, table.X, table.y), FIT_SECONDS)}
            quality = score(model, table)
            if threads == 1:
                times["batch"] = fastest(partial(model.predict, table.X_test), 0.04)
                times["one row"] = fastest(partial(model.predict, table.X_test[:1]), 0.01)
        for work, seconds in times.items():
            yield Result(method, work, table.name, threads, library, seconds, quality)


def race_pruning(table: Table) -> Iterator[Result]:
    """Choose `ccp_alpha` by 5-fold cross-validation. The usual recipe is a grid over the path."""
    ours, theirs = models_for("DecisionTree", table, 1).values()
    chosen = {}

    def prune() -> None:
        found = forestlib.prune_by_cross_validation(ours, table.X, table.y, cv=5, one_se=False)
        chosen["forestlib"] = found.model

    def search() -> None:
        alphas = theirs.cost_complexity_pruning_path(table.X, table.y).ccp_alphas
        grid = GridSearchCV(theirs, {"ccp_alpha": sorted(set(alphas.clip(0)))}, cv=5)
        chosen["scikit-learn"] = grid.fit(table.X, table.y)

    for library, work in {"forestlib": prune, "scikit-learn": search}.items():
        seconds = fastest(work, FIT_SECONDS)
        yield Result(
            "Pruning", "fit", table.name, 1, library, seconds, score(chosen[library], table)
        )


def race_importance(table: Table) -> Iterator[Result]:
    """Permutation importance of each library's own forest, five repeats, on the held-out rows."""
    models = models_for("RandomForest", table, 1)
    recipes = {
        "forestlib": forestlib.permutation_importance,
        "scikit-learn": permutation_importance,
    }
    for library, recipe in recipes.items():
        model = models[library].fit(table.X, table.y)
        seconds = fastest(
            partial(recipe, model, table.X_test, table.y_test, random_state=0), FIT_SECONDS
        )
        yield Result("Importance", "fit", table.name, 1, library, seconds, score(model, table))


def race(method: str, table: Table, threads: int) -> Iterator[Result]:
    if method == "Pruning":
        return race_pruning(table)
    if method == "Importance":
        return race_importance(table)
    return race_models(method, table, threads)
