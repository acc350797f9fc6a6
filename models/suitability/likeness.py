"""Decide whether a page suits a model of documents: is it the same site's, with the same kind of content?

    suitability = sqrt(share of the examples' frame * share of its kinds of node that they have) * content

`content` is 1 once the page has half of the markup that the content of every example has.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from treegraft.models.constants import CHANCE_KINDS, PLAIN_PAGE
from treegraft.models.hashing import name_hash
from treegraft.models.kernel import Array
from treegraft.models.scoring.nodes.keys import among, keyed
from treegraft.models.scoring.nodes.markup import HEADING
from treegraft.models.scoring.nodes.outline import Outline

FLAWS = (
    "its frame is unlike that of the examples",
    "its markup is unlike that of the examples",
    "its content lacks the markup that every example has",
)
_ANY_PAGE_HAS = np.sort([HEADING, name_hash("div"), name_hash("p")])


@dataclass(frozen=True)
class Likeness:
    """`frame` has the paths that all examples have, `kinds` those of any of their nodes, and `usual` those
    that the content of all has. `openings` are the places of their first words. Each is sorted. A model
    without examples suits any page.
    """

    n_examples: int = 0
    frame: list[int] = field(default_factory=list)
    kinds: list[int] = field(default_factory=list)
    usual: list[int] = field(default_factory=list)
    openings: list[int] = field(default_factory=list)

    def judge(self, whole: Outline, content: Outline) -> tuple[float, str, Array]:
        """The suitability, its worst flaw and its factors."""
        if not self.n_examples:
            return 1.0, "", np.ones(len(FLAWS))
        kinds, chance = set(whole.markup.marks["kind"].tolist()), CHANCE_KINDS / self.n_examples
        n_usual = len(set(content.kind.tolist()).intersection(self.usual))
        excused = chance * (PLAIN_PAGE if opening_of(content) in self.openings else 1)
        n_frame, slack = len(frame_of(whole).intersection(self.frame)), chance / self.n_examples
        factors = [
            math.sqrt((n_frame + slack) / (len(self.frame) + slack)),
            math.sqrt(len(kinds.intersection(self.kinds)) / len(kinds)),
            min((2 * n_usual + excused) / (len(self.usual) + chance), 1),
        ]
        return math.prod(factors), FLAWS[factors.index(min(factors))], np.array(factors)


def frame_of(whole: Outline) -> set[int]:
    """The paths of the blocks in the top levels of the body."""
    nodes = whole.page.nodes
    is_frame = (nodes["block"] == np.arange(len(nodes))) & (nodes["depth"] > 2) & (nodes["depth"] < 6)
    is_frame &= (nodes["classes"] != 0) | (nodes["identity"] != 0) | (nodes["depth"] == 3)
    return set(nodes["class_path"][is_frame].tolist())


def opening_of(content: Outline) -> int:
    """The kinds of the block of the first text, and of the two nodes around that."""
    first = min(int(content.next_text[0]), len(content) - 1)
    block = content.block[[first]]
    rows = block, content.parent[block], content.parent[content.parent[block]]
    return int(keyed(2, *(content.kind[row] for row in rows))[0])


def kinds_in(content: Outline) -> set[tuple[int, bool]]:
    """Those that an error page in the site's frame would lack, and whether each has a class."""
    has_class = content.word_keys[:, 0] != 0
    is_inner = (content.n_chars < content.n_chars[0]) & (content.n_chars > 0) & ~content.is_text
    rows = is_inner & (has_class | ~among(content.tag, _ANY_PAGE_HAS))
    return set(zip(content.kind[rows].tolist(), has_class[rows].tolist(), strict=True))
