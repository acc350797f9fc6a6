"""A page's arcs with what several features need of them, and the kinds of feature."""

from collections.abc import Iterator, Sequence
from enum import IntEnum, unique

import numpy as np

from treegraft.models.grammar.grammar import Grammar
from treegraft.models.kernel import Array, kernel
from treegraft.models.scoring.company import numbered
from treegraft.models.scoring.groups import cuts_of, greatest, holders_of
from treegraft.models.scoring.observer import Observed
from treegraft.models.scoring.properties import property_of
from treegraft.models.scoring.typing import values_of
from treegraft.models.values.plan import ValuePlan
from treegraft.models.values.readings import gist


@unique
class Anywhere(IntEnum):
    """The numbers go on from those of `Whole`."""

    AGREES = 40
    AGREES_WITH_KEY = 41
    WITHIN_DATA = 42
    CONTRADICTED = 43
    IS_DATA = 44
    NAMED_BY_CLASS = 45
    NAMED_BY_CAPTION = 46
    RIVAL = 47
    STRUCK = 48
    FROM_TOP_HEADING = 49
    ORDINAL = 50
    SAME_VALUE = 51
    IN_TITLE = 52
    BOILERPLATE = 53
    MAIN_CONTENT = 54
    PROSE = 55
    LINKS = 56
    GROUP = 59
    FIRST_SCORE = 60
    MARKUP = 61
    IN_LINK = 62
    FORM = 64
    IN_RECORD = 65
    IN_TABLE = 66
    NAMED_BY_LINK = 67
    VARIETY = 69
    OWN_WORDING = 70


Column = tuple[Anywhere, Array]
"""A value for each arc, where 0 is no feature."""


class Offer:
    """All arrays are by arc. `holders` are the lowest nodes that hold them."""

    def __init__(
        self, observed: Observed, arcs: Array, likely: Array, grammar: Grammar, plans: Sequence[ValuePlan]
    ) -> None:
        page, pieces = observed.page, observed.observations
        self.observed, self.page, self.arcs, self.likely = observed, page, arcs, likely
        self.terminals, self.scores = arcs["terminal"].astype(np.int64), arcs["score"]
        self.first, self.last = pieces.take(arcs["first"]), pieces.take(arcs["last"])
        self.is_scarce = np.array([plan.is_scarce for plan in plans])
        self.properties = list(map(property_of, grammar.terminals))
        self.claims, self.values = observed.claims, values_of(arcs, observed, plans)
        self.gists = list(map(gist, self.values))
        numbers: dict[tuple[int, str], int] = {}
        pairs = zip(self.terminals.tolist(), self.gists, strict=True)
        self.same_value = np.array([numbers.setdefault(pair, len(numbers)) for pair in pairs])
        self.holders, outer = holders_of(page.nodes, pieces, arcs)
        self.blocks = page.nodes["block"][self.holders]
        self.groups = self.by(page.nodes["class_path"][outer] + cuts_of(pieces, arcs))

    def by(self, keys: Array) -> Array:
        """Numbers that are equal for the arcs of one terminal with one key."""
        numbers: Array = numbered(keys.astype(np.int64) * len(self.properties) + self.terminals)
        return numbers

    def best(self, numbers: Array) -> Array:
        """For each arc, the best first score among those with its number."""
        return greatest(numbers, self.scores)


def steps(kind: Anywhere, amounts: Array, *bounds: float) -> Iterator[Column]:
    """One feature for each bound that an amount is above, so that few examples teach all of its range."""
    return ((kind, amounts > bound) for bound in bounds)


@kernel
def sums_above(parents: Array, marks: Array) -> Array:
    """For each node, the sum of the rows of its ancestors and itself."""
    sums = marks.astype(np.int64)
    for number in range(1, len(parents)):
        for column in range(marks.shape[1]):
            sums[number, column] += sums[parents[number], column]
    return sums
