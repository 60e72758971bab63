"""The form in which models are pickled: plain arrays, as small as is lossless, and a number."""

import numpy as np

FORMAT = 1


def stamped(state: dict) -> dict:
    return {**state, "format": FORMAT}


def unstamped(state: dict) -> dict:
    if (number := state.get("format")) != FORMAT:
        raise ValueError(f"This model has format {number}, not {FORMAT}. Upgrade forestlib.")
    return {name: value for name, value in state.items() if name != "format"}


@np.errstate(all="ignore")
def pack(array: np.ndarray, usual: float) -> tuple:
    """Keep one bit per entry, and in the narrowest exact type the entries that are not `usual`."""
    kept = array[array != usual]
    types = map(kept.astype, (np.uint8, np.uint16, np.float32))
    exact = (narrow for narrow in types if np.array_equal(narrow, kept, equal_nan=True))
    return array.shape, usual, np.packbits(array != usual), next(exact, kept)


def unpack(shape: tuple, usual: float, bits: np.ndarray, kept: np.ndarray) -> np.ndarray:
    array = np.full(shape, usual)
    array.reshape(-1)[np.unpackbits(bits, count=array.size).view(bool)] = kept
    return array
