"""Place a value that does not stand on its page word for word."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from rapidfuzz import fuzz, process

from treegraft.models.kernel import Array
from treegraft.models.page import Page
from treegraft.models.page.tables import LINE_BREAK
from treegraft.models.training.alignment.finder import Range
from treegraft.models.training.alignment.folding import squeezed

LENGTHS, ALIKE = (10, 25), (80, 62)
"""The longer a value, the less like it a text is by chance."""
SHORTEST = 4
MAX_LEAVES_IN_HOLE = 4


def in_pieces(page: Page, leaves: Array, value: str) -> list[Range]:
    """Runs of whole leaves that spell the value once a few between, such as footnote marks, are skipped."""
    ranges, wanted = leaves[["start", "end"]].tolist(), squeezed(value)
    texts = [squeezed(page.source[start:end]) for start, end in ranges]
    for first in range(len(texts)):
        pieces: list[Range] = []
        done = hole = 0
        for at in range(first, len(texts)):
            if wanted.startswith(texts[at], done):
                start = pieces.pop()[0] if pieces and not hole else ranges[at][0]
                pieces.append((start, ranges[at][1]))
                done, hole = done + len(texts[at]), 0
                if done == len(wanted):
                    return pieces
            elif not pieces or (hole := hole + 1) > MAX_LEAVES_IN_HOLE:
                break
    return []


def nearest(page: Page, leaves: Array, value: str) -> tuple[Range, bool] | None:
    """The leaf or line most like the value, and whether it is alike enough to be the value misspelt."""
    ranges = list(_leaves_and_lines(leaves))
    texts = [page.source[start:end] for start, end in ranges]
    best = process.extractOne(value, texts, scorer=fuzz.ratio, processor=lambda text: squeezed(text).lower())
    least = float(np.interp(len(value), LENGTHS, ALIKE))
    return (ranges[best[2]], best[1] >= least and len(value) >= SHORTEST) if best else None


def _leaves_and_lines(leaves: Array) -> Iterator[Range]:
    yield from leaves[["start", "end"]].tolist()
    breaks = (leaves["gap"][1:] >= LINE_BREAK) | (np.diff(leaves["leaf"]) > 1)
    for first, end in pairwise([0, *(np.flatnonzero(breaks) + 1), len(leaves)]):
        if end - first > 1:
            yield int(leaves["start"][first]), int(leaves["end"][end - 1])
