"""Cut from a leaf what the examples cut from its like: "Figure 2.1.", quotation marks, a list's commas."""

from collections.abc import Iterator, Set
from itertools import islice, pairwise

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.page import Page
from treegraft.models.scoring.nodes.keys import LONGEST_SHAPE, TOKEN, among, keyed, shape_key
from treegraft.models.scoring.nodes.markup import read_markup
from treegraft.models.scoring.nodes.outline import Outline

PREFIX, INNER, SUFFIX = range(3)
MOST_TOKENS = 8

Cut = tuple[int, int]
"""The key of a side of a leaf in its context, and the shape of what is cut there."""


def whole_leaves(page: Page) -> Outline:
    leaves = page.leaves
    ranges = zip(leaves["start"].tolist(), leaves["end"].tolist(), range(len(leaves)), strict=True)
    return Outline.of(page, read_markup(page), list(ranges))


def contexts(outline: Outline) -> Array:
    """For each piece, the keys of its three sides: what stands at that edge, or what holds it."""
    kinds, own = outline.kind, outline.is_text
    has_text = outline.n_chars > 0
    sides = [
        keyed(
            PREFIX,
            np.where(
                has_text[outline.before] & (outline.before > 0), kinds[outline.before], -kinds[outline.parent]
            ),
        ),
        keyed(INNER, kinds[outline.parent], kinds[outline.classed]),
        keyed(
            SUFFIX,
            np.where(
                has_text[outline.after] & (outline.after > 0), kinds[outline.after], -kinds[outline.parent]
            ),
        ),
    ]
    return np.column_stack(sides)[own]


def cut(outline: Outline, cuts: Set[Cut]) -> Outline:
    """`outline` has whole leaves."""
    keys = contexts(outline)
    is_open = among(keys, np.array(sorted({context for context, _ in cuts}), np.int64))
    ranges = outline.pieces[["start", "end", "leaf"]].tolist()
    pieces, source, done = [], outline.page.source, 0
    for leaf in np.flatnonzero(is_open.any(axis=1)).tolist():
        start, end, _ = ranges[leaf]
        text, own = source[start:end], np.where(is_open[leaf], keys[leaf], 0).tolist()
        if edges := {*_edges(text, own, cuts)} - {0, len(text)}:
            pieces += ranges[done:leaf]
            done = leaf + 1
            for low, high in pairwise([0, *sorted(edges), len(text)]):
                if part := text[low:high].strip():
                    first = start + text.index(part, low)
                    pieces.append((first, first + len(part), leaf))
    return Outline.of(outline.page, outline.markup, pieces + ranges[done:]) if done else outline


def _edges(text: str, keys: list[int], cuts: Set[Cut]) -> Iterator[int]:
    low, high = 0, len(text)
    if keys[PREFIX]:
        ends = [token.end() for token in islice(TOKEN.finditer(text, 0, LONGEST_SHAPE + 1), MOST_TOKENS)]
        yield (low := max((end for end in ends if (keys[PREFIX], shape_key(text[:end])) in cuts), default=0))
    if keys[SUFFIX]:
        starts = [token.start() for token in TOKEN.finditer(text, max(high - LONGEST_SHAPE, low))]
        fitting = (at for at in starts[-MOST_TOKENS:] if (keys[SUFFIX], shape_key(text[at:])) in cuts)
        yield (high := next(fitting, high))
    if keys[INNER]:
        for token in TOKEN.finditer(text, low, high):
            if (keys[INNER], shape_key(token[0])) in cuts:
                yield from token.span()
