"""Find what an annotation lost though the examples keep its like, and offer it to the decoder again.

The classifier knows nothing of a manual's first table, or of the first empty cell that a site shows. So
each such loss gets an arc that outbids skipping it, and the grammar decides where the value goes.
"""

import numpy as np

from treegraft.models.hashing import mix
from treegraft.models.kernel import Array, Record, kernel, tight
from treegraft.models.page.tables import EMPTY, TEXT
from treegraft.models.scoring.observer import Observed
from treegraft.models.scoring.relations import meeting
from treegraft.models.writing.plan import CELLS, Plan

OUTBIDS, GUESS = 25.0, -np.inf
LOST = -1
_TD, _TH = sorted(CELLS)

Bid = tuple[float, int, int, int]
"""An arc's score, first observation, last observation and terminal."""


def losses(arcs: Array, used: Array, observed: Observed, plan: Plan, numbers: dict[str, int]) -> Array:
    """An arc for each loss of the annotation that is made of the `used` arcs."""
    if not (plan.catch_all or plan.cells):
        return arcs[:0]
    pieces, nodes, taken, bids = observed.observations, observed.page.nodes, arcs.take(used[used >= 0]), []
    if rule := plan.catch_all:
        bids += _lost_text(pieces, nodes, taken, _owners(pieces, taken), numbers[rule.symbol], rule.skipped)
    if plan.cells:
        bids += _lost_cells(pieces, nodes, taken, np.array([numbers[each] for each in plan.cells]))
    return np.array(bids, arcs.dtype)


def with_bids(arcs: Array, bids: Array) -> Array:
    offered = np.concatenate([arcs, bids], dtype=arcs.dtype)
    return offered[np.argsort(offered["first"], kind="stable")]


def withdraw(arcs: Array, bids: Array) -> None:
    """Once the decoder is done, mark the bids as the guesses that they are, for the sake of confidence."""
    arcs["score"][np.isin(arcs["score"], bids["score"])] = GUESS


@tight
def look(nodes: Array, number: int) -> int:
    """A node's kind, whatever its depth and its heading's rank."""
    node = nodes[number]
    is_heading = node.heading > 0 and nodes[node.parent].heading == 0
    return mix(0 if is_heading else node.tag, node.classes)


@kernel
def _owners(pieces: Array, taken: Array) -> Array:
    owners = np.full(len(pieces), LOST)
    for number, arc in enumerate(taken):
        owners[arc.first : arc.last + 1] = number
    return owners


@kernel
def _lost_text(
    pieces: Array, nodes: Array, taken: Array, owners: Array, terminal: int, skipped: Array
) -> list[Bid]:
    """A loss becomes `terminal`, unless its block holds only other values: then the nearest grows over it."""
    text, bids = np.flatnonzero(pieces["kind"] == TEXT), [(0.0, 0, 0, 0)][:0]
    kept = text[owners[text] != LOST]
    if not len(kept):
        return bids
    content = nodes[meeting(nodes, pieces[kept[0]].node, pieces[kept[-1]].node)[0]]
    has_prose = np.zeros(len(nodes), np.bool_)
    for at in kept:
        has_prose[nodes[pieces[at].node].block] |= taken[owners[at]].terminal == terminal
    end = 0
    while end < len(text):
        first, block = end, nodes[pieces[text[end]].node].block
        while (
            end < len(text)
            and owners[text[end]] == LOST
            and nodes[pieces[text[end]].node].block == block
            and _is_wanted(pieces[text[end]], nodes, content, skipped)
        ):
            end += 1
        if end == first:
            end += 1
            continue
        bid = (OUTBIDS, text[first], text[end - 1], terminal)
        for beside in (end, first - 1):
            if 0 <= beside < len(text) and owners[text[beside]] != LOST:
                arc = taken[owners[text[beside]]]
                is_fit = arc.terminal == terminal or not has_prose[block]
                if is_fit and nodes[pieces[text[beside]].node].block == block:
                    low, high = min(text[first], arc.first), max(text[end - 1], arc.last)
                    bid = (arc.score + OUTBIDS, low, high, int(arc.terminal))
        bids.append(bid)
    return bids


@tight
def _is_wanted(piece: Record, nodes: Array, content: Record, skipped: Array) -> bool:
    if not content.first_leaf <= piece.leaf < content.end_leaf:
        return False
    for key in (nodes[nodes[piece.node].block].path, look(nodes, piece.node)):
        at = np.searchsorted(skipped, key)
        if at < len(skipped) and skipped[at] == key:
            return False
    return True


@kernel
def _lost_cells(pieces: Array, nodes: Array, taken: Array, terminals: Array) -> list[Bid]:
    """An empty cell takes the terminal of the cells in its row, or else of those in its table."""
    terminal_in, bids = np.full(len(nodes), LOST), [(0.0, 0, 0, 0)][:0]
    for arc in taken:
        cell = pieces[arc.first].node
        while cell and ~nodes[cell].tag not in (_TD, _TH):
            cell = nodes[cell].parent
        if cell:
            terminal_in[cell] = arc.terminal
            if arc.terminal in terminals:
                row = nodes[cell].parent
                terminal_in[row] = terminal_in[nodes[row].parent] = arc.terminal
    for at, piece in enumerate(pieces):
        if piece.kind == EMPTY and piece.key in (_TD, _TH) and terminal_in[piece.node] == LOST:
            row = nodes[piece.node].parent
            terminal = terminal_in[row if nodes[row].first_leaf < nodes[row].end_leaf else nodes[row].parent]
            if terminal != LOST:
                bids.append((OUTBIDS, at, at, terminal))
    return bids
