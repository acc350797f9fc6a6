"""Compare the inputs with the manifests: what is to be done, and what must be retired first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from treegraft.transforms.crawl.layout import assign_names, xml_path
from treegraft.transforms.crawl.manifests import Manifest
from treegraft.transforms.crawl.units import Input, Span, Unit, batches_of, spans_of


@dataclass(frozen=True)
class Retirement:
    """Remove the results of some inputs from a part, and leave those of the others."""

    part: str
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    """`n_resettled` inputs are done again because their results came from another model or settings."""

    retirements: list[Retirement]
    units: list[Unit]
    n_resettled: int

    @property
    def repairs(self) -> set[str]:
        """The ids of the units that read a span again, from where the one before it stopped."""
        return {unit.id for unit in self.units if unit.span and unit.span.number and unit.span.exact}


def make_plan(
    files: Sequence[Input], manifests: Sequence[Manifest], present: set[str], settings: str, run: int
) -> Plan:
    """The work of run number `run`, in a folder that holds the `present` files. Heaviest units first."""
    listed = _name(files, manifests, present, run)
    current: defaultdict[str, list[Manifest]] = defaultdict(list)
    for manifest in manifests:
        if manifest.unit.settings == settings:
            for file in manifest.intact(present):
                if listed.get(file.path) == file:
                    current[file.path].append(manifest)

    pages = [file for _, file in sorted(listed.items()) if not file.is_archive and not current[file.path]]
    units = [Unit(batch, None, settings) for batch in batches_of(pages)]
    for file in listed.values():
        if file.is_archive:
            done = {
                manifest.unit.span.number: manifest for manifest in current[file.path] if manifest.unit.span
            }
            spans = list(_spans_to_read(file, done))
            units += [Unit((file,), span, settings) for span in spans]
            again = {span.number for span in spans}
            current[file.path] = [manifest for number, manifest in done.items() if number not in again]

    kept = {(manifest.part, path) for path, holders in current.items() for manifest in holders}
    retirements = [
        Retirement(manifest.part, paths)
        for manifest in manifests
        if (paths := _stale(manifest, listed, kept))
    ]
    others = {file.path for old in manifests if old.unit.settings != settings for file in old.unit.inputs}
    return Plan(retirements, sorted(units, key=lambda unit: -unit.weight), len(others & listed.keys()))


def _name(
    files: Sequence[Input], manifests: Sequence[Manifest], present: set[str], run: int
) -> dict[str, Input]:
    """The inputs by path. A known one keeps its name, unless somebody else's file has since taken it."""
    foreign = present.difference(*(manifest.outputs for manifest in manifests))
    held = [(file, manifest.unit.span) for manifest in manifests for file in manifest.unit.inputs]
    displaced = {file.path for file, span in held if xml_path(file, span) in foreign}
    known = {file.path: file for file, _ in held if file.path not in displaced}
    new = [replace(file, first_run=run) for file in files if file.path not in known]
    old = [
        replace(known[file.path], size=file.size, modified=file.modified)
        for file in files
        if file.path in known
    ]
    return {file.path: file for file in old + assign_names(new, (file for file, _ in held), present)}


def _spans_to_read(archive: Input, done: dict[int, Manifest]) -> Iterator[Span]:
    """Those not yet read, and those that took a record inside a record for their first.

    A span must begin where the one before it stopped. If not, it is read again from just there.
    """
    expected: int | None = 0
    for span in spans_of(archive):
        if span.number not in done:
            yield span
            expected = None
        elif expected is None:
            continue
        elif done[span.number].began == min(expected, span.end):
            expected = max(expected, done[span.number].stopped)
        else:
            yield replace(span, start=expected, exact=True)
            expected = expected if expected >= span.end else None


def _stale(manifest: Manifest, listed: dict[str, Input], kept: set[tuple[str, str]]) -> tuple[str, ...]:
    """What is no longer listed stays, unless it never counted."""
    void = set(manifest.void)
    return tuple(
        path
        for path in (file.path for file in manifest.unit.inputs)
        if not manifest.finished or path in void or (path in listed and (manifest.part, path) not in kept)
    )
