"""Decide whether a page suits a model of documents: is it the same site's, with the same kind of content?"""

import math
from collections.abc import Set
from dataclasses import dataclass, field

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.scoring.nodes.outline import Outline

FLAWS = (
    "its frame is unlike that of the examples",
    "its markup is unlike that of the examples",
    "it lacks the elements that the examples have",
)
POWERS = (0.6, 0.4, 1.0)
THRESHOLD = 0.45


@dataclass(frozen=True)
class Likeness:
    """`frame` has the paths that all examples have, `kinds` those of all their nodes, and `usual` the
    elements that all have text in. A model without examples has none, and so suits any page.
    """

    frame: list[int] = field(default_factory=list)
    kinds: list[int] = field(default_factory=list)
    usual: list[str] = field(default_factory=list)

    def judge(self, whole: Outline, written: Set[str] | None = None) -> tuple[float, str, Array]:
        """The suitability, its worst flaw and its factors. Until a page is decoded, nothing is `written`."""
        if not self.kinds:
            return 1.0, "", np.ones(len(FLAWS))
        kinds = np.unique(whole.markup.kinds)
        factors = (
            (np.isin(self.frame, frame_of(whole)).sum() + 0.5) / (len(self.frame) + 0.5),
            np.isin(kinds, self.kinds).mean(),
            1.0
            if written is None
            else (sum(name in written for name in self.usual) + 1) / (len(self.usual) + 1),
        )
        weighed = [float(factor) ** power for factor, power in zip(factors, POWERS, strict=True)]
        return math.prod(weighed), FLAWS[weighed.index(min(weighed))], np.array(factors)


def frame_of(whole: Outline) -> list[int]:
    """The paths of the blocks in the top levels of the body."""
    nodes = whole.page.nodes
    is_frame = (nodes["block"] == np.arange(len(nodes))) & (nodes["depth"] > 2) & (nodes["depth"] < 6)
    is_frame &= (nodes["classes"] != 0) | (nodes["identity"] != 0) | (nodes["depth"] == 3)
    return sorted({*nodes["class_path"][is_frame].tolist()})
