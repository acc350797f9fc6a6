import gzip

import pytest

from tests.crawls import write
from treegraft.models.errors import UserError
from treegraft.transforms.inputs import find_inputs

PAGES = ["B.HTML", "a.html", "a[1].html", "sub/c.htm.gz", "sub/d.warc.gz", "sub/deep/e.html"]


@pytest.fixture
def crawl(tmp_path):
    return write(tmp_path / "crawl [1]", dict.fromkeys([*PAGES, "a1.xml", "sub/f.php"], b"x"))


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("", PAGES),
        ("*", PAGES),
        ("**/*.html", ["B.HTML", "a.html", "a[1].html", "sub/deep/e.html"]),
        ("*.html", ["B.HTML", "a.html", "a[1].html"]),
        ("s?b/deep", ["sub/deep/e.html"]),
        ("[ab].html", ["B.HTML", "a.html"]),
        ("sub/*.php", ["f.php"]),
        ("sub/f.php", ["f.php"]),
        ("a[1].html", ["a[1].html"]),
    ],
)
def test_folders_globs_and_files(crawl, path, names):
    assert [file.name for file in find_inputs([f"{crawl}/{path}"]).inputs] == names


def test_a_file_given_twice_is_one_input_and_other_files_are_counted(crawl, monkeypatch):
    monkeypatch.chdir(crawl)
    listing = find_inputs([".", "./sub/../a.html", "sub/f.php"])
    assert len(listing.inputs) == len(PAGES) + 1
    assert listing.ignored == {str(crawl / "a1.xml")}


@pytest.mark.parametrize(
    ("name", "encoding"), [("l.txt", "utf-8-sig"), ("L.TXT", "utf-16"), ("l.paths.gz", "utf-8")]
)
def test_a_list_names_paths_from_its_own_folder(crawl, name, encoding):
    data = f"a.html \r\n# a remark\r\n\r\n{crawl}/sub/d.warc.gz\r\nsub/deep".encode(encoding)
    write(crawl, {name: gzip.compress(data) if name.endswith(".gz") else data})
    assert [file.name for file in find_inputs([str(crawl / name)]).inputs] == [
        "a.html",
        "sub/d.warc.gz",
        "e.html",
    ]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("absent", "absent: no file is there"),
        ("*.arc", "no file is there"),
        ("images", "images: no file there is named like a page"),
        ("wrong.txt", "wrong.txt, line 2: .*absent.html: no file is there"),
        ("empty.txt", "the list is empty"),
        ("cut.txt.gz", "the list is damaged"),
        ("binary.txt", "binary.txt"),
    ],
)
def test_an_input_that_gives_nothing_is_a_mistake(crawl, path, message):
    lists = {"wrong.txt": b"a.html\nabsent.html", "empty.txt": b"\n", "binary.txt": b"a\0b"}
    write(crawl, {"images/a.png": b"x", "cut.txt.gz": gzip.compress(b"a.html\n")[:-5], **lists})
    with pytest.raises(UserError, match=message):
        find_inputs([str(crawl / "a.html"), str(crawl / path)])


def test_the_lines_of_common_crawls_lists_start_at_the_root_of_the_bucket(tmp_path):
    line = "crawl-data/CC-MAIN-2024-10/segments/1707947473347.0/warc/a.warc.gz"
    paths = "crawl-data/CC-MAIN-2024-10/warc.paths.gz"
    write(tmp_path, {line: b"x", paths: gzip.compress(f"{line}\n".encode())})
    assert [file.path for file in find_inputs([str(tmp_path / paths)]).inputs] == [str(tmp_path / line)]
