"""Every training row's g and h for one round, worked out a cache-sized block at a time."""

import numpy as np

from forestlib._engine import threads
from forestlib._engine.jit import Array, kernel, read_only, step_in_any_order
from forestlib.losses import Loss

CELLS_PER_BLOCK = 32_768  # with fewer, threads spend their time waiting for Python's lock


@step_in_any_order
def store_weighted(numbers: Array, weight: Array, stored: Array) -> float:
    total = 0.0
    for row in range(len(weight)):
        stored[row] = numbers[row] * weight[row]
        total += abs(stored[row])
    return total


@kernel
def store_block(block: Array, weight: Array, start: int, stored: Array, totals: Array) -> None:
    """Copy a block, times its rows' weights, into its place. Add up each output's sizes."""
    for output in range(len(block)):
        totals[output] = store_weighted(block[output], weight, stored[output, start:])


class Derivatives:
    """The weighted g and h, with a row for each output, and for each the total of their sizes."""

    def __init__(self, n_outputs: int, n_rows: int) -> None:
        self.g = np.empty((n_outputs, n_rows))
        self.h = np.empty((n_outputs, n_rows))
        # The blocks do not depend on the number of threads, so neither do their totals.
        self.blocks = threads.slices(n_rows, max(256, CELLS_PER_BLOCK // n_outputs))
        self.totals = np.empty((len(self.blocks), 2, n_outputs))

    def update(self, loss: Loss, y: Array, raw: Array, weight: Array, n_jobs: int) -> None:
        def work(number: int) -> None:
            rows = self.blocks[number]
            g, h = loss.derivatives(y[rows], raw[:, rows], weight[rows])
            own_weight = read_only(weight[rows])
            store_block(read_only(g), own_weight, rows.start, self.g, self.totals[number, 0])
            store_block(read_only(h), own_weight, rows.start, self.h, self.totals[number, 1])

        threads.in_threads(work, range(len(self.blocks)), n_jobs)
        self.total_g, self.total_h = self.totals.sum(axis=0)
