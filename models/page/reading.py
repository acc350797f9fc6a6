"""Decode and parse a page, within the limits."""

import html as entities
from dataclasses import replace

import numpy as np
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from treegraft.models.errors import OverLimit, Unreadable
from treegraft.models.kernel import Array, tight
from treegraft.models.page import tags
from treegraft.models.page.cells import lay_out_cells
from treegraft.models.page.data import embed
from treegraft.models.page.limits import MAX_BYTES, MAX_LEAVES, MAX_NODES
from treegraft.models.page.links import resolve_link
from treegraft.models.page.parsing import parse, plain_html
from treegraft.models.page.scanning import CURSOR, EQUALS, LESS, MAX_CLASS_WORDS, scan
from treegraft.models.page.tables import ATTRIBUTE, NODE, SLOT, TEXT, Page

NOT_SHOWN = ["script", "style", "svg", "template", "iframe", "noembed", "noframes"]
CONTROLS = bytes([*range(9), *range(14, 27), *range(28, 32)])


def read_page(
    html: bytes | str,
    url: str | None = None,
    content_type: str | None = None,
    paths: tuple[int, ...] = (),
    *,
    truncated: bool = False,
) -> Page:
    """Parse a page as a browser would, with its data at some paths. Raises `OverLimit` or `Unreadable`."""
    if len(html) > MAX_BYTES:
        raise OverLimit(f"the page is larger than {MAX_BYTES:,} bytes")
    text = html if isinstance(html, str) else html_to_unicode(content_type, html, url=url)[1]
    data = text.encode(errors="replace")
    if not data or data.isspace():
        raise Unreadable("the page is empty")
    opening = data[:2048]
    if len(opening.translate(None, CONTROLS)) < 0.97 * len(opening):
        raise Unreadable("the page is binary data, not HTML")
    if len(data) > 2 * MAX_NODES and data.count(b"<") > 2 * MAX_NODES:
        raise OverLimit(f"the page has more than {MAX_NODES:,} elements")
    data, stops_short = plain_html(data, content_type)
    return _parsed(data, url, paths, truncated or stops_short)


def revealed(page: Page, wanted: int, paths: tuple[int, ...] | None = None) -> Page:
    """The page with the wanted `marks.UNSEEN`, and the data at some paths. Raises `OverLimit`."""
    if paths is not None and paths != page.data:
        page = _parsed(page.html, page.url, paths, page.truncated)
    if not page.left_out & wanted:
        return page
    return replace(
        _tabulate(page.markup, page.url, wanted),
        html=page.html,
        url=page.url,
        data=page.data,
        truncated=page.truncated,
    )


def _parsed(html: bytes, url: str | None, paths: tuple[int, ...], truncated: bool) -> Page:
    tree = parse(html)
    if paths:
        embed(tree, url, paths)
    markup = np.frombuffer(_normal_markup(tree).encode("utf-32-le"), np.uint32)
    return replace(_tabulate(markup, url, wanted=0), html=html, url=url, data=paths, truncated=truncated)


def _normal_markup(tree: LexborHTMLParser) -> str:
    """The parsed tree, serialised, without any element whose text is serialised unescaped."""
    tree.strip_tags(NOT_SHOWN, recursive=True)
    for tag in ("xmp", "plaintext"):
        for node in reversed(tree.tags(tag)):
            listing = tree.create_node("pre")
            listing.inner_html = entities.escape(node.text())
            node.replace_with(listing)
    return (tree.root and tree.root.html) or ""


def _tabulate(markup: Array, url: str | None, wanted: int) -> Page:
    n_tags, n_attributes = np.count_nonzero(markup == LESS), np.count_nonzero(markup == EQUALS)
    if n_tags > 2 * MAX_NODES:
        raise OverLimit(f"the page has more than {MAX_NODES:,} elements")
    cursors, nodes = np.zeros(n_tags + 1, CURSOR), np.zeros(n_tags + 2, NODE)
    cursors[0]["wanted"] = wanted
    slots, words = np.empty(2 * n_tags + n_attributes + 1, SLOT), np.empty(MAX_CLASS_WORDS * n_tags, np.int64)
    text, values = np.empty_like(markup), np.empty_like(markup)
    scan(markup, cursors, nodes, slots, words, text, values)

    used = cursors[0]
    if used["n_leaves"] > MAX_LEAVES:
        raise OverLimit(f"the page has more than {MAX_LEAVES:,} leaves")
    n_chars, nodes, slots = int(used["n_chars"]), nodes[: used["n_nodes"]], slots[: used["n_slots"]]
    text[n_chars] = ord("\n")
    chars = np.concatenate([text[: n_chars + 1], values[: used["n_value_chars"]]])
    start, end = _settle(slots, nodes, n_chars + 1)
    source = chars.tobytes().decode("utf-32-le")
    leaves = slots.compress(slots["kind"] == TEXT)
    lay_out_cells(nodes)
    base_url = (end > start and resolve_link(source[start:end], url)) or url
    return Page(source, n_chars, chars, nodes, slots, leaves, words, base_url, markup, int(used["left_out"]))


@tight
def _settle(slots: Array, nodes: Array, shift: int) -> tuple[int, int]:
    """Make the attributes index the whole source. Returns the range of the page's base URL, if it has one."""
    start = end = 0
    for slot in slots:
        if slot.kind == ATTRIBUTE:
            slot.start, slot.end = slot.start + shift, slot.end + shift
            if slot.key == tags.HREF and nodes[slot.node].tag == tags.BASE and not end:
                start, end = slot.start, slot.end
    return start, end
