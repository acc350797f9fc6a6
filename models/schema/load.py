"""From a schema's path to its declarations."""

import os
from collections.abc import Callable

from treegraft.models.errors import UserError
from treegraft.models.schema.declarations import Schema, SchemaFiles
from treegraft.models.schema.dtd import read_dtd
from treegraft.models.schema.gather import gather_files
from treegraft.models.schema.relaxng import read_relaxng
from treegraft.models.schema.validation import Validator


def load_schema(path: str, read: Callable[[str], bytes], catalog: str | None = None) -> Schema:
    """Reads a schema in any of the languages, and the files that it includes, through `read` alone."""
    try:
        return read_schema(gather_files(path, read, catalog))
    except UserError as error:
        names = (os.path.abspath(path), path, os.path.basename(path))
        own = next((name for name in names if str(error).startswith(f"{name}, line ")), None)
        detail = str(error).removeprefix(own) if own else f": {error}"
        raise UserError(f"Schema {path}{detail}") from None


def read_schema(files: SchemaFiles) -> Schema:
    """The declarations in a schema's stored files."""
    language = Validator(files).language  # Refuses whatever could not validate the output later.
    if language == "dtd":
        schema = read_dtd(files)
    elif language == "relaxng":
        schema = read_relaxng(files)
    else:
        from treegraft.models.schema.xsd import read_xsd  # xmlschema is slow to import.

        schema = read_xsd(files)
    if not schema.roots:
        raise UserError("it declares no element that could be a document's root. Give the main file.")
    return schema
