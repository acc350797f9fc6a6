"""What an arc's text looks like, and how it fits the lines and tables of its page."""

import re
from collections.abc import Iterator

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.page.tables import BLOCK_BREAK, ROW, TEXT
from treegraft.models.scoring.features.anywhere.offer import Anywhere, Column, Offer, steps
from treegraft.models.scoring.groups import total

PART, MORE, ALL = 1, 2, 3
"""What an arc may be of a proposal for its terminal."""
_TIME = re.compile(r"\d:\d\d")
_ASIDE = re.compile(
    r"©|\b(?:photo|foto|image|images|credit|bild|quelle|source)\b ?[:/)]"
    r"|\b(?:subscribe|newsletter|click|related|read more|advertisement)\b",
    re.IGNORECASE,
)


def columns(offer: Offer) -> Iterator[Column]:
    page, pieces, extents = offer.page, offer.observed.observations, _extents(offer)
    is_proposed = extents == ALL
    n_alike = total(offer.by(page.nodes["class_path"][offer.blocks]), is_proposed)
    yield Anywhere.FORM, extents
    yield from steps(Anywhere.FORM, n_alike * is_proposed, 1, 3)
    yield from ((Anywhere.FORM, each) for each in np.array(list(map(_looks, offer.values))).T)
    yield from steps(
        Anywhere.FORM, np.array([value.count(" ") for value in offer.values]), 0, 1, 3, 7, 15, 40
    )

    gaps, texts = np.append(pieces["gap"], BLOCK_BREAK), np.flatnonzero(pieces["kind"] == TEXT)
    following = np.append(texts, len(pieces))[texts.searchsorted(offer.arcs["last"], "right")]
    yield Anywhere.FORM, 10 + 5 * offer.first["gap"] + gaps[following]
    lines = offer.observed.context.totals["lines"]
    n_breaks = lines.take(offer.last["leaf"] + 1, mode="clip") - lines.take(
        offer.first["leaf"] + 1, mode="clip"
    )
    yield from steps(Anywhere.FORM, n_breaks, 0, 1, 3)
    is_row = page.nodes["role"][offer.holders] == ROW
    rows = page.nodes[np.where(is_row, offer.holders, page.nodes["parent"][offer.blocks])]
    yield Anywhere.IN_TABLE, ((rows["role"] == ROW) & (rows["n_children"] > 1)) * (1 + is_row)


def _looks(value: str) -> tuple[int, ...]:
    """Has it a time, does it open with digits or letters, is it a sentence, or a credit or advert?"""
    opening = 1 + any(map(str.isdigit, value[:20])) + 2 * any(map(str.isalpha, value[:20]))
    is_sentence = value[-1:] in '.!?。…”"»)' and len(value) > 20
    is_aside = _ASIDE.search(value[:30]) or _ASIDE.search(value[-80:])
    return bool(_TIME.search(value[:60])), opening, is_sentence, bool(is_aside)


def _extents(offer: Offer) -> Array:
    extents, proposals = np.zeros(len(offer.arcs), np.int64), offer.observed.proposals
    for terminal in np.unique(proposals[:, 0]).tolist():
        own, (_, lows, highs) = offer.terminals == terminal, proposals[proposals[:, 0] == terminal].T
        starts, ends = offer.first["start"][own], offer.last["end"][own].astype(np.int64)
        is_part = np.append(0, np.maximum.accumulate(highs))[lows.searchsorted(starts, "right")] >= ends
        least = np.minimum.accumulate(np.append(highs, len(offer.page.source) + 1)[::-1])[::-1]
        is_all = np.isin(ends << 32 | starts, highs << 32 | lows)
        extents[own] = np.select(
            [is_all, is_part, least[lows.searchsorted(starts)] <= ends], [ALL, PART, MORE]
        )
    return extents
