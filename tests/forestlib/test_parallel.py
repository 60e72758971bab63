"""Threads, a cluster, progress bars and Ctrl-C."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from distributed import Client
from numba import config, types
from numba.extending import is_jitted

import forestlib as fl
from forestlib._engine.threads import in_threads

from .kit import ALL, BAGGED, BINARY, HISTOGRAM, build, each, mixed_table, numbers, output, python


@each(BAGGED + HISTOGRAM)
def test_any_number_of_jobs_gives_identical_bits(kind):
    X, y = mixed_table(kind, 4000)
    answers = [output(build(kind, n_jobs=n_jobs).fit(X, y), X) for n_jobs in (1, 2, 3, -1)]
    assert len({answer.tobytes() for answer in answers}) == 1


@each(BAGGED)
def test_the_seed_decides_the_model(kind):
    X, y = numbers(kind)
    seeds = [1, 1, 2, None, None, np.random.RandomState(0), np.random.RandomState(0)]
    answers = [
        output(build(kind, random_state=seed).fit(X[:40], y[:40]), X).tobytes() for seed in seeds
    ]
    assert [answers.index(answer) for answer in answers] == [0, 0, 2, 3, 4, 5, 5]


@each([fl.RandomForestRegressor, fl.GradientBoostingRegressor, fl.HistGradientBoostingRegressor])
def test_a_fit_draws_one_number_from_a_shared_random_state(kind):
    shared, twin = np.random.RandomState(0), np.random.RandomState(0)
    build(kind, random_state=shared).fit(*numbers(kind))
    twin.randint(2**31 - 1)
    assert shared.rand() == twin.rand()


def test_many_threads_can_ask_one_fresh_model():
    X, y = numbers(fl.RandomForestRegressor, 500)
    model, twin = (fl.RandomForestRegressor(30, random_state=0).fit(X, y) for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        assert (np.array(list(pool.map(model.predict, [X] * 12))) == twin.predict(X)).all()


def test_a_dask_cluster_fits_the_same_models():
    X, y = mixed_table(fl.RandomForestClassifier)
    models = [
        build(fl.RandomForestClassifier, n_jobs=2),
        build(fl.BaggingClassifier, estimator=fl.C45Classifier(), n_jobs=2),
    ]
    expected = [model.fit(X, y).predict_proba(X) for model in models]

    def tasks_done(dask_worker):
        return dask_worker.state.executed_count

    on_loopback = {"host": "127.0.0.1", "dashboard_address": None}
    on_loopback["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=1, threads_per_worker=2, **on_loopback) as client:
        for model, answer in zip(models, expected, strict=True):
            before = client.run(tasks_done)
            with joblib.parallel_config(backend="dask"):
                model.fit(X, y)
            assert client.run(tasks_done) != before
            assert np.array_equal(model.predict_proba(X), answer)


@each([kind for kind in ALL if "verbose" in kind().get_params()])
def test_verbose_shows_a_progress_bar(kind, capsys):
    build(kind).fit(*numbers(kind))
    assert capsys.readouterr() == ("", "")
    build(kind, verbose=1).fit(*numbers(kind))
    assert "5/5" in capsys.readouterr().err


INTERRUPTED = """
import os, signal, threading
import numpy as np
import forestlib as fl

signal.signal(signal.SIGINT, signal.default_int_handler)
rng = np.random.default_rng(0)
noise = rng.random((20_000, 5)), rng.integers(0, 2, 20_000)
comb = np.arange(2_000_000.0)[:, None], np.arange(2_000_000) % 2  # one leaf comes off at a time
for model, (X, y) in [  # each would take hours
    (fl.DecisionTreeClassifier(), comb),
    (fl.RandomForestClassifier(10**6, n_jobs=2), noise),
    (fl.AdaBoostClassifier(fl.DecisionTreeClassifier(max_depth=5), n_estimators=10**6), noise),
    (fl.GradientBoostingClassifier(n_estimators=10**8), noise),
    (fl.HistGradientBoostingClassifier(max_iter=10**8, early_stopping=False), noise),
]:
    type(model)().fit(X[:50], y[:50])  # compile first
    threading.Timer(0.4, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        model.fit(X, y)
    except KeyboardInterrupt:
        print("stopped", hasattr(model, "estimators_"))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a process cannot send itself Ctrl-C there")
def test_ctrl_c_stops_a_long_fit():
    assert python("-c", INTERRUPTED).splitlines() == ["stopped False"] * 5


INTERRUPTED_OFTEN = """
import _thread, signal, time
import numpy as np
import forestlib as fl

signal.signal(signal.SIGALRM, signal.default_int_handler)
rng = np.random.default_rng(0)
for model, n_rows, n_classes in [
    (fl.ExtraTreesClassifier(20), 60, 2),
    (fl.AdaBoostClassifier(n_estimators=20), 60, 2),
    (fl.GradientBoostingClassifier(n_estimators=20, subsample=0.5), 60, 2),
    (fl.HistGradientBoostingClassifier(max_iter=20), 60, 2),
    (fl.HistGradientBoostingClassifier(max_iter=3, max_leaf_nodes=3, n_jobs=2), 4200, 3),
    (fl.HistGradientBoostingClassifier(max_iter=3, early_stopping=False, n_jobs=2), 20_000, 2),
]:
    X, y = rng.random((n_rows, 3)), rng.integers(0, n_classes, n_rows)
    before = model.set_params(random_state=0).fit(X, y).predict_proba(X)
    for delay in rng.uniform(0.001, 0.008, 300):
        try:
            signal.setitimer(signal.ITIMER_REAL, delay)
            for _ in range(20):
                model.fit(X, y).predict(X)
            signal.setitimer(signal.ITIMER_REAL, 0)
        except KeyboardInterrupt:
            pass
    print(np.array_equal(model.predict_proba(X), before))
while _thread._count():  # every helper thread must end
    time.sleep(0.01)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no timer signal")
def test_ctrl_c_at_any_moment_leaves_the_interpreter_and_the_model_whole():
    assert python("-c", INTERRUPTED_OFTEN).split() == ["True"] * 6


def test_no_kernel_returns_an_object_that_python_code_must_build():
    """Numba would crash if Ctrl-C arrived meanwhile."""
    modules = [module for name, module in sys.modules.items() if name.startswith("forestlib.")]
    kernels = {f for module in modules for f in vars(module).values() if is_jitted(f)}
    for kind in BINARY:
        output(build(kind).fit(*mixed_table(kind)), mixed_table(kind)[0])
    results = [each.return_type for kernel in kernels for each in kernel.nopython_signatures]
    parts = [p for r in results for p in (r if isinstance(r, types.BaseAnonymousTuple) else [r])]
    assert len(results) >= 10 or config.DISABLE_JIT
    assert all(isinstance(part, types.Number | types.Boolean | types.NoneType) for part in parts)


def test_threads_keep_the_order_of_their_tasks_and_really_share_them():
    both_busy = threading.Barrier(2, timeout=60)

    def work(task):
        both_busy.wait()
        return task**2

    assert in_threads(work, range(6), n_jobs=2) == [0, 1, 4, 9, 16, 25]


def test_an_error_in_a_helper_thread_reaches_the_caller_as_itself():
    both_busy = threading.Barrier(2, timeout=60)
    caller = threading.get_ident()

    def work(task):
        both_busy.wait()
        if threading.get_ident() != caller:
            raise MemoryError("in the helper")

    with pytest.raises(MemoryError, match="in the helper"):
        in_threads(work, range(2), n_jobs=2)
