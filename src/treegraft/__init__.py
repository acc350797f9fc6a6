"""Learn from a few examples to turn a crawl of HTML pages into schema-valid XML.

    result = treegraft.load("shop.model").annotate(html)

Nothing here imports Beam. Its transforms are in `treegraft.transforms`.
"""

import os
from typing import TYPE_CHECKING

from treegraft.models.errors import UserError
from treegraft.models.result import Field, Result

if TYPE_CHECKING:
    from treegraft.models.model import Model

__all__ = ["Field", "Result", "UserError", "load"]


def load(path: str | os.PathLike[str]) -> "Model":
    """Open a local model file. Raises `UserError` if it cannot be read or is not a model."""
    from treegraft.models.model import Model  # Here, so that `treegraft --help` need not wait for numba.

    try:
        with open(path, "rb") as file:
            return Model.from_bytes(file.read(), os.fspath(path))
    except OSError as error:
        raise UserError(
            f"{os.fspath(path)}: {error.strerror}. Give a file made by `treegraft train`."
        ) from None
