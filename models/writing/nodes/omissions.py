"""List what a document leaves out of its page's content, and why."""

from collections.abc import Iterable, Iterator

import numpy as np
from lxml import etree

from treegraft.models.kernel import Array
from treegraft.models.page import tags
from treegraft.models.result import Omission
from treegraft.models.scoring.nodes.dropping import FURNITURE, KEPT, LIKE_DROPPED
from treegraft.models.scoring.nodes.outline import Outline
from treegraft.models.writing.nodes.attributes import Attributes
from treegraft.models.writing.tree import Value

REASONS = {
    LIKE_DROPPED: "the examples leave out its like",
    FURNITURE: "it is navigation, or a generated label",
}
NO_ROOM, NO_IMAGE = "the schema has no room for it", "the schema has no element for an image here"


def dropped(whole: Outline, verdicts: Array) -> Iterator[Omission]:
    """The words that were dropped between the first that were kept and the last."""
    is_gone = whole.inside(verdicts != KEPT)
    kept = np.flatnonzero(whole.is_text & ~is_gone)
    for row in np.flatnonzero(is_gone & ~is_gone[whole.parent]).tolist():
        if len(kept) and kept[0] < row < kept[-1] and any(map(str.isalnum, text := whole.text_of(row))):
            yield Omission(text, REASONS[verdicts[row]])


def unplaced(attributes: Attributes, arcs: Array) -> Iterator[Omission]:
    """The texts and images that were to be kept, and are in no element."""
    outline, brackets = attributes.near.outline, attributes.near.brackets
    is_placed, starts = np.zeros(len(outline), bool), outline.pieces["start"][outline.rows["piece"]]
    is_covered = np.zeros(len(outline.page.source) + 1, bool)
    for bracket in brackets:
        if bracket.arc >= 0:
            is_placed[bracket.first : arcs["last"][bracket.arc] + 1] = True
        for item in bracket.items:
            if isinstance(item, Value):
                is_covered[item.start : item.end] = True
    is_placed |= outline.is_text & is_covered[starts]
    is_placed[attributes.images] = True
    for row in np.flatnonzero(outline.is_content & ~is_placed).tolist():
        if outline.is_text[row]:
            yield Omission(outline.text_of(row), NO_ROOM)
        else:
            yield Omission(outline.attributes_of(row).get(tags.SRC, ""), NO_IMAGE)


def count_text(root: etree._Element, omissions: Iterable[Omission]) -> tuple[int, int]:
    """The characters in the XML, and those left out. Blanks aside."""
    texts = str(root.xpath("string()")), "".join(each.text for each in omissions if each.reason != NO_IMAGE)
    kept, skipped = (sum(map(len, text.split())) for text in texts)
    return kept, skipped
