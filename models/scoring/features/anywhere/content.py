"""The main content against boilerplate: the element whose children have most prose and likely values."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from treegraft.models.kernel import Array, kernel
from treegraft.models.scoring.company import numbered
from treegraft.models.scoring.features.anywhere.offer import Anywhere, Column, Offer, steps, sums_above
from treegraft.models.scoring.groups import total
from treegraft.models.scoring.lexicon import Lexicon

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
    above = [offer.blocks, wider[offer.blocks], wider[wider[offer.blocks]]]
    yield from _boilerplate(offer, holds_main)

    side = 2 + (offer.first["leaf"] >= main["end_leaf"]) - (offer.last["leaf"] < main["first_leaf"])
    depth = 1 + sum(~holds_main[each] for each in above) + 4 * (side != 2)
    fills = lengths >= _within(nodes.take(offer.blocks), offer.observed.context.totals["length"])
    yield from ((Anywhere.MAIN_CONTENT, each) for each in (side, depth))
    yield Anywhere.MAIN_CONTENT, 8 * side + np.searchsorted((15, 40, 80, 160), lengths) + 100 * fills
    yield from ((Anywhere.MARKUP, nodes["tag"][offer.blocks] + each) for each in (side, depth))

    prose_before = np.append(0, np.cumsum(unlinked * (prose[blocks] > 0)))
    with_prose = np.flatnonzero(prose)
    both = np.append(offer.blocks, with_prose), np.append(np.zeros(len(lengths)), prose[with_prose])
    alike = [
        total(numbered(nodes[look][both[0]]), both[1])[: len(lengths)] for look in ("class_path", "path")
    ]
    for amounts in (*alike, *(_within(nodes.take(each), prose_before) for each in above[1:])):
        yield from steps(Anywhere.PROSE, amounts / max(prose_before[-1], 1), 0.02, 0.1, 0.3, 0.6)
    totals, block = offer.observed.context.totals, nodes.take(offer.blocks)
    yield from steps(
        Anywhere.LINKS,
        _within(block, totals["linked"]) / _within(block, totals["length"]).clip(1),
        0.1,
        0.5,
        0.9,
    )


def _boilerplate(offer: Offer, holds_main: Array) -> Iterator[Column]:
    """What holds the main content is no boilerplate, whatever it is called."""
    page, (classes, tags) = offer.page, _lexicons()
    marked = np.hstack([classes.in_classes(page), tags.in_tags(page)])
    inside = sums_above(page.nodes["parent"], marked & ~holds_main[:, None])[offer.holders] > 0
    yield from ((Anywhere.BOILERPLATE, column) for column in inside.T)
    yield Anywhere.BOILERPLATE, inside[:, : -len(_OTHERS)].sum(axis=1) > 0


@cache
def _lexicons() -> list[Lexicon]:
    return [Lexicon([words.split() for words in lists]) for lists in (_BOILERPLATE, _MARGINS + _OTHERS)]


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
