"""A page's nodes and pieces of text in one list, in reading order, each before all that it holds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treegraft.models.hashing import name_hash
from treegraft.models.kernel import Array, kernel
from treegraft.models.page import Page, tags
from treegraft.models.scoring.nodes.keys import LONGEST_SHAPE, shape_key
from treegraft.models.scoring.nodes.markup import Markup

TEXT, ALT = name_hash("#text"), name_hash("alt")
NONE = -1
ROW = np.dtype(
    [
        ("node", "i8"),  # for a piece of text, the one that holds it
        ("piece", "i8"),  # NONE for a node
        ("parent", "i8"),
        ("gone_before", "i8"),  # the shape of the previous sibling, if that was dropped
        ("gone_after", "i8"),
        ("is_note", "?"),  # it was moved to its mark
        ("is_copy", "?"),
    ],
    align=True,
)
PIECE = np.dtype([("start", "i8"), ("end", "i8"), ("leaf", "i8"), ("shape", "i8")])


@dataclass(frozen=True, eq=False)
class Outline:
    """Row 0 is the document. Each property has a value for each row, and 0 for a neighbour that it lacks."""

    page: Page
    markup: Markup
    pieces: Array
    rows: Array

    @staticmethod
    def of(page: Page, markup: Markup, ranges: list[tuple[int, int, int]]) -> "Outline":
        """`ranges` has the start, end and leaf of each piece."""
        source, nodes = page.source, page.nodes
        shapes = [shape_key(source[a:b]) if b - a <= LONGEST_SHAPE else 0 for a, b, _ in ranges]
        pieces = np.array([(*each, shape) for each, shape in zip(ranges, shapes, strict=True)], PIECE)
        holders = page.leaves["node"][pieces["leaf"]]
        order = np.argsort(np.concatenate([2 * nodes["first_leaf"], 2 * pieces["leaf"] + 1]), kind="stable")
        rows = np.zeros(len(order), ROW)
        rows["node"] = np.concatenate([np.arange(len(nodes)), holders])[order]
        rows["piece"] = np.maximum(order - len(nodes), NONE)
        rows["parent"] = np.argsort(order)[np.concatenate([nodes["parent"], holders])[order]]
        return Outline(page, markup, pieces, rows)

    def only(self, kept: Array) -> "Outline":
        """Without some rows, which must include all that those hold."""
        rows = self.rows[kept]
        for name, sibling in (("gone_before", self.before[kept]), ("gone_after", self.after[kept])):
            rows[name] = np.where(kept[sibling], 0, self.shape[sibling])
        rows["parent"] = (np.cumsum(kept) - 1)[rows["parent"]]
        return replace(self, rows=rows)

    def with_alts(self, inside: bool) -> "Outline":
        """With each image's alternative text as a piece, in the image or after it."""
        slots = alts_of(self.page)
        images = np.flatnonzero(~self.is_text)[slots["node"]]
        pieces, rows = np.zeros(len(slots), PIECE), np.zeros(len(slots), ROW)
        pieces["start"], pieces["end"] = slots["start"], slots["end"]
        rows["node"], rows["piece"] = slots["node"], len(self.pieces) + np.arange(len(slots))
        rows["parent"] = images if inside else self.parent[images]
        rows = np.insert(self.rows, images + 1, rows)
        rows["parent"] += images.searchsorted(rows["parent"])
        return replace(self, pieces=np.concatenate([self.pieces, pieces]), rows=rows)

    def inside(self, marked: Array) -> Array:
        """The marked rows and all that they hold."""
        changes = np.zeros(len(marked) + 1, np.int64)
        changes[:-1] = marked
        np.subtract.at(changes, self.stop[marked], 1)
        return np.cumsum(changes[:-1]) > 0

    def total(self, amounts: Array) -> Array:
        """The sum over each row and all that it holds."""
        sums = np.concatenate([[0], np.cumsum(amounts)])
        totals: Array = sums[self.stop] - sums[:-1]
        return totals

    def text_of(self, row: int) -> str:
        pieces = self.rows["piece"][row : self.stop[row]]
        ranges = self.pieces[pieces[pieces != NONE]][["start", "end"]].tolist()
        return " ".join(" ".join(self.page.source[start:end] for start, end in ranges).split())

    def attributes_of(self, row: int) -> dict[int, str]:
        return {} if self.is_text[row] else self.markup.attributes.get(int(self.node[row]), {})

    def words_of(self, row: int) -> tuple[str, ...]:
        return () if self.is_text[row] else self.markup.words.get(int(self.node[row]), ())

    def of_node(self, column: Array) -> Array:
        """A column of the page's nodes, with 0 for text."""
        return np.where(self.is_text, 0, column[self.node])

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def node(self) -> Array:
        return self.rows["node"].copy()

    @cached_property
    def parent(self) -> Array:
        return self.rows["parent"].copy()

    @cached_property
    def is_text(self) -> Array:
        is_text: Array = self.rows["piece"] != NONE
        return is_text

    @cached_property
    def is_content(self) -> Array:
        """Text and images, which must not be lost."""
        is_content: Array = self.is_text | (self.tag == tags.IMG)
        return is_content

    @cached_property
    def stop(self) -> Array:
        """The first row after all that it holds."""
        return _stops(self.parent)

    @cached_property
    def after(self) -> Array:
        return np.where(self.stop < self.stop[self.parent], self.stop, 0)

    @cached_property
    def before(self) -> Array:
        before = np.zeros(len(self), np.int64)
        before[self.after] = np.arange(len(self))
        before[0] = 0
        return before

    @cached_property
    def first_child(self) -> Array:
        following = np.arange(1, len(self) + 1)
        return np.where(following < self.stop, following, 0)

    @cached_property
    def tag(self) -> Array:
        names = self.markup.tags[self.node]
        return np.where(self.is_text, np.where(names == tags.IMG, ALT, TEXT), names)

    @cached_property
    def kind(self) -> Array:
        return np.where(self.is_text, self.tag, self.markup.kinds[self.node])

    @cached_property
    def word_keys(self) -> Array:
        return np.where(self.is_text[:, None], 0, self.markup.word_keys[self.node])

    @cached_property
    def is_block(self) -> Array:
        is_block: Array = ~self.is_text & (self.page.nodes["block"][self.node] == self.node)
        return is_block

    @cached_property
    def in_listing(self) -> Array:
        in_listing: Array = self.page.nodes["preformatted"][self.node]
        return in_listing

    @cached_property
    def n_contents(self) -> Array:
        return self.total(self.is_content)

    @cached_property
    def n_chars(self) -> Array:
        lengths = np.append(self.pieces["end"] - self.pieces["start"], 0)
        return self.total(lengths[self.rows["piece"]])

    @cached_property
    def next_text(self) -> Array:
        """The first row of text from this one on, or the number of rows."""
        texts = np.append(np.flatnonzero(self.is_text), len(self))
        following: Array = texts[texts.searchsorted(np.arange(len(self)))]
        return following

    @cached_property
    def shape(self) -> Array:
        """That of its first piece of text, if that is short."""
        shapes = np.append(np.append(self.pieces["shape"], 0)[self.rows["piece"]], 0)
        return np.where(self.next_text < self.stop, shapes[self.next_text], 0)

    @cached_property
    def outermost(self) -> Array:
        """Its outermost ancestor that holds no other content, or itself."""
        return climbed(self.parent, self.n_contents == self.n_contents[self.parent])

    @cached_property
    def classed(self) -> Array:
        """Its nearest ancestor with a class."""
        nearest: Array = climbed(self.parent, self.word_keys[:, 0] == 0)[self.parent]
        return nearest


def alts_of(page: Page) -> Array:
    """The slots of the images' alternative texts."""
    slots: Array = page.slots[
        (page.slots["key"] == ALT) & (page.nodes["tag"][page.slots["node"]] == tags.IMG)
    ]
    return slots


@kernel
def _stops(parents: Array) -> Array:
    stops = np.arange(1, len(parents) + 1)
    for row in range(len(parents) - 1, 0, -1):
        stops[parents[row]] = max(stops[parents[row]], stops[row])
    return stops


@kernel
def climbed(parents: Array, goes_on: Array) -> Array:
    """For each row, the first on the way up, from itself, that does not go on to its parent."""
    reached = np.arange(len(parents))
    for row in range(1, len(parents)):
        if goes_on[row]:
            reached[row] = reached[parents[row]]
    return reached
