"""Sharing work between cores. Kernels release Python's lock, so ordinary threads will do."""

from _thread import start_new_thread
from collections.abc import Callable, Iterable, Sequence
from queue import SimpleQueue

from joblib import effective_n_jobs
from tqdm import tqdm


def in_threads(work: Callable, tasks: Sequence, n_jobs: int | None) -> list:
    """``[work(task) for task in tasks]``, with each thread taking the next task when free.

    The calling thread is one of them. Python's thread pools guard their work with locks that
    Ctrl-C can leave held for ever, so this uses only parts that it cannot interrupt halfway.
    """
    waiting, results, ended = list(enumerate(tasks)), dict[int, object](), SimpleQueue[None]()
    # Unlike a generator, a map can be shared between threads.
    calls = map(lambda pair: (pair[0], work(pair[1])), waiting)  # noqa: C417

    def take_tasks() -> None:
        try:
            results.update(calls)
        finally:
            waiting.clear()  # after an error or Ctrl-C, the others stop too
            ended.put(None)

    helpers = [start_new_thread(take_tasks, ()) for _ in tasks[1 : effective_n_jobs(n_jobs)]]
    take_tasks()
    for _ in range(1 + len(helpers)):
        ended.get()
    return [results[place] for place in range(len(tasks))]


def slices(total: int, size: int) -> list[slice]:
    """Cut ``range(total)`` into pieces of at most `size`."""
    return [slice(start, start + size) for start in range(0, total, size)]


def with_progress(rounds: Iterable, total: int, verbose: int) -> Iterable:
    """Show a progress bar while iterating, if `verbose`."""
    return tqdm(rounds, total=total, desc="Fitting") if verbose else rounds
