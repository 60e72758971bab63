"""Four things that a processor can do and Python cannot spell.

Each has a plain definition, which runs when compiling is off, and above it the instructions that
replace it in compiled code.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from forestlib._engine.jit import IS_COMPILED, Array

INTEGER = ir.IntType(64)


def compiled_as(instructions: Callable) -> Callable[[Any], Any]:
    return lambda plain: intrinsic(instructions) if IS_COMPILED else plain


def pointer_into(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Where ``array[index]`` is, if those are the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def describe_memory(typing_context: Any, address: Any, size: Any, dtype: Any) -> Any:
    array_type = numba.types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(array_type)(context, builder)
        item_size = INTEGER(context.get_abi_sizeof(context.get_data_type(dtype.dtype)))
        start = builder.inttoptr(arguments[0], array.data.type)
        populate_array(array, start, [arguments[1]], [item_size], item_size, meminfo=None)
        return array._getvalue()

    return array_type(numba.int64, numba.int64, dtype), generate


@compiled_as(describe_memory)
def array_at(address: int, size: int, dtype: np.dtype) -> Array:
    """The array that starts at an address in memory."""
    memory: Any = (ctypes.c_char * (int(size) * dtype.itemsize)).from_address(int(address))
    return np.frombuffer(memory, dtype)


def vector_add(typing_context: Any, array: Any, index: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pair_type = ir.VectorType(context.get_value_type(array.dtype), 2)
        place = pointer_into(context, builder, signature, arguments)
        place = builder.bitcast(place, pair_type.as_pointer())
        pair = ir.Constant(pair_type, None)
        for lane in range(2):
            pair = builder.insert_element(pair, arguments[2 + lane], INTEGER(lane))
        add = builder.fadd if array.dtype == numba.float64 else builder.add
        builder.store(add(builder.load(place, align=8), pair), place, align=8)

    return numba.void(array, numba.int64, array.dtype, array.dtype), generate


@compiled_as(vector_add)
def add_pair(array: Array, index: int, first: float, second: float) -> None:
    """Add to two neighbouring numbers at once."""
    array[index] += first
    array[index + 1] += second


def atomic_load(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = pointer_into(context, builder, signature, arguments)
        return builder.load_atomic(place, "acquire", align=8)

    return numba.int64(array, numba.int64), generate


@compiled_as(atomic_load)
def read_shared(array: Array, index: int) -> int:
    """Read an integer that another thread writes, and see all that it did before writing."""
    return array[index]


def atomic_maximum(typing_context: Any, array: Any, index: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = pointer_into(context, builder, signature, arguments)
        return builder.atomic_rmw("max", place, arguments[2], "acq_rel")

    return numba.int64(array, numba.int64, numba.int64), generate


@compiled_as(atomic_maximum)
def raise_shared(array: Array, index: int, number: int) -> int:
    """Raise an integer to `number`, with no other thread coming between. Return what it was."""
    before = array[index]
    array[index] = max(before, number)
    return before
