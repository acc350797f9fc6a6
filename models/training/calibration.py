"""Learn the gate: what the recogniser finds in a record, and how low a suitable page may score."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from treegraft.models.annotator import Annotator, Scored
from treegraft.models.maxent.weights import find
from treegraft.models.model import Model
from treegraft.models.page.tables import TEXT
from treegraft.models.suitability.density import resolve_overlaps
from treegraft.models.suitability.gate import SURELY, Gate, recognised
from treegraft.models.training.backend import Backend
from treegraft.models.training.census import WHOLE, Census
from treegraft.models.training.examples import Example, remembered
from treegraft.models.training.gold import Lesson, gold
from treegraft.models.training.placing import opened

MARGINS = (0.68, 0.56)
"""The threshold, as a share of what the lowest tenth of the examples score when they are left out.

The first is for examples of many sites, and the second for those of one, which have more factors to lose by.

Few examples show little of how pages vary, so n of them lower it by a share of 1 / 2n.
"""
MOST_WITH_NEGATIVES = 0.85
RECORDS = ("records", 0)


def learn_gate(
    lesson: Lesson, census: Census, annotator: Annotator, backend: Backend, negatives: Iterable[bytes]
) -> Gate:
    frequency, precision = _expectations(backend.tally(partial(_count_matches, lesson, annotator)), annotator)
    gate = Gate(census.template, census.profile, frequency, precision, threshold=0.0)
    shared = [key for key in census.profile.familiar if find(census.common, key) >= 0]
    as_if_new = replace(gate, profile=replace(census.profile, familiar=shared))
    scores = sorted(backend.tally(partial(_suitability, lesson, annotator, as_if_new)).elements())
    low = scores[len(scores) // 10] / WHOLE
    model = Model(annotator, gate)
    unsuitable = [model.score(page).suitability or 0.0 for page in negatives]
    margin = float(np.interp(census.template.regularity, (0, 1), MARGINS)) * (1 - 0.5 / len(scores))
    return replace(gate, threshold=round(max(_threshold(low, margin, unsuitable), 0.01), 3))


def _threshold(low: float, margin: float, unsuitable: list[float]) -> float:
    """Rise above the pages known to be unsuitable, except those that score as well as an example."""
    highest = max((score for score in unsuitable if score < MOST_WITH_NEGATIVES * low), default=0.0)
    return max(margin * low, highest + (MOST_WITH_NEGATIVES * low - highest) / 4)


def _expectations(counts: Counter[tuple[str, int]], annotator: Annotator) -> tuple[list[float], list[float]]:
    """Each attribute's frequency and precision. What an ontology states is kept."""
    attributes = annotator.ontology.attributes if annotator.ontology else ()
    numbers = range(len(attributes or annotator.grammar.terminals))
    frequency = [round(counts["right", number] / max(counts[RECORDS], 1), 4) for number in numbers]
    precision = [
        round((counts["right", number] + 0.9) / (counts["all", number] + 1), 4) for number in numbers
    ]
    for number, attribute in enumerate(attributes):
        frequency[number] = attribute.frequency or frequency[number]
        precision[number] = attribute.precision or precision[number]
    return frequency, precision


@remembered
def _scored(example: Example, lesson: Lesson, annotator: Annotator) -> Scored:
    return annotator.score(annotator.observe(opened(example, lesson.placing.task).page))


def _count_matches(lesson: Lesson, annotator: Annotator, example: Example) -> Counter[tuple[str, int]]:
    """A match is right if it begins in a value of a record."""
    known = gold(example, lesson, annotator.classifiers.cuts)
    records = [node for node in known.document.walk() if node.symbol in annotator.plan.records]
    pieces, in_record = known.observed.observations, np.zeros(len(known.lows), bool)
    for record in records:
        in_record[slice(*np.searchsorted(known.lows, [record.low, record.high]))] = True
    in_value = np.zeros(known.observed.page.n_chars + 1, bool)
    for start, end in pieces[in_record & (known.labels > 0) & (pieces["kind"] == TEXT)][
        ["start", "end"]
    ].tolist():
        in_value[start:end] = True
    matches = recognised(_scored(example, lesson, annotator), annotator)
    attributes, starts, _ = resolve_overlaps(matches, np.ones(matches.attribute.max(initial=0) + 1))
    counts = Counter({RECORDS: len(records)})
    counts.update(("all", attribute) for attribute in attributes.tolist())
    counts.update(("right", attribute) for attribute in attributes[in_value[starts]].tolist())
    return counts


def _suitability(lesson: Lesson, annotator: Annotator, gate: Gate, example: Example) -> Counter[int]:
    scored = _scored(example, lesson, annotator)
    verdict = gate.first_look(scored, annotator)
    if verdict.suitability < SURELY and (found := annotator.decode(scored)):
        verdict = gate.judge(scored, found.values, verdict.measures)
    return Counter([round(WHOLE * verdict.suitability)])
