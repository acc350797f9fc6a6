"""What an arc's text looks like, and how it fits the lines and tables of its page."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from treegraft.models.kernel import Array, kernel
from treegraft.models.page.characters import CLASSES, DIGIT, MARK, SIGN, UPPER
from treegraft.models.page.tables import BLOCK_BREAK, ROW, TEXT
from treegraft.models.scoring.features.anywhere.offer import Anywhere, Column, Offer, steps
from treegraft.models.scoring.groups import total
from treegraft.models.scoring.lexicon import Lexicon

MORE, PART, ALL = 1, 2, 3
"""What an arc may be of a proposal for its terminal."""
NEARBY = 4
OPENING, CLOSING = 30, 80
"""So many characters at its ends say what a text looks like."""
_CREDITS = "photo foto image images credit bild quelle source"
_ADVERTS = "© subscribe newsletter click related advertisement"
_COLON, _STOPS = ord(":"), tuple(map(ord, '.!?。…”"»)'))


def columns(offer: Offer) -> Iterator[Column]:
    page, pieces = offer.page, offer.observed.observations
    starts, ends = offer.first["start"].copy(), offer.last["end"].copy()
    extents = _extents(offer.observed.proposals, offer.terminals, starts, ends)
    is_proposed = extents == ALL
    n_alike = total(offer.by(page.nodes["class_path"][offer.blocks]), is_proposed)
    yield Anywhere.FORM, extents
    yield from steps(Anywhere.FORM, n_alike * is_proposed, 1, 3)
    yield from ((Anywhere.FORM, each) for each in _looks(page.chars, CLASSES, starts, ends))
    asides = _asides().in_text(page, starts, np.minimum(starts + OPENING, ends))
    asides |= _asides().in_text(page, np.maximum(ends - CLOSING, starts), ends)
    yield Anywhere.FORM, asides[:, 0]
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
    rows = page.nodes.take(np.where(is_row, offer.holders, page.nodes["parent"][offer.blocks]))
    for end in (offer.first, offer.last):  # What many leaves say is the site's own wording.
        n_alike = offer.observed.context.leaves["repeat_count"][end["leaf"]] * (end["kind"] == TEXT)
        yield from steps(Anywhere.OWN_WORDING, n_alike, 1, 2)
    yield Anywhere.IN_TABLE, ((rows["role"] == ROW) & (rows["n_children"] > 1)) * (1 + is_row)


@cache
def _asides() -> Lexicon:
    return Lexicon([[*_ADVERTS.split(), *(word + sign for word in _CREDITS.split() for sign in ":/)")]])


@kernel
def _looks(chars: Array, classes: Array, starts: Array, ends: Array) -> Array:
    """Three rows: whether it opens with a time, with digits or letters, and whether it is a sentence."""
    looks = np.zeros((3, len(starts)), np.int64)
    for number, start in enumerate(starts):
        end, has_digit, has_letter = ends[number], False, False
        for at in range(start, min(start + OPENING, end)):
            kind = classes[chars[at]] if chars[at] < len(classes) else SIGN
            looks[0, number] |= kind == DIGIT and has_digit and chars[at - 1] == _COLON
            has_digit, has_letter = (
                has_digit or kind == DIGIT,
                has_letter or (UPPER <= kind < MARK and kind != DIGIT),
            )
        looks[1, number] = 1 + has_digit + 2 * has_letter
        looks[2, number] = end - start > OPENING and chars[end - 1] in _STOPS
    return looks


@kernel
def _extents(proposals: Array, terminals: Array, starts: Array, ends: Array) -> Array:
    """Against the proposals of its terminal that begin last at or before an arc, and first inside it."""
    extents, keys = np.zeros(len(starts), np.int64), proposals[:, 0] << 32 | proposals[:, 1]
    for number, own in enumerate(terminals):
        start, end = starts[number], ends[number]
        after = np.searchsorted(keys, own << 32 | start, side="right")
        for terminal, low, high in proposals[max(after - NEARBY, 0) : after + 1]:
            is_part, is_more = low <= start and end <= high, start <= low and high <= end
            if terminal == own and (is_part or is_more):
                extents[number] = max(extents[number], PART * is_part + MORE * is_more)
    return extents
