"""Read a filled chart: its best derivation, and sums over all of its derivations."""

import numpy as np

from treegraft.models.decoder.chart import DONE, NONE
from treegraft.models.kernel import Array, kernel, tight

OPEN, VALUE, CLOSE = range(3)


@kernel
def best_derivation(items: Array, edges: Array, goal: int) -> Array:
    """Rows of (OPEN, nonterminal), (VALUE, arc) and (CLOSE, nonterminal), in page order."""
    moves, pending = [(0, 0)][:0], [goal]
    while pending:
        item = items[pending.pop()]
        edge = edges[item.best_edge]
        if item.last == DONE:
            moves.append((CLOSE, item.element))
        elif edge.left == NONE:
            moves.append((OPEN, item.element))
        elif edge.arc != NONE:
            moves.append((VALUE, edge.arc))
        for part in (edge.left, edge.right):
            if part != NONE:
                pending.append(part)
    rows = np.empty((len(moves), 2), np.int64)
    for at, (move, subject) in enumerate(moves):
        rows[-1 - at, 0], rows[-1 - at, 1] = move, subject
    return rows


@kernel
def posteriors(edges: Array, n_items: int, goal: int, n_arcs: int, temperature: float) -> tuple[float, Array]:
    """Inside-outside with all weights divided by `temperature`: the log total, and each arc's share of it."""
    inside, flow, shares = np.full(n_items + 1, -np.inf), np.zeros(n_items + 1), np.zeros(n_arcs + 1)
    inside[NONE] = 0.0
    for edge in edges:
        inside[edge.item] = _log_add(
            inside[edge.item], edge.weight / temperature + inside[edge.left] + inside[edge.right]
        )
    flow[goal] = 1.0
    for edge in edges[::-1]:
        if flow[edge.item] > 1e-12:
            through = edge.weight / temperature + inside[edge.left] + inside[edge.right]
            share = flow[edge.item] * np.exp(through - inside[edge.item])
            flow[edge.left] += share
            flow[edge.right] += share
            shares[edge.arc] += share
    return inside[goal], shares[:n_arcs]


@tight
def _log_add(first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    return high if high - low > 30 else float(high + np.log1p(np.exp(low - high)))
