"""The bytes of the files that one unit gives."""

import re
import zlib
from collections.abc import Callable
from urllib.parse import quote
from xml.sax.saxutils import quoteattr

from treegraft.models.crawled import Page
from treegraft.models.result import Result
from treegraft.transforms.crawl.codings import GZIP_WINDOW
from treegraft.transforms.crawl.layout import table_path
from treegraft.transforms.crawl.pages import Revisit
from treegraft.transforms.crawl.record_table import RecordTable
from treegraft.transforms.crawl.tables import Part, field_rows, metrics_row, revisit_row
from treegraft.transforms.crawl.tally import Tally

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


class Outputs:
    """Takes a unit's results one by one, and hands each file to `publish` as soon as it is complete."""

    def __init__(self, part: str, publish: Callable[[str, bytes], None], *, fields: bool) -> None:
        self.paths: list[str] = []
        self.tally = Tally()
        self._part, self._publish = part, publish
        self._tables = {table: Part(table) for table in (("metrics", "fields") if fields else ("metrics",))}
        self._collections: dict[str, _Collection] = {}

    def add_page(self, page: Page, result: Result) -> None:
        row = metrics_row(page, result)
        self._tables["metrics"].extend([row])
        self.tally.add_row(row, page.xml_path)
        if result.xml is None:
            return
        if "fields" in self._tables:
            self._tables["fields"].extend(field_rows(page, result))
        if page.place is None:
            self._write(page.xml_path, f"{_DECLARATION}{result.xml.rstrip()}\n".encode())
        else:
            if page.xml_path not in self._collections:
                self._collections[page.xml_path] = _Collection()
            self._collections[page.xml_path].add(page, result.xml)

    def add_records(self, table: RecordTable, page: Page, result: Result) -> None:
        if "records" not in self._tables:
            self._tables["records"] = Part(table.schema)
        self._tables["records"].extend(table.rows(page, result))

    def add_revisit(self, revisit: Revisit) -> None:
        if "revisits" not in self._tables:
            self._tables["revisits"] = Part("revisits")
        self._tables["revisits"].extend([revisit_row(revisit)])
        self.tally.add_revisit(revisit)

    def close(self) -> None:
        """The tables come last, so that no row names XML that is not there."""
        for path, collection in self._collections.items():
            self._write(path, collection.to_bytes())
        for table, part in self._tables.items():
            self._write(table_path(table, self._part), part.to_bytes())

    def _write(self, path: str, data: bytes) -> None:
        self._publish(path, data)
        self.paths.append(path)


class _Collection:
    """The documents of an archive's pages, gzipped as they come."""

    def __init__(self) -> None:
        self._packer = zlib.compressobj(wbits=GZIP_WINDOW)
        self._packed = bytearray(self._packer.compress(f"{_DECLARATION}<pages>\n".encode()))

    def add(self, page: Page, document: str) -> None:
        url = quoteattr(_NOT_IN_XML.sub(lambda match: quote(match[0]), page.url or ""))
        entry = f'<page id="{page.page_id}" url={url}>{document.rstrip()}</page>\n'
        self._packed += self._packer.compress(entry.encode())

    def to_bytes(self) -> bytes:
        return bytes(self._packed + self._packer.compress(b"</pages>\n") + self._packer.flush())
