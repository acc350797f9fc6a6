"""Repeat each event with only some kinds of feature.

A few examples show many features that all predict the label, so that each gets too little weight to
decide alone on a page where the others have changed. A *view* makes one group of features stand on its
own: the markup without the words, say, or everything but the class names.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from treegraft.models.features.cuts import Cut
from treegraft.models.features.joins import Join
from treegraft.models.features.keys import KIND_MASK
from treegraft.models.features.labels import Label
from treegraft.models.features.spans import Span
from treegraft.models.hashing import GOLDEN
from treegraft.models.kernel import Array, kernel
from treegraft.models.maxent.weights import find
from treegraft.models.maxent.events import Events
from treegraft.models.tune import T


@dataclass(frozen=True)
class View:
    weight: float
    kinds: Iterable[IntEnum]
    has_rare: bool = False


def _without(kinds: type[IntEnum], *words: str) -> list[IntEnum]:
    return [kind for kind in kinds if not any(word in kind.name for word in words)]


def _only(kinds: type[IntEnum], names: str) -> list[IntEnum]:
    return [kinds[name] for name in names.split()]


CUT_VIEWS = (
    View(1.0, Cut),
    View(T("cblind", 0.3), _without(Cut, "CLASS")),
    View(T("cgen", 0.3), _without(Cut, "CLASS", "PATH")),
)
LABEL_VIEWS = (
    View(T("lrare", 0.1), Label, True),
    View(T("lall", 1.0), Label),
    View(T("lblind", 0.3), _without(Label, "CLASS", "_ID")),
    View(T("lgen", 0.3), _without(Label, "PATH", "_ID", "LEAF_BEFORE", "LEAF_AFTER", "WHOLE", "CLASS_AND", "ANCESTOR_CLASS", "CLASS_BEFORE", "CLASS_AFTER", "STYLE", "HEADING_ABOVE_AND", "OPENING_OF")),
    View(T("lmark", 0.3), _only(Label, "KIND_OF_SLOT TAG CLASS NEAR_CLASS_WORD PLACE_IN_LEAF")),
    View(T("lcap", 0.3), _only(Label, "KIND_OF_SLOT LEAF_BEFORE CAPTION_AND_TAG WORD_BEFORE_IN_LEAF")),
    View(T("lcont", 0.3), _only(Label, "KIND_OF_SLOT WHOLE_TEXT FIRST_WORD LAST_WORD WORD FIRST_SHAPES LAST_SHAPE PATTERN LENGTH ONTOLOGY_MATCH")),
)
JOIN_VIEWS = (
    View(T("jrare", 0.3), Join, True),
    View(1.0, Join),
    View(T("jblind", 0.3), _without(Join, "CLASS")),
    View(T("jgen", 0.3), _without(Join, "CLASS", "PATH", "LEAF")),
)
SPAN_VIEWS = (
    View(1.0, Span),
    View(T("sblind", 0.3), _without(Span, "CLASS", "NAME")),
    View(T("smark", 0.3), _only(Span, "BIAS NAME_ENTERED NAME_LEFT NAME_AROUND")),
)


@kernel
def kept(features: Array, table: Array) -> Array:
    """The rows with only the features that are in the table."""
    rows = features.copy()
    for row in rows:
        for column, key in enumerate(row):
            if key and find(table, key) < 0:
                row[column] = 0
    return rows


def viewed(views: Iterable[View], features: Array, labels: Array, weights: Array | float = 1.0, priors: Array | float = 0.0, common: Array | None = None) -> Events:
    """The events of these rows of features, once in each view. Events that a view makes alike are merged."""
    kinds, parts = (features & KIND_MASK).astype(np.uint8), []
    weights, priors = np.zeros(len(labels)) + weights, np.zeros(len(labels)) + priors
    cases = (labels + priors.view(np.int64)) * GOLDEN
    usual = features if common is None else kept(features, common)
    for view in views:
        if not view.weight:
            continue
        seen = np.zeros(KIND_MASK + 1, bool)
        seen[list(view.kinds)] = True
        shown = (features if view.has_rare else usual) * seen[kinds]
        _, first, which = np.unique(shown.sum(axis=1) + cases, return_index=True, return_inverse=True)
        parts.append(Events.of(shown[first], labels[first], np.bincount(which, view.weight * weights), priors[first]))
    return Events.joined(parts)
