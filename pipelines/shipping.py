"""Send treegraft itself to remote workers.

Beam's `--setup_file` needs a checkout, so this packs the running copy as a wheel, however it was installed.
"""

import base64
import hashlib
import zipfile
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path

_PACKAGES = ("treegraft", "treegraft.models", "treegraft.transforms", "treegraft.pipelines")
_WHEEL = b"Wheel-Version: 1.0\nGenerator: treegraft\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel(folder: str) -> str:
    """Write the wheel into that folder, and return its path. Installing it brings the dependencies."""
    version = metadata.version("treegraft")
    lines = ["Metadata-Version: 2.1", "Name: treegraft", f"Version: {version}"]
    lines += [
        f"Requires-Dist: {each}" for each in metadata.requires("treegraft") or () if "extra ==" not in each
    ]
    info = f"treegraft-{version}.dist-info"
    members = dict(_sources()) | {
        f"{info}/METADATA": "\n".join([*lines, ""]).encode(),
        f"{info}/WHEEL": _WHEEL,
    }
    record = "".join(f"{name},sha256={_hash(data)},{len(data)}\n" for name, data in members.items())
    members[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    path = Path(folder, f"treegraft-{version}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in members.items():
            wheel.writestr(name, data)
    return str(path)


def _sources() -> Iterator[tuple[str, bytes]]:
    """In a checkout, the packages lie apart."""
    for package in _PACKAGES:
        root = Path(import_module(package).__path__[0])
        for path in sorted(root.rglob("*")):
            if path.is_file() and path.parent.name != "__pycache__":
                yield Path(*package.split("."), path.relative_to(root)).as_posix(), path.read_bytes()


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
