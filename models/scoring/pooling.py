"""The final scores of a model of many sites, which owe nothing to the shipped prior.

On a new site the log-odds of the wholes rank a field's arcs well, but are often all too low. So the arcs of a
repeated field move halfway to their group's mean, and a field that the examples always have is lifted until
its best group is likely. It is read from the text or from the data, whichever has that group, not from both.
"""

import numpy as np

from treegraft.models.grammar.grammar import Grammar
from treegraft.models.kernel import Array
from treegraft.models.page.tables import TEXT
from treegraft.models.scoring.company import numbered
from treegraft.models.scoring.constants import HOPELESS, MISSING, NEVER, WHOLE_GAIN
from treegraft.models.scoring.groups import extents_of, greatest, holders_of, total
from treegraft.models.scoring.observer import Observed

NEARLY_ALL, SEVERAL = 0.95, 3


def pooled_scores(
    arcs: Array, odds: Array, observed: Observed, grammar: Grammar, presence: list[float]
) -> Array:
    """`odds` are those of the arcs as wholes, and `presence` is as in `Traits`."""
    if not len(arcs):
        return odds
    nodes, pieces, own = observed.page.nodes, observed.observations, arcs["terminal"].astype(np.int64)
    holders, is_text = holders_of(nodes, pieces, arcs)[1], pieces["kind"][arcs["first"]] == TEXT
    looks = nodes["class_path"][holders] + extents_of(nodes, pieces, arcs, holders)
    groups = numbered(looks * len(presence) + own)
    best = greatest(numbered(groups * len(nodes) + holders), odds)
    sizes = total(groups, odds == best)
    means = total(groups, odds * (odds == best)) / sizes
    merits = means - MISSING * (sizes < SEVERAL)
    leading = greatest(own, merits)
    lifts = (1 - leading).clip(0, -HOPELESS) * (np.take(presence, own) > NEARLY_ALL)
    pooled = odds + (means - best) / 2 + lifts + NEVER * (greatest(2 * own + is_text, merits) < leading)
    is_single = np.array([symbol in grammar.single for symbol in grammar.terminals])[own]
    scores: Array = WHOLE_GAIN * np.where(is_single, odds, pooled) + MISSING
    return scores
