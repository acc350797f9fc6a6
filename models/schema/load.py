"""From a schema's path to its declarations."""

import os
from collections.abc import Callable

from treegraft.models.errors import UserError
from treegraft.models.schema.compiled import holds_dtd
from treegraft.models.schema.declarations import Schema, SchemaFiles
from treegraft.models.schema.dtd import read_dtd
from treegraft.models.schema.gather import gather_files
from treegraft.models.schema.validation import Validator


def load_schema(path: str, read: Callable[[str], bytes]) -> Schema:
    """Reads a DTD or an XSD, and the files that it includes, through `read` alone."""
    try:
        return read_schema(gather_files(path, read))
    except UserError as error:
        names = (os.path.abspath(path), path, os.path.basename(path))
        own = next((name for name in names if str(error).startswith(f"{name}, line ")), None)
        detail = str(error).removeprefix(own) if own else f": {error}"
        raise UserError(f"Schema {path}{detail}") from None


def read_schema(files: SchemaFiles) -> Schema:
    """The declarations in a schema's stored files."""
    Validator(files)  # Refuses, with file and line, whatever could not validate the output later.
    if holds_dtd(files):
        schema = read_dtd(files)
    else:
        from treegraft.models.schema.xsd import read_xsd  # xmlschema is slow to import.

        schema = read_xsd(files)
    if not schema.roots:
        raise UserError("it declares no element that could be a document's root. Give the main file.")
    return schema
