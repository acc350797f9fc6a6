"""Hashes of a whole column at a time, and of short texts. Stored models depend on their exact values."""

import hashlib
import re
from functools import lru_cache

import numpy as np

from treegraft.models.hashing import mix
from treegraft.models.kernel import Array, kernel

LONGEST_SHAPE = 48
TOKEN = re.compile(r"\d+(?:[.-]\d+)*|\w+|\S")
_NUMBERED = re.compile(
    r"^(?:chapter|section|part|appendix|annex|figure|fig\.|table|example|listing|equation|procedure|kapitel"
    r"|anhang|abbildung|tabelle|beispiel|chapitre|annexe|tableau|exemple|capítulo|figura|tabla|ejemplo)"
    r"\s+(?:[\dA-Z]+\.\d[\d.]*(?<=\d)|\d+|[IVXL]+\b|[A-Z]\b)|^[A-Z](?:\.\d+)+",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+(?:[.-]\d+)*")


@lru_cache(1 << 16)
def text_key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little", signed=True) | 1


@lru_cache(1 << 16)
def shape_key(text: str) -> int:
    """Texts that differ only in their numbers are alike, and so are "Figure 2.1" and "Appendix B"."""
    plain = _NUMBERED.sub(lambda found: "0" if found[0][1] == "." else "label 0", text)
    return text_key("".join(_NUMBER.sub("0", plain).split()))


def keyed(number: int, *columns: Array) -> Array:
    """A feature's key for each row. `number` says which feature it is, and is never given to another."""
    keys = np.full(len(columns[0]), number, np.int64)
    for column in columns:
        _mix_in(keys, column.astype(np.int64))
    return keys


@kernel
def _mix_in(keys: Array, column: Array) -> None:
    for at in range(len(keys)):
        keys[at] = mix(keys[at], column[at]) | 1


def among(keys: Array, known: Array) -> Array:
    """Which keys are in a sorted array."""
    if not len(known):
        return np.zeros(keys.shape, bool)
    found: Array = known[np.minimum(known.searchsorted(keys), len(known) - 1)] == keys
    return found
