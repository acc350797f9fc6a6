"""Cross-validate, with each fold on a worker of its own."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.transforms.combiners import ToList

from treegraft.models.evaluation.folds import AnswerKey, Trial, answer_key, run_fold
from treegraft.models.training.examples import Task
from treegraft.transforms.examples import Pair


class CrossValidate(beam.PTransform[Any, Any]):
    """From the `Pair`s of all examples to one `Trial` each. The examples must fit in a worker's memory.

    `methods` adds the paper's five.
    """

    def __init__(self, task: Task, n_folds: int = 4, *, methods: bool = False) -> None:
        super().__init__()
        self.task, self.n_folds, self.methods = task, n_folds, methods

    def expand(self, pairs: Any) -> Any:
        task, n_folds, methods = self.task, self.n_folds, self.methods

        def align(listed: list[Pair]) -> tuple[list[Pair], AnswerKey]:
            return listed, answer_key(task, [pair.read() for pair in listed], n_folds)

        def try_fold(fold: int, aligned: tuple[list[Pair], AnswerKey]) -> Iterator[Trial]:
            listed, key = aligned
            return run_fold(task, [pair.read() for pair in listed], key, fold, methods=methods)

        aligned = pairs | "Gather" >> ToList() | "Align" >> beam.Map(align)
        folds = pairs.pipeline | "Folds" >> beam.Create(range(n_folds))
        return folds | "Try" >> beam.FlatMap(try_fold, beam.pvalue.AsSingleton(aligned))
