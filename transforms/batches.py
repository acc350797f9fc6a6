"""Share out the examples by their content, so that neither their names nor the workers change a result."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from treegraft.models.errors import JobFailed
from treegraft.models.training.examples import Example
from treegraft.transforms.examples import Pair

N_SHARES = 16
MAX_WEIGHT = 4 << 20
"""A batch of this weight takes a worker about 200 MB."""


@dataclass(frozen=True)
class Batch:
    """Examples that one worker takes together, each with its digest. Their events make one shard."""

    number: int
    members: tuple[tuple[str, Pair], ...]

    def read(self) -> Iterator[Example]:
        for digest, pair in self.members:
            example = pair.read()
            if example.digest != digest:
                raise JobFailed(f"{pair.xml_path} or its page was changed during training")
            yield example


def with_digest(pair: Pair) -> tuple[str, Pair]:
    return pair.read().digest, pair


def batch_examples(members: Iterable[tuple[str, Pair]]) -> list[Batch]:
    """Batches of about equal weight, in the order in which one worker would take the examples."""
    ordered = sorted(members, key=lambda member: member[0])
    target = min(sum(pair.weight for _, pair in ordered) / N_SHARES, MAX_WEIGHT)
    batches: list[Batch] = []
    start = weight = 0
    for end, (_, pair) in enumerate(ordered, 1):
        weight += pair.weight
        if weight >= target or end == len(ordered):
            batches.append(Batch(len(batches), tuple(ordered[start:end])))
            start, weight = end, 0
    return batches
