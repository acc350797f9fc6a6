"""What a page's embedded data says its fields are, to hold against the arcs in its text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.page import Page
from treegraft.models.scoring.observer import Observed
from treegraft.models.values.excerpts import MAX_CLAIMS, Excerpt
from treegraft.models.values.plan import ValuePlan
from treegraft.models.values.readings import gist


class Claim(NamedTuple):
    """A value by one of a terminal's witnesses. It is the `ordinal`th under its key, at `start` to `end`."""

    terminal: int
    key: int
    ordinal: int
    start: int
    end: int
    value: str
    gist: str


def claims_of(page: Page, plans: Sequence[ValuePlan]) -> list[Claim]:
    """`plans` are those of the terminals."""
    claims = []
    for terminal, plan in enumerate(plans):
        for key in plan.witnesses:
            for ordinal, (start, end) in enumerate(page.data_slots.get(key, [])[:MAX_CLAIMS]):
                values = plan.in_data.read(Excerpt(page, start, end), plan.type)
                if len(values) == 1 and (own := gist(values[0])):
                    claims.append(Claim(terminal, key, ordinal, start, end, values[0], own))
    return claims


def values_of(arcs: Array, observed: Observed, plans: Sequence[ValuePlan]) -> list[str]:
    """What each arc would be written as."""
    page, pieces = observed.page, observed.observations
    is_plain = [plan.conversion.is_plain(plan.type) for plan in plans]
    columns = arcs["terminal"], pieces["start"][arcs["first"]], pieces["end"][arcs["last"]]
    return [
        page.source[start:end] if is_plain[own] else "".join(plans[own].read(Excerpt(page, start, end))[:1])
        for own, start, end in zip(*(column.tolist() for column in columns), strict=True)
    ]


def observations_at(observed: Observed, ranges: Array) -> Array:
    """The first and last observation of each range of the page's source."""
    pieces = observed.observations
    filled = np.flatnonzero(pieces["start"] < pieces["end"])
    order = filled[np.argsort(pieces["start"][filled])]
    found: Array = order[pieces["start"][order].searchsorted(ranges - (0, 1), "right") - 1]
    return found
