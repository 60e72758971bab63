"""How plain Python loops become machine code.

A function marked `@kernel` is compiled, together with every function of ours that it calls. Those
stay ordinary functions for Python. None of them may allocate: NumPy makes every array beforehand.
Set ``NUMBA_DISABLE_JIT=1`` to run it all as plain Python, for instance in a debugger.
"""

import functools
import hashlib
from pathlib import Path
from typing import Any, TypeVar

import numba.extending
import numpy as np

Function = TypeVar("Function", bound=Any)
Array = np.ndarray

# Indexing with an unsigned integer spares the test for Python's negative indices.
unsigned: Any = np.uintp
# Small integers wrap around when run as Python and widen when compiled, so we widen them first.
wide: Any = np.int64

# `_nrt=False` turns off reference counting, which would cost more than a small node's search.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# Such a function may add several numbers per instruction, so its sums can differ in their last bit
# between processors. Use it for gains only, which are compared with a tolerance.
in_any_order = numba.njit(forceinline=True, fastmath={"reassoc", "nsz"}, **OPTIONS)

# A digest of the library's source, and of the bounds-checking switch.
SOURCE = b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py"))))
FINGERPRINT = hashlib.shake_128(SOURCE + bytes(vars(numba.config)["BOUNDSCHECK"] or 0)).hexdigest(6)


@functools.cache
def enlist(function: Any) -> None:
    """Let compiled code call a function, and the functions that it names, and so on."""
    numba.extending.register_jitable(forceinline=True, **OPTIONS)(function)
    for name in function.__code__.co_names:
        if type(function.__globals__.get(name)) is type(function):
            enlist(function.__globals__[name])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    enlist(function)
    # Numba files its cache under this name and notices edits to the kernel's own file alone.
    function.__qualname__ += f"_{FINGERPRINT}"
    return numba.njit(cache=True, nogil=True, **OPTIONS)(function)


def record(**fields: Any) -> np.dtype:
    """An array element with named fields, read as ``items[i].share``, compiled or not."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def read_only(array: Array) -> Array:
    """A read-only view in C order. Each other kind of array would compile the kernels again."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
