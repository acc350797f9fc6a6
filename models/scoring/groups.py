"""Sums over *groups*: the arcs of one terminal that cover the same markup in the same way."""

import numpy as np

from treegraft.models.kernel import Array, kernel
from treegraft.models.page.tables import TEXT
from treegraft.models.scoring.observations import INSIDE
from treegraft.models.scoring.relations import meeting, outermost


@kernel
def holders_of(nodes: Array, observations: Array, arcs: Array) -> Array:
    """Two rows: the lowest node that holds each arc, and the highest with no more leaves than that."""
    found = np.zeros((2, len(arcs)), np.int64)
    for number, arc in enumerate(arcs):
        lowest = meeting(nodes, observations[arc.first].node, observations[arc.last].node)[0]
        is_text = observations[arc.first].kind == TEXT
        found[0, number], found[1, number] = lowest, outermost(nodes, lowest) if is_text else lowest
    return found


def cuts_of(observations: Array, arcs: Array) -> Array:
    """One bit for each end of an arc that is inside a leaf."""
    is_cut = np.append(observations["gap"] == INSIDE, False)
    cuts: Array = is_cut[arcs["first"]] + 2 * is_cut[arcs["last"] + 1]
    return cuts


def extents_of(nodes: Array, observations: Array, arcs: Array, holders: Array) -> Array:
    """Those bits, and one for each end that is in its holder's first or last leaf."""
    opens = nodes["first_leaf"][holders] == observations["leaf"][arcs["first"]]
    closes = nodes["end_leaf"][holders] == observations["leaf"][arcs["last"]] + 1
    extents: Array = cuts_of(observations, arcs) + 4 * opens + 8 * closes
    return extents


def greatest(numbers: Array, amounts: Array) -> Array:
    """For each arc, the greatest amount among those with its number."""
    most = np.full(numbers.max() + 1, -np.inf)
    np.maximum.at(most, numbers, amounts)
    return most.take(numbers)


def total(numbers: Array, amounts: Array | None = None) -> Array:
    """For each arc, the sum of the amounts of those with its number, or how many there are."""
    return np.bincount(numbers, amounts).take(numbers)


def n_distinct(numbers: Array, keys: Array, amounts: Array) -> Array:
    """Like `total`, but each key counts once."""
    firsts = np.unique(numbers * (keys.max() + 1) + keys, return_index=True)[1]
    return np.bincount(numbers[firsts], amounts[firsts]).take(numbers)
