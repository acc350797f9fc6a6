"""Training's backend for examples that no one worker could hold. Each round is a job, or several."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.transforms.combiners import ToList

from treegraft.models.errors import JobFailed
from treegraft.models.training.backend import Key
from treegraft.models.training.examples import Example, Task
from treegraft.pipelines.jobs import Build, Jobs
from treegraft.pipelines.local import is_local
from treegraft.transforms import (
    CountExamples,
    ExtractEvents,
    Fit,
    MinimiseLoss,
    Pair,
    Shard,
    with_digest,
)
from treegraft.transforms.events import Extractors
from treegraft.transforms.sharded import Sharded

PASSES_PER_JOB = 30
LOCAL_BROADCAST = 2_000_000
"""The local runner keeps all that a job has broadcast and summed in the driver, until the job ends.

So a local job broadcasts about this many weights in all, and the first, whose weights are yet to be counted,
makes a single pass.
"""


class Distributed(Sharded):
    """The driver holds the examples' names, the counts and the weights, but never their pages or events."""

    def __init__(self, task: Task, pairs: Sequence[Pair], negatives: Sequence[bytes], jobs: Jobs) -> None:
        self.jobs = jobs
        super().__init__(task, pairs, negatives, jobs.workspace)

    def _with_digests(self, pairs: Sequence[Pair]) -> Any:
        return self.jobs.fetch(
            lambda pipeline: pipeline | beam.Create(pairs) | "Digest" >> beam.Map(with_digest) | ToList()
        )

    def _count(self, count: Callable[[Example], Counter[Key]]) -> Any:
        return self.jobs.fetch(lambda pipeline: pipeline | beam.Create(self.batches) | CountExamples(count))

    def _minimise(self, fits: Sequence[Fit], fresh: Extractors) -> None:
        if fresh:
            self._run_passes(partial(self._new_shards, fresh), fresh, LOCAL_BROADCAST)
        while sizes := {fit: len(trial) for fit in fits if (trial := fit.latest().trial) is not None}:
            self._run_passes(partial(self._stored_shards, sizes), sizes, sum(sizes.values()))

    def _new_shards(self, extractors: Extractors, pipeline: beam.Pipeline) -> Any:
        return pipeline | beam.Create(self.batches) | ExtractEvents(extractors)

    def _stored_shards(self, fits: Iterable[Fit], pipeline: beam.Pipeline) -> Any:
        return pipeline | beam.Create([Shard(fit, batch.number) for fit in fits for batch in self.batches])

    def _run_passes(self, shards: Build, fits: Iterable[Fit], n_weights: int) -> None:
        """One job of passes, each of which is taken to broadcast `n_weights`."""
        n_passes = PASSES_PER_JOB
        if is_local(self.jobs.options):
            n_passes = min(n_passes, math.ceil(LOCAL_BROADCAST / n_weights))
        done = {fit: fit.n_passes() for fit in fits}
        self.jobs.run(lambda pipeline: shards(pipeline) | MinimiseLoss(done, n_passes))
        for fit, n_before in done.items():
            if fit.n_passes() == n_before:
                raise JobFailed(f"no checkpoint is in {fit.workspace.path}. Do all workers see this folder?")
            fit.prune()
