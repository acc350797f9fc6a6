"""A document's XML as linked rows, so that kernels make and write it, and Python changes only a few."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from treegraft.models.kernel import Array

TEXT_ITEM, NONE = -1, -1
_FIELDS = (
    "symbol",  # TEXT_ITEM, or a place in `Tree.symbols`
    "parent",
    "child",  # its first; like `next` and `parent`, 0 where there is none
    "next",
    "first",  # its range of the outline's rows, or NONE if the page does not show it
    "stop",
    "arc",  # the one that anchors an element or begins a text, or NONE
    "low",  # its range of the tree's text
    "high",
    "start",  # the range of the page's source that a text was read from
    "end",
    "is_left_out",
)
ITEM = np.dtype([(name, "i8") for name in _FIELDS])


@dataclass(eq=False)
class Tree:
    """Item 0 is the document, and those that the page shows follow in its order. Rows after `size` are spare.

    `symbols` are the keys of the elements by rank. The tree's text is `chars`, and then the `added` texts.
    """

    items: Array
    size: int
    symbols: Sequence[str]
    chars: Array
    added: list[str] = field(default_factory=list)
    _n_added: int = 0

    def key_of(self, element: int) -> str:
        return self.symbols[int(self.items["symbol"][element])]

    def elements_among(self, is_wanted: Array) -> list[int]:
        """`is_wanted` has a value for each rank, and then False for texts."""
        return list(is_wanted.take(self.items["symbol"][: self.size]).nonzero()[0].tolist())

    def children(self, element: int) -> list[int]:
        """Texts among them."""
        found, following, at = [], self.items["next"].item, self.items["child"].item(element)
        while at:
            found.append(at)
            at = following(at)
        return found

    def inner(self, element: int) -> list[int]:
        """The children that are elements."""
        symbol = self.items["symbol"].item
        return [each for each in self.children(element) if symbol(each) != TEXT_ITEM]

    def set_children(self, element: int, children: list[int]) -> None:
        links = [*children, 0]
        self.items["child"][element] = links[0]
        self.items["next"][children], self.items["parent"][children] = links[1:], element

    def add(self, symbols: Sequence[int], texts: Sequence[str] = ()) -> list[int]:
        """The numbers of new items that the page does not show, and that have no parent yet."""
        first, self.size = self.size, self.size + len(symbols)
        if self.size > len(self.items):
            self.items = np.concatenate([self.items, np.zeros(self.size, ITEM)])
        new = self.items[first : self.size]
        new["symbol"], new["first"], new["arc"] = symbols, NONE, NONE
        if texts:
            edges = np.cumsum([len(self.chars) + self._n_added, *map(len, texts)])
            new["low"], new["high"], self._n_added = edges[:-1], edges[1:], edges[-1] - len(self.chars)
            self.added += texts
        return list(range(first, self.size))
