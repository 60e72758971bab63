"""A compiler for steps that leaves the slow half of the work to the kernel that uses them.

Numba normally optimises each function and turns it into machine code, and then does both again for
every caller that it is copied into. A step never runs on its own, so once is enough. That halves
the wait for a first tree. It leans on Numba's internals: see the bounds in `pyproject.toml`.
"""

import copy
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class LinkOnlyLibrary(JITCodeLibrary):
    """Code that other code can take in, and that nothing can run."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class StepCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        generator = copy.copy(self.state.targetctx.codegen())
        generator.set_env = lambda name, environment: None  # there is no machine code to tell
        self.state.library = LinkOnlyLibrary(generator, function.__qualname__)
        return super().compile_extra(function)
