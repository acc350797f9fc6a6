"""The values that a document's attributes could have, and the features by which a classifier picks them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.page import tags
from treegraft.models.scoring.nodes.keys import among, keyed, shape_key, text_key
from treegraft.models.scoring.nodes.markup import HEADING, NAME, plain_name
from treegraft.models.scoring.nodes.outline import Outline
from treegraft.models.values.rewriting import rewritten
from treegraft.models.writing.nodes.growing import Bracket
from treegraft.models.writing.nodes.plan import AttributePlan, Source

OWN, HOLDS, FOLLOWS, CONSTANT, NAMED = 0, 1, 4, 6, 7
"""How an element stands to the node whose attribute it takes. HOLDS and FOLLOWS count on, by distance."""
USUAL, UNUSUAL = 2.0, -3.0
"""The log-odds of an offer before any example is seen."""
_SERIAL = re.compile(r"\D{1,12}\d[\d.-]*")
_WORD = re.compile(r"[^\W_]+")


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
        self.parents = {
            child: each for each in brackets for child in each.items if isinstance(child, Bracket)
        }
        self._holders = np.full(len(outline), -1)
        self._opening = defaultdict[int, list[Bracket]](list)
        self._next_text = outline.next_text.tolist()
        for number, each in enumerate(brackets):
            self._holders[each.first : each.stop] = number
            self._opening[self._next_text[each.first]].append(each)

    def holders(self, row: int) -> Iterator[Bracket]:
        """Innermost first."""
        element = self.brackets[self._holders[row]] if self._holders[row] >= 0 else None
        while element:
            yield element
            element = self.parents.get(element)

    def around(self, row: int) -> Iterator[tuple[Bracket, int]]:
        holders = [each for each, _ in zip(self.holders(row), range(3), strict=False)]
        is_own = bool(holders) and holders[0].first == row and holders[0].arc >= 0
        yield from zip(holders, range(HOLDS - is_own, FOLLOWS), strict=False)
        following = (each for each in self._opening.get(self._next_text[row], ()) if each.first > row)
        yield from zip(following, (FOLLOWS, FOLLOWS + 1), strict=False)


def carried(outline: Outline, keys: set[int] | None = None) -> Iterator[tuple[int, int, int, str]]:
    """The row, key, kind of link and value of HTML attributes. An anchor's name is an ID, and counts once."""
    attributes, links, ids = outline.markup.attributes, outline.markup.links.tolist(), set()
    rows = np.flatnonzero(~outline.is_text)
    for row, node in zip(rows.tolist(), outline.node[rows].tolist(), strict=True):
        for key, value in attributes.get(node, {}).items():
            if key == tags.ID or (key == NAME and outline.markup.targets.get(value) == node):
                if value in ids:
                    continue
                key = tags.ID
                ids.add(value)
            if keys is None or key in keys:
                yield row, key, links[node] * (key == tags.HREF), value


def find_offers(near: Neighbourhood, plan: AttributePlan, seen: Array) -> list[Offer]:
    """`seen` has the keys of the examples' classes. A new one may name a value of an enumeration."""
    outline, offers = near.outline, []
    for row, key, link, text in carried(outline, {source.key for source in plan.sources}):
        for source in plan.by_key.get((key, link), ()):
            value = rewritten(text, source.program)
            offers += [
                Offer(element, source.attribute, value, row, relation, source)
                for element, relation in near.around(row)
                if value and source.attribute in plan.by_name[element.symbol]
            ]
    has_new_class = ((outline.word_keys != 0) & ~among(outline.word_keys, seen)).any(axis=1)
    tags_of = outline.tag.tolist()
    for element in near.brackets:
        declared, row = plan.by_name[element.symbol], element.first
        constants = [pair for pair in plan.constants.get(element.name, ()) if pair[0] in declared]
        offers += [Offer(element, *pair, row, CONSTANT) for pair in constants]
        if element.arc >= 0 and (
            usual := [pair for pair in plan.by_tag.get(tags_of[row], ()) if pair[0] in declared]
        ):
            offers[len(offers) - len(constants) :] = [Offer(element, *pair, row, NAMED) for pair in usual]
        if element.arc >= 0 and has_new_class[row]:
            words = [word for word in outline.words_of(row) if not among(np.array([text_key(word)]), seen)[0]]
            choices = [
                (each.name, choice)
                for each in declared.values()
                if each.name == "type"
                for choice in each.type.choices
            ]
            offers += [
                Offer(element, *pair, row, NAMED)
                for pair in choices
                if plain_name(pair[1]) in words and pair[1] != element.name
            ]
    return offers


