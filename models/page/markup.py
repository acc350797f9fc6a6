"""A parsed tree as a flat list of events, from which a page's tables are filled."""

from typing import NamedTuple

import numpy as np

from treegraft.models.kernel import Array

START_TAG, TAG_ATTRIBUTE, CHARACTERS, END_TAG = range(4)
EVENT = np.dtype(
    [
        ("name", "i8"),  # the hash of a start tag or an attribute
        ("kind", "i4"),
        ("start", "i4"),  # its range of `Markup.data`
        ("end", "i4"),
        ("closer", "i4"),  # a start tag's end tag
    ]
)


class Markup(NamedTuple):
    """A tree without its comments and what is `tags.NOT_SHOWN`.

    `data` has the texts and the attributes' values in UTF-8, each followed by a line break.
    """

    events: Array
    data: Array
    n_elements: int
