"""Compile a kernel that another one calls only as far as linking needs.

numba would give each a wrapper for Python, optimise it and make machine code of it, only to do the last two
again for every caller. It would also start afresh for each constant that is passed.
"""

from collections.abc import Callable
from typing import Any

from numba.core import codegen, compiler, types
from numba.core.registry import CPUDispatcher


class Linked(CPUDispatcher):
    """It cannot be called from Python."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(
            function, targetoptions=options | {"no_cpython_wrapper": True}, pipeline_class=_Compiler
        )

    def get_call_template(self, args: Any, kws: Any) -> Any:
        constants = types.IntegerLiteral, types.BooleanLiteral
        args = tuple(each.literal_type if isinstance(each, constants) else each for each in args)
        return super().get_call_template(args, kws)


class _Compiler(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _Library(codegen.JITCodeLibrary):
    """It stays LLVM's intermediate code, so it has no addresses."""

    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
