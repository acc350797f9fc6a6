"""What the classifier itself thinks of a page's values, field by field."""

import numpy as np

from treegraft.models.kernel import Array, kernel

FLOOR = 0.01


@kernel
def belief(odds: Array, terminals: Array, weights: Array) -> tuple[float, float]:
    """Two weighted means over the terminals, from each value's log-odds.

    *Sureness* is how likely a value is, over the terminals that have any. *Support* is how many of its
    values a terminal can expect to be right, up to one.
    """
    counts, softened, expected = np.zeros(len(weights)), np.zeros(len(weights)), np.zeros(len(weights))
    for value, terminal in enumerate(terminals):
        counts[terminal] += 1
        softened[terminal] += 1 / (1 + np.exp(-odds[value] / 2))
        expected[terminal] += 1 / (1 + np.exp(-odds[value]))
    sureness = found = support = 0.0
    for terminal, weight in enumerate(weights):
        if counts[terminal]:
            sureness += weight * softened[terminal] / counts[terminal]
            support += weight * min(expected[terminal], 1.0)
            found += weight
    return max(sureness / max(found, 1e-9), FLOOR), max(support / weights.sum(), FLOOR)


@kernel
def likeliest(arcs: Array, least: float) -> Array:
    """The best arcs that do not overlap, whatever the grammar says. Each counts by its score above `least`.

    `arcs` are in order of their first observation, and best[i] is the most that those from i on can score.
    """
    best, after = np.zeros(len(arcs) + 1), np.searchsorted(arcs["first"], arcs["last"] + 1)
    for at in range(len(arcs) - 1, -1, -1):
        best[at] = max(best[at + 1], arcs[at].score - least + best[after[at]])
    keep, at = np.zeros(len(arcs), np.bool_), 0
    while at < len(arcs):
        keep[at] = best[at] > best[at + 1]
        at = after[at] if keep[at] else at + 1
    kept: Array = arcs[keep]
    return kept
