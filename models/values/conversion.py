"""Learns from the examples how a field's text becomes its value, and converts without guessing."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

from treegraft.models.schema.declarations import ValueType
from treegraft.models.values.numbers import canonical_number
from treegraft.models.values.readings import (
    MAX_TYPED_CHARS,
    TEXT_READINGS,
    TYPED_READINGS,
    plain_text,
    resolve_link,
)

STRAY_SHARE = 0.1
"""Examples that need another reading than the rest are taken for slips up to this share."""

_FAMILIES = {"integer": "number", "decimal": "number"} | {
    k: k for k in ("date", "datetime", "time", "boolean")
}
_DATE, _TIME, _ZONE = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d:\d\d(?:\.\d+)?", r"(?:Z|[+-]\d\d:\d\d)?"
_NAME = r"[^\W\d][\w.·-]*"
_LEXICAL = {
    "integer": re.compile(r"[+-]?[0-9]+"),
    "decimal": re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"),
    "boolean": re.compile("true|false|1|0"),
    "date": re.compile(_DATE + _ZONE, re.ASCII),
    "datetime": re.compile(f"{_DATE}T{_TIME}{_ZONE}", re.ASCII),
    "time": re.compile(_TIME + _ZONE, re.ASCII),
    "id": re.compile(_NAME),
    "idref": re.compile(f"{_NAME}(?: {_NAME})*"),
}


@dataclass(frozen=True)
class Conversion:
    """The names of the readings that a field's examples leave open."""

    readings: tuple[str, ...] = ("verbatim",)

    def convert(self, text: str, type: ValueType, base_url: str | None) -> str | None:
        """The value, or None if the text is not of the type, not among its choices, or ambiguous."""
        values = self._values(text, type, base_url)
        return values[0] if len(values) == 1 else None

    def is_ambiguous(self, text: str, type: ValueType, base_url: str | None) -> bool:
        """Whether the open readings disagree on what the text means."""
        return len(self._values(text, type, base_url)) > 1

    def is_plain(self, type: ValueType) -> bool:
        """Whether `convert` returns every text unchanged."""
        return tuple(self.readings) == ("verbatim",) and type.kind not in _LEXICAL and not type.choices

    def _values(self, text: str, type: ValueType, base_url: str | None) -> list[str]:
        """The distinct meanings of the text, under the first family of readings that finds any."""
        tidy = " ".join(text.split())
        plain = tidy if tidy.isascii() else plain_text(tidy)
        families, text_readings = _plan(tuple(self.readings))
        for family in families if len(tidy) <= MAX_TYPED_CHARS else ():
            values = [value for read in family if (value := _admitted(read(plain), type))]
            if len(values) > 1:
                values = list({canonical_number(value) or value: value for value in values}.values())
            if values:
                return values
        for name in text_readings:
            keeps_spacing = name in ("plain", "verbatim") and type.kind not in _LEXICAL and not type.choices
            source = text if keeps_spacing else tidy
            if (value := _admitted(_read_text(name, source, type, base_url), type)) is not None:
                return [value]
        return []


def readings_of(text: str, value: str, type: ValueType, base_url: str | None) -> frozenset[str]:
    """The names of all readings that turn this text of a page into exactly this value."""
    text, value = " ".join(text.split()), " ".join(value.split())
    names = {name for name in TEXT_READINGS if _read_text(name, text, type, base_url) == value}
    if not base_url and ":" not in value:
        names.discard("link")  # There was nothing to resolve it against, so it shows nothing.
    if len(text) <= MAX_TYPED_CHARS:
        names.update(
            name
            for name, each in TYPED_READINGS.items()
            if _admitted(each.read(plain_text(text)), type) == value
        )
    return frozenset(names)


def choose_conversion(shown: Mapping[frozenset[str], int], type: ValueType) -> Conversion:
    """The readings that explain most examples, and more if too many are left to be slips.

    `shown` counts the results of `readings_of` over a field's examples.
    """
    candidates = _candidates(type)
    left = {names & candidates: 0 for names in shown if names & candidates}
    for names, count in shown.items():
        if names & candidates:
            left[names & candidates] += count
    allowance = STRAY_SHARE * sum(left.values())
    chosen: set[str] = set()
    while sum(left.values()) > allowance:
        chosen |= _best_readings(left, type, is_first=not chosen)
        left = {names: n for names, n in left.items() if not names & chosen and names - _REWRITES}
    if not chosen:
        chosen = set(candidates if type.kind in _FAMILIES else {"choice"} if type.choices else {"verbatim"})
    return Conversion(tuple(sorted(chosen)))


_REWRITES = frozenset(("link", "lower", "upper", "plain"))


def _candidates(type: ValueType) -> frozenset[str]:
    if type.kind not in _FAMILIES:
        return frozenset((*TYPED_READINGS, *TEXT_READINGS))
    family = _FAMILIES[type.kind]
    return frozenset(name for name, each in TYPED_READINGS.items() if each.family == family) | {"verbatim"}


def _best_readings(shown: Mapping[frozenset[str], int], type: ValueType, is_first: bool) -> set[str]:
    """The readings that explain most of `shown`. One that rewrites any text can only come first."""
    support: Counter[str] = Counter()
    for names, count in shown.items():
        support.update(dict.fromkeys(names if is_first else names - _REWRITES, count))
    most = max(support.values())
    best = {name for name, count in support.items() if count == most}
    if type.kind in _FAMILIES:
        return best - {"verbatim"} or best
    if "choice" in best:
        return {"choice"} if "verbatim" in best else best
    if "verbatim" in best:
        return {"link"} if type.kind == "uri" and "link" in best else {"verbatim"}
    return best


@cache
def _plan(names: tuple[str, ...]) -> tuple[list[list[Callable[[str], str | None]]], list[str]]:
    """For each family, the preferred reading of each sense; and the readings of plain text."""
    families: dict[str, dict[str, Callable[[str], str | None]]] = {}
    for name, reading in TYPED_READINGS.items():
        if name in names:
            families.setdefault(reading.family, {}).setdefault(reading.sense, reading.read)
    return [list(senses.values()) for senses in families.values()], [n for n in TEXT_READINGS if n in names]


def _read_text(name: str, text: str, type: ValueType, base_url: str | None) -> str | None:
    if name == "choice":
        alike = [choice for choice in type.choices if choice.casefold() == text.casefold()]
        return text if text in alike else alike[0] if len(alike) == 1 else None
    if name == "plain":
        return plain_text(text)
    if name == "link":
        return resolve_link(text, base_url)
    return text.lower() if name == "lower" else text.upper() if name == "upper" else text


def _admitted(value: str | None, type: ValueType) -> str | None:
    """The value if the type allows it. An integer may have been written as 12.00."""
    if value is None:
        return None
    if type.kind == "integer" and "." in value:
        value = canonical_number(value) or value
    if type.kind in _LEXICAL and not _LEXICAL[type.kind].fullmatch(value):
        return None
    return value if not type.choices or value in type.choices else None
