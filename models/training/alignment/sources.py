"""Where values come from, besides a page's own text and attributes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from treegraft.models.page.data import with_prefixes
from treegraft.models.training.alignment.signals import Derivation
from treegraft.models.values.conversion import Conversion


@dataclass(frozen=True, eq=False)
class Sources:
    """The keys of the embedded data that is read, and the fields that are `derived`.

    Values are `sought` under some keys. Others may be `signals`, or are a symbol's `witnesses`, which are
    read as `in_data` says.
    """

    sought: frozenset[str] = frozenset()
    witnesses: Mapping[str, list[str]] = field(default_factory=dict)
    in_data: Mapping[str, Conversion] = field(default_factory=dict)
    signals: frozenset[str] = frozenset()
    derived: Mapping[str, Derivation] = field(default_factory=dict)
    n_sites: int = 1

    @cached_property
    def keys(self) -> set[str]:
        return {*self.sought, *self.signals, *(key for keys in self.witnesses.values() for key in keys)}

    @cached_property
    def paths(self) -> tuple[int, ...]:
        return with_prefixes(self.keys)
