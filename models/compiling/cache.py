"""Keep compiled code on disk, so that a fresh process starts without compiling."""

import hashlib
import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from treegraft.models.compiling.portable import for_any_cpu

SHIPPED = Path(__file__).parent / "shipped"
"""Only the wheel for a cluster's workers has this folder. It holds the `portable_files` of the sender."""

_IMPORT = re.compile(rb"^from treegraft\.models\.([\w.]+) import ([\w, ]*)", re.MULTILINE)
_caches: list["Cache"] = []


def portable_files() -> Iterator[tuple[str, bytes]]:
    """All that this machine has compiled of the imported kernels, for any CPU of its architecture."""
    return (file for each in _caches for file in each.portable_files())


class _ReadOnlyLocator(caching.InTreeCacheLocator):
    def ensure_cache_path(self) -> None:
        """Where numba finds no folder to write to, it would refuse even to read the installation's own."""


class _Locating(caching.CompileResultCacheImpl):
    _locator_classes = [*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyLocator]


class Cache(caching.FunctionCache):
    """A cache only saves time: where it is damaged or cannot be written, the function is compiled."""

    _impl_class = _Locating

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba notices edits to a kernel's own file only, but copies in callees and constants from others.
        self._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename))
        self._compiled: dict[Any, Any] = {}  # The disk may not have taken them.
        _caches.append(self)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            rtsys.initialize(target_context)  # numba would also import all that compiling needs.
            return self._load_overload(sig, target_context) or self._load_shipped(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        self._compiled[sig] = data
        with suppress(OSError):
            super().save_overload(sig, data)

    def portable_files(self) -> Iterator[tuple[str, bytes]]:
        codegen = cpu_target.target_context.codegen()
        results = {sig: self._impl.reduce(data) for sig, data in self._compiled.items()}
        with suppress(Exception):  # Workers compile what is damaged here.
            for key in self._cache_file._load_index():
                if key == self._index_key(key[0], codegen) and key[0] not in results:
                    results[key[0]] = self._cache_file.load(key)
        for sig, (library, *rest) in ((sig, each) for sig, each in results.items() if each):
            if portable := for_any_cpu(library):
                yield self._shipped_name(sig), dumps((portable, *rest))

    def _load_shipped(self, sig: Any, target_context: Any) -> Any:
        if SHIPPED.is_dir() and (path := SHIPPED / self._shipped_name(sig)).exists():
            return self._impl.rebuild(target_context, pickle.loads(path.read_bytes()))
        return None

    def _shipped_name(self, sig: Any) -> str:
        """numba's own name has the version of Python."""
        system, _, _ = cpu_target.target_context.codegen().magic_tuple()
        key = numba.__version__, system, self._cache_file._source_stamp, sig
        return f"{self._impl.filename_base}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"


@cache
def _stamp(path: Path) -> bytes:
    """A digest of a source file and of all the modules that it imports."""
    source = path.read_bytes()
    digest = hashlib.sha256(source)
    for module, names in _IMPORT.findall(source):
        stem = Path(__file__).parents[1].joinpath(*module.decode().split("."))
        files = [stem.with_suffix(".py"), *(stem / f"{name}.py" for name in names.decode().split(", "))]
        for file in filter(Path.exists, files):
            digest.update(_stamp(file))
    return digest.digest()
