"""Sharing work between cores. Kernels release Python's lock, so ordinary threads will do."""

from _thread import start_new_thread
from collections.abc import Callable, Iterable, Sequence
from queue import SimpleQueue
from typing import Any

from joblib import effective_n_jobs
from tqdm import tqdm


def in_threads(work: Callable, tasks: Sequence, n_jobs: int | None) -> list:
    """``[work(task) for task in tasks]``, with each thread taking the next task when free.

    The calling thread is one of them. Python's thread pools guard their work with locks that
    Ctrl-C can leave held for ever, so this uses only parts that it cannot interrupt halfway.
    """
    n_helpers = 0 if len(tasks) < 2 else min(effective_n_jobs(n_jobs), len(tasks)) - 1
    if n_helpers == 0:
        return [work(task) for task in tasks]

    waiting = list(enumerate(tasks))
    next_tasks = iter(waiting)  # unlike a generator, this can be shared between threads
    results: list[Any] = [None] * len(tasks)
    outcomes: SimpleQueue[BaseException | None] = SimpleQueue()

    def take_tasks() -> None:
        try:
            for place, task in next_tasks:
                results[place] = work(task)
        finally:
            waiting.clear()  # after an error or Ctrl-C, the others stop too

    def help_out() -> None:
        try:
            take_tasks()
        except BaseException as error:
            outcomes.put(error)
        else:
            outcomes.put(None)

    for _ in range(n_helpers):
        start_new_thread(help_out, ())
    take_tasks()
    for error in [outcomes.get() for _ in range(n_helpers)]:
        if error is not None:
            raise error
    return results


def slices(total: int, size: int) -> list[slice]:
    """Cut ``range(total)`` into pieces of at most `size`."""
    return [slice(start, start + size) for start in range(0, total, size)]


def with_progress(rounds: Iterable, total: int, verbose: int) -> Iterable:
    """Show a progress bar while iterating, if `verbose`."""
    return tqdm(rounds, total=total, desc="Fitting") if verbose else rounds
