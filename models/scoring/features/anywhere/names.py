"""Whether the page calls an arc by the words of its field, or by those of the field's rivals."""

from collections.abc import Iterator

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.page.tables import TEXT
from treegraft.models.page.tags import HREF
from treegraft.models.scoring.features.anywhere.offer import Anywhere, Column, Offer, steps
from treegraft.models.scoring.features.anywhere.standing import ranks
from treegraft.models.scoring.groups import total
from treegraft.models.scoring.properties import Property, has_class_word
from treegraft.models.values.readings import gist

LEVELS = 6


def columns(offer: Offer) -> Iterator[Column]:
    levels, captions = _nearness(offer, offer.properties)
    is_named = captions | (levels > 3)
    yield from ((Anywhere.NAMED_BY_CAPTION, each) for each in (is_named, captions))
    yield from steps(Anywhere.NAMED_BY_CLASS, levels, 0, 3, 4, 5)
    yield Anywhere.SAME_VALUE, total(offer.same_value, is_named) > 0
    yield from steps(Anywhere.ORDINAL, ranks(offer, is_named & (offer.first["kind"] == TEXT), -8), 0, 1, 2)
    levels, captions = _nearness(offer, [Property(words=each.rivals) for each in offer.properties])
    yield Anywhere.RIVAL, captions
    yield from steps(Anywhere.RIVAL, levels, 0, 3)
    yield from ((Anywhere.NAMED_BY_LINK, each) for each in _by_link(offer))


def _nearness(offer: Offer, properties: list[Property]) -> tuple[Array, Array]:
    """LEVELS where an arc's classes have one of its words, less 1 a level up; and if its caption has."""
    page, levels, captions = offer.page, np.zeros(len(offer.arcs), int), np.zeros(len(offer.arcs), bool)
    for terminal, known in enumerate(properties):
        own, has_word = np.flatnonzero(offer.terminals == terminal), has_class_word(page, known.words)
        nodes = offer.first["node"][own]
        for level in range(LEVELS, 0, -1):
            levels[own], nodes = np.maximum(levels[own], level * has_word[nodes]), page.nodes["parent"][nodes]
        captions[own] = [known.is_caption(page.source, at) for at in offer.first["start"][own].tolist()]
    return levels, captions


def _by_link(offer: Offer) -> Array:
    """Whether the link that an arc is has one of its field's words, and whether it has the arc's own."""
    page, named = offer.page, np.zeros((2, len(offer.arcs)), bool)
    slots = page.slots[page.slots["key"] == HREF][["node", "start", "end"]].tolist()
    links, parents = {node: slice(start, end) for node, start, end in slots}, page.nodes["parent"]
    for number in np.flatnonzero(page.nodes["in_link"][offer.holders]).tolist():
        node, words = offer.holders[number], offer.properties[offer.terminals[number]].words
        link = gist(page.source[links.get(node) or links.get(parents[node]) or slice(0)])
        named[:, number] = any(len(word) > 3 and word in link for word in words), offer.gists[number] in link
    return named
