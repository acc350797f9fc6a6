"""Give each node its odds of becoming each element, against being read through.

    p(label) = (1 - w) * p(label | the examples' classifier) + w * p(label | vocabulary and names)

`w` is small for a kind of node that the examples have, and 1 for a tag that they lack.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from string import digits

import numpy as np

from treegraft.models.grammar.grammar import Grammar
from treegraft.models.grammar.symbols import TEXT, local_name
from treegraft.models.hashing import name_hash
from treegraft.models.kernel import Array
from treegraft.models.maxent.weights import Weights, log_odds
from treegraft.models.page import tags
from treegraft.models.scoring.arcs import ARC
from treegraft.models.scoring.nodes import features
from treegraft.models.scoring.nodes.brackets import IMPLIED, PLACE, Brackets
from treegraft.models.scoring.nodes.dropping import is_generated
from treegraft.models.scoring.nodes.hints import Hints
from treegraft.models.scoring.nodes.keys import among, keyed, text_key
from treegraft.models.scoring.nodes.markup import HEADING, IN_PAGE, RELATIVE, plain_name
from treegraft.models.scoring.nodes.outline import ALT, Outline, climbed
from treegraft.models.scoring.nodes.usage import NodeUsage, sightings

SEEN, NEW_KIND = 0.03, 0.3
"""The weight of the hints for a kind of node that the examples have, and for a new kind of a known tag."""
NEXT_HINT = 0.1
"""The share of a hint against that of the one before it."""
UNLIKELY = 0.02
"""The classifier's labels below this get no arc."""
OTHER_LEVEL = -0.3
"""Elements such as `sect1` and `sect2` score alike but for this, since the grammar knows the depth."""
SUREST = 7.0
"""No label gains more, so that a node whose element does not fit can still be read through."""
IMAGE = 10.0
"""What an image's labels gain besides, since to read through an image is to lose it."""
NEW_ELEMENT = 1.5
"""Offsets what the grammar charges for an element that no example has."""
THROUGH = 0.005
"""The share of reading through a node that has hints."""
LEAST_TRUST = 0.2
"""Where fewer of the examples' classes became the elements that they name, classes are no hints."""
EAGER, HINTED, UNHINTED = 1.0, -1.5, -6.0
"""The least log-odds of opening an implied element, where the vocabulary suggests it and where not."""
HAS_LINK, HAS_TARGET, HAS_SOURCE, HAS_ANY, NEVER = 1, 2, 4, 8, 16
"""What an element's required attributes need of its node."""
_MAY_BE_EMPTY = frozenset(map(name_hash, ("br", "dd", "hr", "td", "th", "tr")))
_PRE, _TABLE_PARTS = name_hash("pre"), list(map(name_hash, ("td", "th", "tr", "tbody", "thead")))


