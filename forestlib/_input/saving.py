"""The form in which models are pickled: plain arrays, as small as is lossless, and a number."""

import numpy as np

FORMAT = 2


def stamped(state: dict) -> dict:
    return {**state, "format": FORMAT}


def unstamped(state: dict) -> dict:
    number = state.get("format")
    if number not in range(1, FORMAT + 1):
        raise ValueError(f"This model has format {number}, not 1 to {FORMAT}. Upgrade forestlib.")
    return {name: value for name, value in state.items() if name != "format"}


@np.errstate(all="ignore")
def narrowed(numbers: np.ndarray) -> np.ndarray:
    """The numbers in the narrowest type that holds them exactly."""
    for dtype in (np.uint8, np.uint16, np.float32):
        narrow = numbers.astype(dtype)
        if np.array_equal(narrow, numbers, equal_nan=True):
            return narrow
    return numbers


def pack(array: np.ndarray, usual: float) -> tuple:
    """Keep one bit per entry, and the entries that are not `usual`."""
    is_unusual = array != usual
    return array.shape, usual, np.packbits(is_unusual), narrowed(array[is_unusual])


def unpack(shape: tuple, usual: float, bits: np.ndarray, kept: np.ndarray) -> np.ndarray:
    array = np.full(shape, usual)
    is_unusual = np.unpackbits(bits, count=array.size).view(bool)
    array.reshape(-1)[is_unusual] = kept
    return array
