"""Carry out a plan, so that a job which is cut off at any point can be resumed."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from treegraft.models.crawled import Page
from treegraft.transforms.crawl.manifests import Manifest
from treegraft.transforms.crawl.outputs import Outputs
from treegraft.transforms.crawl.pages import Revisit
from treegraft.transforms.crawl.plan import Plan
from treegraft.transforms.crawl.units import Unit
from treegraft.transforms.folder import OutputFolder
from treegraft.transforms.judges import Judge
from treegraft.transforms.reading import UnitReader


class ConvertUnits(beam.PTransform[Any, Any]):
    """Retire the plan's stale results; then read, judge and write each of its units, and give their ids.

    The three are one step because a manifest vouches for a whole unit, and only within a step does Beam
    promise to keep a unit's pages on one worker without holding them all at once.
    """

    def __init__(self, plan: Plan, judge: Judge, folder: OutputFolder, *, fields: bool = False) -> None:
        super().__init__()
        self.plan, self.convert = plan, _ConvertUnit(judge, folder, fields)

    def expand(self, start: Any) -> Any:
        stale = start | "Stale" >> beam.Create(self.plan.retirements)
        retired = stale | "Retire" >> beam.Map(self.convert.folder.retire)
        units = start | "Deal" >> beam.Create(self.plan.units)
        return units | "Convert" >> beam.ParDo(self.convert, beam.pvalue.AsList(retired))


class _ConvertUnit(beam.DoFn):
    def __init__(self, judge: Judge, folder: OutputFolder, fields: bool) -> None:
        self.judge, self.folder, self.fields = judge, folder, fields

    def setup(self) -> None:
        self.result_of = self.judge.load()

    def process(self, unit: Unit, _retired: object) -> Iterator[str]:
        """The side input only makes this wait, lest the retiring delete a new file."""
        self.folder.record(Manifest.of_intent(unit))
        reader, outputs = UnitReader(unit), Outputs(unit.id, self.folder.write, fields=self.fields)
        for item in reader:
            if isinstance(item, Page):
                outputs.add_page(item, result := self.result_of(item))
                if self.judge.records:
                    outputs.add_records(self.judge.records, item, result)
            elif isinstance(item, Revisit):
                outputs.add_revisit(item)
            else:
                outputs.tally.other_records[item] += 1
        outputs.close()
        self.folder.record(
            Manifest(
                unit.id,
                unit,
                tuple(outputs.paths),
                finished=True,
                void=tuple(reader.void),
                began=reader.began,
                stopped=reader.stopped,
                tally=outputs.tally,
            )
        )
        yield unit.id
