"""Where an arc stands on its page, and how it compares with the other arcs."""

from collections.abc import Iterator

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.page.marks import STRUCK
from treegraft.models.page.tables import TEXT
from treegraft.models.scoring.features.anywhere.offer import Anywhere, Column, Offer, steps
from treegraft.models.scoring.groups import total
from treegraft.models.values.readings import gist


def columns(offer: Offer) -> Iterator[Column]:
    page, is_text, same = offer.page, offer.first["kind"] == TEXT, offer.same_value
    nodes, after = page.nodes.take(offer.first["node"]), offer.observed.context.leaves["after_h1"]
    yield Anywhere.STRUCK, nodes["marks"] & STRUCK
    yield Anywhere.IN_LINK, nodes["in_link"]
    distances = np.where(is_text, after[offer.first["leaf"]], -np.inf)
    yield from steps(Anywhere.FROM_TOP_HEADING, distances, -8, -1, 0, 6, 15, 40, 100, 300)
    yield from steps(Anywhere.ORDINAL, ranks(offer, is_text, 0), 0, 1, 2)
    yield from steps(Anywhere.SAME_VALUE, total(same), 1, 2, 4)
    yield from steps(Anywhere.SAME_VALUE, offer.best(same), -4, -1, 2)
    yield Anywhere.SAME_VALUE, total(same, is_text) == 0
    for leaves in (page.leaves[:1], page.leaves.compress(after[:-1] == 0)):
        title = gist("".join(page.source[start:end] for start, end in leaves[["start", "end"]].tolist()))
        likeness = [
            len(own) > 1 and (own in title) + title.startswith(own) + (own == title) for own in offer.gists
        ]
        yield Anywhere.IN_TITLE, np.array(likeness)
    yield from steps(Anywhere.FIRST_SCORE, offer.scores, -8, -6, -4, -2, 0, 2, 4, 7)


def ranks(offer: Offer, chosen: Array, least_distance: int) -> Array:
    """3, 2 and 1 for each terminal's first values among some arcs, from near the top heading on."""
    is_after = offer.observed.context.leaves["after_h1"][offer.first["leaf"]] >= least_distance
    chosen = chosen & is_after & (offer.page.nodes["marks"][offer.first["node"]] & STRUCK == 0)
    by_value = np.zeros(len(chosen))
    for terminal in range(len(offer.properties)):
        own = list(dict.fromkeys(offer.same_value[chosen & (offer.terminals == terminal)].tolist()))[:3]
        by_value[own] = 3 - np.arange(len(own))
    return by_value.take(offer.same_value)
