"""Each library's version of each method, with equal parameters and threads."""

from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import sklearn.ensemble
import sklearn.tree
import xgboost
import ydf
from scipy.sparse import issparse
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, TargetEncoder

import forestlib
from benchmarks.tables import HELD_BACK, Table

ydf.verbose(0)

THREADED = ("RandomForest", "ExtraTrees", "Bagging")
REFUSE_MISSING = ("GradientBoosting", "AdaBoost")


def ensemble_size(method: str, table: Table) -> int:
    """Fewer trees on larger tables, so that scikit-learn finishes in seconds."""
    budget = {"Bagging": 2e6, "GradientBoosting": 1e7, "AdaBoost": 1e7}.get(method, 2e7)
    return int(np.clip(budget / table.cells, 4, 10 if method == "Bagging" else 50)) // 2 * 2


class YdfForest:
    """YDF's forest, set to grow full trees and to skip its out-of-bag evaluation."""

    def __init__(self, n_trees: int, threads: int, has_classes: bool) -> None:
        self.learner = ydf.RandomForestLearner(
            label="target",
            task=ydf.Task.CLASSIFICATION if has_classes else ydf.Task.REGRESSION,
            num_trees=n_trees,
            num_threads=threads,
            max_depth=-1,
            min_examples=1,
            winner_take_all=False,
            compute_oob_performances=False,
            **({} if has_classes else {"num_candidate_attributes": -1}),
        )
        self.has_classes = has_classes

    def columns(self, X: Any) -> dict[str, np.ndarray]:
        return {
            str(name): np.array(column.astype(object).fillna(""), dtype=str)
            if column.dtype == "category"
            else column.to_numpy(np.float32)
            for name, column in pd.DataFrame(X).items()
        }

    def fit(self, X: Any, y: np.ndarray) -> "YdfForest":
        self.model = self.learner.train({**self.columns(X), "target": y})
        return self

    def predict(self, X: Any) -> np.ndarray:
        if self.has_classes:
            return self.model.predict_class(self.columns(X)).astype(int)
        return self.model.predict(self.columns(X))


def with_encoders(model: Any, method: str, table: Table) -> Any:
    """scikit-learn's exact trees need numbers, and two of its boosters need no gaps."""
    steps = []
    if isinstance(table.X, pd.DataFrame) and (table.X.dtypes == "category").any():
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        if table.name.endswith("orders"):  # with many names, ordinal codes lose accuracy
            encoder = TargetEncoder()
        categories = make_column_selector(dtype_include="category")
        steps.append(make_column_transformer((encoder, categories), remainder="passthrough"))
    if method in REFUSE_MISSING and not issparse(table.X) and pd.isna(table.X).any(axis=None):
        steps.append(SimpleImputer())
    return make_pipeline(*steps, model) if steps else model


def exact_models(method: str, table: Table, threads: int) -> dict[str, Any]:
    name = method + ("Classifier" if table.n_classes else "Regressor")
    settings: dict[str, Any] = {"random_state": 0}
    if method != "DecisionTree":
        settings["n_estimators"] = ensemble_size(method, table)
    if method in THREADED:
        settings["n_jobs"] = threads
    theirs = getattr(sklearn.tree if method == "DecisionTree" else sklearn.ensemble, name)
    models = {
        "forestlib": getattr(forestlib, name)(**settings),
        "scikit-learn": with_encoders(theirs(**settings), method, table),
    }
    if method == "RandomForest" and threads == 1 and table.name in HELD_BACK:
        models["YDF"] = YdfForest(settings["n_estimators"], threads, table.n_classes > 0)
    return models


def histogram_models(table: Table, threads: int, rounds: int) -> dict[str, Any]:
    """31 leaves on 255 bins, at least 20 rows a leaf, no penalty, no early stop."""
    kind = "Classifier" if table.n_classes else "Regressor"
    settings = {"max_iter": rounds, "early_stopping": False}
    return {
        "forestlib": getattr(forestlib, "HistGradientBoosting" + kind)(n_jobs=threads, **settings),
        "scikit-learn": getattr(sklearn.ensemble, "HistGradientBoosting" + kind)(**settings),
        "LightGBM": getattr(lightgbm, "LGBM" + kind)(
            n_estimators=rounds, n_jobs=threads, verbose=-1
        ),
        "XGBoost": getattr(xgboost, "XGB" + kind)(
            n_estimators=rounds,
            learning_rate=0.1,
            grow_policy="lossguide",
            max_leaves=31,
            max_depth=0,
            max_bin=255,
            reg_lambda=0,
            # XGBoost limits a leaf's hessian, not its rows: this is 20 rows at p(1 - p) = 0.05.
            min_child_weight=1 if table.n_classes else 20,
            enable_categorical=True,
            n_jobs=threads,
        ),
    }


def histogram_options(option: str, table: Table) -> list[dict[str, Any]]:
    """One option, in the words of scikit-learn and forestlib, of LightGBM, and of XGBoost."""
    is_numeric = pd.DataFrame(table.X).dtypes != "category"
    rises = (np.arange(len(is_numeric)) == is_numeric.argmax()).astype(int).tolist()
    return {
        "poisson": [{"loss": "poisson"}, {"objective": "poisson"}, {"objective": "count:poisson"}],
        "quantile": [
            {"loss": "quantile", "quantile": 0.5},
            {"objective": "quantile", "alpha": 0.5},
            {"objective": "reg:quantileerror", "quantile_alpha": 0.5},
        ],
        "monotonic": [
            {"monotonic_cst": rises},
            {"monotone_constraints": rises},
            {"monotone_constraints": tuple(rises)},
        ],
        "max_features": [{"max_features": 0.5}, *[{"colsample_bynode": 0.5}] * 2],
    }[option]


def models_for(method: str, table: Table, threads: int) -> dict[str, Any]:
    """`method` is a class's name without its ending, and perhaps a space and an option."""
    method, _, option = method.partition(" ")
    if method != "HistGradientBoosting":
        return exact_models(method, table, threads)
    models = histogram_models(table, threads, rounds=10 if option == "short" else 50)
    if option not in ("", "short"):
        shared, for_lightgbm, for_xgboost = histogram_options(option, table)
        for model, words in zip(
            models.values(), [shared, shared, for_lightgbm, for_xgboost], strict=True
        ):
            model.set_params(**words)
    return models
