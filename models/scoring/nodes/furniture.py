"""What HTML itself says is not a page's content: navigation, banners, permalinks and line numbers."""

import numpy as np

from treegraft.models.hashing import name_hash
from treegraft.models.kernel import Array
from treegraft.models.scoring.nodes.features import names_its_holder
from treegraft.models.scoring.nodes.keys import among, shape_key, text_key
from treegraft.models.scoring.nodes.markup import HEADING
from treegraft.models.scoring.nodes.moving import MARK
from treegraft.models.scoring.nodes.outline import Outline, climbed


def _tags(names: str) -> Array:
    return np.array(sorted(map(name_hash, names.split())))


def _words(names: str) -> Array:
    return np.array(sorted(map(text_key, names.split())))


_ALWAYS_TAGS, _EDGE_TAGS, _MAIN_TAGS = _tags("head nav select"), _tags("footer header"), _tags("main")
_TABLE_PARTS = _tags("td th thead tr")
_ALWAYS = _words(
    "navigation banner contentinfo navheader navfooter navbar breadcrumb breadcrumbs headerlink "
    "permalink skiplink lineno linenos linenumber footnoteback footnotebackref docbacklink backrefs"
)
_IF_LINKS = _words(
    "toc toctree toctreewrapper tableofcontents contents sectiontoc minitoc listoffigures listoftables "
    "listofexamples sidebar sphinxsidebar menu nav related pagination pager"
)
_MAIN, _NOTICES = _words("main"), _words("note tip hint important caution warning danger attention")
_EDGES, _TITLE = _words("header footer"), _words("title")
_REL, _ACCESS_KEY = name_hash("rel"), name_hash("accesskey")
_QUOTES = np.array(sorted(map(shape_key, "“”„‘’«»")))
_SIGNS = np.array(sorted(map(shape_key, "¶§#↩🔗")))


def is_furniture(outline: Outline) -> Array:
    """No node is that holds most of the page's prose, or most of a heading."""

    def has(words: Array) -> Array:
        return np.asarray(among(outline.word_keys, words).any(axis=1))

    tag, n_chars = outline.tag, outline.n_chars
    in_link = outline.is_text & outline.page.nodes["in_link"][outline.node]
    prose = outline.total(np.where(outline.is_text & ~in_link, n_chars, 0))
    is_main = (among(tag, _MAIN_TAGS) | has(_MAIN)) & (2 * prose > prose[0])
    is_outside = is_main.any() & ~outline.inside(is_main) & (outline.total(is_main) == 0)
    is_sectioned = outline.inside(among(tag, _tags("article section blockquote figure main")))
    is_heading = tag == HEADING
    has_heading = outline.total(is_heading | has(_TITLE)) > 0
    is_sign = (outline.of_node(outline.markup.links) > 0) & (n_chars <= 2) & among(outline.shape, _SIGNS)
    always = among(tag, _ALWAYS_TAGS) | has(_ALWAYS) | is_sign
    at_edge = among(tag, _EDGE_TAGS) & ~is_sectioned & ~has_heading
    is_early = outline.total(np.cumsum(is_heading) > 0) == 0
    is_early &= is_heading.any() & (4 * prose[outline.is_text & is_early].sum() < prose[0])
    turns_page = np.isin(outline.node, _page_turners(outline)) & ~outline.is_text
    is_named = has(_IF_LINKS) | has(_EDGES) & ~has_heading
    is_placed = (is_early | (2 * outline.total(turns_page * n_chars) > n_chars)) & (4 * prose < n_chars)
    of_links = (is_named & (2 * prose < n_chars) | is_placed) & outline.is_block & ~among(tag, _TABLE_PARTS)
    is_caption = names_its_holder(outline) & has(_NOTICES)[outline.classed]
    is_edge = (outline.before == 0) | (outline.after == 0)
    always |= outline.is_text & is_edge & among(outline.shape, _QUOTES) & has(_words("quote"))[outline.parent]
    block = climbed(outline.parent, ~outline.is_block)
    always &= outline.is_block | (tag[block] != HEADING) | (2 * n_chars <= n_chars[block]) | is_sign
    always |= _numbers_of_notes(outline)
    is_minor = (2 * prose <= prose[0]) | among(tag, _ALWAYS_TAGS) & ~(outline.total(is_main) > 0)
    found: Array = (always | at_edge | of_links | is_caption | (is_outside & ~has_heading)) & is_minor
    return found


def _page_turners(outline: Outline) -> list[int]:
    """The links to the next page, and their like."""
    return [
        node
        for node, own in outline.markup.attributes.items()
        if _ACCESS_KEY in own or own.get(_REL) in ("next", "prev", "previous", "up")
    ]


def _numbers_of_notes(outline: Outline) -> Array:
    """A footnote that stands at its mark needs neither its number nor its link back."""
    found, moved = np.zeros(len(outline), bool), np.flatnonzero(outline.rows["is_note"])
    links = outline.of_node(outline.markup.links)
    for note in moved.tolist():
        for row in range(note + 1, outline.stop[note]):
            if outline.n_chars[row] <= 7 and not outline.is_text[row]:
                text, is_first = outline.text_of(row), outline.next_text[row] == outline.next_text[note]
                is_marked_up = (
                    links[row] or outline.tag[row] == name_hash("sup") or "label" in outline.words_of(row)
                )
                found[row] = (is_first and is_marked_up and MARK.fullmatch(text)) or (
                    links[row] and text[:1] in "↩↑^"
                )
    return found
