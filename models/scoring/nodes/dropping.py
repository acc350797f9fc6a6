"""Take out of an outline what is not content. Nothing goes without a reason, so the decoder skips no text."""

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.maxent.weights import Weights, log_odds
from treegraft.models.scoring.nodes.features import for_drops
from treegraft.models.scoring.nodes.furniture import is_furniture
from treegraft.models.scoring.nodes.keys import among
from treegraft.models.scoring.nodes.outline import Outline
from treegraft.models.scoring.nodes.usage import NodeUsage, furniture_keys

KEPT, LIKE_DROPPED, FURNITURE = range(3)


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
