"""Where between two neighbouring values a threshold goes."""

import numpy as np

from forestlib._engine.jit import step


@step
def midpoint(low: float, high: float) -> float:
    """A threshold t with low <= t < high, halfway where possible; infinity if `high` is."""
    halfway = low / 2 + high / 2  # the plain sum could overflow
    if abs(halfway) < 1e6:
        # Prefer 0.15 to 0.15000000000000002, so that a printed rule is both short and exact.
        tidy = np.rint(halfway * 1e9) / 1e9
        if abs(tidy - halfway) <= 1e-15 * max(abs(low), abs(high)):
            halfway = tidy
    if low <= halfway < high or high == np.inf:
        return halfway
    return low
