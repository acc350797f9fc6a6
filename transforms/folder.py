"""An output folder and its manifests. Every step may be cut off, and taken again."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from treegraft.models.crawled import id_of
from treegraft.models.errors import UserError
from treegraft.transforms import files
from treegraft.transforms.crawl import layout
from treegraft.transforms.crawl.manifests import Manifest
from treegraft.transforms.crawl.plan import Retirement
from treegraft.transforms.crawl.summary import Summary
from treegraft.transforms.crawl.tables import DamagedTable, read_rows, without_pages
from treegraft.transforms.crawl.tally import tally_of


class OutputFolder:
    """Its methods take paths relative to it."""

    def __init__(self, path: str) -> None:
        self.path = files.absolute(path)

    def locate(self, relative: str) -> str:
        return files.join(self.path, relative)

    def has(self, relative: str) -> bool:
        return files.stat(self.locate(relative)) is not None

    def below(self, *folders: str) -> set[str]:
        return {f"{folder}/{name}" for folder in folders for name in files.list_files(self.locate(folder))}

    def read(self, relative: str) -> bytes:
        return files.read_bytes(self.locate(relative))

    def write(self, relative: str, data: bytes) -> None:
        files.write_atomically(self.locate(relative), data, scratch=self.locate(layout.SCRATCH))

    def delete(self, *relatives: str) -> None:
        files.delete(map(self.locate, relatives))

    def manifests(self) -> list[Manifest]:
        """One for each part: the finished one, or else the record of intent."""
        paths = [*self.below(layout.STARTED), *self.below(layout.FINISHED)]
        by_part = {path.rpartition("/")[2]: path for path in paths if path.endswith(".json")}
        with ThreadPoolExecutor(8) as pool:  # An object store answers slowly.
            return list(pool.map(self._manifest, sorted(by_part.values())))

    def record(self, manifest: Manifest) -> None:
        self.write(layout.manifest_path(manifest.part, finished=manifest.finished), manifest.to_bytes())
        if manifest.finished:
            self.delete(layout.manifest_path(manifest.part, finished=False))

    def last_summary(self) -> Summary:
        """That of the last run that came to its end, or else an empty one."""
        try:
            return dict(json.loads(self.read(layout.LAST_SUMMARY))) if self.has(layout.LAST_SUMMARY) else {}
        except (ValueError, TypeError):
            raise UserError(f"{self.locate(layout.LAST_SUMMARY)}: it is damaged. Delete it.") from None

    def record_summary(self, summary: Summary) -> None:
        for path in (layout.SUMMARY, layout.LAST_SUMMARY):
            self.write(path, f"{json.dumps(summary, indent=2)}\n".encode())

    def narrow(self, manifest: Manifest, paths: set[str]) -> Manifest:
        """The manifest as it would be with only those of its inputs."""
        inputs = tuple(file for file in manifest.unit.inputs if file.path in paths)
        if len(inputs) == len(manifest.unit.inputs):
            return manifest
        others = {layout.xml_path(file, None) for file in manifest.unit.inputs if file.path not in paths}
        metrics = layout.table_path("metrics", manifest.part)
        with self._decoding(metrics):
            rows = read_rows(self.read(metrics)) if self.has(metrics) else []
        return replace(
            manifest,
            unit=replace(manifest.unit, inputs=inputs),
            outputs=tuple(path for path in manifest.outputs if path not in others),
            void=tuple(path for path in manifest.void if path in paths),
            tally=tally_of(rows, inputs),
        )

    def retire(self, retirement: Retirement) -> None:
        """Disown the results first, so that a later run knows not to trust what is left of them."""
        started, finished = (layout.manifest_path(retirement.part, finished=each) for each in (False, True))
        if not (found := next(filter(self.has, (finished, started)), None)):
            return
        manifest = replace(self._manifest(found), void=retirement.paths)
        self.record(manifest)
        staying = {file.path for file in manifest.unit.inputs}.difference(retirement.paths)
        if not staying:
            self.delete(*manifest.outputs, found)
            return
        for table in ("metrics", "fields", "records"):
            if (path := layout.table_path(table, manifest.part)) in manifest.outputs and self.has(path):
                with self._decoding(path):
                    self.write(path, without_pages(table, self.read(path), set(map(id_of, retirement.paths))))
        rest = self.narrow(manifest, staying)
        self.delete(*set(manifest.outputs).difference(rest.outputs))
        self.record(rest)

    @contextmanager
    def _decoding(self, table: str) -> Iterator[None]:
        try:
            yield
        except DamagedTable as error:
            remedy = "Delete it, and its inputs are done again."
            raise UserError(f"{self.locate(table)}: this table is damaged ({error}). {remedy}") from None

    def _manifest(self, relative: str) -> Manifest:
        try:
            return Manifest.from_bytes(self.read(relative))
        except (ValueError, KeyError, TypeError) as error:
            remedy = "Restore it, or write to a new folder."
            raise UserError(
                f"{self.locate(relative)}: this manifest is damaged ({error}). {remedy}"
            ) from None
