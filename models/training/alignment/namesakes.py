"""Whether a page calls a place by its field's name."""

import re

import numpy as np

from treegraft.models.grammar.symbols import shown
from treegraft.models.hashing import name_hash
from treegraft.models.kernel import Array
from treegraft.models.page import Page
from treegraft.models.page.scanning import name_stem

LEVELS = 3
LONGEST_CAPTION = 30


def is_namesake(page: Page, places: Array, symbol: str) -> Array:
    """By a class close above it, by its attribute's name, or by the words just before it."""
    if len(places) < 2:
        return np.zeros(len(places), bool)
    name = shown(symbol).rpartition("@")[2]
    slots, nodes = page.slots[places["first_slot"]], page.nodes
    n_before = np.append(0, np.cumsum(page.class_words[: nodes["end_word"].max()] == name_stem(name)))
    found, at = np.isin(slots["key"], [name_hash(name), name_hash(f"data-{name}")]), slots["node"]
    for _ in range(LEVELS):
        found |= n_before[nodes["end_word"][at]] > n_before[nodes["first_word"][at]]
        at = nodes["parent"][at]
    caption = re.compile(rf"\b{re.escape(name)}\W{{1,4}}\Z", re.IGNORECASE)
    captioned = [
        caption.search(page.source, max(at - LONGEST_CAPTION, 0), at) for at in places["start"].tolist()
    ]
    named: Array = found | np.array(captioned, bool)
    return named
