import io
import re
import subprocess
import sys

import pytest

from tests.crawls import catalogue, record, rows, run, write


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "treegraft", "annotate", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "--fail-below" in finished.stdout and "argparse" in imported
    assert not imported & {"apache_beam", "numba", "numpy", "lxml"}


@pytest.mark.parametrize("flag", ["--min-suitability", "--fail-below"])
@pytest.mark.parametrize("value", ["80", "nan", "0,5"])
def test_a_share_lies_between_0_and_1(flag, value, capsys):
    with pytest.raises(SystemExit, match="2"):
        run("annotate", "--model", "m", "--input", "i", "--output", "o", flag, value)
    assert f"argument {flag}" in capsys.readouterr().err


def test_the_summary_names_a_page_that_lost_much_and_escapes_its_name(demo_model, tmp_path, capsys):
    advert = b"<aside>" + b"<button>Add to basket</button>" * 60 + b"</aside>"
    lossy = catalogue(0).replace(b"</div>", b"</div>" + advert, 1)
    crawl = write(tmp_path / "in", {"\x1b[2J.html": lossy} | {f"{n}.html": catalogue(n) for n in range(4)})
    run(
        "annotate",
        "--model",
        demo_model,
        "--input",
        crawl,
        "--output",
        tmp_path / "out",
        "--min-suitability",
        0,
    )
    lines = capsys.readouterr().out.splitlines()
    assert lines[1:3] == ["        5  annotated", "1 page lost unusually much content:"]
    assert f"{crawl}/\\x1b[2J.html" in lines[3]


def test_the_summary_gives_the_figures_of_a_reason(demo_model, tmp_path, capsys):
    crawl = write(tmp_path / "in", {"a.html": re.sub(rb"(?s)<div class=.plant.*</div>", b"", catalogue(1))})
    run("annotate", "--model", demo_model, "--input", crawl, "--output", tmp_path / "out")
    [row] = rows(tmp_path / "out")
    assert re.search(r"\d\.\d\d", row["reason"]) and row["reason"] in capsys.readouterr().out


def test_the_summary_is_printed_in_an_ascii_locale(demo_model, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", log := io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    crawl = write(tmp_path / "in", {"a.html": catalogue(1)})
    assert run("annotate", "--model", demo_model, "--input", crawl, "--output", tmp_path / "é") == 0
    assert b"/\\xe9; see summary.json" in log.buffer.getvalue()


def test_a_flag_spelt_as_beam_spells_its_own_is_corrected(capsys):
    assert run("annotate", "--model", "m", "--input", "i", "--output", "o", "--fail_below=0.5") == 2
    assert "Did you mean --fail-below?" in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["--model", "--ontology"])
def test_score_does_not_drop_one_of_two_files(flag, capsys):
    assert run("score", flag, "a", flag, "b", "--input", "i", "--output", "o") == 2
    assert "a, b: score takes one" in capsys.readouterr().err


def test_a_crawl_without_pages_says_what_it_holds(demo_model, tmp_path, capsys):
    crawl = write(tmp_path / "in", {"a.warc": 2 * record("resource", "http://a.example/", catalogue(1))})
    assert run("annotate", "--model", demo_model, "--input", crawl, "--output", tmp_path / "out") == 0
    assert "The archives hold: 2 resource." in capsys.readouterr().out
