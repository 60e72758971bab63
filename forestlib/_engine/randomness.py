"""Random numbers for the kernels.

Every tree owns one small generator, seeded before any thread starts. A model therefore depends
on `random_state` alone: not on the number of threads, nor on the version of NumPy.
"""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from forestlib._engine.jit import Array, step, unsigned

SEED_LIMIT = 2**31 - 1


def generator(random_state: Any) -> Array:
    """A generator's state, from a seed, a `numpy.random.RandomState` or None."""
    if not isinstance(random_state, int | np.integer):
        random_state = check_random_state(random_state).randint(SEED_LIMIT)
    if random_state < 0:  # -1 would give zero, the one state that never changes
        raise ValueError(f"random_state must not be negative; got {random_state}.")
    # Scramble the seed, so that seeds 0, 1, 2 start far apart.
    state = (int(random_state) + 1) * 0x9E3779B97F4A7C15 % 2**64
    state = (state ^ state >> 29) * 0xBF58476D1CE4E5B9 % 2**64
    return np.array([state], dtype=np.uint64)


@step
def uniform(rng: Array) -> float:
    """A number in [0, 1), from Marsaglia's xorshift generator."""
    state = rng[0]
    state ^= state << np.uint64(13)
    state ^= state >> np.uint64(7)
    state ^= state << np.uint64(17)
    rng[0] = state
    return np.int64(state >> np.uint64(11)) / 2.0**53


@step
def random_below(limit: int, rng: Array) -> int:
    """One of 0, 1, ..., `limit` - 1, each as likely as any other."""
    return int(uniform(rng) * limit)


@step
def random_between(low: float, high: float, rng: Array) -> float:
    """A number from `low` up to, but never reaching, `high`; `low` itself if they are equal."""
    if low == high:
        return low
    fraction = uniform(rng)
    drawn = (1 - fraction) * low + fraction * high
    return drawn if low <= drawn < high else low  # rounding can reach `high`


@step
def draw_next(deck: Array, n_drawn: int, rng: Array) -> int:
    """Draw without replacement: swap a random card of ``deck[n_drawn:]`` to position `n_drawn`."""
    pick = unsigned(n_drawn + random_below(len(deck) - n_drawn, rng))
    card = deck[pick]
    deck[pick] = deck[unsigned(n_drawn)]
    deck[unsigned(n_drawn)] = card
    return card
