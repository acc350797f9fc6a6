"""How much of a page's content its XML holds."""

from collections.abc import Sequence

import numpy as np

from treegraft.models.page import Page
from treegraft.models.writing.document import Written


def count_characters(written: Sequence[Written], page: Page) -> tuple[int, int]:
    """From the first value to the last, the characters in a value and those in none. Blanks aside."""
    ranges = {
        each.value.start: each.value.end
        for each in written
        if each.value.start < each.value.end <= page.n_chars
    }
    if not ranges:
        return 0, 0
    edges = np.empty(2 * len(ranges), np.int64)
    edges[::2], edges[1::2] = list(ranges), list(ranges.values())
    first = edges.min()
    blanks = np.flatnonzero(page.chars[first : edges.max()] <= ord(" "))
    shown_before = edges - first - np.searchsorted(blanks, edges - first)
    kept = int((shown_before[1::2] - shown_before[::2]).sum())
    return kept, int(shown_before.max()) - kept
