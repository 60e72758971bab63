"""Costs other than a race: start-up, memory, size on disk, and growth with the number of rows."""

import math
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

import forestlib
from benchmarks.models import models_for
from benchmarks.tables import classes, load
from benchmarks.timing import fastest
from forestlib.datasets import load_adult

Row = tuple[str, str]  # what was measured, and the result

FIRST_TREE = "import forestlib; forestlib.DecisionTreeClassifier().fit([[0], [1]], [0, 1])"
EVERY_KIND = "import forestlib; forestlib.compile_ahead()"

# Linux only: writing 5 to clear_refs resets the process's record of its peak memory.
PEAK_MEMORY = """
import re, sys
from pathlib import Path
from sklearn.datasets import make_classification
from {module} import {name} as Model
def megabytes(field):
    return int(re.search(field + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) / 1024
X, y = make_classification(100_000, 20, n_informative=10, flip_y=0.1, random_state=0)
Model(**{settings}).fit(X[:100], y[:100])
Path("/proc/self/clear_refs").write_text("5")
before = megabytes("VmRSS")
Model(**{settings}).fit(X, y)
print(megabytes("VmHWM") - before, megabytes("VmHWM"))
"""


def python(script: str, **environment: str) -> str:
    return subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | environment, text=True
    )


def start_up() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        run = partial(python, NUMBA_CACHE_DIR=cache, FORESTLIB_QUIET="1")
        for title, script in [
            ("First ever tree: start Python, import, compile, fit", FIRST_TREE),
            ("The same in a new process after that", FIRST_TREE),
            ("Then compiling prediction, Extra-Trees and histogram boosting", EVERY_KIND),
        ]:
            yield title, f"{fastest(partial(run, script), 0):.1f} s"
    fit = partial(forestlib.C45Classifier().fit, *load_adult())
    yield "C4.5 on adult", f"{fastest(fit, 1):.1f} s"


def memory() -> Iterator[Row]:
    for name, module, settings in [
        ("DecisionTreeClassifier", "sklearn.tree", {}),
        ("RandomForestClassifier", "sklearn.ensemble", {"n_estimators": 50}),
        ("HistGradientBoostingClassifier", "sklearn.ensemble", {}),
    ]:
        scripts = [
            PEAK_MEMORY.format(module=source, name=name, settings=settings)
            for source in ("forestlib", module)
        ]
        (fit, whole), (their_fit, their_whole) = (
            map(float, python(script).split()) for script in scripts
        )
        yield (
            f"Peak memory, `{name}`, 100,000 × 20",
            f"fit {fit:.0f} MB, whole process {whole:.0f} MB "
            f"(scikit-learn: {their_fit:.0f} and {their_whole:.0f})",
        )


def saved_size() -> Iterator[Row]:
    for table in map(load, ["pendigits", "bikeshare"]):
        models = models_for("RandomForest", table, 2)
        ours, theirs = (
            len(pickle.dumps(models[name].fit(table.X, table.y)))
            for name in ("forestlib", "scikit-learn")
        )
        yield (
            f"Pickled forest, {table.name}",
            f"{ours / 1e6:.1f} MB, {ours / theirs:.0%} of scikit-learn's",
        )


def growth() -> Iterator[Row]:
    """n log n assumes balanced trees, so report too how much longer the rows' paths become."""
    X, y = classes(300_000, 20, 2, seed=2)
    sizes = 30_000, 300_000
    for model in [
        forestlib.HistGradientBoostingClassifier(early_stopping=False, n_jobs=1),
        forestlib.RandomForestClassifier(4, random_state=0),
        tree := forestlib.DecisionTreeClassifier(random_state=0),
    ]:
        small, large = (fastest(partial(model.fit, X[:n], y[:n]), 2) for n in sizes)
        yield (
            f"From 30,000 to 300,000 rows, `{type(model).__name__}`",
            f"{large / small:.1f}× the time",
        )
    small, large = (tree.fit(X[:n], y[:n]).tree_.n_node_samples.sum() for n in sizes)
    yield "The same, rows summed over that tree's nodes", f"{large / small:.1f}× as many"
    yield "The same, n log n", f"{10 * math.log(sizes[1]) / math.log(sizes[0]):.1f}×"


def measure_footprint() -> Iterator[Row]:
    yield from start_up()
    if sys.platform == "linux":
        yield from memory()
    yield from saved_size()
    yield from growth()
