"""Compile the loops that run once per character, feature or chart item."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numpy import ndarray
from numpy.typing import NDArray

from treegraft.models.compiling.cache import Cache
from treegraft.models.compiling.target import Callee, Dispatcher

Array = NDArray[Any]
Record = Any
"""One row of a structured array. Inside a kernel its fields read as attributes."""

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that may allocate arrays."""
    return _compiled(function, counts_references=True)


def tight(function: Function) -> Function:
    """Compile a function that allocates nothing into its callers, with no reference counts."""
    return _compiled(function, counts_references=False)


def _compiled(function: Function, counts_references: bool) -> Function:
    options = {"error_model": "numpy", "_nrt": counts_references, "forceinline": not counts_references}
    return cast(Function, _Kernel(function, options))


class _Kernel(Dispatcher):
    """It becomes machine code, and is cached, only for calls from Python. Kernels see its `Callee` twin."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._callee = Callee(function, options)
        super().__init__(function, options)
        self._cache = Cache(function)

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_

    def _compile_for_args(self, *arguments: Any) -> Any:
        """A column of one row, or of none, counts as contiguous. It needs no code of its own."""
        kinds = list(map(self.typeof_pyval, arguments))
        usual = [
            kind.copy(layout="A") if _is_column(each) else kind
            for each, kind in zip(arguments, kinds, strict=True)
        ]
        code = self.compile(tuple(usual))
        if usual != kinds:
            self._insert([kind._code for kind in kinds], code, False)
        return code


def _is_column(argument: Any) -> bool:
    return (
        isinstance(argument, ndarray)
        and argument.ndim == 1
        and argument.strides[0] not in (0, argument.itemsize)
    )
