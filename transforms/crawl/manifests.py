"""A unit's account of itself. It alone entitles a later run to reuse or delete a file."""

import json
from dataclasses import asdict, dataclass, field

from treegraft.transforms.crawl.layout import RESULTS, TABLES, table_path, xml_path
from treegraft.transforms.crawl.tally import Tally
from treegraft.transforms.crawl.units import Input, Unit


@dataclass(frozen=True)
class Manifest:
    """What a unit wrote or, if it has not `finished`, may have written.

    `void` lists the inputs whose results do not count: they could not be opened, or are being retired.
    For a span, `began` is the offset of its first record and `stopped` that of the next span's;
    both are the span's end if no record starts in it.
    """

    part: str
    unit: Unit
    outputs: tuple[str, ...]
    finished: bool = False
    void: tuple[str, ...] = ()
    began: int = 0
    stopped: int = 0
    tally: Tally = field(default_factory=Tally)

    @staticmethod
    def of_intent(unit: Unit) -> "Manifest":
        """Every path that the unit may write."""
        tables = [table_path(table, unit.id) for table in TABLES]
        return Manifest(unit.id, unit, (*tables, *(xml_path(file, unit.span) for file in unit.inputs)))

    def intact(self, present: set[str]) -> list[Input]:
        """The inputs whose results count, and are all still there."""
        missing = set(self.outputs) - present
        if not self.finished or any(not path.startswith("xml/") for path in missing):
            return []
        span, void = self.unit.span, set(self.void)
        return [
            file for file in self.unit.inputs if file.path not in void and xml_path(file, span) not in missing
        ]

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self) | {"unit": asdict(self.unit), "tally": vars(self.tally)}).encode()

    @staticmethod
    def from_bytes(data: bytes) -> "Manifest":
        """Raises ValueError, KeyError or TypeError if it is not one."""
        stored, tally = json.loads(data), Tally()
        tally.add_json(stored["tally"])
        unit, outputs, void = Unit.from_json(stored["unit"]), tuple(stored["outputs"]), tuple(stored["void"])
        if any(path.split("/")[0] not in RESULTS or ".." in path.split("/") for path in outputs):
            raise ValueError("it names a file outside the results")
        return Manifest(**stored | {"unit": unit, "outputs": outputs, "void": void, "tally": tally})
