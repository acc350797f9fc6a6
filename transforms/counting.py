"""Count over all examples: the grammar's rules, where values stand, and all else that training tallies."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import apache_beam as beam

from treegraft.models.training.examples import Example
from treegraft.transforms.batches import Batch
from treegraft.transforms.examples import within_limits

Count = Callable[[Example], Counter[Any]]
_Ranked = dict[Hashable, tuple[tuple[int, int], int]]
"""For each key, the batch and the place in it where it first came up, and its count."""


class CountExamples(beam.PTransform[Any, Any]):
    """From `Batch`es to one `Counter`: the sum of a function's counts, which are whole numbers.

    Its keys are in the order in which one worker would have met them, since that order breaks ties.
    """

    def __init__(self, count: Count) -> None:
        super().__init__()
        self.count = count

    def expand(self, batches: Any) -> Any:
        return (
            batches
            | "Count" >> beam.Map(_count_batch, self.count)
            | "Sum" >> beam.CombineGlobally(_merge)
            | "Order" >> beam.Map(_in_order)
        )


def count_here(batches: Iterable[Batch], count: Count) -> Counter[Any]:
    """What `CountExamples` gives, with no pipeline."""
    return _in_order(_merge(_count_batch(batch, count) for batch in batches))


def _count_batch(batch: Batch, count: Count) -> Any:
    total: Counter[Hashable] = Counter()
    for example in batch.read():
        total.update(within_limits(count, example))
    return {key: ((batch.number, place), n) for place, (key, n) in enumerate(total.items())}


def _merge(parts: Iterable[Any]) -> Any:
    merged: _Ranked = {}
    for part in parts:
        for key, (rank, n) in part.items():
            earlier_rank, earlier_n = merged.get(key, (rank, 0))
            merged[key] = min(rank, earlier_rank), n + earlier_n
    return merged


def _in_order(ranked: Any) -> Counter[Any]:
    return Counter({key: n for key, (_, n) in sorted(ranked.items(), key=lambda item: item[1])})
