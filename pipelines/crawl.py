"""The job behind `annotate` and `score`: list, plan, convert what is not yet done, and sum up."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import chain, islice

from apache_beam.options.pipeline_options import PipelineOptions, TestOptions

from treegraft.models.crawled import Page, label
from treegraft.models.errors import JobFailed, UserError
from treegraft.pipelines.claim import claim
from treegraft.pipelines.local import is_local
from treegraft.pipelines.runner import check_reach, run_pipeline, uses_processes, waits_for_job
from treegraft.transforms import ConvertUnits, Judge, OutputFolder, files
from treegraft.transforms.crawl.manifests import Manifest
from treegraft.transforms.crawl.plan import Plan, make_plan
from treegraft.transforms.crawl.summary import Summary, summarise
from treegraft.transforms.crawl.units import Input, digest
from treegraft.transforms.inputs import find_inputs
from treegraft.transforms.reading import UnitReader

PARALLEL_WEIGHT = 24 << 20
"""Below about this many bytes of HTML, starting workers costs more time than they save."""
_N_FIRST_RECORDS = 12

Watcher = Callable[[Plan, OutputFolder], AbstractContextManager[object]]
"""Is entered while a plan is carried out, to show progress."""


def unwatched(plan: Plan, folder: OutputFolder) -> AbstractContextManager[object]:
    return nullcontext()


def run_crawl(
    judge: Judge, inputs: Sequence[str], output: str, options: PipelineOptions, fields: bool, watch: Watcher
) -> Summary | None:
    """Bring the output folder up to date. There is no summary if the job was only staged or submitted."""
    started, clock = datetime.now(UTC), time.monotonic()
    check_reach(options, [*judge.paths, *inputs, output])
    listing = find_inputs(inputs)
    with claim(output) as folder:
        last = folder.last_summary()
        run = _Run(judge, fields, listing.inputs, folder, number=last.get("run", 0) + 1)
        first = plan = run.plan()
        planned = time.monotonic()
        while plan.retirements or plan.units:  # Only an archive inside an archive calls for a second round.
            run.carry_out(plan, options, watch)
            if not waits_for_job(options):
                return None
            plan = run.plan()
            run.check_done(plan)
        listed = run.listed()
        n_listed = sum(manifest.tally.n_pages() for manifest in listed)
        n_done = sum(manifest.tally.n_pages() for manifest in listed if manifest.part in run.tried)
        summary = {
            "task": judge.task,
            "run": run.number,
            "models": dict(zip(judge.fingerprints, map(label, judge.paths), strict=True)),
            "timings": {
                "started": started.isoformat(timespec="seconds"),
                "planning_seconds": round(planned - clock, 2),
                "seconds": round(time.monotonic() - clock, 2),
            },
            "this_run": {
                "pages_converted": n_done,
                "pages_reused": n_listed - n_done,
                "inputs": len(listing.found),
                "inputs_redone_for_settings": first.n_resettled,
                "files_ignored": len(listing.ignored),
            },
            **summarise(run.manifests, listed, last),
        }
        folder.record_summary(summary)
        return summary


@dataclass
class _Run:
    judge: Judge
    fields: bool
    inputs: list[Input]
    folder: OutputFolder
    number: int
    manifests: Sequence[Manifest] = ()
    tried: set[str] = field(default_factory=set)

    def plan(self) -> Plan:
        """Read the manifests afresh, and compare."""
        self.manifests = self.folder.manifests()
        present, damaged = self.folder.results(self.manifests)
        outputs = (path for manifest in self.manifests for path in manifest.outputs if path in present)
        if self.judge.task != "annotate" and any(path.startswith("xml/") for path in outputs):
            raise UserError(f"{self.folder.path}: scores would replace the XML there. Name another folder.")
        settings = digest((self.judge.task, self.judge.fingerprints, self.judge.min_suitability, self.fields))
        settings = digest((settings, "records")) if self.judge.records else settings
        return make_plan(
            self.inputs, self.manifests, present, settings, self.number, damaged=damaged, tried=self.tried
        )

    def carry_out(self, plan: Plan, options: PipelineOptions, watch: Watcher) -> None:
        if options.view_as(TestOptions).dry_run and not waits_for_job(options):
            plan = replace(plan, retirements=[])
        parallel = len(plan.units) > 1 and sum(unit.weight for unit in plan.units) > PARALLEL_WEIGHT
        if uses_processes(options, parallel=parallel) or not is_local(options):
            self.judge.warm_up(_first_pages(plan))
        running = run_pipeline(options, parallel=parallel, rehearsals=self.judge.rehearsals())
        with ExitStack() as watching, running as pipeline:
            watching.enter_context(watch(plan, self.folder))  # Its thread must start after the workers.
            pipeline | ConvertUnits(plan, self.judge, self.folder, fields=self.fields)
        self.tried.update(unit.id for unit in plan.units)

    def check_done(self, left: Plan) -> None:
        """Trust the manifests and the files, not the runner's word."""
        if any(unit.id in self.tried for unit in left.units) or len(left.repairs) < len(left.units):
            raise JobFailed(f"results are missing from {self.folder.path}. Do all workers see this folder?")

    def listed(self) -> list[Manifest]:
        """The manifests, narrowed to this run's inputs."""
        paths = {file.path for file in self.inputs}
        wanted = (each for each in self.manifests if any(file.path in paths for file in each.unit.inputs))
        return [self.folder.narrow(manifest, paths) for manifest in wanted]


def _first_pages(plan: Plan) -> Iterator[Page]:
    """A few, unless they would have to be downloaded."""
    units = (unit for unit in plan.units if files.is_local(unit.inputs[0].path))
    items = islice(chain.from_iterable(map(UnitReader, units)), _N_FIRST_RECORDS)
    return (item for item in items if isinstance(item, Page))
