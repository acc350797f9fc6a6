"""Fit the classifiers of a model that must read sites which no example shows.

Labels and joins are fitted on halves of the examples. The mistakes that each half makes on the other teach
the classifier of wholes which arcs to believe, and the model keeps the mean of the halves' weights.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from treegraft.models.annotator import Annotator
from treegraft.models.maxent.events import Events
from treegraft.models.maxent.objective import Problem
from treegraft.models.maxent.weights import Weights
from treegraft.models.scoring.constants import WHOLE_L2
from treegraft.models.training.backend import Backend
from treegraft.models.training.examples import Example
from treegraft.models.training.gold import Gold, Lesson, gold

N_DEALS = 2
"""How often the examples are halved. Bit d of its digest puts an example in half 2d or 2d + 1."""

Extract = Callable[[Example], Events]


def fit_in_halves(
    lesson: Lesson,
    untrained: Annotator,
    labels: tuple[Extract, Problem],
    joins: tuple[Extract, Problem],
    backend: Backend,
) -> Annotator:
    """Complete the classifiers of an annotator that has only those of cuts and spans."""
    halves = range(2 * N_DEALS)
    fitted = backend.fit_each(
        *(
            (partial(_in_half, half, extract), problem)
            for half in halves
            for extract, problem in (labels, joins)
        )
    )
    each = [
        untrained.classifiers._replace(labels=fitted[2 * half], joins=fitted[2 * half + 1]) for half in halves
    ]
    annotators = [replace(untrained, classifiers=own) for own in each]
    classifiers = untrained.classifiers._replace(
        labels=Weights.mean([own.labels for own in each]),
        joins=Weights.mean([own.joins for own in each]),
        wholes=backend.fit(partial(_whole_events, lesson, annotators), Problem(2, WHOLE_L2)),
    )
    return replace(untrained, classifiers=classifiers)


def _holds(half: int, example: Example) -> bool:
    return (int(example.digest, 16) >> half // 2) % 2 == half % 2


def _in_half(half: int, extract: Extract, example: Example) -> Events:
    return extract(example) if _holds(half, example) else Events.joined([])


def _whole_events(lesson: Lesson, annotators: list[Annotator], example: Example) -> Events:
    """Label 1 for an arc that is a value, among those that the halves without this example offer."""
    known, parts = gold(example, lesson, annotators[0].classifiers.cuts), []
    observed, values = annotators[0].observe(known.observed.page), _values(known)
    pieces, source, terminals = observed.observations, observed.page.source, lesson.grammar.terminals
    anywhere = {
        (own, source[start:end]) for own, start, end in values if terminals[own] in lesson.grammar.single
    }
    for annotator in (each for half, each in enumerate(annotators) if not _holds(half, example)):
        arcs = annotator.scorer.offer(observed).arcs
        found = zip(
            arcs["terminal"], pieces["start"][arcs["first"]], pieces["end"][arcs["last"]], strict=True
        )
        right = [
            (own, start, end) in values or (own, source[start:end]) in anywhere for own, start, end in found
        ]
        parts.append(
            Events.of(annotator.scorer.whole_features(observed, arcs), np.array(right, bool), 1 / N_DEALS)
        )
    return Events.joined(parts)


def _values(known: Gold) -> set[tuple[int, int, int]]:
    """Each value's terminal, start and end."""
    pieces = known.observed.observations
    columns = known.labels[known.firsts] - 1, pieces["start"][known.firsts], pieces["end"][known.lasts]
    return set(zip(*columns, strict=True))
