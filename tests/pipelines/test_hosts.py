"""`summary.json` by host, and `--fail-below`."""

import re

import pytest

from tests.crawls import PROSE, catalogue, packed, response, revisit, site, summary, write

GATE = ("--fail-below", 0.6)
STEADY = site("steady.example", 4)
TODAY = {
    "the same": (site("shop.example", 4), 1),
    "unchanged": ([revisit(f"http://shop.example/{n}") for n in range(4)], 1),
    "redesigned": (
        [response(f"http://shop.example/{n}", PROSE if n else catalogue(0)) for n in range(4)],
        0.25,
    ),
}


@pytest.mark.parametrize("inputs", [["in/2.warc.gz"], ["in"]], ids=["today's file", "a growing folder"])
@pytest.mark.parametrize("state", TODAY)
def test_one_redesigned_site_shows(annotate, tmp_path, capsys, state, inputs):
    records, share = TODAY[state]
    write(tmp_path / "in", {"1.warc.gz": packed(STEADY + site("shop.example", 4))})
    annotate(*GATE)
    write(tmp_path / "in", {"2.warc.gz": packed(STEADY + records)})
    for _ in ("the run", "its retry"):
        hosts = summary(annotate(*GATE, inputs=inputs, code=3 if share < 1 else 0))["hosts"]
        assert {host: each["share"] for host, each in hosts.items()} == {
            "shop.example": share,
            "steady.example": 1,
        }
        assert hosts["shop.example"]["before"]["records"] == 12
        assert ("yield: shop.example\n" in capsys.readouterr().err) == (share < 1)


def test_a_mirror_that_loses_pages_shows_and_fails_only_on_request(annotate, tmp_path, capsys):
    crawl = write(tmp_path / "in", {f"{host}/{n}.html": catalogue(n) for host in "abc" for n in range(2)})
    annotate()
    for name in ("b/0.html", "c/0.html", "c/1.html"):
        (crawl / name).unlink()
    assert {host: each["share"] for host, each in summary(annotate())["hosts"].items()} == {
        "a": 1,
        "b": 0.5,
        "c": 0,
    }
    assert "b fell to 50% of its yield" in capsys.readouterr().out


def test_a_field_that_is_no_longer_filled_shows(annotate, tmp_path, capsys):
    write(tmp_path / "in", {"shop/a.html": catalogue(1)})
    annotate()
    write(tmp_path / "in", {"shop/a.html": re.sub(rb" \(grows.*?\)", b"", catalogue(1))})
    host = summary(annotate(*GATE))["hosts"]["shop"]
    assert set(host["before"]["fill_rates"]) - set(host["now"]["fill_rates"]) == {"/catalogue/plant/height"}
    assert "shop fills /catalogue/plant/height on 0% of pages, down from 100%" in capsys.readouterr().out
