"""Score the opening of the elements that have no node of their own, and tell the decoder where nodes lie."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treegraft.models.constants import (
    EAGER,
    HINTED,
    LATER_HINT,
    OTHER_LEVEL,
    UNHINTED,
    UNLIKELY,
)
from treegraft.models.grammar.grammar import Grammar
from treegraft.models.grammar.symbols import DOCUMENT, TEXT, local_name
from treegraft.models.kernel import Array, kernel
from treegraft.models.maxent.weights import Weights
from treegraft.models.page.tags import IMG
from treegraft.models.scoring.nodes import features
from treegraft.models.scoring.nodes.brackets import IMPLIED, PLACE, Brackets
from treegraft.models.scoring.nodes.hints import Hints, next_levels
from treegraft.models.scoring.nodes.keys import place_in, text_key
from treegraft.models.scoring.nodes.labelling import probabilities
from treegraft.models.scoring.nodes.markup import HEADING, plain_name
from treegraft.models.scoring.nodes.outline import Outline
from treegraft.models.scoring.nodes.rows import ALT
from treegraft.models.scoring.nodes.usage import NodeUsage


class Openings(NamedTuple):
    """The last axis is the rank of an implied element.

    `chains` says which each of the classifier's labels has. `least` has the vocabulary's log-odds for each
    of `tags` and then for any other, by whether the row is a block and whether its kind is among those
    `seen`. `as_root` has those that hold up to the first text.
    """

    chains: Array
    tags: Array
    least: Array
    as_root: Array
    next_levels: Array
    seen: Array
    table: Array
    weights: Array


@dataclass(frozen=True)
class Implier:
    grammar: Grammar
    usage: NodeUsage
    opens: Weights
    ends: Weights

    def brackets(self, outline: Outline, arcs: Array) -> Brackets:
        edges, places = features.for_edges(outline), places_of(outline)
        opens = _opens(outline.table, edges, self._openings)
        self._follow_names(opens, outline)
        early, roots = opens[: outline.next_text[0] + 1], self.implied["is_root"]
        early[:, roots] = np.minimum(early[:, roots], 0)
        for score, row, _, symbol in arcs[: arcs["first"].searchsorted(len(early))].tolist():
            if symbol in self._roots and score > 0 and 2 * outline.n_chars[row] > outline.n_chars[0]:
                places["stop"][row] = len(outline)  # The root also takes what little content follows it.
                break
        return Brackets(places, self.implied, opens, edges, self.ends.table, self.ends.rows)

    def _follow_names(self, opens: Array, outline: Outline) -> None:
        """An element that a class names, but that never covers just that node, opens somewhere inside it."""
        for holder in np.flatnonzero(outline.is_block & (2 * outline.n_chars > outline.n_chars[0])).tolist():
            for name in filter(
                self._followed.__contains__, self._hints.by_class(outline.words_of(holder))[:1]
            ):
                rows, (least, most) = outline.parent == holder, self._followed[name]
                opens[rows] = opens[rows].clip(least, most)

    @cached_property
    def implied(self) -> Array:
        titles = {chain.rpartition("/")[2] for chain in self.usage.vocabulary.tags.get("h", ())}
        described = []
        for key in self._keys:
            children = set(map(local_name, self.grammar.rules[key].track_of))
            is_root = self.grammar.numbers[key] in self._roots
            described.append((text_key(local_name(key)), TEXT in children, bool(titles & children), is_root))
        return np.array(described, IMPLIED)

    @cached_property
    def _followed(self) -> dict[str, tuple[Array, Array]]:
        """For each such element, the bounds of the log-odds of it and of its rivals."""
        usage, seen, bounds = self.usage, set(self.usage.seen), {}
        for key, name in zip(self._keys, self._names.tolist(), strict=True):
            is_likely = text_key(plain_name(name)) not in seen or any(name in chain for chain in usage.chains)
            if is_likely and name not in usage.labels + usage.vocabulary.roots:
                is_ally = np.isin(self._names, [name, *map(local_name, self.grammar.rules[key].track_of)])
                bounds[name] = (
                    np.where(self._names == name, 0, -np.inf),
                    np.where(is_ally, np.inf, UNHINTED / 2),
                )
        return bounds

    @cached_property
    def _openings(self) -> Openings:
        names, vocabulary, openers = self._names, self.usage.vocabulary, self._hints.openers
        chains = np.array([np.isin(names, chain) for chain in self.usage.chains], bool).reshape(
            -1, len(names)
        )
        least, as_root = (
            np.full((len(openers) + 1, 2, 2, len(names)), UNHINTED),
            np.full(len(names), UNHINTED),
        )
        # One that cannot hold itself loses nothing by opening wherever it can.
        is_eager = np.array([key not in self.grammar.rules[key].track_of for key in self._keys])
        for own, tag in zip(least, sorted(openers), strict=False):
            for place, name in enumerate(openers[tag]):
                if_new = np.where(is_eager & (tag != HEADING) & (place < 2), EAGER, HINTED)[names == name]
                own[:, 0, names == name] = if_new + place * LATER_HINT
                own[:, 1, names == name] = 2 * HINTED + place * LATER_HINT
        least[:, 0, :, np.isin(names, vocabulary.paragraphs[:1])] = 1.5 * HINTED
        for place, root in enumerate(vocabulary.roots):
            as_root[names == root] = HINTED + min(place, 8) * LATER_HINT
        tags, levels = np.array(sorted(openers), np.int64), np.array(next_levels(names.tolist()))
        return Openings(
            chains, tags, least, as_root, levels, self.usage.keys[1], self.opens.table, self.opens.rows
        )

    @cached_property
    def _keys(self) -> tuple[str, ...]:
        return self.grammar.nonterminals[: self.grammar.n_implied]

    @cached_property
    def _names(self) -> Array:
        return np.array([local_name(key) for key in self._keys])

    @cached_property
    def _hints(self) -> Hints:
        return Hints(self.usage.vocabulary, frozenset(map(local_name, self.grammar.nonterminals[1:])))

    @cached_property
    def _roots(self) -> set[int]:
        return {self.grammar.numbers[key] for key in self.grammar.rules[DOCUMENT].track_of}


@kernel
def _opens(table: Array, edges: Array, openings: Openings) -> Array:
    """For each row and rank: the log-odds of the classifier or of the vocabulary, whichever are higher."""
    n_ranks, learned = len(openings.as_root), np.zeros(openings.weights.shape[1] + 1)
    opens, shares = np.empty((len(table), n_ranks), np.float32), np.zeros(n_ranks)
    follows_heading = False
    for at, own in enumerate(table):
        probabilities(learned, edges[at], openings.table, openings.weights)
        shares[:] = 0
        for chain in range(len(openings.chains)):
            for rank in range(n_ranks if learned[chain + 1] > math.exp(2 * UNHINTED) else 0):
                shares[rank] += learned[chain + 1] * openings.chains[chain, rank]
        is_seen = int(place_in(openings.seen, features.sightings_of(own)[1]) >= 0)
        least = openings.least[place_in(openings.tags, own.tag), own.is_block, is_seen]
        is_second_title = own.tag == HEADING and follows_heading and not is_seen
        follows_heading = own.n_in_headings > 0 if own.is_text else follows_heading
        for rank in range(n_ranks):
            odds, share = least[rank], min(shares[rank], 1 - UNLIKELY)
            odds += (EAGER - HINTED) * (is_second_title and odds > UNHINTED)
            if share > math.exp(UNHINTED):
                odds = max(odds, math.log(share / (1 - share)))
            opens[at, rank] = max(odds, openings.as_root[rank]) if at <= table[0].next_text else odds
        for rank in range(n_ranks):
            level = openings.next_levels[rank]
            while level != rank:
                opens[at, level] = max(opens[at, level], opens[at, rank] + OTHER_LEVEL)
                level = openings.next_levels[level]
    return opens


def places_of(outline: Outline) -> Array:
    return _places(outline.table, outline.page.nodes)


@kernel
def _places(table: Array, nodes: Array) -> Array:
    places: Array = np.zeros(len(table), PLACE)
    block = -1
    for at, own in enumerate(table):
        place, following = places[at], table[min(own.next_text, len(table) - 1)]
        place.kind, place.stop, place.next_text, place.heading = (
            own.kind,
            own.stop,
            own.next_text,
            own.heading,
        )
        place.container_stop = table[table[own.outermost].parent].stop
        place.is_text, place.is_inline, place.is_image = own.is_text, not own.is_block, own.tag in (IMG, ALT)
        place.is_heading, place.is_new_kind = (
            own.n_in_headings == own.n_chars,
            own.kind != table[own.earlier].kind,
        )
        place.breaks = own.is_block or own.next_text == len(table) or nodes[following.node].block != block
        block = nodes[own.node].block if own.is_text else block
    return places
