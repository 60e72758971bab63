"""Compiling forestlib's kernels before they are needed."""

import numpy as np

from forestlib.forest import ExtraTreesClassifier, RandomForestClassifier
from forestlib.hist_boosting import HistGradientBoostingClassifier


def compile_ahead() -> None:
    """Compile what models of dense tables need, in the order in which the course needs it.

    The machine code is kept on disk, so that a later first fit, in any process, starts at once.
    """
    X = np.arange(120.0).reshape(60, 2)
    y = np.arange(60) % 3
    forest = RandomForestClassifier(n_estimators=1).fit(X, y)
    forest.predict(X)
    ExtraTreesClassifier(n_estimators=1, max_samples=0.5).fit(X, y)
    HistGradientBoostingClassifier(max_iter=1).fit(X, y)
