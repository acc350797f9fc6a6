"""The values of a document as rows."""

from collections.abc import Sequence

from treegraft.models.grammar.symbols import attribute_name
from treegraft.models.result import Field
from treegraft.models.writing.document import Written


def fields_of(written: Sequence[Written], confidences: Sequence[float]) -> list[Field]:
    """One for each attribute, and one for all the text in an element, as sure as its least sure piece."""
    fields: dict[object, Field] = {}
    for each, confidence in zip(written, confidences, strict=True):
        element, text = each.element, each.text
        if attribute_name(each.value.symbol):
            fields[len(fields)] = Field(each.record, each.path, text, confidence)
        elif known := fields.get(element):
            whole = known.text if len(element) else element.text or ""
            fields[element] = known._replace(text=whole, confidence=min(known.confidence, confidence))
        else:
            whole = "".join(map(str, element.itertext())) if len(element) else text
            fields[element] = Field(each.record, each.path, whole, confidence)
    return list(fields.values())
