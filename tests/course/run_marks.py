"""Copied beside a marked forestlib by test_listings.py: it records which functions have run."""

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic, overload

has_run = np.zeros(10_000, dtype=np.uint8)
# By name and not by address, so that the compiled code can be cached for the next lesson.
binding.add_symbol("has_run", has_run.ctypes.data)


def mark_as_run(number):
    has_run[number] = 1


@intrinsic
def _store_mark(typing_context, number):
    def generate(context, builder, signature, arguments):
        byte = ir.IntType(8)
        module = builder.module
        marks = module.globals.get("has_run") or ir.GlobalVariable(module, byte, "has_run")
        builder.store(byte(1), builder.gep(marks, arguments))

    return types.void(types.intp), generate


@overload(mark_as_run)
def _compiled_mark(number):
    return lambda number: _store_mark(number)
