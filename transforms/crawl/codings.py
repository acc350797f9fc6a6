"""Undo the compression of a page, without ever inflating more than the limit on its size."""

import zlib
from collections.abc import Callable
from functools import partial

import brotlicffi
import zstandard

from treegraft.models.crawled import TOO_LARGE
from treegraft.models.errors import OverLimit, Unreadable
from treegraft.models.page.limits import MAX_BYTES

GZIP_MAGIC = b"\x1f\x8b\x08"
GZIP_WINDOW = 16 + zlib.MAX_WBITS


def decompress(body: bytes, coding: str) -> tuple[bytes, bool]:
    """The body with a `Content-Encoding` undone, and whether it was complete.

    Crawlers often store a body decoded and keep the header, so a coding that the body plainly does not
    have is ignored.
    """
    complete = True
    for name in reversed(coding.lower().split(",")[:4]):
        if body and (decoder := _DECODERS.get(name.strip())):
            body, ended = decoder(body)
            complete &= ended
        if len(body) > MAX_BYTES:
            raise OverLimit(TOO_LARGE)
    return body, complete


def _gzip(body: bytes) -> tuple[bytes, bool]:
    if not body.startswith(GZIP_MAGIC):
        return body, True
    page, start = bytearray(), 0
    while body.startswith(GZIP_MAGIC, start) and len(page) <= MAX_BYTES:
        member = zlib.decompressobj(GZIP_WINDOW)
        while start < len(body) and not member.eof and len(page) <= MAX_BYTES:
            chunk = body[start : start + 4096]  # This inflates to 4 MB at most.
            try:
                page += member.decompress(chunk)
            except zlib.error:
                raise Unreadable("the page's gzip data is corrupt") from None
            start += len(chunk) - len(member.unused_data)
    return bytes(page), member.eof


def _deflate(body: bytes, window: int = zlib.MAX_WBITS) -> tuple[bytes, bool]:
    stream = zlib.decompressobj(window)
    try:
        page = stream.decompress(body, MAX_BYTES + 1)
    except zlib.error:
        # Some servers leave out the zlib header.
        return _unless_plain(partial(_deflate, window=-window), body) if window > 0 else (body, True)
    return page, stream.eof


def _brotli(body: bytes) -> tuple[bytes, bool]:
    stream = brotlicffi.Decompressor()
    try:
        page = bytearray(stream.process(body, output_buffer_limit=1 << 18))
        while len(page) <= MAX_BYTES and not stream.is_finished():
            if not (more := stream.process(b"", output_buffer_limit=1 << 20)):
                break
            page += more
    except brotlicffi.error:
        return body, True
    return bytes(page), stream.is_finished()


def _zstd(body: bytes) -> tuple[bytes, bool]:
    if not body.startswith(zstandard.FRAME_HEADER):
        return body, True
    page, stream = bytearray(), zstandard.ZstdDecompressor().decompressobj()
    for start in range(0, len(body), 256):  # This inflates to 8 MB at most.
        try:
            page += stream.decompress(body[start : start + 256])
        except zstandard.ZstdError:
            raise Unreadable("the page's zstd data is corrupt") from None
        if stream.eof or len(page) > MAX_BYTES:
            break
    return bytes(page), stream.eof


def _unless_plain(decoder: Callable[[bytes], tuple[bytes, bool]], body: bytes) -> tuple[bytes, bool]:
    """For codings with no signature, where markup can pass for the start of a stream."""
    page, ended = decoder(body)
    return (body, True) if not ended and body.lstrip().startswith(b"<") else (page, ended)


_DECODERS: dict[str, Callable[[bytes], tuple[bytes, bool]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": partial(_unless_plain, _brotli),
    "zstd": _zstd,
}
