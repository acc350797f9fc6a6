"""How much a page's values look like those of the examples, field by field.

A feature of a value is *familiar* if some example has it on a value of the same terminal. How often that
is so on a page of the same kind is measured by leaving each example out in turn: that is its *rate*.
For one terminal and one group of kinds of feature,

    familiarity = sum of rate * share that is familiar / sum of rate * rate

So a kind that never repeats, such as the words of a title, counts for nothing, and 1 is to be expected.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treegraft.models.hashing import mix
from treegraft.models.kernel import Array, kernel
from treegraft.models.maxent.weights import find, index
from treegraft.models.scoring.context import Context
from treegraft.models.scoring.features.labels import Label, label_features
from treegraft.models.scoring.observer import Observed

PAIRED = 0x80
"""Marks the keys that a profile holds. No kind of feature has this bit."""
MAX_SAMPLE = 10
FORGIVEN = 0.7
"""Any page may have one odd value. So much of it is overlooked, as far as other fields make up the page."""

_GROUPS = {
    "content": "WHOLE_TEXT FIRST_WORD FIRST_SHAPES LAST_SHAPE PATTERN LENGTH",
    "markup": "TAG TAG_AND_PARENT TAG_AND_GRANDPARENT TAG_PATH BLOCK_TAGS PLACE_IN_BLOCK",
    "context": "LEAF_BEFORE LEAF_AFTER MARKUP_BEFORE MARKUP_AFTER "
    "HEADING_ABOVE_AND_TAG PATTERN_BEFORE_IN_LEAF",
    "classes": "CLASS CLASS_AND_PARENT CLASS_PATH",
}
KINDS = np.array([Label[name] for names in _GROUPS.values() for name in names.split()])
GROUP_OF = np.array([group for group, names in enumerate(_GROUPS.values()) for _ in names.split()])


@dataclass(frozen=True)
class Profile:
    """`presence` is the share of examples with each terminal, and `rates` is (n_terminals, n_kinds).

    `familiar` has the `paired_features` of the examples.
    """

    presence: list[float]
    rates: list[list[float]]
    familiar: list[int]

    @cached_property
    def weights(self) -> Array:
        """A field that only some pages have says little."""
        return np.square(self.presence)

    def familiarity(self, observed: Observed, firsts: Array, terminals: Array) -> list[float]:
        """Of content, markup, context and classes."""
        rates, table = self._arrays
        shares = familiar_shares(observed, firsts, terminals, table, len(rates))
        counts = np.bincount(terminals, minlength=len(rates))
        return list(_by_group(shares, rates, self.weights, counts).tolist())

    @cached_property
    def _arrays(self) -> tuple[Array, Array]:
        return np.array(self.rates).reshape(len(self.presence), len(KINDS)), index(
            np.array(self.familiar, np.int64)
        )


def paired_features(observed: Observed, firsts: Array, terminals: Array) -> Array:
    """(n_values, n_kinds): the features of each value's first observation, each paired with its terminal."""
    return _paired(observed.context, observed.observations, observed.tokens.bounds, firsts, terminals)


def familiar_shares(
    observed: Observed, firsts: Array, terminals: Array, table: Array, n_terminals: int
) -> Array:
    """(n_terminals, n_kinds): the familiar share of features in a sample of values, or NaN if none."""
    sample = _sample(terminals, n_terminals)
    terminals = terminals[sample]
    return _shares(paired_features(observed, firsts[sample], terminals), terminals, table, n_terminals)


@kernel
def _paired(context: Context, observations: Array, bounds: Array, firsts: Array, terminals: Array) -> Array:
    features = label_features(context, observations[firsts], bounds)
    pairs = np.empty((len(features), len(KINDS)), np.int64)
    for value, terminal in enumerate(terminals):
        for column, kind in enumerate(KINDS):
            pairs[value, column] = mix(features[value, kind], terminal) << 8 | PAIRED | kind
    return pairs


@kernel
def _sample(terminals: Array, n_terminals: int) -> Array:
    """At most MAX_SAMPLE values of each terminal, spread so as not to fall in step with a table's columns."""
    counts, seen, taken = np.zeros(n_terminals), np.zeros(n_terminals), np.zeros(len(terminals), np.bool_)
    for terminal in terminals:
        counts[terminal] += 1
    for value, terminal in enumerate(terminals):
        taken[value] = seen[terminal] * 0.6180339887 % 1 * counts[terminal] < MAX_SAMPLE
        seen[terminal] += 1
    return np.flatnonzero(taken)


@kernel
def _shares(pairs: Array, terminals: Array, table: Array, n_terminals: int) -> Array:
    counts, shares = np.zeros(n_terminals), np.zeros((n_terminals, len(KINDS)))
    for value, terminal in enumerate(terminals):
        counts[terminal] += 1
        for column in range(len(KINDS)):
            shares[terminal, column] += find(table, pairs[value, column]) >= 0
    for terminal, count in enumerate(counts):
        for column in range(len(KINDS)):
            shares[terminal, column] = shares[terminal, column] / count if count else np.nan
    return shares


@kernel
def _by_group(shares: Array, rates: Array, weights: Array, counts: Array) -> Array:
    """Each group's geometric mean over the terminals, so that one field cannot make up for the others."""
    n_groups, total = GROUP_OF[-1] + 1, 1e-9
    logs, worst, its_weight = np.zeros(n_groups), np.zeros(n_groups), np.zeros(n_groups)
    for terminal, weight in enumerate(weights):
        if not np.isnan(shares[terminal, 0]):
            found, expected = np.full(n_groups, 0.1), np.full(n_groups, 0.1)
            for column, group in enumerate(GROUP_OF):
                found[group] += rates[terminal, column] * shares[terminal, column]
                expected[group] += rates[terminal, column] ** 2
            for group in range(n_groups):
                own = weight * np.log(min(max(found[group] / expected[group], 0.05), 1.0))
                logs[group] += own
                if own / counts[terminal] < worst[group]:
                    worst[group], its_weight[group] = own / counts[terminal], weight
            total += weight
    return np.exp((logs - FORGIVEN * worst * (1 - its_weight / total)) / total)
