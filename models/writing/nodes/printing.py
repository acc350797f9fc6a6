"""Write a document's tree as the text of its XML, and list its values and fields on the way.

A *value* is an attribute or a run of text. A *field* is an attribute, or all the text in an element that has
a value of its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from lxml import etree

from treegraft.models.grammar.symbols import attribute_symbol, text_symbol
from treegraft.models.kernel import Array, kernel, tight
from treegraft.models.page.characters import chars_of, is_blank, text_of
from treegraft.models.result import Field
from treegraft.models.writing.document import Written
from treegraft.models.writing.nodes.paths import Paths
from treegraft.models.writing.nodes.tree import NONE, TEXT_ITEM, Tree
from treegraft.models.writing.tree import Value

PARSER = etree.XMLParser(huge_tree=True, collect_ids=False, resolve_entities=False)
_ESCAPED = dict(zip('&<>\r"\n\t', ("&amp;", "&lt;", "&gt;", "&#13;", "&quot;", "&#10;", "&#9;"), strict=True))
_N_IN_TEXT, _LONGEST_ESCAPE = 4, 6
_ESCAPES = chars_of("".join(each.ljust(_LONGEST_ESCAPE, "\0") for each in _ESCAPED.values())).copy()
_ESCAPE_OF = np.array([[*_ESCAPED, chr(char)].index(chr(char)) for char in range(64)])
_N_ESCAPES = len(_ESCAPED)
_SPACE, _NEWLINE, _SLASH, _GREATER = map(ord, " \n/>")
VISIT = np.dtype([(name, "i8") for name in ("item", "path", "indent", "is_end")])
"""A tag, an attribute or a text. `indent` is that of the line that it begins, or NONE."""
STEP = np.dtype([(name, "i8") for name in ("outer", "symbol", "inner", "other")])
"""A path, with the first that goes on from it, and the next beside it. Path 0's `other` counts them."""
VALUE = np.dtype([(name, "i8") for name in ("item", "path", "arc", "field")])
FIELD = np.dtype([(name, "i8") for name in ("path", "low", "high")])


class Spelling(NamedTuple):
    """Tag 2p opens path p, and the next closes it. Each is in `chars` from its place in `edges` to a zero."""

    chars: Array
    edges: Array


@dataclass(frozen=True, eq=False)
class Printout(Sequence[Written]):
    """It is also the sequence of its values, which are made objects only once they are asked for.

    `names` are those of the attributes, whose symbols follow the elements'. `fields` index `plain`.
    """

    tree: Tree
    names: list[str]
    chars: Array
    xml: str
    plain: str
    paths: list[str]
    visits: Array
    values: Array
    fields: Array
    n_printed: int  # the characters of its texts, blanks aside

    @cached_property
    def root(self) -> etree._Element:
        return etree.fromstring(self.xml.encode(), PARSER)

    @cached_property
    def elements(self) -> list[int]:
        """Their items, in the XML's order."""
        items = self.visits["item"][self.visits["is_end"] == 0]
        symbols = self.tree.items["symbol"][items]
        return list(items[(symbols != TEXT_ITEM) & (symbols < len(self.tree.symbols))].tolist())

    def fields_with(self, confidences: Array) -> Iterator[Field]:
        """Each is as sure as its least sure value."""
        least, fields = np.ones(len(self.fields)), self.fields
        np.minimum.at(least, self.values["field"], confidences)
        paths = map(self.paths.__getitem__, fields["path"].tolist())
        texts = map(self.plain.__getitem__, map(slice, fields["low"].tolist(), fields["high"].tolist()))
        return map(tuple.__new__, repeat(Field), zip(repeat(0), paths, texts, least.tolist()))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, number: Any) -> Any:
        return self._written[number]

    @cached_property
    def _written(self) -> list[Written]:
        tree, written, made = self.tree, [], dict(zip(self.elements, self.root.iter(), strict=True))
        rows = tree.items[["symbol", "parent", "low", "high", "start", "end"]][self.values["item"]].tolist()
        for (_, path, arc, _), row in zip(self.values.tolist(), rows, strict=True):
            symbol, parent, low, high, start, end = row
            key, text = tree.key_of(parent), _decoded(self.chars[low:high])
            if symbol == TEXT_ITEM:
                key = text_symbol(key)
            else:
                key = attribute_symbol(key, self.names[symbol - len(tree.symbols)])
            value = Value(key, arc, start, end)
            written.append(Written(value, made[parent], 0, self.paths[path], text.strip()))
        return written


