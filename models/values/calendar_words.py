"""The names of months and weekdays, from the Unicode locale data that Babel carries."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

LANGUAGES = (
    *("en", "en_GB", "de", "de_AT", "fr", "es", "pt", "it", "nl", "ca", "ro", "sv", "da", "no", "fi"),
    *("pl", "cs", "sk", "hu", "ru", "uk", "bg", "el", "tr", "id", "ar", "he", "hi"),
)


def month_number(word: str) -> int | None:
    """The month that a name or abbreviation means, unless languages disagree on it."""
    return _months().get(_folded(word))


def is_weekday(word: str) -> bool:
    """Whether a word names a day of the week."""
    return _folded(word) in _weekdays()


@cache
def _months() -> dict[str, int]:
    meanings = defaultdict(set)
    for name, number in _names("months"):
        meanings[name].add(number)
    return {name: numbers.pop() for name, numbers in meanings.items() if len(numbers) == 1}


@cache
def _weekdays() -> frozenset[str]:
    return frozenset(name for name, _ in _names("days"))


def _names(unit: str) -> Iterator[tuple[str, int]]:
    from babel import Locale  # Most models never meet a month's name, and need not load the data.

    for language in LANGUAGES:
        names = getattr(Locale.parse(language), unit)
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in names[context][width].items():
                    yield _folded(name.split()[-1]), number


def _folded(word: str) -> str:
    """Without case, accents or a closing dot, which pages often drop."""
    letters = unicodedata.normalize("NFD", word.casefold().rstrip("."))
    return letters if letters.isascii() else "".join(c for c in letters if not "\u0300" <= c <= "\u036f")
