"""Charge each value for the elements that should open with it.

The decoder adds the log-odds of "opens" for each element that it opens. Charging the value log P(does
not open) for every element that could makes that a log-probability: else opening an element would pay,
and the decoder would invent values, or split them, to collect.
"""

import numpy as np

from treegraft.models.decoder.cky import Spans
from treegraft.models.features.spans import WIDTH, describe_opening, span_score
from treegraft.models.kernel import Array, kernel, tight
from treegraft.models.maxent.weights import log_sigmoid


@kernel
def opening_charges(arcs: Array, can_begin: Array, spans: Spans) -> Array:
    """One for each arc, which must be in order of their first observation."""
    charges = np.zeros(len(arcs))
    _charge(arcs, can_begin, spans, np.zeros(WIDTH, np.int64), np.empty(len(can_begin)), charges)
    return charges


@tight
def _charge(arcs: Array, can_begin: Array, spans: Spans, row: Array, shut: Array, charges: Array) -> None:
    for number, arc in enumerate(arcs):
        if number == 0 or arc.first != arcs[number - 1].first:
            describe_opening(row, spans.context, spans.observations[arc.first])
            shut[:] = np.nan
        for element in range(1, len(can_begin)):
            if can_begin[element, arc.terminal]:
                if np.isnan(shut[element]):
                    shut[element] = log_sigmoid(-span_score(row, element, spans.table, spans.weights))
                charges[number] += shut[element]
