"""Training's backend for examples that no one worker could hold. Each round is a job, or several."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import resources
from itertools import count
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.transforms.combiners import ToList

from treegraft.models.errors import JobFailed
from treegraft.models.maxent.events import Events
from treegraft.models.maxent.objective import Problem
from treegraft.models.maxent.weights import Weights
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
    batch_examples,
    with_digest,
)
from treegraft.transforms.crawl.units import digest
from treegraft.transforms.events import Extractors

PASSES_PER_JOB = 30
LOCAL_BROADCAST = 2_000_000
"""The local runner keeps all that a job has broadcast and summed in the driver, until the job ends.

So a local job broadcasts about this many weights in all, and the first, whose weights are yet to be counted,
makes a single pass.
"""


class Distributed:
    """The driver holds the examples' names, the counts and the weights, but never their pages or events.

    Checkpoints are named for all that they depend on, so a run resumes from those of an equal run only.
    `n_resumed` counts the passes that this has saved.
    """

    def __init__(self, task: Task, pairs: Sequence[Pair], negatives: Sequence[bytes], jobs: Jobs) -> None:
        self.jobs, self.n_resumed, self._rounds, self._fits = jobs, 0, count(1), count(1)
        members = jobs.fetch(
            lambda pipeline: pipeline | beam.Create(pairs) | "Digest" >> beam.Map(with_digest) | ToList()
        )
        self.batches = batch_examples(members)
        self.fingerprint = _fingerprint(task, sorted(each for each, _ in members), negatives)
        jobs.workspace.clear(keep=self.fingerprint)

    def tally(self, count: Callable[[Example], Counter[Key]]) -> Counter[Key]:
        self.jobs.workspace.note(f"studying the examples, round {next(self._rounds)}")
        total: Counter[Key] = self.jobs.fetch(
            lambda pipeline: pipeline | beam.Create(self.batches) | CountExamples(count)
        )
        return total

    def fit(self, events: Callable[[Example], Events], problem: Problem) -> Weights:
        return self.fit_each((events, problem))[0]

    def fit_each(self, *classifiers: tuple[Callable[[Example], Events], Problem]) -> list[Weights]:
        self.jobs.workspace.note("extracting features")
        extractors = {
            Fit(self.jobs.workspace, f"{self.fingerprint}-{next(self._fits)}", problem): events
            for events, problem in classifiers
        }
        done = {fit: fit.n_passes() for fit in extractors}
        self.n_resumed += sum(done.values())
        if fresh := {fit: events for fit, events in extractors.items() if not done[fit]}:
            self._minimise(partial(self._new_shards, fresh), fresh, LOCAL_BROADCAST)
        while sizes := {fit: len(trial) for fit in extractors if (trial := fit.latest().trial) is not None}:
            self._minimise(partial(self._stored_shards, sizes), sizes, sum(sizes.values()))
        return [fit.weights() for fit in extractors]

    def _new_shards(self, extractors: Extractors, pipeline: beam.Pipeline) -> Any:
        return pipeline | beam.Create(self.batches) | ExtractEvents(extractors)

    def _stored_shards(self, fits: Iterable[Fit], pipeline: beam.Pipeline) -> Any:
        return pipeline | beam.Create([Shard(fit, batch.number) for fit in fits for batch in self.batches])

    def _minimise(self, shards: Build, fits: Iterable[Fit], n_weights: int) -> None:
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


def _fingerprint(task: Task, digests: Sequence[str], negatives: Sequence[bytes]) -> str:
    """It covers the code too, since another version may number its labels or hash its features otherwise."""
    code = sorted(Path(str(resources.files("treegraft.models"))).rglob("*.py"))
    contents = [*task.schema.files.contents.values(), *negatives, *map(Path.read_bytes, code)]
    return digest((task.root, task.ontology and task.ontology.fingerprint, digests, [*map(digest, contents)]))
