import random
import zipfile

import pytest

from tests.crawls import packed, response, zipped
from tests.transforms.crawl.spans import opened, outline, read_split
from treegraft.transforms.crawl.wacz import Wacz

URLS = [f"http://a.example/{number}" for number in range(6)]
RECORDS = [response(url, random.Random(url).randbytes(40).hex().encode()) for url in URLS]
MEMBERS = {
    "archive/a.warc.gz": packed(RECORDS[:2]),
    "pages/pages.jsonl": b'{"format": "json-pages-1.0"}',
    "archive/b.warc": b"".join(RECORDS[2:4]),
    "archive/c.warc.gz": packed(RECORDS[4:]),
    "datapackage.json": b"{}",
}


def read_all(data):
    return list(opened(Wacz, data).read(0, len(data)))


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_split_at_any_byte_gives_each_record_once(method):
    data = zipped(MEMBERS, method)
    whole = read_all(data)
    assert outline(whole) == URLS and len({place for place, _ in whole}) == 6
    for cut in range(1, len(data)):
        assert read_split(lambda: opened(Wacz, data), len(data), cut) == whole


def test_a_record_can_be_read_again_from_its_offset():
    data = zipped(MEMBERS)
    for (offset, _), record in read_all(data):
        assert outline(opened(Wacz, data).read(offset, offset + 1)) == [record.url]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped(MEMBERS)[:-30], "cut off"),
        (b"", "no zip file"),
        (zipped({"a.html": b"<p>"}), "holds no archive"),
        (zipped({"inner.wacz": zipped(MEMBERS)}), "inner.wacz: it cannot be read inside a zip file"),
        (zipped({"a.warc": RECORDS[0][:-20]}), "a.warc: the archive is cut off"),
    ],
    ids=["cut off", "empty", "no archive", "nested", "a damaged archive"],
)
def test_what_cannot_be_read_is_named(data, cause):
    [reason] = outline(read_all(data))
    assert cause in reason


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_no_flipped_byte_stops_the_reading(method):
    for place in range(0, len(data := zipped(MEMBERS, method)), 3):
        assert read_all(data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :])
