"""What the library's tests share: the estimators by family, and ways to build and read them."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier

import forestlib

ALL = [getattr(forestlib, name) for name in dir(forestlib) if name[0].isupper()]


def named(*words):
    return [kind for kind in ALL if any(word in kind.__name__ for word in words)]


def without(kinds, unwanted):
    return [kind for kind in kinds if kind not in unwanted]


CLASSIFIERS, REGRESSORS = named("Classifier"), named("Regressor")
CART, MULTIWAY, FORESTS = named("DecisionTree"), named("ID3", "C45"), named("Forest", "Extra")
BAGGED, BOOSTED, HISTOGRAM = named("Bagging") + FORESTS, named("Boost"), named("Hist")
BINARY = without(ALL, MULTIWAY)
ALWAYS_SAMPLING = named("AdaBoostRegressor")  # no setting lets a member see every row


def each(kinds):
    """Run a test once for each estimator class, which it receives as `kind`."""
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.__name__)


def build(kind, **wishes):
    """A seeded model of few members, with those of the wished parameters that it has."""
    known = kind().get_params()
    wishes = {"random_state": 0, "n_estimators": 5, "max_iter": 5} | wishes
    return kind(**{name: value for name, value in wishes.items() if name in known})


def eager(kind, **wishes):
    """A model that sees every row and holds nothing back, so that it can fit a tiny table."""
    keen = {"bootstrap": False, "min_samples_leaf": 1, "learning_rate": 1.0, "confidence": None}
    return build(kind, **keen | wishes)


def output(model, X):
    """A model's finest answer: probabilities or numbers."""
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)


def trees_of(model):
    """The `Tree` arrays of any model."""
    if hasattr(model, "trees_"):
        return [tree for one_round in model.trees_ for tree in one_round]
    if hasattr(model, "estimators_"):
        return [member.tree_ for member in np.ravel(np.array(model.estimators_, dtype=object))]
    return [model.tree_]


def column(*values):
    return np.array(values, dtype=float)[:, None]


def numbers(kind, n_rows=80, n_classes=3, seed=0):
    """Four columns, exact in float32, and a noisy target of the kind's sort."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4)).astype(np.float32).astype(float)
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(scale=0.5, size=n_rows)
    return X, y.argsort().argsort() * n_classes // n_rows if kind in CLASSIFIERS else y


def mixed_table(kind, n_rows=80, seed=0):
    """A frame of numbers, text and booleans with missing cells, and a target that needs them."""
    rng = np.random.default_rng(seed)
    size, colour = rng.normal(size=n_rows), rng.choice(["red", "green", "blue", "grey"], n_rows)
    ripe = rng.random(n_rows) < 0.5
    y = size + 2 * np.isin(colour, ["red", "blue"]) + ripe
    X = pd.DataFrame({"size": size, "colour": colour, "ripe": pd.array(ripe, dtype="boolean")})
    X = X.mask(rng.random(X.shape) < 0.1)
    return X, np.array(["low", "middle", "top"])[
        np.digitize(y, [1, 2])
    ] if kind in CLASSIFIERS else y


def python(*arguments, cwd=None, **environment):
    """Run a new interpreter, which must succeed, and return what it printed."""
    done = subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | environment,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout
