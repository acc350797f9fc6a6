"""Files on any file system that Beam knows. Paths are taken literally, and nothing is decompressed."""

import glob
import io
import os
import posixpath
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

from apache_beam.io.filesystem import BeamIOError, CompressionTypes, FileMetadata
from apache_beam.io.filesystems import FileSystems

from treegraft.models.errors import JobFailed, UserError

_RAW = CompressionTypes.UNCOMPRESSED  # Beam would go by the suffix, and offsets in archives would be wrong.
_DELETE_BY_PATTERN = {None, "gs"}  # Asked for `a[1].xml`, these file systems would delete `a1.xml`.
_URL_REMEDIES = {
    **dict.fromkeys(("http", "https"), "Nothing is fetched: save it first, with wget for example."),
    "file": "Leave out the file://.",
}


def is_local(path: str) -> bool:
    return FileSystems.get_scheme(path) is None


def absolute(path: str) -> str:
    """A user's path in the form that means the same to every worker."""
    if not path:
        raise UserError("a path is empty. If it comes from a variable, check that this is set.")
    if "\0" in path:
        raise UserError(f"{path}: a path cannot hold a null character. Correct it.")
    if is_local(path):
        return os.path.abspath(path)
    if remedy := _URL_REMEDIES.get(FileSystems.get_scheme(path).lower()):
        raise UserError(f"{path}: this is a URL, and no file's path. {remedy}")
    try:
        FileSystems.get_filesystem(path)
    except ValueError:
        remedy = "Give a local path, or install Beam's extra for it: apache-beam[aws], [gcp] or [azure]."
        raise UserError(f"{path}: Beam knows no such file system. {remedy}") from None
    return path.rstrip("/")


def join(folder: str, relative: str) -> str:
    return posixpath.join(folder, relative)


def open_file(path: str) -> io.BufferedReader:
    with _os_errors():
        return cast(io.BufferedReader, FileSystems.open(path, compression_type=_RAW))


def read_bytes(path: str) -> bytes:
    with _os_errors(), open_file(path) as file:
        return b"".join(iter(lambda: file.read(1 << 24), b""))  # A bare read() from S3 goes 8 KB at a time.


def read_given(path: str, what: str) -> bytes:
    """Read a file that the user named, such as "the model". If that fails, it is their mistake."""
    try:
        return read_bytes(absolute(path))
    except OSError as error:
        raise UserError(f"{path}: cannot read {what}: {cause(error)}. Check the path.") from None


def write_atomically(path: str, data: bytes, *, scratch: str | None = None) -> None:
    """Create or replace a file and its folders, so that nobody ever sees a part of it.

    The temporary is unique to the attempt, and lies in `scratch` or else beside the file. An object
    store needs none, since an object appears only when it is complete.
    """
    folder, system = posixpath.dirname(path), FileSystems.get_filesystem(path)
    target = join(scratch or folder, f".{uuid.uuid4().hex}.tmp") if system.has_dirs() else path
    try:
        with _os_errors(), system.create(target, compression_type=_RAW) as file:
            file.write(data)
        if target != path:
            with suppress(OSError):  # It exists, or else the renaming fails.
                system.mkdirs(folder)
            system.rename([target], [path])
    except OSError as error:
        if target != path:
            with suppress(OSError):
                delete([target])
        raise JobFailed(f"cannot write {path}: {cause(error)}") from None


def delete(paths: Iterable[str]) -> None:
    """Delete those of the files that exist."""
    for path in paths:
        if stat(path):
            is_pattern = FileSystems.get_scheme(path) in _DELETE_BY_PATTERN
            FileSystems.delete([glob.escape(path) if is_pattern else path])


def stat(path: str) -> FileMetadata | None:
    """A file's size and time, or None if there is nothing there, or a folder."""
    system = FileSystems.get_filesystem(path)
    is_file = os.path.isfile(path) if is_local(path) else path.count("/") > 2 and system.exists(path)
    return cast(FileMetadata, system.metadata(path)) if is_file else None


def list_files(folder: str) -> dict[str, FileMetadata]:
    """Every file at any depth, in order, by its path below the folder. A missing folder is empty."""
    top = join(folder, "")
    found = _walk(top) if is_local(top) else FileSystems.match([f"{glob.escape(top)}**"])[0].metadata_list
    files = {file.path[len(top) :]: file for file in found if not file.path.endswith("/")}
    return dict(sorted(files.items()))


def _walk(folder: str) -> Iterator[FileMetadata]:
    """Beam's own would pass in silence over a folder that it may not read, and take a pipe for a file."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path)
            elif entry.is_file():
                with suppress(FileNotFoundError):
                    yield FileMetadata(entry.path, entry.stat().st_size, entry.stat().st_mtime)


@contextmanager
def _os_errors() -> Iterator[None]:
    """Each object store's client has exceptions of its own."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        raise OSError(str(error)) from error


def cause(error: BaseException) -> str:
    """What went wrong, without the layers that Beam wraps around it."""
    if isinstance(error, BeamIOError) and error.exception_details:
        return cause(next(iter(error.exception_details.values())))
    if error.args and isinstance(error.args[0], OSError):
        return cause(error.args[0])
    return getattr(error, "strerror", None) or str(error)
