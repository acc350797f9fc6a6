"""Whether the page calls an arc by the words of its field, or by those of the field's rivals."""

from collections.abc import Iterator

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.page.tables import TEXT
from treegraft.models.page.tags import HREF
from treegraft.models.scoring.features.anywhere.offer import Anywhere, Column, Offer, steps
from treegraft.models.scoring.features.anywhere.standing import ranks
from treegraft.models.scoring.groups import total
from treegraft.models.scoring.properties import lexicon_of
from treegraft.models.values.readings import gist

LEVELS = 6


def columns(offer: Offer) -> Iterator[Column]:
    (levels, rival_levels), (captions, rival_captions) = _nearness(offer)
    is_named = captions | (levels > 3)
    yield from ((Anywhere.NAMED_BY_CAPTION, each) for each in (is_named, captions))
    yield from steps(Anywhere.NAMED_BY_CLASS, levels, 0, 3, 4, 5)
    yield Anywhere.SAME_VALUE, total(offer.same_value, is_named) > 0
    yield from steps(Anywhere.ORDINAL, ranks(offer, is_named & (offer.first["kind"] == TEXT), -8), 0, 1, 2)
    yield Anywhere.RIVAL, rival_captions
    yield from steps(Anywhere.RIVAL, rival_levels, 0, 3)
    yield from ((Anywhere.NAMED_BY_LINK, each) for each in _by_link(offer))


def _nearness(offer: Offer) -> tuple[Array, Array]:
    """LEVELS where an arc's classes have a word, less 1 a level up; and whether its caption has one.

    Each has a row for the field's words and one for their rivals.
    """
    page, lexicon, nodes = offer.page, lexicon_of(*offer.properties), offer.first["node"]
    lists = np.array([offer.terminals, offer.terminals + len(offer.properties)])
    has_word, levels = lexicon.in_classes(page), np.zeros_like(lists)
    for level in range(LEVELS, 0, -1):
        levels, nodes = np.maximum(levels, level * has_word[nodes, lists]), page.nodes["parent"][nodes]
    return levels, lexicon.in_captions(page, offer.first["start"])[np.arange(len(nodes)), lists]


def _by_link(offer: Offer) -> Array:
    """Whether the link that an arc is has one of its field's words, and whether it has the arc's own."""
    page, named = offer.page, np.zeros((2, len(offer.arcs)), bool)
    slots, links = page.slots.compress(page.slots["key"] == HREF), np.zeros((len(page.nodes), 2), int)
    links[slots["node"]] = np.column_stack([slots["start"], slots["end"]])
    own, outer = links[offer.holders], links[page.nodes["parent"][offer.holders]]
    ranges = np.where(own[:, 1:] > 0, own, outer)
    for number in np.flatnonzero(ranges[:, 1]).tolist():
        link, words = (
            gist(page.source[slice(*ranges[number])]),
            offer.properties[offer.terminals[number]].words,
        )
        named[:, number] = any(word in link for word in words if len(word) > 3), offer.gists[number] in link
    return named
