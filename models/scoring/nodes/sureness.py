"""How likely each value of a document is to be right.

That is its share of the chart, times the least that the examples vouch for among the nodes around it.
Text whose own block is unknown and has no label is only a guess.
"""

import numpy as np

from treegraft.models.constants import KNOWN, NEW, UNEXPLAINED
from treegraft.models.kernel import Array, kernel
from treegraft.models.scoring.nodes.outline import Outline


def vouched(outline: Outline, known: Array, anchors: Array) -> Array:
    """For each row. `known` is the weight of the examples in its label, and `anchors` are the labelled."""
    own = np.where((known > 0.9) | (outline.n_chars == outline.n_chars[0]), KNOWN, NEW)
    is_guess = (known == 0) & (own == NEW)
    is_guess[anchors] = False
    return np.where(is_guess[outline.block], UNEXPLAINED, _least_above(outline.parent, own))


@kernel
def _least_above(parents: Array, values: Array) -> Array:
    for row in range(1, len(values)):
        values[row] = min(values[row], values[parents[row]])
    return values
