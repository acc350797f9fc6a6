"""Leave out what touches the cut of a truncated page, where `$1899.95` may have become `$18`."""

import numpy as np

from treegraft.models.grammar.symbols import is_text
from treegraft.models.page import Page
from treegraft.models.writing.tree import Node, Value


def drop_cut_values(document: Node, page: Page) -> None:
    """In place. It is done after decoding, or the decoder would settle for the start of such a value."""
    _drop(document, _doubtful(page))


def _doubtful(page: Page) -> list[range]:
    """Where in the page's source a value must not end."""
    text = page.text.removesuffix("</").removesuffix("<").rstrip()  # A tag's first signs read as text.
    starts = page.leaves["start"][page.leaves["start"] < len(text)]
    if not len(starts):
        return [range(page.n_chars + 1)]
    # The last word may run over several leaves, as `18<sup>99</sup>` does.
    leaf_start, word_start = int(starts[-1]), len(text) - len(text.rsplit(maxsplit=1)[-1])
    # Microdata repeats the text, so the last value at one of its paths may end as the page does.
    ending, data = text[max(leaf_start, word_start) :], page.slots[np.isin(page.slots["key"], page.data)]
    latest = {key: (start, end) for key, start, end in data[["key", "start", "end"]].tolist()}
    copies = [
        range(start + 1, end + 1)
        for start, end in latest.values()
        if page.source.endswith(ending, start, end)
    ]
    return [range(min(leaf_start, word_start) + 1, page.n_chars + 1), *copies]


def _drop(node: Node, doubtful: list[range]) -> bool:
    """Whether the node has lost any value.

    An element whose text is not whole loses all its content, and an element left with none goes too.
    """
    lost = [
        item
        for item in node.items
        if (any(item.end in each for each in doubtful) if isinstance(item, Value) else _drop(item, doubtful))
    ]
    if lost and any(is_text(item.symbol) for item in node.items):
        node.items = []
    elif lost:
        gone = {item for item in lost if isinstance(item, Value) or not item.items}
        node.items = [item for item in node.items if item not in gone]
    return bool(lost)
