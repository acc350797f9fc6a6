"""Data that a page embeds, made a part of its tree so that it is aligned and decoded like any attribute.

A value's *key* is its path, such as `schema.product.offers.price`, and is the name of its attribute. Objects
become nested elements that show nothing, so an array of them gives records as a list does.
"""

import html as entities
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import accumulate, islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from treegraft.models.hashing import name_hash
from treegraft.models.page.data.sources import SOURCES
from treegraft.models.page.limits import MAX_DATA_DEPTH, MAX_DATA_VALUES
from treegraft.models.page.parsing import parse

Wanted = Callable[[str], bool]
Piece = tuple[str, str | None]
"""A key with its value, or with None where an object opens. The empty key closes one."""

_ODD = re.compile(r"[^\w:@-]+")
_TOO_LONG = 61
_IDENTIFIER = re.compile(rf"\d{{3}}|^\d+$|^.{{{_TOO_LONG}}}", re.DOTALL)
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>")


def with_prefixes(keys: set[str]) -> tuple[int, ...]:
    """What a model stores of some keys: their hashes, and those of the paths that lead to them."""
    paths = {path for key in keys for path in accumulate(key.split("."), "{}.{}".format)}
    return tuple(sorted(map(name_hash, paths)))


def list_data(html: bytes, url: str | None) -> list[tuple[str, str]]:
    """Every key of a page with its value."""
    found = _found(parse(html), url, lambda _: True)
    return [(key, value) for _, pieces in found for key, value in pieces if value]


def embed(tree: LexborHTMLParser, url: str | None, paths: tuple[int, ...]) -> None:
    """Add the values at some `with_prefixes` to a tree, each where its source stands."""
    wanted = frozenset(paths)
    for node, pieces in list(_found(tree, url, lambda path: name_hash(path) in wanted)):
        if any(value for _, value in pieces):
            holder = tree.create_node("data-source")
            holder.inner_html = "".join(_markup(pieces))
            if node.tag == "li" and node.child:
                node.child.insert_before(holder)
            elif node.tag == "script" or not node.child:
                node.insert_after(holder)
            else:
                node.insert_child(holder)


def _found(
    tree: LexborHTMLParser, url: str | None, is_wanted: Wanted
) -> Iterator[tuple[LexborNode, list[Piece]]]:
    """A source that there is no room for gives nothing, since half a list would pass for a whole."""
    room = MAX_DATA_VALUES
    for kind in filter(is_wanted, SOURCES):
        for found in SOURCES[kind](tree, url, partial(_is_read, is_wanted, kind)):
            if is_wanted(path := _path(kind, found.name[:_TOO_LONG])):
                pieces = list(islice(_pieces(path, found.data, is_wanted, 0), room + 1))
                if len(pieces) <= room:
                    room -= len(pieces)
                    yield found.node, pieces


def _is_read(is_wanted: Wanted, kind: str, name: str) -> bool:
    return is_wanted(_path(kind, name[:_TOO_LONG]))


@lru_cache(maxsize=1 << 14)
def _path(parent: str, name: str) -> str:
    """Keys that are the identifiers of records are all alike."""
    return f"{parent}.{'_' if _IDENTIFIER.search(name) else _ODD.sub('_', name.lower())}"


def _pieces(path: str, data: Any, is_wanted: Wanted, depth: int) -> Iterator[Piece]:
    if depth > MAX_DATA_DEPTH or data is None:
        return
    if isinstance(data, dict):
        yield path, None
        for name, inner in data.items():
            if is_wanted(own := _path(path, name[:_TOO_LONG])):
                yield from _pieces(own, inner, is_wanted, depth + 1)
        yield "", None
    elif isinstance(data, list):
        for inner in data:
            yield from _pieces(path, inner, is_wanted, depth + 1)
    elif text := _text(data):
        yield path, text


def _text(data: object) -> str:
    """Sites put entities and tags in their strings, but not in their links."""
    text = str(data).lower() if isinstance(data, bool) else str(data)
    if " " in text or ";" in text:
        text = _MARKUP.sub(" ", entities.unescape(text))
    return " ".join(text.encode(errors="replace").decode().split())


def _markup(pieces: list[Piece]) -> Iterator[str]:
    tags = []
    for key, value in pieces:
        tag = f"data-{key.rpartition('.')[2]}"
        if value:
            yield f'<{tag} {key}="{entities.escape(value)}"></{tag}>'
        elif key:
            tags.append(tag)
            yield f"<{tag}>"
        else:
            yield f"</{tags.pop()}>"
