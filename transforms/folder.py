"""An output folder and its manifests. Every step may be cut off, and taken again."""

import json
import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import PurePosixPath

from treegraft.models.crawled import id_of
from treegraft.models.errors import UserError
from treegraft.transforms import files
from treegraft.transforms.crawl import layout
from treegraft.transforms.crawl.damage import is_whole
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

    @contextmanager
    def writing(self) -> Iterator[Callable[[str, bytes], None]]:
        """A `write` for many files, which waits for the disk only when the block is left."""
        scratch, flushes, folders = self.locate(layout.SCRATCH), [], set[PurePosixPath]()

        def write(relative: str, data: bytes) -> None:
            files.write_atomically(self.locate(relative), data, scratch=scratch, durable=False)
            flushes.append(pool.submit(files.flush, self.locate(relative)))
            folders.update(PurePosixPath(relative).parents)

        with ThreadPoolExecutor(16) as pool:
            yield write
            flushes += [pool.submit(files.flush, self.locate(str(folder))) for folder in folders]
        for each in flushes:
            each.result()

    def delete(self, *relatives: str) -> None:
        files.delete(map(self.locate, relatives))

    def results(self, manifests: Iterable[Manifest]) -> tuple[set[str], set[str]]:
        """The files among the results, and those of the manifests' that are damaged.

        Only a file that is empty, or no longer has the size that it was written with, is read.
        """
        listings = {top: files.list_files(self.locate(top)) for top in layout.RESULTS}
        sizes = {
            f"{top}/{name}": file.size_in_bytes for top in listings for name, file in listings[top].items()
        }
        changed = (
            path
            for manifest in manifests
            for path, size in manifest.outputs.items()
            if manifest.finished and path in sizes and (size not in (None, sizes[path]) or not sizes[path])
        )
        return set(sizes), {path for path in changed if not (sizes[path] and is_whole(path, self.read(path)))}

    def manifests(self) -> list[Manifest]:
        """One for each part: the finished one, or else the record of intent."""
        paths = [*self.below(layout.STARTED), *self.below(layout.FINISHED)]
        by_part = {path.rpartition("/")[2]: path for path in paths if path.endswith(".json")}
        with ThreadPoolExecutor(8) as pool:  # An object store answers slowly.
            return list(pool.map(self._manifest, sorted(by_part.values())))

    def manifest(self, part: str) -> Manifest | None:
        """The finished one is sought last too, since it may take the other's place at any moment."""
        for path in (layout.manifest_path(part, finished=each) for each in (True, False, True)):
            with suppress(FileNotFoundError):
                return self._manifest(path)
        return None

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
        self.delete(*self.below(layout.PLANS))
        for path in (layout.SUMMARY, layout.LAST_SUMMARY):
            self.write(path, f"{json.dumps(summary, indent=2)}\n".encode())

    def narrow(self, manifest: Manifest, paths: set[str]) -> Manifest:
        """The manifest as it would be with only those of its inputs."""
        inputs = tuple(file for file in manifest.unit.inputs if file.path in paths)
        if len(inputs) == len(manifest.unit.inputs):
            return manifest
        others = {layout.xml_path(file, None) for file in manifest.unit.inputs if file.path not in paths}
        ids = {id_of(file.path) for file in inputs}
        metrics = layout.table_path("metrics", manifest.part)
        with self._decoding(metrics):
            rows = read_rows(self.read(metrics)) if self.has(metrics) else []
        return replace(
            manifest,
            unit=replace(manifest.unit, inputs=inputs),
            outputs={path: size for path, size in manifest.outputs.items() if path not in others},
            again=tuple(path for path in manifest.again if path in paths),
            gaps=manifest.gaps and {key: each for key, each in manifest.gaps.items() if key in ids},
            void=tuple(path for path in manifest.void if path in paths),
            tally=tally_of(rows, inputs, manifest.gaps),
        )

    def retire(self, retirements: Iterable[Retirement]) -> None:
        """Never make this a step of a job: a runner may repeat one after the new results are written."""
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(self._retire, retirements))

    def _retire(self, retirement: Retirement) -> None:
        """Disown the results first, so that a later run knows not to trust what is left of them."""
        manifest = replace(retirement.manifest, void=retirement.paths)
        self.record(manifest)
        staying = {file.path for file in manifest.unit.inputs}.difference(retirement.paths)
        if not staying:
            self._delete_for_good(manifest.outputs)
            self._delete_for_good([layout.manifest_path(manifest.part, finished=manifest.finished)])
            return
        sizes = {}
        for table in ("metrics", "fields", "records", "left_out"):
            if (path := layout.table_path(table, manifest.part)) in manifest.outputs and self.has(path):
                with self._decoding(path):
                    data = without_pages(table, self.read(path), set(map(id_of, retirement.paths)))
                self.write(path, data)
                sizes[path] = len(data)
        rest = self.narrow(manifest, staying)
        self._delete_for_good(manifest.outputs.keys() - rest.outputs)
        self.record(replace(rest, outputs=rest.outputs | sizes))

    def _delete_for_good(self, relatives: Collection[str]) -> None:
        self.delete(*relatives)
        for folder in set(map(posixpath.dirname, relatives)):
            files.flush(self.locate(folder))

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
