import re
import shutil

import pytest
from lxml import etree

import treegraft
from tests.crawls import DEMO, catalogue, packed, response, run, write
from treegraft.models.training import train_in_memory


def restyled(seed):
    """After a redesign, the common name comes second, in the style that the Latin one had."""
    pattern = rb'<h2>(<a [^>]*>)(.*?)</a></h2>\n<p class="facts">(\w+ \w+)'
    return re.sub(pattern, rb'<h2 class="species">\1\3</a></h2>\n<p class="common">\2', catalogue(seed))


@pytest.fixture
def review(demo_model, tmp_path):
    def review(*more, output=tmp_path / "out"):
        return run("review", "--model", demo_model, "--input", tmp_path / "crawl", "--output", output, *more)

    return review


def drafts(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.*")}


def test_correcting_the_one_draft_mends_the_other_pages_of_its_kind(review, demo_model, tmp_path):
    def gold(seed):
        return treegraft.load(demo_model).annotate(catalogue(seed), min_suitability=0).xml

    pages = {f"old/{n}.html": catalogue(n) for n in range(6)} | {"new/7.html": restyled(7)}
    write(tmp_path / "crawl", pages | {"empty.html": b""})
    assert treegraft.load(demo_model).annotate(restyled(8)).xml != gold(8)
    assert review("--limit", 1, "--min-suitability", 0) == 0
    assert drafts(tmp_path / "out").keys() == {"new-7.html", "new-7.xml"}
    examples = shutil.copytree(DEMO / "examples", tmp_path / "examples")
    write(examples, drafts(tmp_path / "out") | {"new-7.xml": gold(7).encode()})
    assert train_in_memory(DEMO / "schema.dtd", examples).annotate(restyled(8)).xml == gold(8)


def test_records_of_an_archive_become_files_that_convert_alike(review, demo_model, tmp_path):
    html = catalogue(1, title="Crème de la crème").decode().encode("cp1252")
    records = [
        response("http://shop.example/gone", catalogue(2), status=404),
        response("http://shop.example/a?b=1", html, content_type="text/html; charset=windows-1252"),
        response("http://shop.example/copy", html, content_type="text/html; charset=windows-1252"),
    ]
    write(tmp_path / "crawl", {"shop.warc.gz": packed(records)})
    assert review("--direct_num_workers=2") == 0
    files = drafts(tmp_path / "out")
    assert files.keys() == {"shop.example-a-b-1.html", "shop.example-a-b-1.xml"}
    xml = treegraft.load(demo_model).annotate(files["shop.example-a-b-1.html"]).xml
    assert "Crème de la crème" in xml
    assert etree.tostring(etree.fromstring(files["shop.example-a-b-1.xml"]), encoding="unicode") == xml


def test_a_rerun_keeps_corrections_and_does_not_bring_back_what_was_moved_away(review, tmp_path, capsys):
    crawl, out = write(tmp_path / "crawl", {"a.html": catalogue(1), "b.html": catalogue(2)}), tmp_path / "out"
    assert review() == 0
    write(out, {"a.xml": b"corrected", "C.xml": b"mine"})
    for path in out.glob("b.*"):
        path.unlink()
    before = drafts(out)
    write(crawl, {"c.html": catalogue(3), "a.html": catalogue(4), "moved.html": catalogue(1)})
    assert review() == 0
    assert drafts(out).items() > before.items()
    assert drafts(out).keys() - before.keys() == {"a-2.html", "a-2.xml", "c-2.html", "c-2.xml"}
    assert "as you left them: 1." in capsys.readouterr().out


def test_an_output_inside_the_crawl_is_not_read_back(review, tmp_path, capsys):
    out = write(tmp_path / "crawl", {"a.html": catalogue(1)}) / "out"
    assert review(output=out) == review(output=out) == 0
    assert capsys.readouterr().out.count("Pages read: 1 annotated.") == 2
    assert review(output=tmp_path / "crawl") == 2


def test_mistakes_are_named_before_anything_is_written(review, tmp_path, capsys):
    assert review() == 2 and "crawl: no file is there" in capsys.readouterr().err
    write(tmp_path, {"crawl/a.html": catalogue(1), "broken.model": b"?"})
    assert review("--model", tmp_path / "broken.model") == 2
    assert "broken.model is not a treegraft model" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
