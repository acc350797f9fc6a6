"""What the name of a field suggests on any site: the data that has it, and the words that go with it."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources

import numpy as np

from treegraft.models.grammar.symbols import shown
from treegraft.models.hashing import name_hash
from treegraft.models.kernel import Array
from treegraft.models.page import Page
from treegraft.models.page.scanning import STEM

LONGEST_CAPTION = 32


@dataclass(frozen=True)
class Property:
    """One entry of `properties.toml`, which explains the parts."""

    names: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()
    form: tuple[str, ...] = ()

    def is_caption(self, text: str, end: int) -> bool:
        """Does one of its words stand just before an offset, perhaps with another, as in "Item number:"?"""
        return bool(self.words and _caption(self.words).search(text, max(end - LONGEST_CAPTION, 0), end))


def has_class_word(page: Page, words: Sequence[str]) -> Array:
    """For each node."""
    stems = [name_hash(word[:STEM]) for word in words]
    n_before = np.append(0, np.cumsum(np.isin(page.class_words[: page.nodes["end_word"].max()], stems)))
    found: Array = n_before[page.nodes["end_word"]] > n_before[page.nodes["first_word"]]
    return found


@cache
def _caption(words: tuple[str, ...]) -> re.Pattern[str]:
    choice = "|".join(map(re.escape, words))
    return re.compile(rf"\b(?:{choice})\b(?:\W{{0,2}}\w{{1,7}}\W{{0,2}}[:#.])?\W{{0,5}}\Z", re.IGNORECASE)


@cache
def property_of(symbol: str) -> Property:
    """A field's own name is always one of its words."""
    name = (re.findall(r"[A-Z]*[^\W\dA-Z_]+|[A-Z]+", shown(symbol)) or [""])[-1].lower()
    known = next((each for each in _properties() if name in each.names), Property())
    return known if name in known.words or len(name) < 2 else replace(known, words=(*known.words, name))


@cache
def _properties() -> list[Property]:
    entries = tomllib.loads((resources.files(__package__) / "properties.toml").read_text("utf-8"))
    return [
        Property(**{part: tuple(text.split()) for part, text in each.items()}) for each in entries.values()
    ]
