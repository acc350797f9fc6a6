"""A DTD's declarations, from libxml2's reading of it."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lxml import etree

from treegraft.models.errors import UserError
from treegraft.models.schema.compiled import compile_dtd
from treegraft.models.schema.declarations import (
    Attribute,
    Child,
    Element,
    Kind,
    Schema,
    SchemaFiles,
    ValueType,
)
from treegraft.models.schema.doctype import BALLAST
from treegraft.models.schema.particles import Content, Unusable, child_keys, grouped, repeated, writable
from treegraft.models.schema.resolver import Resolver, url_of

_COUNTS = {"once": (1, 1), "opt": (0, 1), "mult": (0, None), "plus": (1, None)}
_KINDS: dict[str, Kind] = {"id": "id", "idref": "idref", "idrefs": "idref"}
_DECLARATION = re.compile(r"""<!ELEMENT (\S+) ([^>]*)>|<!--.*?-->|"[^"]*"|'[^']*'""", re.DOTALL)
_NAME = re.compile(r"(?<=[(\s])[^\s()|,?*+#]+")


def read_dtd(files: SchemaFiles) -> Schema:
    """The DTD in the common form. A DTD names no root, so any element may be one."""
    dtd: Any = compile_dtd(files.main, Resolver.of(files))
    namesakes = Counter(each.name for each in dtd.iterelements())
    declared = {
        f"{each.prefix}:{each.name}" if each.prefix and namesakes[each.name] > 1 else each.name: each
        for each in dtd.iterelements()
    }
    prefixes = {"xml": "http://www.w3.org/XML/1998/namespace"}
    prefixes |= {prefix: uri for each in declared.values() for prefix, uri in _namespaces(each) if prefix}
    spelt = _spelt_models(files) if max(namesakes.values(), default=0) > 1 else {}
    elements = {key: _element(key, declared, prefixes, spelt) for key in declared}
    schema = writable(elements, tuple(elements), files)
    held = {
        key for each in elements.values() if isinstance(each, Element) for key in child_keys(each.content)
    }
    if elements.keys() - held - schema.elements.keys():  # A customised standard loses only inner elements.
        raise UserError(next(each.what for each in elements.values() if isinstance(each, Unusable)))
    return replace(schema, elements=_in_default_namespaces(schema.elements))


def _spelt_models(files: SchemaFiles) -> dict[str, list[str]]:
    """The names in each content model with their prefixes, which lxml gives only when it writes a DTD out."""
    url = url_of(files.main)
    document = f'<!DOCTYPE any [{BALLAST}<!ENTITY % treegraft SYSTEM "{url}">%treegraft;]><any/>'
    root = Resolver.of(files).parse(document.encode(), url, load_dtd=True)
    written = etree.tostring(root.getroottree(), encoding="unicode")
    return {name: _NAME.findall(model) for name, model in _DECLARATION.findall(written) if name}


def _element(
    key: str, declared: Mapping[str, Any], prefixes: Mapping[str, str], spelt: Mapping[str, list[str]]
) -> Element | Unusable:
    declaration = declared[key]
    names = iter(spelt.get(":".join(filter(None, [declaration.prefix, declaration.name])), []))
    if declaration.type == "any":
        content = repeated(grouped("choice", map(Child, declared)), 0, None)
    else:
        content = _content(declaration.content, declared, names)
    if isinstance(content, Unusable):
        return Unusable(f"<{key}> requires {content.what}. Declare it.")
    attributes = [
        Attribute(_name(each, prefixes), _value_type(each), each.default == "required")
        for each in declaration.iterattributes()
        if "xmlns" not in (each.prefix, each.name)
    ]
    return Element(
        key,
        _name(declaration, prefixes),
        content,
        ValueType() if declaration.type in ("mixed", "any") else None,
        tuple(sorted(attributes, key=lambda attribute: attribute.name)),
        tuple(_namespaces(declaration)),
    )


def _content(node: Any, declared: Mapping[str, Any], names: Iterator[str]) -> Content:
    if node is None or node.type == "pcdata":
        return None
    content: Content
    if node.type == "element":
        key = name if (name := next(names, "")) in declared else node.name
        content = Child(key) if key in declared else Unusable(f"the undeclared <{key}>")
    else:
        parts = [_content(part, declared, names) for part in _operands(node) if part.type != "pcdata"]
        content = grouped("sequence" if node.type == "seq" else "choice", parts)
    return repeated(content, *_COUNTS[node.occur])


def _operands(node: Any) -> Iterator[Any]:
    """libxml2 holds `(a, b, c)` as `(a, (b, c))`. This gives a, b and c."""
    pending = [node.right, node.left]
    while pending:
        part = pending.pop()
        if part.type == node.type and part.occur == "once":
            pending += [part.right, part.left]
        else:
            yield part


def _value_type(attribute: Any) -> ValueType:
    fixed = attribute.default_value if attribute.default == "fixed" else None
    return ValueType(_KINDS.get(attribute.type, "string"), tuple(attribute.values()), fixed)


def _name(declaration: Any, prefixes: Mapping[str, str]) -> str:
    prefix, name = declaration.prefix, declaration.name
    if prefix and prefix not in prefixes:
        raise UserError(f"{prefix}:{name} has no namespace. Declare xmlns:{prefix} with a #FIXED value.")
    return f"{{{prefixes[prefix]}}}{name}" if prefix else str(name)


def _namespaces(declaration: Any) -> Iterator[tuple[str | None, str]]:
    for attribute in declaration.iterattributes():
        if "xmlns" not in (attribute.prefix, attribute.name):
            continue
        if attribute.default_value:
            yield attribute.name if attribute.prefix else None, attribute.default_value
        elif attribute.default == "required":
            raise UserError(f"<{declaration.name}> requires an unnamed namespace. Make its xmlns #FIXED.")


def _in_default_namespaces(elements: Mapping[str, Element]) -> dict[str, Element]:
    """Puts each element without a prefix in the default namespace that its nearest ancestor fixes."""
    uris = {key: uri for key, each in elements.items() for prefix, uri in each.namespaces if prefix is None}
    pending = deque(uris)
    while pending:
        parent = pending.popleft()
        for key in child_keys(elements[parent].content):
            if key not in uris:
                uris[key] = uris[parent]
                pending.append(key)
    return {
        key: replace(each, name=f"{{{uris[key]}}}{key}") if key in uris and each.name == key else each
        for key, each in elements.items()
    }
