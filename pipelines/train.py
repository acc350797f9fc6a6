"""Learn a model from a schema and example pairs."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Literal

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from treegraft.models.errors import JobFailed, UserError
from treegraft.models.training.examples import Task
from treegraft.models.training.trainer import Trained
from treegraft.pipelines.jobs import Jobs, NotAwaited
from treegraft.pipelines.runner import waits_for_job
from treegraft.transforms import Pair, TrainModel, Workspace, files, find_examples, load_task

Solver = Literal["auto", "local", "distributed"]


@dataclass(frozen=True)
class Outcome:
    """`trained` is None if the job was only checked, staged or submitted."""

    trained: Trained | None
    n_examples: int
    solver: Solver


def train(
    schema: str,
    examples: str,
    model: str,
    options: PipelineOptions,
    *,
    root: str | None = None,
    ontology: str | None = None,
    negatives: Sequence[str] = (),
    solver: Solver = "auto",
    watch: Callable[[Workspace], AbstractContextManager[object]] = nullcontext,
) -> Outcome:
    """Write the model file, or leave an earlier one as it was. `watch` is entered to show progress."""
    task, pairs, path = load_task(schema, root, ontology), find_examples(examples), files.absolute(model)
    inputs = [schema, *filter(None, [ontology]), *(each for p in pairs for each in (p.html_path, p.xml_path))]
    _check_target(model, inputs)
    workspace = Workspace(f"{path}.training")
    solver = "local"
    try:
        with _occupied(workspace, model) if waits_for_job(options) else nullcontext(), watch(workspace):
            trained = _in_one_worker(task, pairs, negatives, path, Jobs(options, workspace, parallel=False))
    except NotAwaited:
        return Outcome(None, len(pairs), solver)
    return Outcome(trained, len(pairs), solver)


def _in_one_worker(task: Task, pairs: list[Pair], negatives: Sequence[str], path: str, jobs: Jobs) -> Trained:
    """One job, which writes the model itself and so needs no driver."""
    learn = (
        TrainModel(task, negatives, jobs.workspace.note)
        if waits_for_job(jobs.options)
        else TrainModel(task, negatives)
    )
    trained: Trained = jobs.fetch(
        lambda pipeline: (
            pipeline | beam.Create(pairs, reshuffle=False) | learn | "Save" >> beam.Map(_save, path)
        )
    )
    return trained


def _save(trained: Trained, path: str) -> Trained:
    files.write_atomically(path, trained.model.to_bytes())
    return trained


def _check_target(model: str, inputs: Sequence[str]) -> None:
    """The model must not take the place of a folder, a device or one of the inputs."""
    path = files.absolute(model)
    if model.endswith("/") or (files.is_local(path) and os.path.exists(path) and not os.path.isfile(path)):
        raise UserError(f"{model}: this is not a file. Give --model a file's name, such as shop.model.")
    if _identity(path) in map(_identity, inputs):
        raise UserError(f"{model}: the model would overwrite this input. Give --model another name.")


def _identity(path: str) -> str:
    return os.path.realpath(path) if files.is_local(path) else path


@contextmanager
def _occupied(workspace: Workspace, model: str) -> Iterator[None]:
    """The first note also proves, before any work is done, that the model's folder can be written."""
    try:
        workspace.note("starting")
    except JobFailed as error:
        raise UserError(f"{model}: {error}. Give --model a file in a folder that you can write.") from None
    try:
        yield
    except BaseException:
        workspace.leave()
        raise
    workspace.clear()
