"""Counts of what was right, which add up from one page to many, and the ratios made of them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from treegraft.models.evaluation.comparison import Comparison


@dataclass(frozen=True)
class Hits:
    """How many items were right, of how many found, and of how many in the gold."""

    right: int = 0
    found: int = 0
    gold: int = 0

    def __add__(self, other: "Hits") -> "Hits":
        return Hits(self.right + other.right, self.found + other.found, self.gold + other.gold)

    @property
    def precision(self) -> float | None:
        return _ratio(self.right, self.found)

    @property
    def recall(self) -> float | None:
        return _ratio(self.right, self.gold)

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.right, self.found + self.gold)


@dataclass(frozen=True)
class Marks:
    """A method that builds no tree has only `leaves`. `fields` is over the items with text of their own."""

    leaves: Hits = Hits()
    subtrees: Hits = Hits()
    documents: Hits = Hits()
    fields: Hits = Hits()
    elements: dict[str, Hits] = field(default_factory=dict)

    @property
    def ter(self) -> float | None:
        """The share of leaves whose terminal is right. Despite its name in the paper, it is an accuracy."""
        return self.leaves.recall

    @property
    def ner(self) -> float | None:
        """The share of the gold's sub-trees that were found whole."""
        return self.subtrees.recall

    @property
    def wholly_right(self) -> float | None:
        return self.documents.recall


def mark(n_right_leaves: int, n_leaves: int, comparison: Comparison | None) -> Marks:
    """The marks of one page."""
    leaves = Hits(n_right_leaves, n_leaves, n_leaves)
    if comparison is None:
        return Marks(leaves)
    found, gold = Counter(comparison.found_items.values()), Counter(comparison.gold_items.values())
    fields, elements = Hits(), dict[str, Hits]()
    for item in gold | found:
        hits = Hits(min(found[item], gold[item]), found[item], gold[item])
        elements[item.name] = elements.get(item.name, Hits()) + hits
        fields += hits if item.is_field else Hits()
    documents = Hits(int(comparison.is_exact), int(comparison.found is not None), 1)
    return Marks(leaves, Hits(*comparison.subtrees), documents, fields, elements)


def total(marks: Iterable[Marks]) -> Marks:
    leaves = subtrees = documents = fields = Hits()
    elements: dict[str, Hits] = {}
    for each in marks:
        leaves, subtrees = leaves + each.leaves, subtrees + each.subtrees
        documents, fields = documents + each.documents, fields + each.fields
        for name, hits in each.elements.items():
            elements[name] = elements.get(name, Hits()) + hits
    return Marks(leaves, subtrees, documents, fields, dict(sorted(elements.items())))


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