def describe_offers(near: Neighbourhood, offers: Sequence[Offer]) -> tuple[Array, Array]:
    """The features of each, and its prior."""
    outline = near.outline

    def described(offer: Offer) -> tuple[int, ...]:
        element, source, parent = offer.element, offer.source, near.parents.get(offer.element)
        holder = next(near.holders(offer.row), element)
        text = outline.attributes_of(offer.row).get(
            source.key if source else tags.HREF, offer.value * bool(source)
        )
        what = text_key(f"{offer.attribute} {source.key if source else offer.value}")
        names = (text_key(each.name if each else "") for each in (element, holder, parent))
        shapes = (
            bool(_SERIAL.fullmatch(offer.value))
            + 2 * bool(source and source.key == tags.ID and text != offer.value),
            shape_key(offer.value[:40]) if source else 0,
            text_key("".join(sorted(set(_WORD.sub("", text))))),
        )
        above = near.parents.get(holder)
        opens_parent = bool(above and above.arc < 0 and above.first == holder.first)
        opens_parent = element.arc < 0 if offer.relation == FOLLOWS else opens_parent
        is_usual = bool(source and source.is_usual)
        return (
            what,
            offer.relation,
            offer.row,
            element.first,
            is_usual,
            source.key if source else 0,
            *names,
            *shapes,
            opens_parent,
        )

    columns = np.array(list(map(described, offers)), np.int64).reshape(-1, 13).T
    what, relation, row, first, is_usual, key, name, holder, parent, is_serial, shape, marks, opens_parent = (
        columns
    )
    kind, tag, is_constant = outline.kind[row], outline.tag[row], relation >= CONSTANT
    at_start = outline.next_text[first] == outline.next_text[row]
    own = keyed(80, what, relation, name * is_constant, is_serial)
    features = [
        keyed(81, own),
        keyed(82, own, name),
        keyed(83, own, tag, at_start),
        keyed(84, own, kind),
        keyed(85, own, kind, name, holder),
        keyed(86, own, name, parent),
        keyed(94, what, is_serial) * ~is_constant,
        keyed(87, what, shape) * ~is_constant,
        keyed(88, what, marks, name * is_constant),
        keyed(89, own, outline.of_node(outline.markup.links)[row]),
        keyed(90, own, outline.shape[row]) * is_constant,
        keyed(91, own, outline.kind[outline.parent[row]]),
        keyed(92, own, outline.page.nodes["style"][outline.node[row]]) * is_constant,
        *(keyed(93, own, words) * (words != 0) * is_constant for words in outline.word_keys[row].T),
    ]
    in_heading = outline.page.nodes["heading"][outline.node[row]] > 0
    is_anchor = (outline.n_contents[row] == 0) & at_start
    place = np.where(
        in_heading, np.where(tag == HEADING, HOLDS, HOLDS + 1), np.where(is_anchor, HOLDS + opens_parent, OWN)
    )
    is_likely = (is_usual > 0) & (relation == np.where(key == tags.ID, place, OWN))
    priors = np.where(is_likely | (relation == NAMED), USUAL, UNUSUAL * ~is_constant)
    is_before = (is_usual > 0) & (key == tags.ID) & (relation == FOLLOWS) & is_anchor & ~in_heading
    return np.column_stack(features), np.where(is_before, USUAL + 2 * opens_parent - 1, priors)
