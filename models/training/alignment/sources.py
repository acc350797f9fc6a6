"""Where values come from, besides a page's own text and attributes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from treegraft.models.page.data import with_prefixes
from treegraft.models.training.alignment.signals import Derivation
from treegraft.models.values.plan import Witness


@dataclass(frozen=True, eq=False)
class Sources:
    """The keys of the embedded data that is read, and the fields that are `derived`.

    Values are `sought` under some keys. Others are `witnesses`, by symbol and key, or may be `signals`.
    """

    sought: frozenset[str] = frozenset()
    witnesses: Mapping[tuple[str, str], Witness] = field(default_factory=dict)
    signals: frozenset[str] = frozenset()
    derived: Mapping[str, Derivation] = field(default_factory=dict)

    @cached_property
    def keys(self) -> set[str]:
        return {*self.sought, *self.signals, *(key for _, key in self.witnesses)}

    @cached_property
    def paths(self) -> tuple[int, ...]:
        return with_prefixes(self.keys)
