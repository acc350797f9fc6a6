"""From the command line's leftover flags to a pipeline that runs.

options = parse_options(["--direct_num_workers=4"])
with run_pipeline(options, parallel=len(pages) > 100) as pipeline:
    pipeline | beam.Create(pages) | ...
"""

import copy
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import (
    DirectOptions,
    GoogleCloudOptions,
    PipelineOptions,
    PortableOptions,
    SetupOptions,
    StandardOptions,
    TestOptions,
)

from treegraft.models.errors import JobFailed, UserError
from treegraft.models.rehearsal import EVERYTHING, Rehearsal
from treegraft.pipelines.flags import check_flags, value_of
from treegraft.pipelines.flink import adapt_to_flink
from treegraft.pipelines.local import is_local, local_runner
from treegraft.pipelines.loopback import keep_job_server_on_loopback, python_on_loopback
from treegraft.pipelines.shipping import build_wheel
from treegraft.transforms import files

# An error from another process arrives as the text of its traceback.
_USER_ERROR = re.compile(r"\bUserError: ((?:(?!\bUserError: ).)*?) \[while running ", re.DOTALL)
_MACHINE_ERROR = re.compile(r"\b(?:JobFailed|OSError|BeamIOError): (.*?) \[while running ")
_RUNNER_ERROR = re.compile(r"(?:failed in state \w+|pipeline failed. State: \w+, Error):\s*(.*)", re.DOTALL)
_STEP = re.compile(r" \[while running .*", re.DOTALL)


def parse_options(flags: Sequence[str] = ()) -> PipelineOptions:
    """Beam's options, which from now on also configure its file systems. An unknown flag is a mistake."""
    check_flags(flags)
    options = PipelineOptions(list(flags))
    # Beam reads 1 whether or not the user said so, and here the default is all cores.
    if is_local(options) and value_of("--direct_num_workers", options) is None:
        options.view_as(DirectOptions).direct_num_workers = None
    FileSystems.set_options(options)
    return options


def waits_for_job(options: PipelineOptions) -> bool:
    """False where the job is only checked, staged or submitted, so that there are no results to read."""
    return is_local(options) or not (
        options.view_as(StandardOptions).no_wait_until_finish
        or options.view_as(GoogleCloudOptions).template_location
        or options.view_as(TestOptions).dry_run
    )


def uses_processes(options: PipelineOptions, *, parallel: bool) -> bool:
    """Whether `run_pipeline` would start workers on this machine."""
    return is_local(options) and _count_workers(options, parallel) > 1


def check_reach(options: PipelineOptions, paths: Iterable[str]) -> None:
    """Refuse a local path that Dataflow's workers would miss only after they had been paid for."""
    if _runs_on("dataflow", options) and waits_for_job(options):
        for path in filter(files.is_local, paths):
            raise UserError(f"{path}: Dataflow's workers cannot see this machine's files. Use a gs:// path.")


@contextmanager
def run_pipeline(
    options: PipelineOptions, *, parallel: bool = True, rehearsals: Iterable[Rehearsal] = EVERYTHING
) -> Iterator[beam.Pipeline]:
    """Yield an empty pipeline, and run it to its end when the block is left.

    Locally it runs on all cores or, if not `parallel`, in this process, which saves the seconds that
    workers take to start. `--direct_num_workers` overrules both. A `UserError` raised by a worker is
    raised here as it was, and a full disk or a dead worker as `JobFailed`.

    A cluster's workers are sent all that has been compiled once the `rehearsals` have run.
    """
    options = copy.deepcopy(options)
    with ExitStack() as stack:
        stack.enter_context(python_on_loopback())
        runner = None
        if is_local(options):
            runner = stack.enter_context(local_runner(options, _count_workers(options, parallel)))
        try:
            pipeline = beam.Pipeline(runner, options)
        except (ValueError, ImportError) as error:
            raise UserError(f"Beam refuses its options: {error}") from None
        if runner is None:
            scratch = stack.enter_context(tempfile.TemporaryDirectory())
            if _runs_on("flink", options):
                adapt_to_flink(pipeline.options, scratch)
            elif _runs_on("spark", options) and not options.view_as(PortableOptions).job_endpoint:
                keep_job_server_on_loopback(pipeline.options)
        with _plain_errors(), pipeline:
            yield pipeline
            if runner is None:
                _ship_package(pipeline.options, scratch, rehearsals)


def _runs_on(name: str, options: PipelineOptions) -> bool:
    return name in (options.view_as(StandardOptions).runner or "").lower()


def _ship_package(options: PipelineOptions, folder: str, rehearsals: Iterable[Rehearsal]) -> None:
    setup = options.view_as(SetupOptions)
    if not setup.setup_file and options.view_as(PortableOptions).environment_type != "LOOPBACK":
        for rehearse in rehearsals:
            rehearse()
        setup.extra_packages = [*(setup.extra_packages or ()), build_wheel(folder)]


def _count_workers(options: PipelineOptions, parallel: bool) -> int:
    asked: int | None = options.view_as(DirectOptions).direct_num_workers
    if asked is None and not parallel:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return asked or cores or 1


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Undo Beam's wrapping of the errors that are no fault of the program's."""
    try:
        yield
    except (UserError, JobFailed) as error:
        raise type(error)(_STEP.sub("", str(error))) from None
    except Exception as error:
        if str(error).startswith("KeyboardInterrupt [while running "):
            raise KeyboardInterrupt from None
        if mistake := _USER_ERROR.search(str(error)):
            raise UserError(mistake[1]) from None
        if failure := _MACHINE_ERROR.search(str(error)) or _RUNNER_ERROR.search(str(error)):
            raise JobFailed(failure[1]) from None
        raise
