"""Random numbers for the kernels.

Every tree owns one small generator, seeded before any thread starts. A model therefore depends
on `random_state` alone: not on the number of threads, nor on the version of NumPy.
"""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from forestlib._engine.jit import Array, kernel

SEED_LIMIT = 2**31 - 1


def generator(random_state: Any) -> Array:
    """A generator's state, from a seed, a `numpy.random.RandomState` or None."""
    if not isinstance(random_state, int | np.integer):
        random_state = check_random_state(random_state).randint(SEED_LIMIT)
    # Scramble the seed, so that seeds 0, 1, 2 start far apart. Zero is the one forbidden state.
    state = (int(random_state) + 1) * 0x9E3779B97F4A7C15 % 2**64
    return np.array([(state ^ state >> 29) * 0xBF58476D1CE4E5B9 % 2**64], dtype=np.uint64)


def uniform(rng: Array) -> float:
    """A number in [0, 1), from Marsaglia's xorshift generator."""
    rng[0] ^= rng[0] << np.uint64(13)
    rng[0] ^= rng[0] >> np.uint64(7)
    rng[0] ^= rng[0] << np.uint64(17)
    return np.int64(rng[0] >> np.uint64(11)) / 2.0**53


def draw_next(deck: Array, n_drawn: int, rng: Array) -> int:
    """Draw without replacement: swap a random card of ``deck[n_drawn:]`` to position `n_drawn`."""
    pick = n_drawn + int(uniform(rng) * (len(deck) - n_drawn))
    deck[n_drawn], deck[pick] = deck[pick], deck[n_drawn]
    return deck[n_drawn]


@kernel
def fill_with_draws(drawn: Array, total: int, replace: bool, deck: Array, rng: Array) -> None:
    for i in range(len(drawn)):
        drawn[i] = int(uniform(rng) * total) if replace else draw_next(deck, i, rng)


def draw(total: int, size: int, replace: bool, rng: Array) -> Array:
    """Draw `size` integers from ``range(total)``, with or without replacement."""
    assert replace or size <= total
    drawn = np.empty(size, dtype=np.int64)
    fill_with_draws(drawn, total, bool(replace), np.arange(0 if replace else total), rng)
    return drawn


def draw_seeds(size: int, rng: Array) -> list[int]:
    """One seed for each member of an ensemble."""
    return draw(SEED_LIMIT, size, True, rng).tolist()
