import gzip
import io
import random
import struct

import pytest
import zstandard
from warcio.archiveiterator import ArchiveIterator

from tests.crawls import packed, response, site
from treegraft.transforms.crawl.archives import Archive
from treegraft.transforms.crawl.records import Damage

URLS = [f"http://a.example/{number}" for number in range(6)]
RECORDS = [response(url, random.Random(url).randbytes(150).hex().encode()) for url in URLS]
ARC = b"filedesc://a.arc 0.0.0.0 20240506070809 text/plain 4\n1 0\n\n" + b"".join(
    f"{url} 10.0.0.1 20240506070809 text/html 22\nHTTP/1.0 200 OK\r\n\r\n<p>\n".encode() for url in URLS
)
DICTIONARY = zstandard.train_dictionary(1000, site("a.example", 50))


def framed(pieces, **options):
    return b"".join(map(zstandard.ZstdCompressor(write_checksum=True, **options).compress, pieces))


def skippable(data, magic=0x184D2A5D):
    return struct.pack("<II", magic, len(data)) + data


FORMS = {
    "a.warc": b"".join(RECORDS),
    "a.warc.gz": packed(RECORDS),
    "a.arc": ARC,
    "a.warc.zst": framed(RECORDS),
    "dictionary.warc.zst": skippable(DICTIONARY.as_bytes()) + framed(RECORDS, dict_data=DICTIONARY),
    "packed-dictionary.warc.zst": skippable(framed([DICTIONARY.as_bytes()]))
    + framed(RECORDS, dict_data=DICTIONARY),
    "many-frames.warc.zst": skippable(b"note", 0x184D2A50).join(
        framed([each[:20], each[20:300], each[300:-4], each[-4:]]) for each in RECORDS
    ),
}


def open_archive(data, name="a.warc.gz"):
    return Archive(io.BufferedReader(io.BytesIO(data)), name, len(data))


def read_all(data, name="a.warc.gz"):
    return [item for _, item in open_archive(data, name).read(0, len(data))]


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_records_and_offsets_are_those_of_warcio(name):
    oracle = ArchiveIterator(io.BytesIO(FORMS[name]), no_record_parse=True)
    expected = [(each.raw_stream.read(), oracle.get_record_offset()) for each in oracle]
    found = open_archive(FORMS[name], name).read(0, len(FORMS[name]))
    assert [(record.block, offset) for (offset, _), record in found] == expected


@pytest.mark.parametrize("name", FORMS)
def test_a_split_at_any_byte_gives_each_record_once(name):
    data = FORMS[name]
    for cut in range(1, len(data), 3):
        archive = open_archive(data, name)
        first = list(archive.read(0, cut))
        began = archive.find_record(cut, len(data))
        assert began == archive.stopped
        urls = [record.url for _, record in [*first, *archive.read(began, len(data))]]
        assert [url for url in urls if url.startswith("http")] == URLS


def test_a_file_compressed_in_one_piece_or_wrongly_named_is_read():
    for data in (gzip.compress(FORMS["a.warc"]), framed([FORMS["a.warc"]]), FORMS["a.warc"]):
        assert [record.url for record in read_all(data)] == URLS


@pytest.mark.parametrize("pack", [b"".join, packed, framed])
def test_a_cut_off_archive_gives_its_whole_records_and_says_what_was_lost(pack):
    good = len(pack(RECORDS[:4]))
    for size in range(good + 1, len(pack(RECORDS[:5])) - 30, 7):
        *whole, damage = read_all(pack(RECORDS)[:size])
        assert [record.url for record in whole] == URLS[:4]
        assert damage.reason == f"the archive is cut off or corrupt: bytes {good} to {size} are lost"


@pytest.mark.parametrize("pack", [packed, framed])
def test_a_flipped_byte_costs_only_its_own_record(pack):
    start, end = len(pack(RECORDS[:2])), len(pack(RECORDS[:3]))
    intact = read_all(pack(RECORDS))
    for place in range(start + 10, end, 5):
        data = bytearray(pack(RECORDS))
        data[place] ^= 0xFF
        items = read_all(bytes(data))
        assert items.pop(2).reason == f"the archive is corrupt: bytes {start} to {end} are lost"
        assert items == intact[:2] + intact[3:]


def test_a_record_that_was_cut_short_does_not_swallow_the_next():
    items = read_all(b"".join([RECORDS[0], RECORDS[1][:-100], *RECORDS[2:]]), "a.warc")
    assert [item.url for item in items] == URLS
    assert [isinstance(item, Damage) for item in items] == [False, True, False, False, False, False]


@pytest.mark.parametrize("data", [b"", b"<html>not an archive</html>", bytes(1000)])
def test_a_file_that_is_no_archive_is_accounted_for(data):
    assert [type(item) for item in read_all(data)] == [Damage]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_wrong_length_that_ends_at_a_line_end_gives_no_page(line_end):
    whole = response(URLS[1], b"<p>first<p>second")
    longer = whole.replace(b"<p>second", b"<p>other " + line_end + b"<p>second")
    items = read_all(RECORDS[0] + longer + RECORDS[2], "a.warc")
    assert [item.url for item in items] == URLS[:3] and isinstance(items[1], Damage)


def test_a_garbled_type_is_damage_and_no_new_kind_of_record():
    garbled = RECORDS[1].replace(b"response", b"resp\0\0\0\0")
    items = read_all(RECORDS[0] + garbled + RECORDS[2], "a.warc")
    assert [isinstance(item, Damage) for item in items] == [False, True, False]
