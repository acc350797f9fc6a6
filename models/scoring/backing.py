"""In a model of one site, the text and the embedded data back each other up.

A witness there had its field's value in nearly every example. The examples show the value in the text, so a
likely arc there wins any conflict, though it is less sure for it. A value that the data contradicts costs as
much as a missing one, and one that it confirms gains that much.
"""

from collections.abc import Sequence

import numpy as np

from treegraft.models.constants import DECISIVE, MISSING, NEVER
from treegraft.models.grammar.grammar import Grammar
from treegraft.models.kernel import Array
from treegraft.models.scoring.observer import Observed
from treegraft.models.scoring.typing import values_of
from treegraft.models.values.plan import ValuePlan
from treegraft.models.values.readings import gist


def backing(arcs: Array, observed: Observed, grammar: Grammar, plans: Sequence[ValuePlan]) -> Array:
    """The log-odds that an arc gains where the data agrees, or loses where a single field differs there."""
    claimed = {(each.terminal, each.gist) for each in observed.claims}
    gains, terminals = np.zeros(len(arcs)), {terminal for terminal, _ in claimed}
    judged = np.flatnonzero(np.isin(arcs["terminal"], list(terminals)) & ~is_witness(arcs, observed, plans))
    for number, value in zip(judged.tolist(), values_of(arcs[judged], observed, plans), strict=True):
        own = int(arcs["terminal"][number])
        is_single = grammar.terminals[own] in grammar.single
        gains[number] = MISSING if (own, gist(value)) in claimed else -MISSING * is_single
    return gains


def backed_scores(arcs: Array, observed: Observed, grammar: Grammar, plans: Sequence[ValuePlan]) -> Array:
    """The data itself serves where the text has no likely arc, and is a rival to those that differ."""
    gains = backing(arcs, observed, grammar, plans)
    scores = arcs["score"] + gains
    is_data, own = is_witness(arcs, observed, plans), arcs["terminal"]
    is_likely = (scores > 0) & ~is_data
    is_shown, is_disputed = np.isin(own, own[is_likely & (gains > 0)]), np.isin(own, own[is_likely])
    return np.select([~is_data, is_shown, is_disputed], [scores, NEVER, 0.0], DECISIVE)


def is_witness(arcs: Array, observed: Observed, plans: Sequence[ValuePlan]) -> Array:
    """Whether each arc is in data that only backs its field up."""
    keys, found = observed.observations["key"][arcs["first"]], np.zeros(len(arcs), bool)
    for terminal, plan in enumerate(plans):
        for key in set(plan.witnesses) - set(plan.sources):
            found |= (arcs["terminal"] == terminal) & (keys == key)
    return found
