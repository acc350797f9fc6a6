"""Stream the records that start in one range of a WARC or ARC file, and step over damage.

warcio's own iterator cannot start at an arbitrary byte, gives up at the first corrupt record, passes a
cut-off one for whole, and refuses a file that was gzipped in one piece.
"""

import io
import re
import zlib
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any

from treegraft.models.crawled import Place
from treegraft.transforms.crawl.codings import GZIP_MAGIC, GZIP_WINDOW
from treegraft.transforms.crawl.records import (
    WARC_LINE,
    Broken,
    Record,
    read_record,
    read_record_headers,
    skip_line_ends,
)

_ARC_START = re.compile(rb"(?<=\n)[a-z]{2,8}:")
_GZIP_START = re.compile(re.escape(GZIP_MAGIC))
_SCAN_BYTES = 1 << 16


@dataclass(frozen=True, slots=True)
class Damage:
    """A stretch of an archive that held no whole record."""

    reason: str
    url: str | None


class Archive:
    """An open archive. After `read`, `stopped` is where the next range's first record starts."""

    def __init__(self, file: io.BufferedReader, name: str, size: int) -> None:
        self.file, self.size, self.stopped = file, size, 0
        head = file.read(8)
        plain = head.startswith((b"WARC/", b"filedesc"))
        self.gzipped = head.startswith(GZIP_MAGIC) or (not plain and ".gz" in name[-8:].lower())
        self.signature = _GZIP_START if self.gzipped else _ARC_START if head == b"filedesc" else WARC_LINE
        self.gap = len(b"\n" if head == b"filedesc" else b"\r\n\r\n")  # What the format puts behind a record.

    def find_record(self, start: int, end: int) -> int:
        """The first offset from `start` on at which a record seems to begin, or `end` if that comes first.

        It can be fooled by an archive inside the archive: `plan` compares it with `stopped`.
        """
        for base in range(max(start - 1, 0), end, _SCAN_BYTES):
            self.file.seek(base)
            for match in self.signature.finditer(self.file.read(_SCAN_BYTES + 32)):
                if start <= (offset := base + match.start()) < end and self._starts_record(offset):
                    return offset
        return end

    def read(self, offset: int, end: int) -> Iterator[tuple[Place, Record | Damage]]:
        """Everything from the record at `offset` up to the first legible one at or behind `end`."""
        if not self.size:
            yield (0, 0), Damage("the archive is empty", None)
        while offset < self.size and (offset < end or not self._starts_record(offset)):
            self.file.seek(offset)
            offset = yield from (self._read_member(offset) if self.gzipped else self._read_plain(offset))
        self.stopped = min(offset, self.size)

    def _read_plain(self, offset: int) -> Generator[tuple[Place, Record | Damage], None, int]:
        try:
            if not skip_line_ends(self.file):
                return self.size
            record = read_record(self.file)
            block_end = self.file.tell()
            more = skip_line_ends(self.file)
            following = self.file.tell()
            if more and following - block_end < self.gap and not self._starts_record(following):
                raise Broken(record.url)  # Its length is wrong, so it may hold pieces of others.
        except Broken as broken:
            return (yield from self._step_over((offset, 0), broken.url))
        yield (offset, 0), record
        return following

    def _read_member(self, offset: int) -> Generator[tuple[Place, Record | Damage], None, int]:
        member = _Member(self.file)
        stream, number, url = io.BufferedReader(member, 1 << 16), 0, None
        try:
            while skip_line_ends(stream):
                record = read_record(stream)
                if not skip_line_ends(stream) and member.corrupt:
                    raise Broken(record.url)
                yield (offset, number), record
                number += 1
            if member.inflater.eof:
                return self.file.tell()
        except Broken as broken:
            url = broken.url
        return (yield from self._step_over((offset, number), url))

    def _step_over(self, place: Place, url: str | None) -> Generator[tuple[Place, Damage], None, int]:
        start, n_saved = place
        resume = self.find_record(start + 1, self.size)
        fault = "corrupt" if resume < self.size else "cut off or corrupt"
        saved = f", but for their first {n_saved} records" if n_saved else ""
        yield place, Damage(f"the archive is {fault}: bytes {start} to {resume} are lost{saved}", url)
        return resume

    def _starts_record(self, offset: int) -> bool:
        self.file.seek(offset)
        try:
            read_record_headers(io.BufferedReader(_Member(self.file)) if self.gzipped else self.file)
        except Broken:
            return False
        return True


class _Member(io.RawIOBase):
    """The gzip member at a file's position, inflated on demand. It ends early where its data does."""

    def __init__(self, file: io.BufferedReader) -> None:
        self.file, self.inflater, self.corrupt = file, zlib.decompressobj(GZIP_WINDOW), False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (self.inflater.eof or self.corrupt):
            packed = self.inflater.unconsumed_tail or self.file.read(1 << 12)
            try:
                data = self.inflater.decompress(packed, len(buffer))
            except zlib.error:
                self.corrupt = True
                break
            if self.inflater.eof:
                self.file.seek(-len(self.inflater.unused_data), io.SEEK_CUR)
            if data or not packed:
                buffer[: len(data)] = data
                return len(data)
        return 0
