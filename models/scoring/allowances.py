"""Allowances for a page from a site that no example shows.

Classifiers that learned from many sites are too sure of themselves on a new one, cut and split values too
readily, and may think little of a whole page. Each allowance is made in full where the examples share no
template, and not at all where they do.
"""

from dataclasses import dataclass

import numpy as np

from treegraft.models.kernel import Array, kernel
from treegraft.models.maxent.weights import Weights
from treegraft.models.scoring.observer import Observed

TOP = 1.3
"""The log-odds that the best places of a field are expected to have."""


def discounted(weights: Weights, regularity: float) -> Weights:
    """Label or span weights, as far as they can be trusted."""
    return weights._replace(rows=weights.rows * np.float32(0.55 + 0.45 * regularity))


@dataclass(frozen=True)
class Allowances:
    """`strangeness` is 1 less the template's regularity. The arrays have one entry for each terminal."""

    strangeness: float
    presence: Array
    repeatable: Array

    @property
    def missing(self) -> float:
        """What an absent required value costs. A place that scores worse than this is not taken for it."""
        return 2 + 6 * self.strangeness

    @property
    def cohesion(self) -> float:
        """What is added to the log-odds that a value runs on."""
        return 2.5 * self.strangeness

    def smooth(self, odds: Array, observed: Observed) -> None:
        """Draw the odds of the terminals that come in lists towards their mean over equal class paths."""
        if self.strangeness:
            pieces = observed.observations
            paths = observed.page.nodes["class_path"][pieces["node"]] + pieces["key"]
            strengths = 0.5 * self.strangeness * self.presence * self.repeatable
            _smooth(odds, np.unique(paths, return_inverse=True)[1], strengths)

    def lifted(self, odds: Array) -> Array:
        """Raise the odds of a field that most pages have, where even its best places look unlikely."""
        if not self.strangeness or len(odds) < 3:
            return odds
        best = np.sort(odds, axis=0)[-3:]
        shortfall = np.clip(TOP - np.where(self.repeatable, best.mean(axis=0), best[-1]), 0, 4.5)
        raised: Array = odds + (0.75 * self.strangeness * self.presence * shortfall).astype(np.float32)
        return raised


@kernel
def _smooth(odds: Array, groups: Array, strengths: Array) -> None:
    sums, counts = np.zeros(odds.shape), np.zeros(len(odds))
    for number, group in enumerate(groups):
        counts[group] += 1
        for terminal in range(len(strengths)):
            sums[group, terminal] += odds[number, terminal]
    for number, group in enumerate(groups):
        for terminal, strength in enumerate(strengths):
            odds[number, terminal] += strength * (
                sums[group, terminal] / counts[group] - odds[number, terminal]
            )
