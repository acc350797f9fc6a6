"""Turn the classifiers' scores into value arcs: runs of observations that may be one value.

    score(first, last, terminal) = sum of the terminal's log-odds against skipping, over its observations
                                 + log P(runs on) at each gap inside + log P(stops) at both ends + BONUS
                                 - what `habits` charges at its beginning, its gaps and its end

A gap of a kind at which no value of the terminal was ever cut costs nothing. Where such gaps join some
pieces and one of them is likely, the others, such as the "&" of a name, count at least FRAGMENT.

Skipping an observation scores 0. Text runs on past attributes and empty elements, which stay skipped.
"""

import numpy as np

from treegraft.models.kernel import Array, Record, kernel, tight
from treegraft.models.maxent.weights import log_sigmoid
from treegraft.models.page.tables import TEXT
from treegraft.models.scoring.observations import INSIDE

ARC = np.dtype([("score", "f8"), ("first", "i4"), ("last", "i4"), ("terminal", "i4")], align=True)

BONUS = 1.0
"""Offsets what the grammar charges for a value, which would otherwise favour dropping it."""
UNBALANCED = 4.0
"""The cost of a cut that parts a bracket from its partner."""
FRAGMENT = -0.5
WEAKEST_EDGE = -7.0
MAX_TERMINALS = 4
MAX_UNLIKELY_ENDS = 6
MAX_ENDS = 40

LINK = np.dtype(
    [
        ("runs_on", "f8"),
        ("stops", "f8"),
        ("observation", "i4"),
        ("likely", "i4"),
        ("depth", "i4"),
        ("is_cut", "i4"),
    ]
)
"""The gap before an observation, in chain order.

`likely` is the next likely stop, and `depth` counts the open brackets.
"""


@kernel
def value_arcs(observations: Array, odds: Array, runs_on: Array, charges: Array, weakest: float) -> Array:
    """The arcs by their first observation. `odds` and `charges` are (n_observations, n_terminals)."""
    links, place = _chain(observations, runs_on)
    sums, scores = np.zeros((len(links), odds.shape[1])), np.empty(odds.shape[1])
    _sum(links, odds, charges, sums)
    arcs, size = np.empty(1024, ARC), 0
    for first in place:
        if size + MAX_ENDS * MAX_TERMINALS > len(arcs):
            arcs = np.concatenate((arcs, arcs))
        if links[first].stops > WEAKEST_EDGE:
            size = _arcs_from(first, links, charges, sums, scores, weakest, arcs, size)
    return arcs[:size]


@kernel
def _chain(observations: Array, runs_on: Array) -> tuple[Array, Array]:
    """Put the text first, so that all that a value can cover is consecutive. Also gives each one's place."""
    links, place, size = np.zeros(len(observations) + 1, LINK), np.empty(len(observations), np.int64), 0
    for of_text in (True, False):
        for number, piece in enumerate(observations):
            if (piece.kind == TEXT) == of_text:
                link, place[number] = links[size], size
                link.observation, link.runs_on, link.is_cut = number, -np.inf, piece.gap == INSIDE
                links[size + 1].depth = link.depth + piece.brackets
                if size and (of_text or piece.gap == INSIDE):
                    link.runs_on, link.stops = log_sigmoid(runs_on[number]), log_sigmoid(-runs_on[number])
                size += 1
    links[size].runs_on, links[size].likely = -np.inf, size
    for at in range(size - 1, -1, -1):
        links[at].likely = at if links[at].stops >= links[at].runs_on else links[at + 1].likely
    return links, place


@tight
def _sum(links: Array, odds: Array, charges: Array, sums: Array) -> None:
    """Each terminal's running total over the chain, of its odds and of running on after each observation."""
    for terminal in range(odds.shape[1]):
        first, is_likely = 0, False
        for end in range(1, len(links)):
            is_likely |= odds[links[end - 1].observation, terminal] > FRAGMENT
            if not _is_whole(links[end], charges, terminal):
                for at in range(first, end):
                    score = max(odds[links[at].observation, terminal], FRAGMENT if is_likely else -np.inf)
                    sums[at + 1, terminal] = (
                        sums[at, terminal] + score + _joining(links[at + 1], charges, terminal)
                    )
                first, is_likely = end, False


@tight
def _is_whole(link: Record, charges: Array, terminal: int) -> bool:
    return bool(link.is_cut and charges[link.observation, terminal].is_whole)


@tight
def _joining(link: Record, charges: Array, terminal: int) -> float:
    if link.runs_on == -np.inf or _is_whole(link, charges, terminal):
        return 0.0
    return float(link.runs_on - charges[link.observation, terminal].enters)


@tight
def _arcs_from(
    first: int,
    links: Array,
    charges: Array,
    sums: Array,
    scores: Array,
    weakest: float,
    arcs: Array,
    size: int,
) -> int:
    start, end, n_unlikely, doubt = links[first], first + 1, 0, 0.0
    for _ in range(MAX_ENDS):
        while links[end].stops <= WEAKEST_EDGE:
            end += 1
        stop, last = links[end], links[end - 1].observation
        edges, unclosed = start.stops + stop.stops + BONUS, stop.depth - start.depth
        edges -= UNBALANCED * (stop.is_cut if unclosed > 0 else start.is_cut if unclosed else 0)
        for terminal in range(len(scores)):
            total = sums[end, terminal] - sums[first, terminal] - _joining(stop, charges, terminal)
            charge = charges[start.observation, terminal].begins + charges[last, terminal].ends
            scores[terminal] = total + edges - charge
        size = _add_best(scores, weakest, start.observation, last, arcs, size)
        doubt += min(stop.runs_on - stop.stops, 0.0)
        if doubt < WEAKEST_EDGE:
            break
        n_unlikely += stop.likely != end
        end = end + 1 if n_unlikely < MAX_UNLIKELY_ENDS else links[end + 1].likely
    return size


@tight
def _add_best(scores: Array, weakest: float, first: int, last: int, arcs: Array, size: int) -> int:
    for _ in range(MAX_TERMINALS):
        best = 0
        for terminal in range(1, len(scores)):
            best = terminal if scores[terminal] > scores[best] else best
        if scores[best] < weakest:
            break
        arc = arcs[size]
        arc.score, arc.first, arc.last, arc.terminal = scores[best], first, last, best
        scores[best], size = -np.inf, size + 1
    return size
