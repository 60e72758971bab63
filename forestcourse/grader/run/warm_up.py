"""Do once for a class what each sandbox, which keeps nothing, would otherwise have to do again."""

import importlib
import shutil
import sys
from pathlib import Path

import numpy as np

from forestcourse.grader.authoring import Assignment
from forestcourse.grader.key import Key
from forestcourse.grader.run.attempt import attempt, request_for
from forestcourse.grader.run.cells import silence


def warm_up(assignment: Assignment, key: Key, cache: Path | None) -> None:
    """Get bytecode written for what notebooks will import, and forestlib's kernels compiled."""
    importlib.import_module("IPython.core.inputtransformer2")
    for task in key.tasks:
        if task.stand_ins:
            attempt(assignment.solution.namespace_, request_for(key, task, with_stand_ins=True))
    share_compiled_library(key, cache)


def share_compiled_library(key: Key, cache: Path | None) -> None:
    if any(name.startswith("forestlib") for task in key.tasks for name in task.allow):
        importlib.import_module("forestlib._engine.jit")
    if "forestlib._engine.jit" in sys.modules:
        if any(task.allow for task in key.tasks):
            use_every_model()
        if cache:
            _copy_machine_code(cache)


def _copy_machine_code(cache: Path) -> None:
    from numba.core.caching import _CacheLocator
    from numba.core.dispatcher import Dispatcher

    jit = sys.modules["forestlib._engine.jit"]
    modules = [module for name, module in sys.modules.items() if name.startswith("forestlib.")]
    things = [thing for module in modules for thing in vars(module).values()]
    for kernel in {thing for thing in things if isinstance(thing, Dispatcher)}:
        # Numba keeps a cache folder for each folder of source.
        source = Path(kernel.py_func.__code__.co_filename).resolve()
        target = cache / _CacheLocator.get_suitable_cache_subpath(source)
        target.mkdir(exist_ok=True)
        for path in Path(str(kernel.stats.cache_path)).glob(f"*{jit.FINGERPRINT}*"):
            if not (target / path.name).exists():
                shutil.copy(path, target)


def use_every_model() -> None:
    import forestlib

    X = np.arange(120.0).reshape(60, 2)
    y = np.arange(60) % 2
    for name in dir(forestlib):
        if name.endswith(("Classifier", "Regressor")):
            with silence():
                getattr(forestlib, name)().fit(X, y).predict(X)
