"""Fill a page's tables from the parser's own serialisation of its tree.

Walking the tree from Python would cost more than all the rest of annotation. The serialisation is
regular (tags balanced, values in double quotes, five entities), so one compiled pass reads it.
"""

import re

import numpy as np

from treegraft.models.hashing import extend, mix, mix3, name_hash
from treegraft.models.kernel import Array, Record, tight
from treegraft.models.page import marks, tags
from treegraft.models.page.characters import is_blank, is_dropped
from treegraft.models.page.tables import ATTRIBUTE, BLOCK_BREAK, EMPTY, LINE_BREAK, SPACE, TEXT, TOUCHING

LESS, GREATER, SLASH, BANG, QUERY, DASH, BLANK, EQUALS, QUOTE, AMPERSAND, NEWLINE = b'<>/!?- ="&\n'
MAX_CLASS_WORDS = 8
STEM = 6

CURSOR = np.dtype(
    [(name, "i8") for name in ("at", "node", "gap", "n_nodes", "n_slots", "n_leaves", "n_words")]
    + [(name, "i8") for name in ("n_chars", "n_value_chars", "wanted", "left_out")]
)
"""`wanted` has the `marks.UNSEEN` that are to be read, and `left_out` those that were not."""
MAX_SPAN = 10_000


def name_stem(name: str) -> int:
    """The hash that the last word of an element's name would have in `Page.class_words`."""
    words = re.findall(r"[A-Z]*[^\W\dA-Z_]+|[A-Z]+", name.rpartition("/")[2]) or [name]
    return name_hash(words[-1].lower()[:STEM])


@tight
def scan(
    markup: Array, cursors: Array, nodes: Array, slots: Array, words: Array, text: Array, values: Array
) -> None:
    """Read `markup` into the arrays. Attribute slots index `values`; the others index `text`.

    The first of the `cursors` is the one in use. The others are where it was before each open element.
    """
    cursor = cursors[0]
    cursor.n_nodes, cursor.gap = 1, BLOCK_BREAK
    while cursor.at < len(markup):
        if markup[cursor.at] != LESS:
            _read_text(markup, cursor, nodes, slots, text)
        elif markup[cursor.at + 1] in (BANG, QUERY):
            _pass_comment(markup, cursor)
        elif markup[cursor.at + 1] == SLASH:
            cursor.at += 2
            if _read_name(markup, cursor, GREATER) == nodes[cursor.node].tag:
                _close(markup, cursors, nodes, slots, words, text)
            cursor.at += 1
        else:
            before = cursors[nodes[cursor.node].depth + 1]
            _copy_sizes(cursor, before)
            before.at, before.node = cursor.at, nodes[cursor.node].last_child
            cursor.at += 1
            flags = _open(cursor, nodes, _read_name(markup, cursor, GREATER))
            while markup[cursor.at] == BLANK:
                _read_attribute(markup, cursor, nodes, slots, words, values)
            cursor.at += 1
            node = nodes[cursor.node]
            node.class_path = mix3(nodes[node.parent].class_path, node.tag, node.classes)
            if node.tag == tags.IMG:
                _load_image(cursor, slots[before.n_slots : cursor.n_slots])
            if flags & tags.VOID:
                _close(markup, cursors, nodes, slots, words, text)
    nodes[0].end_leaf = cursor.n_leaves
    for node in nodes[: cursor.n_nodes]:
        node.marks |= nodes[node.parent].marks


@tight
def _open(cursor: Record, nodes: Array, tag: int) -> int:
    parent, node, flags = nodes[cursor.node], nodes[cursor.n_nodes], tags.flags_of(tag)
    node.tag, node.parent, node.depth = tag, cursor.node, parent.depth + 1
    node.path = mix(parent.path, tag)
    node.block = cursor.n_nodes if flags & tags.BLOCK else parent.block
    node.position, node.before = parent.n_children, nodes[parent.last_child].tag
    node.first_leaf = cursor.n_leaves
    node.first_word = node.end_word = cursor.n_words
    node.heading = (flags >> tags.HEADING_SHIFT) or parent.heading
    node.in_link, node.marks, node.role = (
        parent.in_link,
        marks.of_tag(tag),
        tags.role_in(flags),
    )
    node.preformatted = parent.preformatted or flags & tags.PREFORMATTED != 0
    parent.n_children += 1
    parent.last_child = cursor.node = cursor.n_nodes
    cursor.n_nodes += 1
    if flags & tags.BLOCK:
        cursor.gap = BLOCK_BREAK
    elif tag == tags.BR:
        cursor.gap = max(cursor.gap, LINE_BREAK)
    return flags


