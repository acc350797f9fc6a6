"""Allowances for a page from a site that no example shows.

Classifiers that learned from many sites are too sure of themselves on a new one, cut and split values too
readily, and may think little of a whole page. Each allowance is made in full where the examples share no
template, and not at all where they do.
"""

from dataclasses import dataclass

import numpy as np

from treegraft.models.kernel import Array, kernel

TOP = 1.3
"""The log-odds that the best places of a field are expected to have."""


@dataclass(frozen=True)
class Allowances:
    """`strangeness` is 1 less the template's regularity."""

    strangeness: float

    @property
    def trust(self) -> float:
        """What label and span weights are multiplied by."""
        return 1 - 0.45 * self.strangeness

    @property
    def missing(self) -> float:
        """What an absent required value costs. A place that scores worse than this is not taken for it."""
        return 2 + 6 * self.strangeness

    @property
    def cohesion(self) -> float:
        """What is added to the log-odds that a value runs on."""
        return 2.5 * self.strangeness

    def smooth(self, odds: Array, paths: Array, repeatable: Array) -> None:
        """Draw the odds of the terminals that come in lists towards their mean over equal class paths."""
        if self.strangeness:
            _smooth(odds, np.unique(paths, return_inverse=True)[1], 0.5 * self.strangeness * repeatable)

    def lifted(self, odds: Array, presence: Array, repeatable: Array) -> Array:
        """Raise the odds of a field that most pages have, where even its best places look unlikely."""
        if not self.strangeness or len(odds) < 3:
            return odds
        best = np.sort(odds, axis=0)[-3:]
        shortfall = np.clip(TOP - np.where(repeatable, best.mean(axis=0), best[-1]), 0, 4.5)
        raised: Array = odds + (0.75 * self.strangeness * presence * shortfall).astype(np.float32)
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
            odds[number, terminal] += strength * (sums[group, terminal] / counts[group] - odds[number, terminal])
