"""The values that a document's attributes could have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.page import tags
from treegraft.models.scoring.nodes.keys import place_in, text_key
from treegraft.models.scoring.nodes.markup import NAME, plain_name
from treegraft.models.scoring.nodes.outline import Outline
from treegraft.models.values.rewriting import rewritten
from treegraft.models.writing.nodes.growing import Bracket
from treegraft.models.writing.nodes.plan import AttributePlan, Source

OWN, HOLDS, FOLLOWS, CONSTANT, NAMED = 0, 1, 4, 6, 7
"""How an element stands to the node whose attribute it takes. HOLDS and FOLLOWS count on, by distance."""


class Offer(NamedTuple):
    """`row` is the node that offers it, and `source` is None for a constant."""

    element: Bracket
    attribute: str
    value: str
    row: int
    relation: int
    source: Source | None = None


class Neighbourhood:
    """Finds the elements near a row. `brackets` have each element before its children."""

    def __init__(self, outline: Outline, brackets: Sequence[Bracket]) -> None:
        self.outline, self.brackets = outline, brackets
        self._next_text = outline.next_text.tolist()

    @cached_property
    def parents(self) -> dict[Bracket, Bracket]:
        return {child: each for each in self.brackets for child in each.items if isinstance(child, Bracket)}

    @cached_property
    def _holders(self) -> list[Bracket | None]:
        holders: list[Bracket | None] = [None] * len(self.outline)
        for each in self.brackets:
            holders[each.first : each.stop] = [each] * (each.stop - each.first)
        return holders

    @cached_property
    def _opening(self) -> dict[int, list[Bracket]]:
        opening = defaultdict(list)
        for each in self.brackets:
            opening[self._next_text[each.first]].append(each)
        return opening

    def holder(self, row: int) -> Bracket | None:
        return self._holders[row]

    def holders(self, row: int) -> Iterator[Bracket]:
        """Innermost first."""
        element = self._holders[row]
        while element:
            yield element
            element = self.parents.get(element)

    def around(self, row: int) -> list[tuple[Bracket, int]]:
        """The three elements that hold a row and the two that follow it, each with its relation."""
        found, element = list[tuple[Bracket, int]](), self._holders[row]
        relation = OWN if element and element.first == row and element.arc >= 0 else HOLDS
        while element and len(found) < 3:
            found.append((element, relation + len(found)))
            element = self.parents.get(element)
        following = [each for each in self._opening.get(self._next_text[row], ()) if each.first > row]
        return [*found, *zip(following, (FOLLOWS, FOLLOWS + 1), strict=False)]


def carried(outline: Outline, keys: set[int] | None = None) -> Iterator[tuple[int, int, int, str]]:
    """The row, key, kind of link and value of HTML attributes. An anchor's name is an ID, and counts once."""
    attributes, links, ids = outline.markup.attributes, outline.link.tolist(), set()
    rows = np.flatnonzero(~outline.is_text)
    for row, node in zip(rows.tolist(), outline.node[rows].tolist(), strict=True):
        for key, value in attributes[node].items() if node in attributes else ():
            if key == tags.ID or (key == NAME and outline.markup.targets.get(value) == node):
                if value in ids:
                    continue
                key = tags.ID
                ids.add(value)
            if keys is None or key in keys:
                yield row, key, links[row] if key == tags.HREF else 0, value


def find_offers(near: Neighbourhood, plan: AttributePlan, seen: Array) -> list[Offer]:
    """`seen` has the keys of the examples' classes. A new one may name a value of an enumeration."""
    outline, offers = near.outline, list[Offer]()
    for row, key, link, text in (
        carried(outline, {source.key for source in plan.sources}) if plan.sources else ()
    ):
        around = near.around(row)
        for source in plan.by_key.get((key, link), ()):
            if value := rewritten(text, source.program):
                offers += [
                    Offer(element, source.attribute, value, row, relation, source)
                    for element, relation in around
                    if source.attribute in plan.by_name[element.symbol]
                ]
    for element in near.brackets:
        if element.symbol in plan.with_constants:
            offers += _constants(element, outline, plan, seen)
    return offers


def _constants(element: Bracket, outline: Outline, plan: AttributePlan, seen: Array) -> list[Offer]:
    declared, row = plan.by_name[element.symbol], element.first
    named = list(plan.by_tag.get(outline.tag[row], ())) if element.arc >= 0 else []
    if element.arc >= 0 and "type" in declared:
        words = [word for word in outline.words_of(row) if place_in(seen, text_key(word)) < 0]
        choices = declared["type"].type.choices
        named += [("type", each) for each in choices if plain_name(each) in words and each != element.name]
    pairs = dict.fromkeys(plan.constants.get(element.name, ()), CONSTANT) | dict.fromkeys(named, NAMED)
    overruled = {name for name, _ in named}
    return [
        Offer(element, name, value, row, relation)
        for (name, value), relation in pairs.items()
        if name in declared and (relation == NAMED or name not in overruled)
    ]