@tight
def _close(markup: Array, cursors: Array, nodes: Array, slots: Array, words: Array, text: Array) -> None:
    """A hidden element that is most of the page only waits for a script to show it, and so it stays."""
    cursor = cursors[0]
    node = nodes[cursor.node]
    before, parent = cursors[node.depth], node.parent
    unseen = node.marks & ~cursor.wanted & (marks.HIDDEN | marks.RUBY)
    if unseen and 2 * (cursor.at - before.at) < len(markup):
        cursor.left_out |= unseen
        for number in range(cursor.node, cursor.n_nodes):
            nodes[number] = nodes[-1]
        nodes[parent].n_children, nodes[parent].last_child = nodes[parent].n_children - 1, before.node
        _copy_sizes(before, cursor)
    else:
        node.end_leaf = cursor.n_leaves
        if node.first_leaf == node.end_leaf:
            _add_slot(cursor, slots, EMPTY, ~node.tag, cursor.n_chars, cursor.n_chars)
        own_words, own_text = words[node.first_word : node.end_word], text[before.n_chars : cursor.n_chars]
        node.marks |= marks.of_class_words(own_words, own_text)
        if node.block == cursor.node:
            cursor.gap = BLOCK_BREAK
    cursor.node = parent


@tight
def _copy_sizes(source: Record, target: Record) -> None:
    target.n_nodes, target.n_slots, target.n_leaves = source.n_nodes, source.n_slots, source.n_leaves
    target.n_words, target.n_chars = source.n_words, source.n_chars
    target.n_value_chars, target.gap = source.n_value_chars, source.gap


@tight
def _add_slot(cursor: Record, slots: Array, kind: int, key: int, start: int, end: int) -> None:
    slot = slots[cursor.n_slots]
    slot.kind, slot.key, slot.start, slot.end = kind, key, start, end
    slot.node, slot.leaf, slot.gap = cursor.node, cursor.n_leaves, cursor.gap
    cursor.n_slots += 1


@tight
def _read_text(markup: Array, cursor: Record, nodes: Array, slots: Array, text: Array) -> None:
    """Add a text node to `text` as a browser shows it, and to `slots` unless it is blank."""
    preformatted = nodes[cursor.node].preformatted
    at, size, gap = cursor.at, cursor.n_chars, cursor.gap
    start = end = -1
    while at < len(markup) and markup[at] != LESS:
        at, char = _read_char(markup, at)
        blank = is_blank(char)
        if blank and not preformatted:
            gap = max(gap, SPACE)
        elif not is_dropped(char):
            if gap != TOUCHING and size > 0:
                text[size] = BLANK if gap == SPACE else NEWLINE
                size += 1
            if start < 0:
                cursor.gap = max(cursor.gap, gap, SPACE if blank else TOUCHING)
            text[size] = BLANK if char == 0xA0 else char
            if not blank:
                start, end = size if start < 0 else start, size + 1
            size, gap = size + 1, TOUCHING
    if start >= 0:
        _add_slot(cursor, slots, TEXT, 0, start, end)
        cursor.n_leaves += 1
    cursor.at, cursor.n_chars, cursor.gap = at, size, gap


@tight
def _read_attribute(
    markup: Array, cursor: Record, nodes: Array, slots: Array, words: Array, values: Array
) -> None:
    cursor.at += 1
    name = _read_name(markup, cursor, EQUALS)
    at, start = cursor.at + 2, cursor.n_value_chars
    size = start
    while markup[at] != QUOTE:
        at, size = _copy_plain(markup, at, values, size)
        if markup[at] == QUOTE:
            break
        at, char = _read_char(markup, at)
        if not is_dropped(char) and (size > start or not is_blank(char)):
            values[size] = char
            size += 1
    while size > start and is_blank(values[size - 1]):
        size -= 1
    values[size] = NEWLINE
    cursor.at, cursor.n_value_chars = at + 1, size + 1
    if size > start:
        _add_slot(cursor, slots, ATTRIBUTE, name, start, size)
    _describe(cursor, nodes[cursor.node], words, name, values[start : size + 1])


