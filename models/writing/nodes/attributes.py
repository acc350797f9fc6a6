"""Give a document's elements their attributes, so that each ID is unique and each reference leads to one."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from treegraft.models.grammar.symbols import attribute_symbol, local_name
from treegraft.models.kernel import Array
from treegraft.models.maxent.weights import Weights, log_odds
from treegraft.models.page import tags
from treegraft.models.schema.declarations import Attribute
from treegraft.models.writing.nodes.features import describe_offers
from treegraft.models.writing.nodes.growing import Bracket
from treegraft.models.writing.nodes.offers import FOLLOWS, Neighbourhood, Offer, find_offers
from treegraft.models.writing.nodes.plan import AttributePlan
from treegraft.models.writing.tree import Node, Value

_NOT_IN_NAMES = re.compile(r"^(?=[\d.-]|$)|[^\w.-]", re.ASCII)


def as_name(text: str) -> str:
    """The text as an XML name, which an ID must be."""
    return _NOT_IN_NAMES.sub(lambda found: found[0] if found[0].isalpha() else "_", text)


@dataclass
class Attributes:
    """`values` are by element and attribute. `links` has the row whose address each element took, and
    `images` are the rows whose source some element took.
    """

    plan: AttributePlan
    near: Neighbourhood
    across_pages: bool
    values: dict[Node, dict[str, str]] = field(default_factory=dict)
    links: dict[Node, int] = field(default_factory=dict)
    owners: dict[int, Node] = field(default_factory=dict)  # The element that took each node's ID.
    images: list[int] = field(default_factory=list)
    _ids: set[str] = field(default_factory=set)

    def choose(self, weights: Weights, seen: Array) -> None:
        """Take the best offers first. An HTML attribute is used once, and a required one at any odds."""
        offers, outline = find_offers(self.near, self.plan, seen), self.near.outline
        if not offers:
            return
        features, priors = describe_offers(self.near, offers)
        odds = priors + log_odds(features, weights.table, weights.rows)[:, 0]
        used, lists, references = set(), list[Offer](), list[Offer]()
        for number in np.argsort(-odds, kind="stable").tolist():
            offer = offers[number]
            element, source, own = offer.element, offer.source, self.values.setdefault(offer.element, {})
            declared = self.plan.by_name[element.symbol][offer.attribute]
            use = (offer.row, source.key, offer.value * (source.key == tags.ID)) if source else number
            is_taken = offer.attribute in own and not (source and source.is_list)
            if use in used or is_taken or not (odds[number] > 0 or self._is_needed(offer, declared)):
                continue
            if declared.type.choices and offer.value not in declared.type.choices:
                continue
            used.add(use)
            own[offer.attribute] = self._unique(offer.value) if declared.type.kind == "id" else offer.value
            lists += [offer] * bool(source and source.is_list)
            references += [offer] * (declared.type.kind == "idref")
            if source and source.key == tags.ID:
                self.owners[int(outline.node[offer.row])] = element
            elif source and source.key == tags.HREF:
                self.links[element] = offer.row
            elif source and source.key == tags.SRC:
                self.images.append(offer.row)
        gathered: dict[tuple[Node, str], list[str]] = {}
        for offer in sorted(lists, key=lambda offer: offer.row):
            gathered.setdefault((offer.element, offer.attribute), []).append(offer.value)
        for (holder, name), values in gathered.items():
            self.values[holder][name] = " ".join(values)
        for offer in references:
            self._refer(offer)

    def write(self, elements: list[Node]) -> None:
        """Put the values in the tree, with those that the schema fixes and the IDs that it requires."""
        for element in elements:
            own = self.values.get(element, {})
            for declared in self.plan.required[element.symbol]:
                if declared.name not in own and (value := self._filled(element, declared)):
                    own[declared.name] = value
            if own:
                arc = element.arc if isinstance(element, Bracket) else -1
                element.items[:0] = [
                    Value(attribute_symbol(element.symbol, name), arc, text=own[name]) for name in own
                ]

    def _is_needed(self, offer: Offer, declared: Attribute) -> bool:
        """An element that is made of a link or an image is pointless without its address."""
        is_address = bool(
            offer.source and offer.source.key in (tags.HREF, tags.SRC) and offer.source.is_usual
        )
        is_bare = is_address and not offer.relation and not offer.element.items
        return is_bare or (declared.required and (declared.type.kind != "id" or offer.relation in (0, 6)))

    def _filled(self, element: Node, declared: Attribute) -> str | None:
        if declared.type.kind == "id":
            return self._unique(local_name(element.symbol))
        constants = self.plan.constants.get(local_name(element.symbol), ())
        return declared.type.fixed or next(
            (value for name, value in constants if name == declared.name), None
        )

    def _unique(self, text: str) -> str:
        name, number = as_name(text), len(self._ids)
        while name in self._ids:
            name, number = f"{as_name(text)}-{number}", number + 1
        self._ids.add(name)
        return name

    def _refer(self, offer: Offer) -> None:
        outline = self.near.outline
        target = outline.markup.leads_to.get(int(outline.node[offer.row]))
        wish = self.values[offer.element][offer.attribute] = offer.value.rpartition("#")[2]
        if (target is None and self.across_pages) or (target is not None and wish in self._ids):
            return
        if found := target is not None and self._identified(target, wish):
            self.values[offer.element][offer.attribute] = found
        else:
            del self.values[offer.element][offer.attribute]

    def element_at(self, node: int) -> list[Node]:
        """The element that has a node's ID, or else those that hold its place, innermost first."""
        if node in self.owners:
            return [self.owners[node]]
        outline = self.near.outline
        rows, nodes = self._by_node
        row = int(rows[min(int(nodes.searchsorted(node)), len(rows) - 1)])
        holders = list(self.near.holders(row)) or list(self.near.brackets[:1])
        if not outline.n_contents[row] and not outline.page.nodes["heading"][outline.node[row]]:
            holders[:0] = [each for each, relation in self.near.around(row) if relation == FOLLOWS]
        in_heading = outline.page.nodes["heading"][outline.node[row]] > 0 and len(holders) > 1
        return list(holders[int(in_heading) :])

    @cached_property
    def _by_node(self) -> tuple[Array, Array]:
        outline = self.near.outline
        rows = np.flatnonzero(~outline.is_text)
        rows = rows[np.argsort(outline.node[rows], kind="stable")]
        return rows, outline.node[rows]

    def _identified(self, node: int, wish: str) -> str | None:
        """The ID of the element at a node, which is given one if it has none."""
        for element in self.element_at(node):
            for declared in self.plan.declared[element.symbol]:
                if declared.type.kind == "id":
                    own = self.values.setdefault(element, {})
                    if declared.name not in own:
                        own[declared.name] = self._unique(wish)
                    self.owners[node] = element
                    return own[declared.name]
        return None
