"""Compile the loops that run once per character, feature or chart item.

Compiled code is cached on disk, so that fresh workers start without compiling.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Record = Any
"""One row of a structured array. Inside a kernel its fields read as attributes."""

Function = TypeVar("Function", bound=Callable[..., Any])
_jit: Callable[..., Any] = numba.njit
_IMPORT = re.compile(rb"^from treegraft\.models\.([\w.]+) import ([\w, ]*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that may allocate arrays."""
    return _compiled(function, counts_references=True)


def tight(function: Function) -> Function:
    """Compile a function that allocates nothing into its callers, with no reference counts."""
    return _compiled(function, counts_references=False)


def _compiled(function: Function, counts_references: bool) -> Function:
    compiled = _jit(
        cache=True, error_model="numpy", _nrt=counts_references, forceinline=not counts_references
    )(function)
    # numba notices edits to a kernel's own file only, though it copies in callees and constants from others.
    compiled._cache._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename))
    return cast(Function, compiled)


@cache
def _stamp(path: Path) -> bytes:
    """A digest of a source file and of all the modules that it imports."""
    source = path.read_bytes()
    digest = hashlib.sha256(source)
    for module, names in _IMPORT.findall(source):
        stem = Path(__file__).parent.joinpath(*module.decode().split("."))
        files = [stem.with_suffix(".py"), *(stem / f"{name}.py" for name in names.decode().split(", "))]
        for file in filter(Path.exists, files):
            digest.update(_stamp(file))
    return digest.digest()
