"""Decide whether a page suits a model. `docs/suitability.md` gives the reasons for each factor."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treegraft.models.annotator import Annotator, Scored
from treegraft.models.kernel import Array, kernel
from treegraft.models.page.tables import TEXT
from treegraft.models.scoring.sifting import is_likely
from treegraft.models.scoring.template import Template
from treegraft.models.suitability.belief import belief
from treegraft.models.suitability.evidence import Expectations, Matches
from treegraft.models.suitability.familiarity import Profile
from treegraft.models.suitability.measures import Measures, measure
from treegraft.models.suitability.ontology_only import match_arrays

CLEARLY = 0.45
"""A page whose likeliest values score less than this share of the threshold is not decoded."""
SURELY = 0.85
"""A page whose likeliest values score more than this needs no second look."""


class Factors(NamedTuple):
    """Each is from 0 to 1, and none depends on the page's size."""

    sureness: float = 0.0
    support: float = 0.0
    records: float = 0.0
    content: float = 0.0
    markup: float = 0.0
    context: float = 0.0
    classes: float = 0.0


POWERS = Factors(0.4, 0.22, 0.08, 1.0, 0.7, 0.7, 0.25)
FLAWS = (
    "the classifier is unsure of its values",
    "it lacks the fields that the examples have",
    "its values do not group into records",
    "its values are unlike those of the examples",
    "its markup is unlike that of the examples",
    "what stands around its values is unlike the examples",
    "its values stand under other class names",
)


@dataclass(frozen=True)
class Verdict:
    """`flaw` is the factor that cost most, in words."""

    suitability: float
    flaw: str
    measures: Measures


@dataclass(frozen=True)
class Gate:
    """`frequency` and `precision` are those of the ontology's attributes or, without one, the terminals."""

    template: Template
    profile: Profile
    frequency: list[float]
    precision: list[float]
    threshold: float

    def first_look(self, scored: Scored, annotator: Annotator) -> Verdict:
        """Judge a page before it is decoded, by the paper's criteria and its likeliest values."""
        measures = measure(recognised(scored, annotator), scored.observed.page.n_chars, self._expectations)
        likeliest = scored.arcs.compress(is_likely(scored.arcs, 1 - annotator.allowances.missing / 2))
        return self.judge(scored, likeliest, measures)

    def judge(self, scored: Scored, values: Array, measures: Measures) -> Verdict:
        """Judge a page as if these arcs were its values."""
        if not len(values):
            return Verdict(0.0, "no value was found", measures)
        (firsts, terminals), profile = np.array([values["first"], values["terminal"]], np.int64), self.profile
        believed = belief(scored.odds[firsts, terminals], terminals, profile.weights)
        records = max(measures.schema_fit * measures.grouping, 0.1)
        *familiar, classes = profile.familiarity(scored.observed, firsts, terminals)
        classes **= self.template.known_classes(scored.observed.page)  # A site may rename them all.
        factors = [*believed, records, *familiar, classes]
        weighed = [factor**power for factor, power in zip(factors, self._powers, strict=True)]
        return Verdict(math.prod(weighed), FLAWS[weighed.index(min(weighed))], measures)

    @cached_property
    def _powers(self) -> list[float]:
        """Likeness to the examples counts only as far as they are like each other."""
        return [POWERS.sureness, POWERS.support, *(self.template.regularity * power for power in POWERS[2:])]

    @cached_property
    def _expectations(self) -> Expectations:
        return Expectations(np.array(self.frequency), np.array(self.precision))


def recognised(scored: Scored, annotator: Annotator) -> Matches:
    """The ontology's matches or, without one, the text that the classifier takes for a value."""
    observed = scored.observed
    if annotator.ontology:
        return match_arrays(annotator.ontology, observed.page.text)
    return Matches(*_likely_text(scored.arcs, observed.observations))


@kernel
def _likely_text(arcs: Array, observations: Array) -> tuple[Array, Array, Array]:
    columns, size = np.empty((3, len(arcs)), np.int64), 0
    for arc in arcs:
        first, last = observations[arc.first], observations[arc.last]
        if arc.score > 0 and first.kind == TEXT:
            columns[0, size], columns[1, size], columns[2, size] = arc.terminal, first.start, last.end
            size += 1
    return columns[0, :size], columns[1, :size], columns[2, :size]
