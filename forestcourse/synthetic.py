"""Three made-up problems, whose truth is known. Each function returns NumPy arrays ``(X, y)``."""

import numpy as np
from sklearn.utils import check_random_state

Arrays = tuple[np.ndarray, np.ndarray]
Seed = int | np.random.RandomState | None


def make_waveform(n_samples: int = 300, random_state: Seed = None) -> Arrays:
    """Breiman's waveforms: three classes, each a noisy blend of two of three triangular waves.

    A row is ``u * a + (1 - u) * b`` plus standard normal noise, where ``a`` and ``b`` are its
    class's waves, read at 21 points, and ``u`` is uniform between 0 and 1.

    Parameters
    ----------
    n_samples : int, default=300
        The number of rows.
    random_state : int, RandomState or None, default=None
        The seed.

    Examples
    --------
    >>> X, y = make_waveform(100, random_state=0)
    >>> X.shape, np.unique(y)
    ((100, 21), array([0, 1, 2]))
    """
    rng = check_random_state(random_state)
    points = np.arange(1, 22)
    peaks = np.array([[11], [15], [7]])
    waves = np.maximum(6 - np.abs(points - peaks), 0)
    first = waves[[0, 0, 1]]
    second = waves[[1, 2, 2]]
    y = rng.randint(3, size=n_samples)
    blend = rng.uniform(size=(n_samples, 1))
    return blend * first[y] + (1 - blend) * second[y] + rng.normal(size=(n_samples, 21)), y


def make_twonorm(n_samples: int = 300, random_state: Seed = None) -> Arrays:
    """Breiman's two-norm: two standard normal clouds in 20 dimensions, with centres 4 apart.

    The best boundary is a diagonal plane, which errs on 2.3% of rows and is awkward for a tree.

    Parameters
    ----------
    n_samples : int, default=300
        The number of rows.
    random_state : int, RandomState or None, default=None
        The seed.

    Examples
    --------
    >>> X, y = make_twonorm(100, random_state=0)
    >>> X.shape, np.unique(y)
    ((100, 20), array([0, 1]))
    """
    rng = check_random_state(random_state)
    y = rng.randint(2, size=n_samples)
    centre = np.where(y == 1, 2, -2) / np.sqrt(20)
    return centre[:, None] + rng.normal(size=(n_samples, 20)), y


def make_xor(
    n_samples: int = 400, random_state: Seed = None, *, decoy: float | None = None, n_noise: int = 0
) -> Arrays:
    """Exclusive or: the class is 1 when exactly one of the first two features is positive.

    Both are uniform between -1 and 1. Neither says anything alone; together they say everything.

    Parameters
    ----------
    n_samples : int, default=400
        The number of rows.
    random_state : int, RandomState or None, default=None
        The seed.
    decoy : float, optional
        Add a third column, of 0s and 1s, that equals the class with this probability.
    n_noise : int, default=0
        Add this many last columns of uniform noise.

    Examples
    --------
    >>> X, y = make_xor(1000, random_state=0, decoy=0.75, n_noise=2)
    >>> X.shape
    (1000, 5)
    >>> print(np.mean(X[:, 2] == y).round(2))
    0.74
    """
    rng = check_random_state(random_state)
    X = rng.uniform(-1, 1, size=(n_samples, 2))
    y = ((X[:, 0] > 0) ^ (X[:, 1] > 0)).astype(int)
    if decoy is not None:
        if not 0 <= decoy <= 1:
            raise ValueError(f"decoy is a probability, between 0 and 1; got {decoy!r}.")
        X = np.column_stack([X, np.where(rng.uniform(size=n_samples) < decoy, y, 1 - y)])
    return np.column_stack([X, rng.uniform(-1, 1, size=(n_samples, n_noise))]), y
