"""How plain Python loops become machine code.

A function marked `@kernel` is compiled when Python first calls it, together with every `@step`
that it uses. A step stays an ordinary function for Python. Neither may allocate: NumPy makes every
array beforehand. Set ``NUMBA_DISABLE_JIT=1`` to run it all as plain Python, as in a debugger.
"""

import contextlib
import functools
import gc
import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_type_hints

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable

from forestlib._engine.step_compiler import StepCompiler

Function = TypeVar("Function", bound=Callable)
Array = np.ndarray

# A narrow field of a record.
Int32 = Annotated[int, np.int32]

# Indexing with an unsigned integer spares the test for Python's negative indices.
unsigned: Any = np.uintp
# Small integers wrap around when run as Python and widen when compiled, so we widen them first.
wide: Any = np.int64

COMPILING = (
    "forestlib is compiling. Each new kind of model takes a few seconds, the first time only."
)
OBJECTS_PER_COLLECTION = 200_000
IS_COMPILED = not vars(numba.config)["DISABLE_JIT"]
# `_nrt=False` turns off reference counting, which would cost more than a small node's search.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
LONG_STEP_OPTIONS: Any = OPTIONS | {"pipeline_class": StepCompiler}
STEP_OPTIONS: Any = LONG_STEP_OPTIONS | {"forceinline": True}


def fingerprint() -> str:
    """A digest of the library's source, in every folder, and of the bounds-checking switch."""
    digest = hashlib.shake_128(bytes(vars(numba.config)["BOUNDSCHECK"] or 0))
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest(6)


FINGERPRINT = fingerprint()


def is_ours(compiling: Any) -> bool:
    return compiling.data["dispatcher"].py_func.__qualname__.endswith(FINGERPRINT)


class Announcer(event.Listener):
    """Tells the user, once, why nothing seems to be happening."""

    has_spoken = bool(os.environ.get("FORESTLIB_QUIET"))

    def on_start(self, compiling: Any) -> None:
        if is_ours(compiling) and not self.has_spoken:
            self.has_spoken = True
            print(COMPILING, file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


class LazyCollector(event.Listener):
    """Lets Python collect garbage less often, which would take an eighth of the time to compile."""

    usual = gc.get_threshold()

    def on_start(self, compiling: Any) -> None:
        if is_ours(compiling):
            self.usual = gc.get_threshold()
            gc.set_threshold(OBJECTS_PER_COLLECTION)

    def on_end(self, compiling: Any) -> None:
        if is_ours(compiling):
            gc.set_threshold(*self.usual)


event.register("numba:compile", Announcer())
event.register("numba:compile", LazyCollector())


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    if not IS_COMPILED:
        return function
    # Numba files its cache under this name, and notices edits to the kernel's own file alone.
    function.__qualname__ += f"_{FINGERPRINT}"
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    # With no folder to write to, each process compiles for itself.
    with contextlib.suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


def step(function: Function) -> Function:
    """Let kernels use this function. It is copied into them, so a call costs nothing."""
    return register_jitable(**STEP_OPTIONS)(function)


def long_step(function: Function) -> Function:
    """A step that is called, not copied: for one that is used in several places and runs long."""
    return register_jitable(**LONG_STEP_OPTIONS)(function)


def step_in_any_order(function: Function) -> Function:
    """A step that may add several numbers per instruction.

    Its sums can differ in their last bit between processors. Use it for gains only, which are
    compared with a tolerance.
    """
    return register_jitable(fastmath={"reassoc", "nsz"}, **STEP_OPTIONS)(function)


def step_by_kind(function: Callable) -> Any:
    """A step with a version for each class of its first argument: see `functools.singledispatch`.

    The choice is made while compiling, so a kernel holds only the version that it needs.
    """
    versions = functools.singledispatch(function)

    @overload(versions, jit_options=STEP_OPTIONS, strict=False)
    def choose(*types: Any) -> Callable:
        return versions.dispatch(types[0].instance_class)

    return versions


@functools.cache
def dtype_of(record: type) -> np.dtype:
    """An array element with the class's fields, read as ``items[i].share``, compiled or not."""
    fields = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        narrow = get_args(hint)
        fields.append((name, narrow[-1] if narrow else hint))
    return np.dtype((np.record, np.dtype(fields, align=True)))


def read_only(array: Array) -> Array:
    """A read-only view in C order. Each other kind of array would compile the kernels again."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view
