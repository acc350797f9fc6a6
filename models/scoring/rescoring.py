"""Score arcs again as wholes, in a model of many sites. Its labels alone are often wrong on a new one.

score = GAIN * log-odds that the arc is right + SHIFT + KEPT * its first score
"""

from treegraft.models.kernel import Array
from treegraft.models.maxent.weights import Weights, log_odds
from treegraft.models.scoring.features.wholes import whole_features
from treegraft.models.scoring.observer import Observed
from treegraft.models.scoring.sifting import is_likely

GAIN, SHIFT, KEPT = 1.5, 1.2, 0.35
LEAST_LIKELY = -2.5


def questions(arcs: Array, observed: Observed, n_terminals: int) -> Array:
    """A row of features for each arc."""
    likely = is_likely(arcs, LEAST_LIKELY)
    return whole_features(observed.context, observed.observations, arcs, likely, n_terminals)


def rescored(arcs: Array, observed: Observed, n_terminals: int, weights: Weights) -> Array:
    odds = log_odds(questions(arcs, observed, n_terminals), weights.table, weights.rows)[:, 0]
    scores: Array = GAIN * odds + SHIFT + KEPT * arcs["score"]
    return scores