@dataclass(frozen=True)
class Labeller:
    grammar: Grammar
    usage: NodeUsage
    labels: Weights
    opens: Weights
    ends: Weights

    def arcs(self, outline: Outline, across_pages: bool) -> tuple[Array, Array]:
        """Those of the texts and the labels, and for each row how far the examples speak for its label."""
        nodes = np.flatnonzero(~outline.is_text)[1:]
        weights, hinted, names = self._hinted(outline, nodes)
        shares = hinted * weights[:, None]
        learned = probabilities(features.for_labels(outline)[nodes], self.labels)[
            :, : len(self.usage.labels) + 1
        ]
        learned[:, 1:] *= learned[:, 1:] > UNLIKELY
        shares[:, : learned.shape[1]] += learned * (1 - weights[:, None])
        needs = np.array([self.usage.needs.get(name, 0) for name in names], np.int64)
        holds_any = np.array([name in self._holders for name in names], bool)
        is_swallowed = np.isin(names, self.usage.swallows)
        is_possible = (needs & ~_offers(outline, across_pages)[nodes, None]) == 0
        is_spare = is_generated(outline)[nodes] if is_swallowed.any() else np.zeros(len(nodes), bool)
        is_possible &= holds_any | (outline.n_chars[nodes, None] == 0) | is_swallowed & is_spare[:, None]
        labels = shares[:, 1:] * is_possible
        for levels in self._levels(names):
            likeliest = labels[:, levels].max(axis=1, keepdims=True)
            labels[:, levels] = np.maximum(labels[:, levels], likeliest * np.exp(OTHER_LEVEL))
        through = np.maximum(shares[:, 0], labels.max(axis=1, initial=1e-9) * np.exp(-SUREST))
        at, label = np.nonzero(labels > through[:, None] * np.exp(-SUREST))
        rows = nodes[at]
        scores = np.log(labels[at, label] / through[at]) + IMAGE * (outline.tag[rows] == tags.IMG)
        scores += NEW_ELEMENT * (
            (label >= len(self.usage.labels)) & (label == (labels[at].argmax(axis=1) if len(at) else 0))
        )
        lasts = np.where(is_swallowed[label] & is_spare[at], outline.stop[rows] - 1, rows)
        arcs = [(0.0, row, row, 0) for row in np.flatnonzero(outline.is_text).tolist()]
        for score, first, last, number in zip(
            *(each.tolist() for each in (scores, rows, lasts, label)), strict=True
        ):
            arcs += [(score, first, last, symbol) for symbol in self._symbols[names[number]]]
        found, known = np.array(arcs, ARC), np.ones(len(outline))
        known[nodes] = 1 - weights
        return found[np.argsort(found["first"], kind="stable")], known

    def brackets(self, outline: Outline, arcs: Array) -> Brackets:
        edges = features.for_edges(outline)
        shares = np.clip(
            probabilities(edges, self.opens)[:, 1 : len(self._chains) + 1] @ self._chains, 1e-6, 0.98
        )
        opens = np.maximum(np.log(shares / (1 - shares)), self._least_opens(outline))
        for levels in self._levels(self._implied_names):
            opens[:, levels] = np.maximum(
                opens[:, levels], opens[:, levels].max(axis=1, keepdims=True) + OTHER_LEVEL
            )
        self._follow_names(opens, outline)
        early = opens[: outline.next_text[0] + 1]
        early[:, self.implied["is_root"]] = np.minimum(early[:, self.implied["is_root"]], 0)
        places = places_of(outline)
        _stretch_roots(places, outline, arcs, self._roots)
        return Brackets(
            places, self.implied, opens.astype(np.float32), edges, self.ends.table, self.ends.rows
        )

    def _hinted(self, outline: Outline, nodes: Array) -> tuple[Array, Array, list[str]]:
        """The weight of each node's hints, their shares with reading through first, and the labels' names."""
        parent, is_seen = outline.parent, among(sightings(outline), self.usage.keys[1])
        own = keyed(0, outline.kind, *outline.word_keys.T, outline.rows["is_note"])
        spare = np.minimum(outline.n_chars[parent] - outline.n_chars, 3)
        alike = keyed(0, own, own[parent], outline.n_contents == 0, spare, outline.in_listing[parent])
        _, firsts, groups = np.unique(alike[nodes], return_index=True, return_inverse=True)
        found = [self._hints_of(outline, row, *is_seen[row]) for row in nodes[firsts].tolist()]
        names = list(dict.fromkeys([*self.usage.labels, *(name for _, own in found for name in own)]))
        stems = {name.rstrip(digits) for name in names if name[-1] in digits}
        names += [
            name
            for name in self._symbols
            if name[-1] in digits and name.rstrip(digits) in stems and name not in names
        ]
        hinted = np.zeros((len(found), len(names) + 1))
        for group, (_, listed) in enumerate(found):
            columns = [names.index(name) + 1 for name in dict.fromkeys(listed)]
            shares = NEXT_HINT ** np.arange(len(columns))
            hinted[group, [0, *columns]] = [THROUGH if columns else 1.0, *shares / shares.sum()]
        hinted, in_layout = hinted[groups], _in_layout_tables(outline)[nodes]
        hinted[in_layout] = np.arange(hinted.shape[1]) == 0
        return np.array([weight for weight, _ in found])[groups], hinted, names

    def _hints_of(
        self, outline: Outline, row: int, has_tag: bool, has_kind: bool, has_as_full: bool
    ) -> tuple[float, list[str]]:
        """Their weight, and the names that they suggest. The flags say what the examples have of the node."""
        hints, parent, words = self.hints, outline.parent[row], outline.words_of(row)
        if not outline.n_contents[row] and outline.tag[row] not in _MAY_BE_EMPTY:
            return SEEN if has_as_full else 1.0, []
        weight = SEEN if has_kind else NEW_KIND if has_tag else 1.0
        trust = self.usage.trust[int(outline.in_listing[parent])]
        by_tag, by_class = hints.by_tag(outline, row), hints.by_class(words) * (trust > LEAST_TRUST)
        by_class = [name for name in by_class if outline.is_block[row] or name not in hints.blocks]
        new_words = (word for word in words if text_key(word) not in self._seen)
        by_new = [name for name in hints.by_class(new_words) if name in by_class]
        if by_new or (by_class and not has_kind):
            weight = max(weight, 1 - (1 - trust) ** 2)
        outer, fills = (
            hints.by_class(outline.words_of(parent)),
            outline.n_chars[parent] - outline.n_chars[row] <= 2,
        )
        if by_class and by_class[0] in outer and (fills or outline.tag[row] != outline.tag[parent]):
            return weight, [name for name in by_tag if name not in outer] * bool(outline.is_block[row])
        is_plain = not (by_class or outline.is_block[row] or outline.markup.links[outline.node[row]])
        if is_plain and fills and (outline.tag[parent] == _PRE or (outer and not outline.is_block[parent])):
            return weight, []  # It only styles its parent's element.
        return weight, by_new + by_class + by_tag

    def _least_opens(self, outline: Outline) -> Array:
        names, vocabulary = self._implied_names, self.usage.vocabulary
        least = np.full((len(outline), len(names)), UNHINTED)
        is_seen = among(sightings(outline)[:, 1], self.usage.keys[1])
        # One that cannot hold itself loses nothing by opening wherever it can.
        eager = np.array(
            [key not in self.grammar.rules[key].track_of for key in self.grammar.nonterminals[: len(names)]]
        )
        for tag, openers in self.hints.openers.items():
            rows = np.flatnonzero(outline.tag == tag)
            for place, opener in enumerate(openers):
                own = np.flatnonzero(np.isin(names, opener))
                new = np.where(eager[own] & (tag != HEADING) & (place < 2), EAGER, HINTED)
                least[np.ix_(rows, own)] = np.where(is_seen[rows, None], 2 * HINTED, new) - place / 4
        least[np.ix_(~outline.is_block, np.isin(names, vocabulary.paragraphs[:1]))] = 1.5 * HINTED
        early = least[: outline.next_text[0] + 1]
        for place, root in enumerate(vocabulary.roots):
            own = np.flatnonzero(np.isin(names, root))
            early[:, own] = np.maximum(early[:, own], HINTED - min(place, 8) / 4)
        return least

    @staticmethod
    def _levels(names: list[str]) -> list[list[int]]:
        """The places of the names that differ only in a final number."""
        levels = defaultdict(list)
        for place, name in enumerate(names):
            if name[-1] in digits and len(name) > 4:
                levels[name.rstrip(digits)].append(place)
        return list(levels.values())

    def _follow_names(self, opens: Array, outline: Outline) -> None:
        """An element that a class names, but that never covers just that node, opens somewhere inside it."""
        names = self._implied_names
        holders = np.flatnonzero(outline.is_block & (outline.n_chars > outline.n_chars[0] / 2))
        for holder in holders.tolist():
            named = self.hints.by_class(outline.words_of(holder))[:1]
            is_new = text_key(plain_name("".join(named))) not in self._seen
            is_implied = any(name in chain for name in named for chain in self.usage.chains)
            others = self.usage.labels + self.usage.vocabulary.roots
            if named and named[0] in names and named[0] not in others and (is_new or is_implied):
                rows, is_named = np.flatnonzero(outline.parent == holder), np.isin(names, named)
                rule = self.grammar.rules[self.grammar.nonterminals[names.index(named[0])]]
                is_rival = ~np.isin(names, list(map(local_name, rule.track_of)))
                capped = np.where(is_rival, np.minimum(opens[rows], UNHINTED / 2), opens[rows])
                opens[rows] = np.where(is_named, np.maximum(opens[rows], 0), capped)

    @cached_property
    def hints(self) -> Hints:
        return Hints(self.usage.vocabulary, frozenset(self._symbols))

    @cached_property
    def implied(self) -> Array:
        titles = {chain.rpartition("/")[2] for chain in self.usage.vocabulary.tags.get("h", ())}
        described = []
        for key in self.grammar.nonterminals[: self.grammar.n_implied]:
            children = set(map(local_name, self.grammar.rules[key].track_of))
            is_root = self.grammar.numbers[key] in self._roots
            described.append((text_key(local_name(key)), TEXT in children, bool(titles & children), is_root))
        return np.array(described, IMPLIED)

    @cached_property
    def _symbols(self) -> dict[str, list[int]]:
        """The numbers of the elements of each name."""
        symbols = defaultdict(list)
        for key in self.grammar.nonterminals[1:]:
            symbols[local_name(key)].append(self.grammar.numbers[key])
        return dict(symbols)

    @cached_property
    def _implied_names(self) -> list[str]:
        return [local_name(key) for key in self.grammar.nonterminals[: self.grammar.n_implied]]

    @cached_property
    def _seen(self) -> frozenset[int]:
        return frozenset(self.usage.seen)

    @cached_property
    def _holders(self) -> set[str]:
        return {local_name(key) for key, rule in self.grammar.rules.items() if rule.tracks}

    @cached_property
    def _roots(self) -> Array:
        return np.array(
            [self.grammar.numbers[key] for key in self.grammar.rules[self.grammar.nonterminals[0]].track_of]
        )

    @cached_property
    def _chains(self) -> Array:
        """[chain, rank]: does the chain have that implied element?"""
        names = self._implied_names
        return np.array([np.isin(names, chain) for chain in self.usage.chains], float).reshape(-1, len(names))


