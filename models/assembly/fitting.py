"""Put one element inside another as the grammar allows: as it is, renamed, or without its shell."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from treegraft.models.grammar.grammar import Rule
from treegraft.models.grammar.symbols import local_name
from treegraft.models.node_annotator import NodeAnnotator
from treegraft.models.schema.declarations import Attribute

Element = Any
"""One of lxml's."""


@dataclass(frozen=True)
class Fitter:
    annotator: NodeAnnotator

    def tag_of(self, name: str) -> str | None:
        """What lxml calls the element with this local name."""
        return self._tags.get(name)

    def attributes_of(self, tag: str) -> dict[str, Attribute]:
        return {
            name: each
            for key in self._keys[tag]
            for name, each in self.annotator.attributes.by_name[key].items()
        }

    def takes(self, tag: str, children: Sequence[str], *, whole: bool = True) -> bool:
        """May an element have children with these tags? Unless it is to be `whole`, more may follow."""
        rules = self.annotator.grammar.rules
        return any(self._follows(rules[key], children, whole) for key in self._keys[tag])

    def append(self, parent: Element, child: Element) -> Element | None:
        """Returns what stands for the child in its new place, or None if the parent has no room for it."""
        for forms in self._forms(child):
            for host in _ends(parent):
                if self.takes(host.tag, [each.tag for each in (*host, *forms)]) and self._is_division(
                    host, parent
                ):
                    host.extend(forms)
                    for form in forms:
                        form.tail = "\n"
                    return forms[0] if len(forms) == 1 else host
        return None

    def renamed(self, element: Element, tag: str, depth: int = 0) -> Element | None:
        """A copy under another name, in which the divisions are renamed too if need be."""
        if not self.attributes_of(tag).keys() >= {*element.attrib} or depth > len(self.divisions):
            return None
        made, children = element.makeelement(tag, element.attrib, element.nsmap), list[Element]()
        for child in element:
            others = (
                self.renamed(child, each, depth + 1)
                for each in self.divisions
                if child.tag in self.divisions
                and self.takes(tag, [*(c.tag for c in children), each], whole=False)
            )
            fits = self.takes(tag, [each.tag for each in (*children, child)], whole=False)
            children.append(
                copy.deepcopy(child) if fits else next(filter(lambda each: each is not None, others), None)
            )
            if children[-1] is None:
                return None
        made.text, made.tail = element.text, element.tail
        made.extend(children)
        return made if self.takes(tag, [each.tag for each in made], whole=False) else None

    @cached_property
    def divisions(self) -> list[str]:
        """The tags that a page may get, outermost first. An element that can hold itself is one."""
        rules, plans = self.annotator.grammar.rules, self.annotator.plan.elements
        roots = set(self.annotator.plan.records)
        named = [self._tags[name] for name in self.annotator.usage.vocabulary.divisions if name in self._tags]
        return named or [plans[key].name for key in plans if key in roots or key in rules[key].track_of]

    def _is_division(self, host: Element, parent: Element) -> bool:
        return host is parent or host.tag in self.divisions

    def _forms(self, child: Element) -> Iterator[list[Element]]:
        yield [child]
        for tag in self.divisions:
            if tag != child.tag and (other := self.renamed(child, tag)) is not None:
                yield [other]
        if len(child):
            yield list(child)

    def _follows(self, rule: Rule, children: Sequence[str], whole: bool) -> bool:
        states, reached = [0] * len(rule.tracks), 0
        for tag in children:
            steps = (
                (
                    rule.track_of[key],
                    rule.tracks[rule.track_of[key]].steps[states[rule.track_of[key]]].get(key),
                )
                for key in self._keys[tag]
                if rule.track_of.get(key, -1) >= reached
            )
            found = next(((track, step) for track, step in steps if step and not step.absent), None)
            if not found or any(rule.tracks[at].endings[states[at]] for at in range(reached, found[0])):
                return False
            reached, states[found[0]] = found[0], found[1].state
        return not whole or not any(
            track.endings[state] for track, state in zip(rule.tracks, states, strict=True)
        )

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key, plan in self.annotator.plan.elements.items():
            keys[plan.name].append(key)
        return keys

    @cached_property
    def _tags(self) -> dict[str, str]:
        return {local_name(key): plan.name for key, plan in self.annotator.plan.elements.items()}


def _ends(element: Element) -> list[Element]:
    """Where more can be added. A shell around a single division stands for that division."""
    ends = [element]
    while len(ends[-1]):
        ends.append(ends[-1][-1])
    return [ends[1], ends[0], *ends[2:]] if len(element) == 1 and len(ends) > 2 else ends
