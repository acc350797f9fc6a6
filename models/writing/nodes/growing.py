"""The decoder's best annotation of a document as a tree, with the white space that the page shows."""

from dataclasses import dataclass

import numpy as np

from treegraft.models.decoder.forest import OPEN, VALUE
from treegraft.models.decoder.parsing import Parse
from treegraft.models.errors import OverLimit
from treegraft.models.grammar.grammar import Grammar
from treegraft.models.grammar.symbols import DOCUMENT, TEXT, local_name
from treegraft.models.page import tags
from treegraft.models.page.limits import MAX_XML_DEPTH
from treegraft.models.scoring.nodes.outline import Outline
from treegraft.models.writing.tree import Node, Value

MOST_BRIDGED = 16
"""Across more dropped pieces than this, the gap is a line break."""


@dataclass(slots=True, eq=False)
class Bracket(Node):
    """An element that covers the rows from `first` to before `stop`. It has an `arc` if it is anchored."""

    first: int = -1
    stop: int = -1
    arc: int = -1

    @property
    def name(self) -> str:
        return local_name(self.symbol)


def elements(node: Node) -> list[Node]:
    """The element and all below it, each before its children."""
    found, pending = [], [node]
    while pending:
        found.append(node := pending.pop())
        for item in reversed(node.items):
            if isinstance(item, Node):
                pending.append(item)
    return found


def grow_brackets(parse: Parse, grammar: Grammar, outline: Outline) -> Bracket:
    """The document node, whose only child is the root."""
    firsts, lasts, labels = (parse.arcs[name].tolist() for name in ("first", "last", "terminal"))
    stops, texts, symbols = outline.stop.tolist(), _Texts(outline), grammar.nonterminals
    node, outer, begun = Bracket(DOCUMENT, [], 0), list[Bracket](), list[Bracket]()
    for move, subject in zip(*parse.moves[1:-1].T.tolist(), strict=True):
        if move == OPEN:
            outer.append(node)
            node = Bracket(symbols[subject % len(symbols)], [])
            outer[-1].items.append(node)
            begun.append(node)
            texts.opened = texts.opened or (outer[-1], node)
            if len(outer) >= MAX_XML_DEPTH:
                raise OverLimit(f"the page's XML would nest deeper than {MAX_XML_DEPTH} elements")
        elif move == VALUE:
            first = firsts[subject]
            while begun:
                begun.pop().first = first
            node.stop = stops[first]
            if not labels[subject]:
                texts.add(node, first, subject)
            else:
                node.arc = subject
                if lasts[subject] > first:
                    texts.swallow(first, lasts[subject])
        else:
            child, node = node, outer.pop()
            if child.stop > node.stop:
                node.stop = child.stop
            if texts.opened and texts.opened[1] is child:
                texts.close_empty()
    texts.settle(grammar)
    return node


class _Texts:
    """Puts each piece in its element, and each gap outside the elements that begin or end at it."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.source = outline, outline.page.source
        self.pieces, self.starts, self.ends = (
            each.tolist() for each in (outline.rows["piece"], outline.pieces["start"], outline.pieces["end"])
        )
        self.in_listing = outline.in_listing.tolist()
        self.notes = set(np.flatnonzero(outline.rows["is_note"]).tolist())
        self.last_row = -1
        self.opened: tuple[Bracket, Bracket] | None = None  # The outermost element that has no text yet.
        self.spaces: list[tuple[Bracket, Bracket, str]] = []
        self.images: list[tuple[Bracket, Bracket]] = []
        self.is_broken = False

    def close_empty(self) -> None:
        assert self.opened
        tag = self.outline.tag[self.opened[1].stop - 1]
        self.images += [self.opened] * int(tag == tags.IMG)
        self.opened, self.is_broken = None, self.is_broken or tag == tags.BR

    def swallow(self, first: int, last: int) -> None:
        rows = [row for row in range(first + 1, last + 1) if self.pieces[row] >= 0]
        if rows and self.opened:
            self.spaces.append((*self.opened, self._gap(rows[0])))
            self.last_row = rows[-1]

    def add(self, node: Bracket, row: int, arc: int) -> None:
        gap, piece, last = self._gap(row), self.pieces[row], node.items[-1] if node.items else None
        start, end = self.starts[piece], self.ends[piece]
        text = self.source[start:end]
        if self.in_listing[row] and not self._goes_on_in_listing(row):
            gap, text = "\n" * bool(gap), gap.rpartition("\n")[2] * ("\n" in gap or self.last_row < 0) + text
        while self.images:
            self.spaces.append((*self.images.pop(), gap))
        if self.opened:
            if gap and self.opened[1].first not in self.notes:
                self.spaces.append((*self.opened, gap))
            gap = ""
        if (
            isinstance(last, Value)
            and last.text is not None
            and not self.source[last.end : start].strip()
            and last.end <= start
        ):
            last.text, last.end = last.text + gap + text, end
        else:
            node.items.append(Value(TEXT, arc, start, end, False, gap + text))
        self.last_row, self.opened, self.is_broken = row, None, False

    def settle(self, grammar: Grammar) -> None:
        """Insert the gaps before elements, where their parents hold text and something comes before them."""
        gaps: dict[Bracket, dict[Node | Value, str]] = {}
        for parent, child, gap in self.spaces:
            if gap and TEXT in grammar.rules[parent.symbol].track_of and parent.items[0] is not child:
                gaps.setdefault(parent, {})[child] = gap
        for parent, own in gaps.items():
            spaced = ([Value(TEXT, text=own[item]), item] if item in own else [item] for item in parent.items)
            parent.items = [item for pair in spaced for item in pair]

    def _goes_on_in_listing(self, row: int) -> bool:
        if self.last_row < 0 or not self.in_listing[self.last_row]:
            return False
        nodes, of_row = self.outline.page.nodes, self.outline.node
        one, other = nodes["block"][of_row[[self.last_row, row]]]
        while nodes["preformatted"][nodes["parent"][other]]:
            other = nodes["parent"][other]
        return bool(one >= other)

    def _gap(self, row: int) -> str:
        piece, earlier = self.pieces[row], self.pieces[self.last_row] if self.last_row >= 0 else -1
        if self.starts[piece] > self.outline.page.n_chars:
            return " "
        gap = self.source[self.ends[piece - 1] if piece else 0 : self.starts[piece]]
        if piece - earlier > MOST_BRIDGED:
            gap = gap or "\n"
        elif piece - earlier > 1:
            bridged = range(earlier + 1, piece)
            gap = (
                "".join(self.source[self.ends[at - 1] if at else 0 : self.starts[at]] for at in bridged) + gap
            )
        if self.in_listing[row] or not gap:
            return gap
        return "\n" if "\n" in gap and not self.is_broken else " "
