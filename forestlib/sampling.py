"""Drawing samples of rows: the bootstrap and its relatives."""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, kernel
from forestlib._engine.randomness import SEED_LIMIT, draw_next, generator, random_below


@kernel
def draw_with_replacement(sample: Array, n_rows: int, rng: Array) -> None:
    """Fill `sample` with row numbers. A row may come up again, or never."""
    for place in range(len(sample)):
        sample[place] = random_below(n_rows, rng)


def times_drawn(sample: Array, n_rows: int) -> Array:
    """How often each row is in the sample. A tree takes these as weights."""
    return np.bincount(sample, minlength=n_rows)


@kernel
def draw_without_replacement(sample: Array, deck: Array, rng: Array) -> None:
    """Fill `sample` with cards dealt from `deck`."""
    for place in range(len(sample)):
        sample[place] = draw_next(deck, place, rng)


def draw(total: int, size: int, rng: Array, *, replace: bool) -> Array:
    """Draw `size` integers from ``range(total)``."""
    sample = np.empty(size, dtype=np.int64)
    if replace:
        draw_with_replacement(sample, total, rng)
    else:
        assert size <= total
        draw_without_replacement(sample, np.arange(total), rng)
    return sample


def draw_by_weight(weight: Array, size: int, rng: Array) -> Array:
    """Draw rows with replacement, each with a chance in proportion to its weight."""
    ends = weight.cumsum()
    spots = draw(2**53, size, rng, replace=True) / 2**53
    return np.searchsorted(ends / ends[-1], spots, side="right")


def shuffled(total: int, rng: Array) -> Array:
    """``range(total)`` in a random order."""
    return draw(total, total, rng, replace=False)


def draw_seeds(size: int, rng: Array) -> list[int]:
    """One seed for each member of an ensemble."""
    return draw(SEED_LIMIT, size, rng, replace=True).tolist()


class RowSampler(NamedTuple):
    """Draws each member's rows from its seed, so that the samples need not be stored."""

    size: int
    replace: bool
    weight: Array

    def rows(self, seed: int) -> Array:
        """The rows in the sample, in the order drawn."""
        rng = generator(seed + 1)  # a stream apart from the member's own
        if not self.replace:
            present = np.flatnonzero(self.weight)
            return present[draw(len(present), self.size, rng, replace=False)]
        if (self.weight == 1).all():
            return draw(len(self.weight), self.size, rng, replace=True)
        return draw_by_weight(self.weight, self.size, rng)

    def weights(self, seed: int) -> Array:
        """The sample as a weight for every row: a row that is drawn twice weighs 2."""
        if not self.replace and self.size == len(self.weight):
            return self.weight
        counts = times_drawn(self.rows(seed), len(self.weight))
        if self.replace:
            return counts.astype(np.float64)  # the draw has already allowed for the weights
        return counts * self.weight
