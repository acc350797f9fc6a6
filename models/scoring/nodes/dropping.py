"""Take out of an outline what is not content. Nothing goes without a reason, so the decoder skips no text."""

import re

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.maxent.weights import Weights, log_odds
from treegraft.models.scoring.nodes.features import for_drops
from treegraft.models.scoring.nodes.furniture import is_furniture
from treegraft.models.scoring.nodes.keys import among
from treegraft.models.scoring.nodes.outline import Outline
from treegraft.models.scoring.nodes.usage import NodeUsage, furniture_keys

KEPT, LIKE_DROPPED, FURNITURE = range(3)
NEAR_TARGET = 100
"""A target's number and title lie within so many characters."""
_WORD = re.compile(r"\w+")


def verdicts(outline: Outline, usage: NodeUsage, weights: Weights) -> Array:
    """Why each row is dropped with all that it holds, or KEPT.

    Furniture goes unless the examples keep its like. Anything else goes only if they drop its like and the
    classifier agrees.
    """
    (features, reasons), (known, seen) = for_drops(outline), usage.keys
    found = np.where(is_furniture(outline) & ~among(furniture_keys(outline), seen), FURNITURE, KEPT)
    asked = np.flatnonzero(among(reasons, known).any(axis=1) & (outline.n_contents > 0))
    found[asked[log_odds(features[asked], weights.table, weights.rows)[:, 0] > 0]] = LIKE_DROPPED
    found[0] = KEPT
    return found


def is_generated(outline: Outline) -> Array:
    """Could a stylesheet have made a node's text? A link's own words are no copy of its target's."""
    found, leads_to = outline.of_node(outline.markup.links) == 0, outline.markup.leads_to
    page, has_class = outline.page, outline.word_keys[:, 0] != 0
    for row in np.flatnonzero(~found & ~has_class).tolist():
        if (target := leads_to.get(int(outline.node[row]))) is not None:
            start = page.leaves["start"][min(page.nodes["first_leaf"][target], page.n_leaves - 1)]
            there = _WORD.findall(page.source[start : start + NEAR_TARGET].lower())
            found[row] = not set(there).isdisjoint(_WORD.findall(outline.text_of(row).lower())[-1:])
    return np.asarray(found | has_class)
