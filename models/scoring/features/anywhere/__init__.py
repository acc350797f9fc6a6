"""Features of an arc that mean the same on any site, for the classifier of wholes.

They say whether the page's data agrees with it, whether the page calls it by its field's name, whether it
stands in the main content or in boilerplate, how it repeats among records, and what its text looks like.
"""

import numpy as np

from treegraft.models.hashing import mix
from treegraft.models.kernel import Array, kernel
from treegraft.models.scoring.features.anywhere import agreement, content, forms, names, records, standing
from treegraft.models.scoring.features.anywhere.offer import Offer


def anywhere_features(offer: Offer) -> Array:
    """One row per arc. Each feature is there twice: for the arc's terminal, and for all terminals like it."""
    columns = [
        each for part in (agreement, names, standing, content, records, forms) for each in part.columns(offer)
    ]
    kinds = np.array([kind for kind, _ in columns], np.int64)
    table = np.array([column for _, column in columns], np.int64).T.copy()
    features: Array = _keys(kinds, table, offer.terminals, offer.is_scarce)
    return features


@kernel
def _keys(kinds: Array, table: Array, terminals: Array, is_scarce: Array) -> Array:
    """A feature is told from others of its kind by its place among them, so new ones go last."""
    keys = np.zeros((len(table), 2 * len(kinds)), np.int64)
    places = np.array([(kinds[:column] == kinds[column]).sum() for column in range(len(kinds))])
    for row, terminal in enumerate(terminals):
        for column, kind in enumerate(kinds):
            if table[row, column]:
                value = mix(mix(kind, places[column]), table[row, column])
                keys[row, 2 * column] = mix(value, terminal) << 8 | kind
                keys[row, 2 * column + 1] = mix(value, -1 - is_scarce[terminal]) << 8 | kind
    return keys
