"""Which features do the examples share? Those are what a new page can be expected to have."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from treegraft.models.grammar.symbols import is_element, is_text
from treegraft.models.kernel import Array
from treegraft.models.maxent.weights import Weights, index
from treegraft.models.scoring.features.joins import join_features
from treegraft.models.scoring.features.labels import Label, label_features
from treegraft.models.scoring.relations import meeting
from treegraft.models.scoring.template import Template
from treegraft.models.suitability.familiarity import (
    KINDS,
    PAIRED,
    Profile,
    familiar_shares,
    paired_features,
)
from treegraft.models.training.backend import Backend
from treegraft.models.training.examples import Example
from treegraft.models.training.gold import Gold, Lesson, gold
from treegraft.models.training.templating import Sighting, sightings, template_of

WHOLE = 1_000
"""Shares are counted in whole numbers, so that their sum does not depend on the examples' order."""
PRESENT = -1
REGULAR = (0.35, 0.7)
"""The rates of familiar tag paths below which the examples share no template, and above which they do."""


@dataclass(frozen=True, eq=False)
class Census:
    """`common` is a table of the features that several examples have.

    The `confined` elements never go on beyond the HTML block that they begin in.
    """

    common: Array
    confined: tuple[str, ...]
    profile: Profile
    template: Template


def take_census(lesson: Lesson, cuts: Weights, backend: Backend) -> Census:
    counts = backend.tally(partial(_features, lesson, cuts))
    seen = backend.tally(partial(_sightings, lesson, cuts))
    common = index(
        np.array(sorted(key for key, n in counts.items() if n >= min(2, lesson.n_examples)), np.int64)
    )
    shares = backend.tally(partial(_shares, lesson, cuts, common))
    terminals = range(len(lesson.grammar.terminals))
    present = np.array([shares[terminal, PRESENT] for terminal in terminals])
    hits = np.array(
        [[shares[terminal, kind] / WHOLE for kind in range(len(KINDS))] for terminal in terminals]
    )
    if lesson.n_examples == 1:
        hits *= 0.3  # With none to leave out, every feature is familiar, so expect little.
    rates = (hits + 0.25) / (present[:, None] + 0.5)
    paths = np.average(rates[:, KINDS == Label.TAG_PATH][:, 0], weights=present**2 + 1e-9)
    regularity = np.interp(paths, REGULAR, (0, 1)) if lesson.n_examples > 1 else 1.0
    familiar = sorted(key for key in counts if key & PAIRED)
    profile = Profile((present / lesson.n_examples).tolist(), rates.round(4).tolist(), familiar)
    has_markup = any(  # Some element mixes text with other elements.
        any(map(is_text, rule.track_of)) and any(map(is_element, rule.track_of))
        for rule in lesson.grammar.rules.values()
    )
    confined = tuple(
        key for key, rank in lesson.grammar.ranks.items() if rank and not seen["spread", rank, 0]
    )
    template = template_of(seen, round(float(regularity), 4), profile.presence, has_markup)
    return Census(common, confined, profile, template)


def _sightings(lesson: Lesson, cuts: Weights, example: Example) -> Counter[Sighting]:
    known = gold(example, lesson, cuts)
    return sightings(known) + Counter(
        {("spread", lesson.grammar.ranks[key], 0) for key in _spread(known) if key in lesson.grammar.ranks}
    )


def _spread(known: Gold) -> Iterator[str]:
    """The elements whose last value begins outside the block of their first."""
    nodes, pieces = known.observed.page.nodes, known.observed.observations[known.firsts]
    lows = known.lows[known.firsts]
    for element in known.document.walk():
        first, end = np.searchsorted(lows, [element.low, element.high])
        if end - first > 1 and element.children:
            block = nodes["block"][pieces["node"][first]]
            if meeting(nodes, block, pieces["node"][end - 1])[0] != block:
                yield element.symbol


def _features(lesson: Lesson, cuts: Weights, example: Example) -> Counter[int]:
    known = gold(example, lesson, cuts)
    observed = known.observed
    labels = label_features(observed.context, observed.observations, observed.tokens.bounds)
    joins = join_features(observed.context, observed.observations)[0]
    pairs = paired_features(observed, known.firsts, known.labels[known.firsts] - 1)
    keys = np.sort(np.concatenate([labels[labels != 0], joins[joins != 0], pairs.ravel()]))
    return Counter(keys[np.diff(keys, prepend=0) != 0].tolist())


def _shares(lesson: Lesson, cuts: Weights, common: Array, example: Example) -> Counter[tuple[int, int]]:
    """For each terminal and kind of feature, the share of this example's that another example has too."""
    known, counts = gold(example, lesson, cuts), Counter[tuple[int, int]]()
    terminals = known.labels[known.firsts] - 1
    shares = familiar_shares(known.observed, known.firsts, terminals, common, len(lesson.grammar.terminals))
    for terminal in set(terminals.tolist()):
        counts[terminal, PRESENT] = 1
        counts.update(
            {(terminal, kind): round(WHOLE * share) for kind, share in enumerate(shares[terminal].tolist())}
        )
    return counts
