"""The schema of examples that come without one."""

import hashlib
import re
from collections.abc import Iterable

from treegraft.models.records.inference import infer_schema
from treegraft.models.records.json_examples import is_json, read_json
from treegraft.models.schema.declarations import Schema, SchemaFiles
from treegraft.models.schema.documents import parse_unchecked
from treegraft.models.schema.load import read_schema
from treegraft.models.training.examples import Example

_HEADING = "<!-- Inferred from examples. Edit it as you like, and train with it as the schema. ({}) -->\n"


def inferred_schema(examples: Iterable[Example]) -> Schema:
    """`examples` are read once, and those with XML come first."""
    body = infer_schema(
        (
            each.xml_path,
            (read_json if is_json(each.xml_path) else parse_unchecked)(each.xml, each.xml_path),
            each.read_page().text,
        )
        for each in examples
    )
    return read_schema(SchemaFiles("inferred.xsd", {"inferred.xsd": _signed(body)}))


def is_unedited(data: bytes) -> bool:
    """Is the file an inferred schema, just as it was written? Only then may it be replaced."""
    return data == _signed(re.sub(rb"\A.*\n", b"", data))


def _signed(body: bytes) -> bytes:
    return _HEADING.format(hashlib.sha256(body).hexdigest()[:8]).encode() + body
