"""Compile the loops that run once per character, feature or chart item.

Compiled code is cached on disk, so that fresh workers start without compiling.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Record = Any
"""One row of a structured array. Inside a kernel its fields read as attributes."""

Function = TypeVar("Function", bound=Callable[..., Any])
_compile: Callable[..., Any] = numba.njit


def kernel(function: Function) -> Function:
    """Compile a function that may allocate arrays."""
    return cast(Function, _compile(cache=True, _nrt=True)(function))


def tight(function: Function) -> Function:
    """Compile a function that allocates nothing, without the reference counts that would dominate it."""
    return cast(Function, _compile(cache=True, _nrt=False)(function))
