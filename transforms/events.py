"""Extract the features of all examples once, into the shards of events that every pass then reads."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from treegraft.models.maxent.events import Events, Support
from treegraft.models.maxent.sharding import Section
from treegraft.models.training.examples import Example
from treegraft.transforms.batches import Batch
from treegraft.transforms.examples import within_limits
from treegraft.transforms.fits import Fit

Extractors = Mapping[Fit, Callable[[Example], Events]]


@dataclass(frozen=True)
class Shard:
    """Names the stored events that one batch gave one classifier."""

    fit: Fit
    number: int


class ExtractEvents(beam.PTransform[Any, Any]):
    """From each `Batch` to a `Shard` for each fit. An example is read and aligned once for them all.

    No shard comes out before the support of its fit, the union of all shards' own, has been stored.
    """

    def __init__(self, extractors: Extractors) -> None:
        super().__init__()
        self.extractors = extractors

    def expand(self, batches: Any) -> Any:
        extracted = batches | "Extract" >> beam.FlatMap(_extract, self.extractors).with_outputs(
            "supports", main="shards"
        )
        supports = (
            extracted.supports | "Unite" >> beam.CombinePerKey(_unite) | "Store" >> beam.MapTuple(_store)
        )
        return extracted.shards | "Index" >> beam.Map(_index, beam.pvalue.AsDict(supports))


def extract_here(batches: Iterable[Batch], extractors: Extractors) -> None:
    """What `ExtractEvents` stores, with no pipeline."""
    outputs = [each for batch in batches for each in _extract(batch, extractors)]
    shards = [each for each in outputs if isinstance(each, Shard)]
    parts = [each.value for each in outputs if not isinstance(each, Shard)]
    supports = dict(_store(fit, _unite(part for of, part in parts if of == fit)) for fit in extractors)
    for shard in shards:
        _index(shard, supports)


def _extract(batch: Batch, extractors: Extractors) -> Iterator[Any]:
    parts: dict[Fit, list[Events]] = {fit: [] for fit in extractors}
    for example in batch.read():
        for fit, extract in extractors.items():
            parts[fit].append(within_limits(extract, example))
    for fit in extractors:
        events = Events.joined(parts.pop(fit))
        fit.save(f"events{batch.number}", events)
        yield Shard(fit, batch.number)
        yield beam.pvalue.TaggedOutput("supports", (fit, Support.of(events)))


def _unite(supports: Iterable[Any]) -> Any:
    return Support.union(supports)


def _store(fit: Fit, support: Support) -> tuple[Fit, Support]:
    fit.save("support", support)
    return fit, support


def _index(shard: Shard, supports: Any) -> Shard:
    fit = shard.fit
    fit.save(f"section{shard.number}", Section.of(fit.events(shard.number), supports[fit]))
    return shard
