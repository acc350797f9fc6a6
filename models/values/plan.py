"""What the examples and the schema say of one field: where its values are read, or how they are filled in."""

import re
from dataclasses import dataclass
from typing import Literal

from treegraft.models.schema.declarations import ValueType
from treegraft.models.values.conversion import Conversion
from treegraft.models.values.excerpts import Excerpt

FillKind = Literal["constant", "count", "width", "position", "serial", "copy", "inherit"]


@dataclass(frozen=True)
class Fill:
    """How to write a value that has no place of its own on the page.

    constant  the `argument` itself
    count     the number of `argument` elements below its own
    width     the most children that any `argument` element below its own has
    position  its element's place among its like, counted from `argument`
    serial    a new ID
    copy      the page's text for the sibling field `argument`
    inherit   that of the record before, as under a heading that several records share
    """

    kind: FillKind
    argument: str = ""


@dataclass(frozen=True)
class ValuePlan:
    """`sources` are the keys of the slots that it is read from. `keeps_lines` is None if no example tells.

    `has_digit` and `has_word` say what all its values have: a digit, or at least more than punctuation.
    A model with a field that `is_date` sees each date as one token. A field `is_scarce` if the examples that
    have it mostly have just one, as with the authors of an article.

    `witnesses` are the keys of the embedded data that backs it up. That is written for programs, and so is
    converted as `in_data` says. Where the two differ in spelling, the text counts unless it `follows_data`.
    """

    type: ValueType
    conversion: Conversion = Conversion()
    sources: tuple[int, ...] = ()
    keeps_lines: bool | None = None
    fill: Fill | None = None
    has_digit: bool = False
    has_word: bool = False
    is_date: bool = False
    witnesses: tuple[int, ...] = ()
    in_data: Conversion = Conversion()
    follows_data: bool = False
    is_scarce: bool = False

    def leaves_open(self, excerpt: Excerpt) -> bool:
        """Whether a part of a page that has no meaning may well be a value, such as a rating of 4.5."""
        is_fraction = self.type.kind == "integer" and re.fullmatch(r"\d+[.,]\d\d?", excerpt.text)
        return bool(is_fraction) or self.conversion.leaves_open(excerpt)

    def read(self, excerpt: Excerpt) -> list[str]:
        """All that a part of a page may mean."""
        is_witness = self.witnesses and (key := excerpt.key) in self.witnesses and key not in self.sources
        if self.follows_data and not is_witness and (spelling := excerpt.as_in_data(self.witnesses)):
            return self.conversion.meanings(spelling, self.type, None)
        return (self.in_data if is_witness else self.conversion).read(excerpt, self.type)
