"""Teach that a class name outweighs a position.

Where all examples show their fields in one order, the many features of position would outvote the few of
class on a page with another order. So events that only a class tells apart also appear in each other's place.
"""

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.scoring.features.labels import Label

_WORDS = ("POSITION", "ORDINAL", "PLACE_ON_PAGE", "DISTANCE", "BEFORE", "AFTER")
_OF_PLACE = [
    kind for kind in Label if any(word in kind.name for word in _WORDS) and "IN_LEAF" not in kind.name
]


def swapped(features: Array, labels: Array) -> tuple[Array, Array]:
    """Rows of features and their labels, for neighbours with one tag path and classes of their own."""
    classes = np.unique(features[:, Label.CLASS_AND_PARENT], return_inverse=True)[1]
    least, most = np.full(len(labels), labels.max(initial=0)), np.zeros(len(labels), labels.dtype)
    np.minimum.at(least, classes, labels)
    np.maximum.at(most, classes, labels)
    told = np.flatnonzero((least == most)[classes])
    told = told[np.argsort(features[told, Label.TAG_PATH], kind="stable")]
    left, right = told[:-1], told[1:]
    is_pair = (features[left, Label.TAG_PATH] == features[right, Label.TAG_PATH]) & (
        labels[left] != labels[right]
    )
    own, other = np.append(left[is_pair], right[is_pair]), np.append(right[is_pair], left[is_pair])
    rows = features[own]
    rows[:, _OF_PLACE] = features[other][:, _OF_PLACE]
    return rows, labels[own]
