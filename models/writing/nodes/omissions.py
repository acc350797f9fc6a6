"""List what a document leaves out of its page's content, and why."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
from lxml import etree

from treegraft.models.kernel import Array
from treegraft.models.page import tags
from treegraft.models.result import Omission
from treegraft.models.scoring.nodes.dropping import FURNITURE, KEPT, LIKE_DROPPED
from treegraft.models.scoring.nodes.outline import Outline
from treegraft.models.writing.document import Written
from treegraft.models.writing.nodes.attributes import Attributes

REASONS = {
    LIKE_DROPPED: "the examples leave out its like",
    FURNITURE: "it is navigation, or a generated label",
}
GENERATED = "a stylesheet makes it from the element in its place"
_WORD = re.compile(r"[^\W_]")
NO_ROOM, NO_IMAGE = "the schema has no room for it", "the schema has no element for an image here"


def dropped(whole: Outline, verdicts: Array) -> Iterator[Omission]:
    """The words that were dropped between the first that were kept and the last."""
    is_gone = whole.inside(verdicts != KEPT)
    kept = np.flatnonzero(whole.is_text & ~is_gone)
    for row in np.flatnonzero(is_gone & ~is_gone[whole.parent]).tolist():
        if len(kept) and kept[0] < row < kept[-1] and _WORD.search(text := whole.text_of(row)):
            yield Omission(text, REASONS[verdicts[row]])


def unplaced(attributes: Attributes, written: list[Written], used: Array) -> Iterator[Omission]:
    """The texts and images that were to be kept, and are in no element. `used` are the parse's arcs."""
    outline = attributes.near.outline
    ranges = np.array(sorted([(0, 0), *((each.value.start, each.value.end) for each in written)])).T
    starts = np.append(outline.pieces["start"], 0)[outline.rows["piece"]]
    is_placed = starts < np.maximum.accumulate(ranges[1])[ranges[0].searchsorted(starts, "right") - 1]
    is_placed &= outline.is_text
    is_placed[attributes.images] = True
    for _, first, last, _ in used[used["last"] > used["first"]].tolist():
        is_placed[first : last + 1] = True
        if text := outline.text_of(first):
            yield Omission(text, GENERATED)
    for row in np.flatnonzero(outline.is_content & ~is_placed).tolist():
        if outline.is_text[row]:
            yield Omission(outline.text_of(row), NO_ROOM)
        else:
            yield Omission(outline.attributes_of(row).get(tags.SRC, ""), NO_IMAGE)


def count_text(root: etree._Element, omissions: Iterable[Omission]) -> tuple[int, int]:
    """The characters in the XML, and those of the content that were left out. Blanks aside."""
    lost = REASONS[LIKE_DROPPED], NO_ROOM
    texts = str(root.xpath("string()")), "".join(each.text for each in omissions if each.reason in lost)
    kept, skipped = (len("".join(text.split())) for text in texts)
    return kept, skipped