def probabilities(rows: Array, weights: Weights) -> Array:
    odds = log_odds(rows, weights.table, weights.rows).astype(np.float64)
    odds = np.column_stack([np.zeros(len(odds)), odds])
    shares = np.exp(odds - odds.max(axis=1, keepdims=True))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def places_of(outline: Outline) -> Array:
    places, top, earlier = np.zeros(len(outline), PLACE), outline.outermost, features.earlier_sibling(outline)
    texts = np.flatnonzero(outline.is_text)
    blocks = outline.page.nodes["block"][outline.node[texts]]
    changes = np.ones(len(outline) + 1, bool)
    changes[texts[1:]] = blocks[1:] != blocks[:-1]
    places["kind"], places["stop"], places["next_text"] = outline.kind, outline.stop, outline.next_text
    places["container_stop"], places["heading"] = (
        outline.stop[outline.parent[top]],
        features.headings(outline),
    )
    places["is_text"], places["is_inline"] = outline.is_text, ~outline.is_block
    in_headings = outline.total(outline.is_text & (outline.page.nodes["heading"][outline.node] > 0))
    places["is_heading"] = in_headings == outline.total(outline.is_text)
    places["is_image"] = np.isin(outline.tag, [tags.IMG, ALT])
    places["breaks"] = outline.is_block | changes[outline.next_text]
    places["is_new_kind"] = outline.kind != outline.kind[earlier]
    return places


