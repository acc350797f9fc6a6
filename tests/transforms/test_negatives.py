import gzip

import pytest

from tests.crawls import packed, response, write
from treegraft.models.errors import UserError
from treegraft.models.page import read_page
from treegraft.transforms import negatives
from treegraft.transforms.inputs import find_inputs


def sample(folder, contents):
    pages = negatives.sample_negatives(find_inputs([str(write(folder, contents))]).inputs)
    return [read_page(page).text.strip() for page in pages]


def test_pages_come_from_files_and_archives_in_their_own_encodings(tmp_path):
    archive = [
        response("http://a.example/", "<p>Привет".encode("koi8-r"), content_type="text/html; charset=koi8-r"),
        response("http://a.example/gone", b"<p>Not found", status=404),
    ]
    loose = "<meta charset=windows-1252><p>Café".encode("cp1252")
    contents = {"a.warc.gz": packed(archive), "b.html": loose, "c.html.gz": gzip.compress(b"<p>Packed")}
    assert sorted(sample(tmp_path, contents)) == ["Café", "Packed", "Привет"]


def test_the_sample_is_bounded_and_spread_and_ignores_names(tmp_path, monkeypatch):
    monkeypatch.setattr(negatives, "MAX_PAGES", 5)
    first = sample(tmp_path / "a", {f"{n}.html": b"x" * n for n in range(1, 51)})
    assert first == sample(tmp_path / "b", {f"{99 - n}.html": b"x" * n for n in range(1, 51)})
    assert list(map(len, first)) == [1, 11, 21, 31, 41]


def test_archives_share_what_the_loose_pages_leave(tmp_path, monkeypatch):
    monkeypatch.setattr(negatives, "MAX_PAGES", 5)
    contents = {
        f"{name}.warc.gz": packed(response(f"http://a.example/{n}", f"{name}{n}".encode()) for n in range(9))
        for name in "ab"
    }
    assert sample(tmp_path, contents | {"c.html": b"c"}) == ["a0", "a1", "b0", "b1", "c"]


def test_negatives_without_a_page_are_a_mistake(tmp_path):
    with pytest.raises(UserError, match="empty.html: the negatives hold no readable page"):
        sample(tmp_path, {"empty.html": b""})