@tight
def _copy_plain(markup: Array, at: int, values: Array, size: int) -> tuple[int, int]:
    """Copy a run of ASCII that needs no thought, as most of a URL is. Unsigned indexes compile to less."""
    source, target = np.uint64(at), np.uint64(size)
    while AMPERSAND < markup[source] < 0x7F:
        values[target] = markup[source]
        source, target = source + np.uint64(1), target + np.uint64(1)
    return int(np.int64(source)), int(np.int64(target))


@tight
def _describe(cursor: Record, node: Record, words: Array, name: int, value: Array) -> None:
    """Note on the node what one attribute says about it."""
    node.marks |= marks.of_attribute(name, value)
    if name in (tags.CLASS, tags.ITEMPROP):
        node.classes ^= _read_words(cursor, node, words, value)
    elif name == tags.ID:
        node.identity = _read_words(cursor, node, words, value)
    else:
        node.in_link |= name == tags.HREF
        _describe_cell(node, name, value[:-1])
        if tags.flags_of(name) & tags.PRESENTATIONAL:
            for char in value:
                name = extend(name, char | 32)
        node.style ^= mix(name, 0)


@tight
def _describe_cell(node: Record, name: int, value: Array) -> None:
    if name in (tags.COLSPAN, tags.ROWSPAN, tags.ROLE):
        span = word = 0
        for char in value:
            span = min(10 * span + char - ord("0"), MAX_SPAN) if ord("0") <= char <= ord("9") else span
            word = extend(word, char | 32)
        if name == tags.COLSPAN:
            node.colspan = span
        elif name == tags.ROWSPAN:
            node.rowspan = span
        else:
            node.role = node.role or tags.role_in(tags.flags_of(word))


@tight
def _load_image(cursor: Record, attributes: Array) -> None:
    """Make a lazy image's real address its `src`, as its script would."""
    real = len(attributes) - 1
    while real >= 0 and not tags.flags_of(attributes[real].key) & tags.LAZY:
        real -= 1
    if real >= 0 and not cursor.wanted & marks.PLACEHOLDER:
        for attribute in attributes:
            if attribute.key == tags.SRC:
                attribute.key = mix(tags.SRC, marks.PLACEHOLDER)
        attributes[real].key = tags.SRC
        cursor.left_out |= marks.PLACEHOLDER


@tight
def _read_words(cursor: Record, node: Record, words: Array, value: Array) -> int:
    """Split names such as `shop-cardTitle2` into words, each cut to a stem, and hash them all."""
    whole = word = length = 0
    after_lower = False
    for char in value:
        lower, upper = 97 <= char <= 122 or char > 127, 65 <= char <= 90
        if length and not (lower or (upper and not after_lower)):
            if length > 1 and node.end_word - node.first_word < MAX_CLASS_WORDS:
                words[cursor.n_words] = word
                node.end_word = cursor.n_words = cursor.n_words + 1
            word = length = 0
        if lower or upper:
            whole = extend(whole, char | 32)
            word = extend(word, char | 32) if length < STEM else word
            length += 1
        after_lower = lower
    return whole


@tight
def _read_name(markup: Array, cursor: Record, stop: int) -> int:
    at = cursor.at + 1
    name = extend(0, markup[at - 1])
    while markup[at] != stop and markup[at] != BLANK:
        name = extend(name, markup[at])
        at += 1
    cursor.at = at
    return name


@tight
def _read_char(markup: Array, at: int) -> tuple[int, int]:
    """The position after the character at `at`, and the character, with its entity undone."""
    if markup[at] != AMPERSAND:
        return at + 1, int(markup[at])
    initial = markup[at + 1]
    if initial == ord("a"):
        return at + 5, AMPERSAND
    if initial in (ord("l"), ord("g")):
        return at + 4, LESS if initial == ord("l") else GREATER
    return at + 6, QUOTE if initial == ord("q") else 0xA0


@tight
def _pass_comment(markup: Array, cursor: Record) -> None:
    at, is_comment = cursor.at + 2, markup[cursor.at + 1] == BANG
    at += 4 * is_comment
    while markup[at] != GREATER or (is_comment and not markup[at - 1] == markup[at - 2] == DASH):
        at += 1
    cursor.at = at + 1
