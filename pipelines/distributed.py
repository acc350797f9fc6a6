"""Training's backend for examples that no one worker could hold. Each round is a job, or several."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from importlib import resources
from itertools import count
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.transforms.combiners import ToList

from treegraft.models.crawl.units import digest
from treegraft.models.errors import JobFailed
from treegraft.models.maxent.events import Events
from treegraft.models.maxent.objective import Problem
from treegraft.models.maxent.weights import Weights
from treegraft.models.training.backend import Key
from treegraft.models.training.examples import Example, Task
from treegraft.pipelines.jobs import Jobs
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
from treegraft.transforms.events import Extractors

PASSES_PER_JOB = 30


class Distributed:
    """The driver holds the examples' names, the counts and the weights, but never a page or an event.

    Checkpoints are named for all that they depend on, so a run resumes from those of an equal run only.
    `n_resumed` counts the passes that this has saved.
    """

    def __init__(self, task: Task, pairs: Sequence[Pair], negatives: Sequence[bytes], jobs: Jobs) -> None:
        self.jobs, self.n_resumed, self._rounds, self._fits = jobs, 0, count(1), count(1)
        members = jobs.fetch(
            lambda pipeline: pipeline | beam.Create(pairs) | beam.Map(with_digest) | ToList()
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
        while unfinished := {
            fit: n for fit, n in done.items() if not n or fit.checkpoint(n).trial is not None
        }:
            self.jobs.run(partial(self._passes, extractors, unfinished))
            for fit in unfinished:
                done[fit] = fit.n_passes()
                if done[fit] == unfinished[fit]:
                    raise JobFailed(
                        f"no checkpoint is in {fit.workspace.path}. Do all workers see this folder?"
                    )
                fit.prune(fit.checkpoint(done[fit]))
        return [fit.weights(fit.checkpoint(n)) for fit, n in done.items()]

    def _passes(self, extractors: Extractors, done: dict[Fit, int], pipeline: beam.Pipeline) -> Any:
        """One job. It begins with the extraction unless every fit has a checkpoint."""
        if all(done.values()):
            shards = pipeline | beam.Create(
                [Shard(fit, batch.number) for fit in done for batch in self.batches]
            )
        else:
            shards = (
                pipeline | beam.Create(self.batches) | ExtractEvents({fit: extractors[fit] for fit in done})
            )
        return shards | MinimiseLoss(done, PASSES_PER_JOB)


def _fingerprint(task: Task, digests: Sequence[str], negatives: Sequence[bytes]) -> str:
    """It covers the code too, since another version may number its labels or hash its features otherwise."""
    code = sorted(Path(str(resources.files("treegraft.models"))).rglob("*.py"))
    contents = [*task.schema.files.contents.values(), *negatives, *map(Path.read_bytes, code)]
    return digest((task.root, task.ontology and task.ontology.fingerprint, digests, [*map(digest, contents)]))
