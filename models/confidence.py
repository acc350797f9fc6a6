"""How likely each value is to be right, from inside-outside over the chart.

A value's *share* is the weight of the annotations in the chart that read the same text, as the same
terminal, inside the same chain of elements, over the weight of them all. Shares are overconfident: the
chart is pruned, and a model that is wrong about a whole page has no rival in it. So they are calibrated, with
the classifiers' mean score for the page's values and the regularity of the examples. A value that
`writing.rescue` forced on the decoder is a guess, whatever its share:

    logit(confidence) = WEIGHTS . (1, logit(share), mean score, regularity, is a guess)

`python -m benchmarks.confidence` fits the weights, and checks them on tasks that they were not fitted on.
"""

import math

import numpy as np

from treegraft.models.annotator import Annotation
from treegraft.models.decoder.chart import NONE
from treegraft.models.decoder.forest import OPEN, VALUE, inside_scores
from treegraft.models.decoder.parsing import Parse
from treegraft.models.kernel import Array, kernel
from treegraft.models.writing.rescue import GUESS

TEMPERATURE = 2.0
WEIGHTS = np.array([-0.05, 0.62, 0.2, 1.42, -3.0])
"""The last is set and not fitted: the corpora have few guesses, and all of them are wrong."""
NEGLIGIBLE = 1e-4
DECISIVE_SCORE = 5.0


def confidences(annotation: Annotation, regularity: float) -> Array:
    """One for each written value. A value that was filled in, not read, has 1."""
    arcs, parse = annotation.arcs, annotation.parse
    if parse and len(parse.arcs):
        return _calibrated(evidence(parse, arcs, regularity), arcs)
    return np.ones(len(arcs))


def evidence(parse: Parse, arcs: Array, regularity: float) -> Array:
    """What the weights apply to, for the arcs of the written values: (n_arcs, 5)."""
    return _evidence(shares(parse), parse.arcs, arcs, regularity)


def shares(parse: Parse) -> Array:
    """The share of each arc that the best annotation uses, with all scores divided by TEMPERATURE."""
    chart, sizes = parse.chart, parse.chart.sizes[0]
    items, edges = chart.items[: sizes["items"]], chart.edges[: sizes["edges"]]
    return _shares(items, edges, parse.goal, parse.moves, len(parse.arcs))


@kernel
def _evidence(shares: Array, arcs: Array, numbers: Array, regularity: float) -> Array:
    rows, total, n_read = np.zeros((len(numbers), 5)), 0.0, 0
    for at, number in enumerate(numbers):
        if number >= 0:
            share = min(max(shares[number], NEGLIGIBLE), 1 - NEGLIGIBLE)
            is_guess = arcs[number].score == GUESS
            rows[at, 1], rows[at, 4] = 0.0 if is_guess else math.log(share / (1 - share)), is_guess
            total, n_read = total + min(max(arcs[number].score, -DECISIVE_SCORE), DECISIVE_SCORE), n_read + 1
    rows[:, 0], rows[:, 2], rows[:, 3] = 1.0, total / max(n_read, 1), regularity
    return rows


@kernel
def _calibrated(rows: Array, numbers: Array) -> Array:
    return np.where(numbers >= 0, 1 / (1 + np.exp(-(rows * WEIGHTS).sum(axis=1))), 1.0)


@kernel
def _shares(items: Array, edges: Array, goal: int, moves: Array, n_arcs: int) -> Array:
    """The outside pass keeps an item's flow apart by chain, and follows only the best annotation's chains.

    An item's flows are a linked list, which begins at `latest[item]`.
    """
    edges = _leading_to(goal, edges, len(items))
    inside = inside_scores(edges, len(items), TEMPERATURE)
    inner, chain_of = _chains(moves, n_arcs)
    result, latest = np.zeros(n_arcs), np.full(len(items), NONE)
    chains, amounts, earlier = [0], [1.0], [NONE]
    latest[goal] = 0

    def pour(item: int, chain: int, amount: float) -> None:
        flow = latest[item]
        while flow != NONE and chains[flow] != chain:
            flow = earlier[flow]
        if flow != NONE:
            amounts[flow] += amount
        else:
            chains.append(chain)
            amounts.append(amount)
            earlier.append(latest[item])
            latest[item] = len(chains) - 1

    for edge in edges[::-1]:
        flow = latest[edge.item]
        while flow != NONE:
            through = edge.weight / TEMPERATURE + inside[edge.left] + inside[edge.right]
            chain, amount = chains[flow], amounts[flow] * math.exp(through - inside[edge.item])
            if amount > NEGLIGIBLE**2:
                if edge.left != NONE:
                    pour(edge.left, chain, amount)
                if edge.right != NONE and (chain, items[edge.right].element) in inner:
                    pour(edge.right, inner[chain, items[edge.right].element], amount)
                if edge.arc != NONE and chain_of[edge.arc] == chain:
                    result[edge.arc] += amount
            flow = earlier[flow]
    return result


@kernel
def _leading_to(goal: int, edges: Array, n_items: int) -> Array:
    """Most edges lead only to items that were pruned."""
    leads, kept, size = np.zeros(n_items + 1, np.bool_), np.empty_like(edges), len(edges)
    leads[goal] = True
    for edge in edges[::-1]:
        if leads[edge.item]:
            leads[edge.left] = leads[edge.right] = True
            size -= 1
            kept[size] = edge
    return kept[size:]


@kernel
def _chains(moves: Array, n_arcs: int) -> tuple[dict[tuple[int, int], int], Array]:
    """Number the best annotation's chains, by outer chain and last element. Also gives each arc's chain."""
    inner, chain_of, open_chains = {(NONE, 0): 0}, np.full(n_arcs, NONE), [NONE]
    for move, subject in moves:
        if move == OPEN:
            open_chains.append(inner.setdefault((open_chains[-1], subject), len(inner)))
        elif move == VALUE:
            chain_of[subject] = open_chains[-1]
        else:
            open_chains.pop()
    return inner, chain_of
