"""The places of a derived field's values."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.page import Page
from treegraft.models.training.alignment.finder import Range
from treegraft.models.values.numbers import CURRENCY
from treegraft.models.values.tables import Part, Table

BY_PLACE = 1
"""That way of `looks_of`."""
_SIGN = re.compile(
    rf"(?:(?<!\w)[A-Z]{{1,2}})?{CURRENCY}|(?<=\d )[^\W\d]{{1,3}}(?!\w)|(?<!\w)[^\W\d]{{1,3}}(?=\.? ?\d)"
)


class Signal(NamedTuple):
    """The slots with a key and with a `look` in one `way`, and which part of their text is the cue.

    For a word, `which` is its place from the start or the end of the text, or its own hash.
    """

    key: int
    way: int
    look: int
    part: Part
    which: int = 0
    is_sign: bool = False


@dataclass(frozen=True)
class Derivation:
    """`default` is the value of a record that has no cue, if such a record has the field at all."""

    signal: Signal
    table: Table
    default: str

    def ranges(self, page: Page) -> dict[str, list[Range]]:
        """Where the page has a cue for each value."""
        signal, found = self.signal, dict[str, list[Range]]()
        slots = page.slots[(page.slots["key"] == signal.key) & (looks_of(page)[:, signal.way] == signal.look)]
        for whole in slots[["start", "end"]].tolist():
            for start, end in currency_signs(page, *whole) if signal.is_sign else [whole]:
                for value in self.table.meanings(page.source[start:end]):
                    found.setdefault(value, []).append((start, end))
        return found


def looks_of(page: Page) -> Array:
    """For each slot, three ways to tell its like: by tags, by those and its place, and by its classes too."""
    nodes = page.nodes[page.slots["node"]]
    is_data = np.isin(page.slots["key"], page.data)  # Its place depends on what else is read.
    place = (nodes["position"] + 1_000 * nodes["column"]) * ~is_data
    return np.column_stack([nodes["path"], nodes["path"] + place, nodes["path"] ^ nodes["classes"]])


def currency_signs(page: Page, start: int, end: int) -> list[Range]:
    """Signs such as "€", "R$" and "zł"."""
    return [found.span() for found in _SIGN.finditer(page.source, start, end)]