def _in_layout_tables(outline: Outline) -> Array:
    """The parts of a table that says it is for layout, or that has one cell and is all of a classed block."""
    is_table, is_part = outline.tag == tags.TABLE, np.isin(outline.tag, _TABLE_PARTS)
    n_cells = outline.total(np.isin(outline.tag, _TABLE_PARTS[:2]) & (outline.n_contents > 0))
    fills = outline.n_contents == outline.n_contents[outline.classed]
    is_frame = (n_cells == 1) & fills & (outline.word_keys[:, 0] == 0) & (outline.classed > 0)
    is_layout = is_table & (is_frame | (outline.word_keys == text_key("presentation")).any(axis=1))
    return np.asarray(is_layout[climbed(outline.parent, is_part)])


def _offers(outline: Outline, across_pages: bool) -> Array:
    links = outline.of_node(outline.markup.links)
    return np.asarray(
        HAS_ANY
        | HAS_LINK * (links > 0)
        | HAS_TARGET * ((links == IN_PAGE) | (across_pages & (links == RELATIVE)))
        | HAS_SOURCE * (outline.tag == tags.IMG)
    )


def _stretch_roots(places: Array, outline: Outline, arcs: Array, roots: Array) -> None:
    """A node that is likely the root also takes what little content follows it."""
    rows = arcs["first"][np.isin(arcs["terminal"], roots) & (arcs["score"] > 0)]
    is_root = (rows <= outline.next_text[0]) & (2 * outline.n_chars[rows] > outline.n_chars[0])
    places["stop"][rows[is_root][:1]] = len(outline)