def print_tree(
    tree: Tree, attributes: Mapping[int, dict[str, str]], paths: Paths, holds_text: Array
) -> Printout:
    """`attributes` are by element and name, and become items of the tree."""
    names, n_ranks, n_linked = dict[str, int](), len(tree.symbols), tree.size
    if symbols := [
        names.setdefault(name, n_ranks + len(names)) for own in attributes.values() for name in own
    ]:
        tree.add(symbols, [value for own in attributes.values() for value in own.values()])
        tree.items["parent"][n_linked : tree.size] = [each for each, own in attributes.items() for _ in own]
    items = tree.items[: tree.size]
    chars = np.concatenate([tree.chars, chars_of("".join(tree.added))]) if tree.added else tree.chars
    visits, steps = _tour(items, n_linked, holds_text)
    own = paths.along(steps.tolist(), list(names))
    tags = chars_of("".join([f"{path.opening}\0{path.closing}\0" for path in own]))
    xml, plain, values, fields, n_printed = _print(items, chars, visits, tags, n_ranks)
    return Printout(
        tree,
        list(names),
        chars,
        _decoded(xml),
        _decoded(plain),
        [path.name for path in own],
        visits,
        values,
        fields,
        n_printed,
    )


def _decoded(chars: Array) -> str:
    return text_of(chars)


@kernel
def _tour(items: Array, n_linked: int, holds_text: Array) -> tuple[Array, Array]:
    """The visits in the XML's order, and the STEP of each path but the empty one.

    The items from `n_linked` on first go to the front of their parents. No line is begun amid text.
    """
    for at in range(len(items) - 1, n_linked - 1, -1):
        items[at].next, items[items[at].parent].child = items[items[at].parent].child, at
    visits: Array = np.empty(2 * len(items), VISIT)
    steps: Array = np.zeros(len(items), STEP)
    at, is_end, size, path, depth, n_mixed = items[0].child, False, 0, 0, 0, 0
    while at:
        item, visit, size = items[at], visits[size], size + 1
        is_element, depth = 0 <= item.symbol < len(holds_text), depth - is_end
        visit.item, visit.is_end = at, is_end
        visit.path = path if is_end or item.symbol == TEXT_ITEM else _path_to(steps, path, item.symbol)
        visit.indent = 2 * depth if is_element and not n_mixed and size > 1 else NONE
        if is_element and not is_end:
            path, depth, n_mixed = visit.path, depth + 1, n_mixed + holds_text[item.symbol]
            at, is_end = item.child or at, not item.child
        else:
            if is_end:
                path, n_mixed = steps[path].outer, n_mixed - holds_text[item.symbol]
            at, is_end = item.next or item.parent, not item.next
    return visits[:size], steps[1 : steps[0].other + 1]


@tight
def _path_to(steps: Array, outer: int, symbol: int) -> int:
    """Find or add the path that goes on from another."""
    path = steps[outer].inner
    while path and steps[path].symbol != symbol:
        path = steps[path].other
    if not path:
        path = steps[0].other = steps[0].other + 1
        steps[path].outer, steps[path].symbol, steps[path].other = outer, symbol, steps[outer].inner
        steps[outer].inner = path
    return int(path)


