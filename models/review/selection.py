"""Choose the pages that would teach the most: those that the model is unsure of, and unlike each other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegraft.models.crawl.pages import Page
from treegraft.models.kernel import Array

UNSUITABLE_SHARE = 0.25
"""The most of a review that may go to pages which the gate refused."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """`page` has no HTML. `doubt` is from 0 to 1. Sketches agree as far as their pages' markup does."""

    page: Page
    is_suitable: bool
    doubt: float
    sketch: Array


def choose(candidates: Sequence[Candidate], limit: int) -> list[Candidate]:
    """Take the page with the greatest doubt times distance from the nearest one taken, again and again."""
    if not candidates:
        return []
    sketches = np.array([each.sketch for each in candidates])
    doubts, is_suitable = (
        np.array([getattr(each, name) for each in candidates]) for name in ("doubt", "is_suitable")
    )
    distances, is_open = np.ones(len(candidates)), np.ones(len(candidates), bool)
    chosen: list[int] = []
    while len(chosen) < limit and is_open.any():
        best = int(np.where(is_open, doubts * distances, -1.0).argmax())
        chosen.append(best)
        is_open[best] = False
        differing = (sketches != sketches[best]).sum(axis=1)
        distances = np.minimum(distances, (differing + 1) / (sketches.shape[1] + 1))
        if np.count_nonzero(~is_suitable[chosen]) >= UNSUITABLE_SHARE * limit:
            is_open &= is_suitable
    return [candidates[number] for number in chosen]
