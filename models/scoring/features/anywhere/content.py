"""The main content against boilerplate: the element whose children have most prose and likely values."""

from collections.abc import Iterator

import numpy as np

from treegraft.models.hashing import name_hash
from treegraft.models.kernel import Array, kernel
from treegraft.models.scoring.company import numbered
from treegraft.models.scoring.features.anywhere.offer import Anywhere, Column, Offer, steps, sums_above
from treegraft.models.scoring.groups import total
from treegraft.models.scoring.properties import has_class_word

LEAST_PROSE = 50
"""So many characters outside links make a block prose."""
_BOILERPLATE = (
    "comment comments disqus respond reply",
    "related recommended more popular trending teaser promo similar carousel slider next",
    "share social follow newsletter subscribe signup",
    "sidebar aside widget rail",
    "footer copyright legal disclaimer cookie consent",
    "nav navbar menu breadcrumb header tags meta",
    "caption credit figure image photo gallery video",
    "ad ads advert advertisement sponsor banner",
    "author bio byline",
    "modal popup overlay",
)
_MARGINS = ("nav", "aside", "footer", "header", "form button label select")
_OTHERS = ("figure", "article", "main", "blockquote", "table", "ul ol")


def columns(offer: Offer) -> Iterator[Column]:
    nodes, leaves, wider = offer.page.nodes, offer.page.leaves, _wider(offer.page.nodes)
    blocks, lengths = nodes["block"][leaves["node"]], offer.last["end"] - offer.first["start"]
    unlinked = (leaves["end"] - leaves["start"]) * ~nodes["in_link"][leaves["node"]]
    prose = np.bincount(blocks, unlinked, len(nodes))
    prose *= prose >= LEAST_PROSE
    own = 0.3 * prose + np.bincount(offer.blocks[offer.likely], lengths[offer.likely], len(nodes))
    of_children = np.bincount(wider, own, len(nodes))
    main = nodes[(0.9 * own + of_children + 0.5 * np.bincount(wider, of_children, len(nodes))).argmax()]
    holds_main = (nodes["first_leaf"] <= main["first_leaf"]) & (nodes["end_leaf"] >= main["end_leaf"])
    above = [offer.blocks, wider[offer.blocks], wider[wider[offer.blocks]], wider[wider[wider[offer.blocks]]]]
    yield from _boilerplate(offer, holds_main)

    side = 2 + (offer.first["leaf"] >= main["end_leaf"]) - (offer.last["leaf"] < main["first_leaf"])
    depth = 1 + sum(~holds_main[each] for each in above[:3]) + 4 * (side != 2)
    fills = lengths >= _within(nodes[offer.blocks], offer.observed.context.totals["length"])
    yield from ((Anywhere.MAIN_CONTENT, each) for each in (side, depth))
    yield Anywhere.MAIN_CONTENT, 8 * side + np.searchsorted((15, 40, 80, 160), lengths) + 100 * fills
    yield from ((Anywhere.MARKUP, nodes["tag"][offer.blocks] + each) for each in (side, depth))

    prose_before = np.append(0, np.cumsum(unlinked * (prose[blocks] > 0)))
    alike = [total(numbered(nodes[look].copy()), prose)[offer.blocks] for look in ("class_path", "path")]
    for amounts in (*alike, *(_within(nodes[each], prose_before) for each in above[1:3])):
        yield from steps(Anywhere.PROSE, amounts / max(prose_before[-1], 1), 0.02, 0.1, 0.3, 0.6)
    yield from _around(offer, [nodes[each] for each in above], lengths)


def _boilerplate(offer: Offer, holds_main: Array) -> Iterator[Column]:
    """What holds the main content is no boilerplate, whatever it is called."""
    page = offer.page
    marked = [has_class_word(page, words.split()) for words in _BOILERPLATE]
    marked += [np.isin(page.nodes["tag"], list(map(name_hash, tags.split()))) for tags in _MARGINS + _OTHERS]
    inside = (
        sums_above(page.nodes["parent"], np.column_stack(marked) & ~holds_main[:, None])[offer.holders] > 0
    )
    yield from ((Anywhere.BOILERPLATE, column) for column in inside.T)
    yield Anywhere.BOILERPLATE, inside[:, : -len(_OTHERS)].sum(axis=1) > 0


def _around(offer: Offer, above: list[Array], lengths: Array) -> Iterator[Column]:
    """How much of the elements above an arc is links, and how much is likely to be values like it."""
    totals, own, likely = offer.observed.context.totals, offer.terminals, offer.likely
    sizes = [np.maximum(_within(nodes, totals["length"]), 1) for nodes in above]
    for nodes, size in zip(above[:2], sizes, strict=False):
        yield from steps(Anywhere.LINKS, _within(nodes, totals["linked"]) / size, 0.1, 0.5, 0.9)
    before = np.zeros((len(offer.properties), offer.page.n_leaves + 2))
    np.add.at(before, (own[likely], offer.first["leaf"][likely] + 1), lengths[likely])
    before = before.cumsum(axis=1)
    on_page = np.maximum(before[own, -1], 1)
    shares = [before[own, offer.first["leaf"]] / on_page, 1 - before[own, offer.last["leaf"] + 1] / on_page]
    for nodes, size in zip(above[1:], sizes[1:], strict=True):
        held = before[own, nodes["end_leaf"]] - before[own, nodes["first_leaf"]]
        shares += held / size, held / on_page
    for each in shares:
        yield from steps(Anywhere.LIKELY_AROUND, each, 0.05, 0.25, 0.5, 0.8)


def _within(nodes: Array, before: Array) -> Array:
    """Of a running total by leaf, what lies in each node."""
    sums: Array = before[nodes["end_leaf"]] - before[nodes["first_leaf"]]
    return sums


@kernel
def _wider(nodes: Array) -> Array:
    """Each node's nearest ancestor with more leaves, so that mere wrappers count for nothing."""
    wider = np.zeros(len(nodes), np.int64)
    for number, node in enumerate(nodes):
        parent = nodes[node.parent]
        is_same = parent.end_leaf - parent.first_leaf == node.end_leaf - node.first_leaf
        wider[number] = wider[node.parent] if is_same else node.parent
    return wider