@kernel
def _print(
    items: Array, chars: Array, visits: Array, tags: Array, n_ranks: int
) -> tuple[Array, Array, Array, Array, int]:
    """The XML; its texts and then its attributes, unescaped; its values and fields; and `n_printed`.

    `tags` has the opening and the closing of each path, with a zero after each.
    """
    spelling, n_tags = Spelling(tags, np.zeros(len(tags) + 1, np.int64)), 0
    for at in range(len(tags)):
        if not tags[at]:
            spelling.edges[n_tags + 1], n_tags = at + 1, n_tags + 1
    room, n_texts, n_plain = 0, 0, 0
    for visit in visits:
        item = items[visit.item]
        room += spelling.edges[2 * visit.path + 2] - spelling.edges[2 * visit.path] + visit.indent + 3
        n_plain += item.high - item.low
        n_texts += (item.high - item.low) * (item.symbol == TEXT_ITEM)
    xml, plain = np.empty(room + _LONGEST_ESCAPE * n_plain, np.uint32), np.empty(n_plain, np.uint32)
    values: Array = np.empty(len(items), VALUE)
    fields: Array = np.empty(len(items), FIELD)
    lows, field_of = np.empty(len(items), np.int64), np.full(len(items), NONE)
    size, in_texts, in_attributes, n_values, n_fields, n_printed, in_tag = 0, 0, n_texts, 0, 0, 0, False
    for visit in visits:
        item, tag, owner = items[visit.item], 2 * visit.path, NONE
        if item.symbol >= n_ranks:
            size = _escape(xml, _spell(xml, size, spelling, tag), chars[item.low : item.high], _N_ESCAPES)
            size, owner, lows[visit.item] = _spell(xml, size, spelling, tag + 1), visit.item, in_attributes
            _copy(plain, in_attributes, chars[item.low : item.high])
            in_attributes += item.high - item.low
        elif in_tag and visit.is_end:
            xml[size], xml[size + 1], size, in_tag = _SLASH, _GREATER, size + 2, False
        else:
            if in_tag:
                xml[size], size = _GREATER, size + 1
            for column in range(visit.indent + 1):
                xml[size], size = _SPACE if column else _NEWLINE, size + 1
            in_tag = item.symbol != TEXT_ITEM and not visit.is_end
            if item.symbol == TEXT_ITEM:
                size = _escape(xml, size, chars[item.low : item.high], _N_IN_TEXT)
                n_own = _copy(plain, in_texts, chars[item.low : item.high])
                in_texts, n_printed = in_texts + item.high - item.low, n_printed + n_own
                owner = item.parent if n_own else NONE
            else:
                size, lows[visit.item] = _spell(xml, size, spelling, tag + visit.is_end), in_texts
        if visit.is_end and field_of[visit.item] != NONE:
            fields[field_of[visit.item]].high = in_texts
        if owner != NONE:
            if field_of[owner] == NONE:
                field, field_of[owner], n_fields = fields[n_fields], n_fields, n_fields + 1
                field.path, field.low, field.high = visit.path, lows[owner], in_attributes
            value, n_values = values[n_values], n_values + 1
            value.item, value.path, value.field = visit.item, visit.path, field_of[owner]
            value.arc = item.arc if item.symbol == TEXT_ITEM else items[item.parent].arc
    return xml[:size], plain, values[:n_values], fields[:n_fields], n_printed


@tight
def _spell(xml: Array, size: int, spelling: Spelling, tag: int) -> int:
    for at in range(spelling.edges[tag], spelling.edges[tag + 1] - 1):
        xml[np.uint64(size)], size = spelling.chars[np.uint64(at)], size + 1
    return size


@tight
def _escape(xml: Array, size: int, text: Array, n_escapes: int) -> int:
    """Append a text, with the first so many of the escapes."""
    for char in text:
        escape = _ESCAPE_OF[min(char, len(_ESCAPE_OF) - 1)]
        if escape >= n_escapes:
            xml[np.uint64(size)], size = char, size + 1
        else:
            for at in range(escape * _LONGEST_ESCAPE, (escape + 1) * _LONGEST_ESCAPE):
                xml[size], size = _ESCAPES[at], size + (_ESCAPES[at] != 0)
    return size


@tight
def _copy(plain: Array, size: int, text: Array) -> int:
    """Returns how many of its characters are not blank."""
    n_printed = 0
    for at in range(len(text)):
        plain[np.uint64(size + at)] = text[at]
        n_printed += not is_blank(text[at])
    return n_printed
