"""Where pages keep data, and how each kind is parsed. Nothing is run, and what is broken is passed over."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import chompjs
from selectolax.lexbor import LexborHTMLParser, LexborNode

from treegraft.models.page.limits import MAX_DATA_CHARS, MAX_DATA_DEPTH, MAX_DATA_VALUES, MAX_LITERALS

IsRead = Callable[[str], bool]
_AS_WRITTEN: dict[str, Any] = {"parse_float": str, "parse_int": str, "strict": False}
_JSON = json.JSONDecoder(**_AS_WRITTEN)
_ASSIGNMENT = re.compile(
    r"""(?<![\w$])([\w$]{1,60})["']?\]?(?:\s{0,9}=\s{0,9}|\.push\(\s{0,9})(JSON\.parse\(\s{0,9}(?=["'])|(?=[{\[]))"""
)
_FLAGS = ("content", "datetime", "value", "href", "src")


class Found(NamedTuple):
    """Data at a node, under a name such as its type or its variable."""

    node: LexborNode
    name: str
    data: Any


def _parsed(text: str) -> Any:
    """JSON, or else JavaScript's looser form of it, with numbers as they are written."""
    if len(text) <= MAX_DATA_CHARS:
        with suppress(ValueError, RecursionError):
            return _JSON.raw_decode(text.lstrip())[0]
        with suppress(ValueError, RecursionError):
            return chompjs.parse_js_object(text, loader_kwargs=_AS_WRITTEN)
    return None


def _scripts(tree: LexborHTMLParser, language: str) -> Iterator[LexborNode]:
    """Those of "ld+json", of other "json", or of neither. A selector would search the tree more slowly."""
    for script in tree.tags("script"):
        written = (script.attrs.get("type") or "").lower()
        if language == ("ld+json" if "ld+json" in written else "json" if "json" in written else ""):
            yield script


def _schema(tree: LexborHTMLParser, url: str | None, is_read: IsRead) -> Iterator[Found]:
    """JSON-LD and microdata, which share schema.org's types and properties."""
    for script in _scripts(tree, "ld+json"):
        yield from (
            Found(script, _type(thing.get("@type")), thing) for thing in _things(_parsed(script.text()))
        )
    items: dict[int, dict[str, list[Any]]] = {}
    found, room = [], MAX_DATA_CHARS
    for node in islice(tree.css(":is([itemscope], [itemprop])"), MAX_DATA_VALUES):
        attributes, owner = node.attributes, _owner(node)
        if "itemscope" in attributes:
            value: Any = items.setdefault(node.mem_id, {})
        else:
            value = next(filter(None, map(attributes.get, _FLAGS)), None)
            if value is None or (node.tag == "a" and attributes.get("itemprop") != "url"):
                value = node.text(separator=" ") if room > 0 else ""
                room -= len(value)
        names = (attributes.get("itemprop") or "").split()
        if owner in items and names and "mainEntity" not in names:
            for name in names:
                items[owner].setdefault(name, []).append(value)
        elif tree.body and isinstance(value, dict):
            found.append(Found(tree.body, _type(attributes.get("itemtype")), value))
        elif tree.body and names:
            found.append(Found(tree.body, "thing", {names[0]: value}))
    yield from found


def _things(data: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """What a block of JSON-LD describes, without the lists and pages that it may be wrapped in."""
    if isinstance(data, list) and depth < MAX_DATA_DEPTH:
        for inner in data:
            yield from _things(inner, depth + 1)
    elif isinstance(data, dict):
        yield from _things([data.pop("@graph", None), data.pop("mainEntity", None)], depth + 1)
        yield data


def _type(written: Any) -> str:
    """Its many kinds of article have the same properties."""
    first = written[0] if isinstance(written, list) and written else written
    name = re.split("[/:#]", first.strip("/ "))[-1] if isinstance(first, str) else "thing"
    return "article" if name.endswith(("Article", "BlogPosting")) else name


def _owner(node: LexborNode) -> int | None:
    for _ in range(MAX_DATA_DEPTH):
        if node.parent is None or not node.parent.is_element_node:
            break
        node = node.parent
        if "itemscope" in node.attrs:
            return node.mem_id
    return None


def _meta(tree: LexborHTMLParser, url: str | None, is_read: IsRead) -> Iterator[Found]:
    """OpenGraph and its like."""
    for node in tree.tags("meta"):
        attributes = node.attrs
        if (name := attributes.get("property") or attributes.get("name")) and is_read(name):
            yield Found(node, name, attributes.get("content"))


def _json(tree: LexborHTMLParser, url: str | None, is_read: IsRead) -> Iterator[Found]:
    for script in _scripts(tree, "json"):
        if is_read(name := script.attrs.get("id") or "script"):
            yield Found(script, name, _parsed(script.text()))


def _literals(tree: LexborHTMLParser, url: str | None, is_read: IsRead) -> Iterator[Found]:
    """Objects and arrays that a script assigns to a name or pushes onto one."""
    scripts = ((node, node.text()) for node in _scripts(tree, ""))
    matches = (
        (node, each) for node, text in scripts for each in _ASSIGNMENT.finditer(text) if is_read(each[1])
    )
    room = MAX_LITERALS * MAX_DATA_CHARS // 100
    for node, match in islice(matches, MAX_LITERALS):
        if (room := room - (len(match.string) - match.end())) < 0:
            break
        rest = match.string[match.end() :]
        if match[2]:
            quoted = _parsed(f"[{rest[: rest.find(rest[0] + ')') + 1]}]")
            rest = quoted[0] if quoted and isinstance(quoted[0], str) else ""
        yield Found(node, match[1], _parsed(rest))


def _attributes(tree: LexborHTMLParser, url: str | None, is_read: IsRead) -> Iterator[Found]:
    for node in tree.css("*"):
        for name, value in node.attributes.items():
            if value and value.lstrip().startswith(("{", "[")) and is_read(name):
                yield Found(node, name, _parsed(value))


def _address(tree: LexborHTMLParser, url: str | None, is_read: IsRead) -> Iterator[Found]:
    """A saved page has lost its URL, but often names it."""
    link = tree.css_first('link[rel="canonical" i], meta[property="og:url"]')
    if tree.body:
        yield Found(tree.body, "url", url or (link and (link.attrs.get("href") or link.attrs.get("content"))))


def _numbers(tree: LexborHTMLParser, url: str | None, is_read: IsRead) -> Iterator[Found]:
    """The number that a browser shows before each item of an ordered list."""
    for node in tree.css("ol"):
        items, step = (
            [item for item in node.iter() if item.tag == "li"],
            -1 if "reversed" in node.attrs else 1,
        )
        number = _integer(node.attrs.get("start"), len(items) if step < 0 else 1)
        for item in items:
            number = _integer(item.attrs.get("value"), number)
            yield Found(item, "number", number)
            number += step


def _integer(text: str | None, otherwise: int) -> int:
    found = re.match(r"\s*([+-]?[0-9]{1,9})", text or "")
    return int(found[1]) if found else otherwise


SOURCES: dict[str, Callable[[LexborHTMLParser, str | None, IsRead], Iterator[Found]]] = {
    "schema": _schema,
    "meta": _meta,
    "page": _address,
    "list": _numbers,
    "json": _json,
    "attribute": _attributes,
    "script": _literals,
}
"""By the first part of their keys. Each is given a test of whether a name is worth parsing."""
