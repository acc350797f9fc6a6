"""Estimate, before parsing, how deeply a page nests.

The HTML parser is quadratic in nesting, and it reopens every unclosed formatting element in each new
block, so a limit checked after parsing would come too late.
"""

import numpy as np

from treegraft.models.hashing import extend
from treegraft.models.kernel import Array, kernel, tight
from treegraft.models.page import tags
from treegraft.models.page.limits import MAX_NESTING, MAX_NODES

LESS, GREATER, SLASH, BANG, DASH, BLANK = b"<>/!- "
MAX_SEARCH = 500_000_000  # the parser may search all open elements at every tag
MAX_TWINS = 3  # it remembers no more identical formatting elements than this


@kernel
def nests_too_deeply(html: Array) -> bool:
    """Follow the parser's open elements and unclosed formatting elements roughly, in UTF-8 bytes."""
    opened = np.empty((MAX_NESTING + 1, 2), np.int64)  # tag; formatting elements open before it
    unclosed = np.empty((MAX_NESTING + 1, 2), np.int64)  # tag; hash of the whole start tag
    depth = n_unclosed = searched = reopened = at = 0
    while True:
        at, name, closing, whole = _next_tag(html, at)
        if name == 0:
            return False
        flags = tags.flags_of(name)
        if flags & tags.FORMATTING:
            n_unclosed = _note_formatting(unclosed, n_unclosed, name, whole, closing)
        elif flags & tags.TABLE_PART or (closing and name == tags.TABLE):
            table = _innermost(opened, depth, tags.TABLE)
            if table >= 0:
                depth = table if name == tags.TABLE else table + 1
                n_unclosed = min(n_unclosed, opened[table, 1])
        elif closing:
            match = _innermost(opened, depth, name)
            depth = match if match >= 0 else depth
        elif not flags & (tags.VOID | tags.ENDS_ITSELF | tags.RAW):
            opened[depth, 0], opened[depth, 1] = name, n_unclosed
            depth += 1
        searched += depth + n_unclosed
        reopened += n_unclosed if flags & tags.BLOCK else 0
        if depth + n_unclosed > MAX_NESTING or searched > MAX_SEARCH or reopened > MAX_NODES:
            return True


@tight
def _note_formatting(unclosed: Array, n_unclosed: int, name: int, whole: int, closing: bool) -> int:
    if closing:
        match = _innermost(unclosed, n_unclosed, name)
        if match < 0:
            return n_unclosed
        unclosed[match, 0], unclosed[match, 1] = unclosed[n_unclosed - 1, 0], unclosed[n_unclosed - 1, 1]
        return n_unclosed - 1
    twins = 0
    for other in range(n_unclosed):
        twins += unclosed[other, 1] == whole
    unclosed[n_unclosed, 0], unclosed[n_unclosed, 1] = name, whole
    return n_unclosed + (twins < MAX_TWINS)


@tight
def _innermost(stack: Array, size: int, name: int) -> int:
    size -= 1
    while size >= 0 and stack[size, 0] != name:
        size -= 1
    return size


@tight
def _next_tag(html: Array, at: int) -> tuple[int, int, bool, int]:
    """Where the next tag ends, its name (0 if none is left), whether it is an end tag, and its hash."""
    size = len(html)
    while at < size - 3:
        at += 1
        if html[at - 1] != LESS:
            continue
        if html[at] == BANG and html[at + 1] == DASH and html[at + 2] == DASH:
            while at < size and not (html[at] == GREATER and html[at - 1] == DASH and html[at - 2] == DASH):
                at += 1
            continue
        closing = html[at] == SLASH
        at, name = _name(html, at + closing)
        if name == 0:
            continue
        whole, flags = name, tags.flags_of(name)
        while flags & tags.FORMATTING and at < size and html[at] != GREATER:
            whole = extend(whole, html[at])
            at += 1
        if flags & tags.RAW and not closing:
            while at < size - 2 and not (
                html[at] == LESS and html[at + 1] == SLASH and _name(html, at + 2)[1] == name
            ):
                at += 1
        return at, name, closing, whole
    return at, 0, False, 0


@tight
def _name(html: Array, at: int) -> tuple[int, int]:
    name = 0
    if at < len(html) and 97 <= html[at] | 32 <= 122:
        while at < len(html) and html[at] > BLANK and html[at] not in (LESS, GREATER, SLASH):
            name = extend(name, html[at] | 32)
            at += 1
    return at, name
