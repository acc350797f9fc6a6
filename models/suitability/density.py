"""Density (section 3.1 of the paper): the share of a page's characters that are recognised.

Of overlapping matches, the set that covers most characters is kept. With matches ordered by their end,

    best[i + 1] = max(best[i], worth[i] + best[number of matches that end by start[i]])
"""

import numpy as np

from treegraft.models.kernel import Array, kernel
from treegraft.models.suitability.evidence import Matches

KEYWORD_REACH = 20
"""A keyword speaks for a value of its attribute that is at most this many characters away."""

_TIE = 1e-7


def resolve_overlaps(matches: Matches, precision: Array) -> tuple[Array, Array, int]:
    """The attributes and starts of the values kept, in page order, and the number of characters covered.

    Between equal coverings, a value beside one of its keywords wins, and then the more precise attribute.
    """
    keyword = np.zeros(len(matches.end), np.bool_) if matches.keyword is None else matches.keyword
    columns = np.array([matches.attribute, matches.start, matches.end], np.int64)
    order = np.argsort(columns[2], kind="stable")
    (attribute, start, end), keyword = columns.take(order, axis=1), keyword[order]
    preference = precision[attribute] + _beside_keyword(attribute, start, end, keyword, len(precision))
    length = end - start
    kept = _best_cover(length * (1 + _TIE * preference), end.searchsorted(start, side="right"))
    values = kept & ~keyword
    return attribute[values], start[values], int(length @ kept)


@kernel
def _beside_keyword(attribute: Array, start: Array, end: Array, keyword: Array, n_attributes: int) -> Array:
    beside = np.zeros(len(attribute), np.bool_)
    for step in (1, -1):
        nearest = np.full(n_attributes, -1)
        for i in range(len(attribute)) if step == 1 else range(len(attribute) - 1, -1, -1):
            other = nearest[attribute[i]]
            if keyword[i]:
                nearest[attribute[i]] = i
            elif other >= 0 and max(start[i] - end[other], start[other] - end[i]) <= KEYWORD_REACH:
                beside[i] = True
    return beside


@kernel
def _best_cover(worth: Array, n_before: Array) -> Array:
    best = np.zeros(len(worth) + 1)
    for i in range(len(worth)):
        best[i + 1] = max(best[i], worth[i] + best[min(n_before[i], i)])
    kept = np.zeros(len(worth), np.bool_)
    i = len(worth) - 1
    while i >= 0:
        kept[i] = best[i + 1] > best[i]
        i = n_before[i] - 1 if kept[i] else i - 1
    return kept
