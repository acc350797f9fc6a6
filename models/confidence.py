"""How likely each value is to be right: the prior's second set of weights, on its arc's evidence.

To that are added the arc's share of the chart, its score, and the mean score of the page's values. A share
alone is overconfident: the chart is pruned, and a model that is wrong about a whole page has no rival in it.
"""

import numpy as np

from treegraft.models.annotator import Annotation
from treegraft.models.constants import DECISIVE, FLOOR
from treegraft.models.decoder.shares import NEGLIGIBLE, shares
from treegraft.models.kernel import Array
from treegraft.models.scoring import evidence
from treegraft.models.scoring.backing import backing
from treegraft.models.scoring.prior import weighed
from treegraft.models.scoring.scorer import Scored, Scorer

NAMES = [*evidence.NAMES, "share", "score", "mean score on the page"]


def confidences(annotation: Annotation, scored: Scored, scorer: Scorer) -> Array:
    """One for each written value. A value that was filled in, not read, has 1."""
    result, is_read = np.ones(len(annotation.arcs)), annotation.arcs >= 0
    if annotation.parse and is_read.any():
        arcs = annotation.parse.arcs[annotation.arcs[is_read]]
        if scorer.is_of_many_sites:  # Its wholes were fitted on new sites, and so need no prior.
            odds, share = (
                scored.as_wholes[scored.rows_of(arcs)],
                shares(annotation.parse)[annotation.arcs[is_read]],
            )
            result[is_read] = share / (1 + np.exp(-odds))
            return result
        weights = scorer.weights_of(scorer.prior.confidence, NAMES)
        odds = weighed(inputs(annotation, scored), arcs["terminal"], weights)
        if scorer.has_witnesses:
            odds += backing(arcs, scored.observed, scorer.grammar, scorer.plans)
        result[is_read] = np.where(scored.rows_of(arcs) < 0, FLOOR, 1 / (1 + np.exp(-odds)))
    return result


def inputs(annotation: Annotation, scored: Scored) -> Array:
    """A row for each value that was read. No input grows with the length of a value."""
    assert annotation.parse
    used = annotation.arcs[annotation.arcs >= 0]
    rows = scored.rows_of(annotation.parse.arcs[used])
    share = shares(annotation.parse)[used].clip(NEGLIGIBLE, 1 - NEGLIGIBLE)
    scores = np.tanh(scored.arcs["score"][rows] / DECISIVE)
    own = np.log(share / (1 - share)) / DECISIVE, scores, np.full(len(rows), scores.mean())
    return np.column_stack([np.tanh(scored.evidence.inputs[rows]), *own])
