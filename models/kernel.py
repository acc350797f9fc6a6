"""Compile the loops that run once per character, feature or chart item.

Compiled code is cached on disk, so that fresh workers start without compiling.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba.core import caching
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

from treegraft.models.linking import Linked

Array = NDArray[Any]
Record = Any
"""One row of a structured array. Inside a kernel its fields read as attributes."""

Function = TypeVar("Function", bound=Callable[..., Any])
_IMPORT = re.compile(rb"^from treegraft\.models\.([\w.]+) import ([\w, ]*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that may allocate arrays."""
    return _compiled(function, counts_references=True)


def tight(function: Function) -> Function:
    """Compile a function that allocates nothing into its callers, with no reference counts."""
    return _compiled(function, counts_references=False)


def _compiled(function: Function, counts_references: bool) -> Function:
    options = {"error_model": "numpy", "_nrt": counts_references, "forceinline": not counts_references}
    return cast(Function, _Kernel(function, options | {"nopython": True, "no_cfunc_wrapper": True}))


class _Kernel(CPUDispatcher):
    """It becomes machine code, and is cached, only for calls from Python. Kernels see its `Linked` twin."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._linked = Linked(function, options)
        super().__init__(function, targetoptions=options)
        self._cache = _Cache(function)

    @property
    def _numba_type_(self) -> Any:
        return self._linked._numba_type_


class _ReadOnlyLocator(caching.InTreeCacheLocator):
    def ensure_cache_path(self) -> None:
        """Where numba finds no folder to write to, it would refuse even to read the installation's own."""


class _Locating(caching.CompileResultCacheImpl):
    _locator_classes = [*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyLocator]


class _Cache(caching.FunctionCache):
    """A cache only saves time: where it is damaged or cannot be written, the function is compiled."""

    _impl_class = _Locating

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba notices edits to a kernel's own file only, but copies in callees and constants from others.
        self._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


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
