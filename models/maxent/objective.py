"""The objective that every solver minimises.

    loss(w) = sum over events i of weight_i * -log p(label_i | features_i)  +  l2 / 2 * |w|^2
    p(y | x) = exp(prior * [y > 0] + sum over features f of x of w[f, y]) / Z(x)

`w` has shape (n_parameters,), one for each pair of a `Support`. The first term is a sum over shards.
"""

from dataclasses import dataclass

import numpy as np

from treegraft.models.kernel import Array, kernel
from treegraft.models.maxent.events import Events, Support
from treegraft.models.maxent.weights import find, index


@dataclass(frozen=True)
class Problem:
    """The size of a classifier and the strength of its L2 penalty."""

    n_labels: int
    l2: float

    def penalty(self, parameters: Array) -> tuple[float, Array]:
        return 0.5 * self.l2 * float(np.square(parameters).sum()), self.l2 * parameters


class Likelihood:
    """The first term of the objective over some events, all of whose pairs are in the support."""

    def __init__(self, events: Events, support: Support, n_labels: int) -> None:
        keys, self._feature = np.unique(support.keys, return_inverse=True)
        self._label = support.labels
        self._shape = (len(keys), n_labels)
        self._rows = _rows_of(index(keys), events.keys)
        self._events = (events.starts, events.labels, events.weights, events.priors)

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        """The loss and its gradient."""
        dense, gradient = np.zeros(self._shape), np.zeros(self._shape)
        dense[self._feature, self._label] = parameters
        loss = _accumulate(self._rows, *self._events, dense, gradient)
        return loss, gradient[self._feature, self._label]


@kernel
def _rows_of(table: Array, keys: Array) -> Array:
    rows = np.empty(len(keys), np.uint32)
    for at, key in enumerate(keys):
        rows[at] = find(table, key)
    return rows


@kernel
def _accumulate(
    rows: Array, starts: Array, labels: Array, weights: Array, priors: Array, dense: Array, gradient: Array
) -> float:
    n_labels = dense.shape[1]
    scores, loss = np.empty(n_labels), 0.0
    for event, label in enumerate(labels):
        scores[0], scores[1:] = 0.0, priors[event]
        for at in range(starts[event], starts[event + 1]):
            for other in range(n_labels):
                scores[other] += dense[rows[at], other]
        top, total = scores.max(), 0.0
        loss -= weights[event] * (scores[label] - top)
        for other in range(n_labels):
            scores[other] = np.exp(scores[other] - top)
            total += scores[other]
        loss += weights[event] * np.log(total)
        for other in range(n_labels):
            scores[other] = weights[event] * (scores[other] / total - (other == label))
        for at in range(starts[event], starts[event + 1]):
            for other in range(n_labels):
                gradient[rows[at], other] += scores[other]
    return loss
