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


def shares(output):
    return {host: each["share"] for host, each in summary(output)["hosts"].items()}


def pages(folder, seeds, n_plants=3):
    return {f"{folder}/{seed}.html": catalogue(seed, n_plants) for seed in seeds}


def test_a_growing_folder_whose_newest_archive_is_thin_shows(annotate, tmp_path, capsys):
    write(tmp_path / "in", {"1.warc.gz": packed(STEADY + site("thin.example", 50) + site("gone.example", 9))})
    annotate(*GATE)
    write(tmp_path / "in", {"2.warc.gz": packed(STEADY + site("thin.example", 2))})
    for _ in ("the run", "its retry"):
        assert shares(annotate(*GATE, code=3)) == {
            "steady.example": 1,
            "thin.example": 0.04,
            "gone.example": 0,
        }
    assert "thin.example fell to 4% of its yield of the latest archives" in capsys.readouterr().err


@pytest.mark.parametrize("folders", [("shop", "shop"), ("2024-05-06", "2024-05-07")])
def test_a_growing_folder_whose_new_loose_pages_are_unsuitable_shows(annotate, tmp_path, folders):
    write(tmp_path / "in", pages(folders[0], range(40)))
    annotate(*GATE)
    write(tmp_path / "in", {f"{folders[1]}/new{n}.html": PROSE for n in range(5)})
    for _ in ("the run", "its retry"):
        assert shares(annotate(*GATE, code=3))[folders[1]] == 0


@pytest.mark.parametrize(
    "pack", [dict, lambda each: {"a.warc": b"".join(map(response, "ab", each.values()))}]
)
def test_a_field_that_most_records_have_lost_shows_though_each_page_has_it(annotate, tmp_path, capsys, pack):
    whole = pages("shop", [1, 2], 12)
    write(tmp_path / "in", pack(whole))
    annotate(*GATE)
    lacking = {name: re.sub(rb" \(grows.*?\)", b"", page, count=11) for name, page in whole.items()}
    write(tmp_path / "in", pack(lacking))
    [host] = summary(annotate(*GATE, code=3))["hosts"].values()
    assert host["now"]["fill_rates"] == host["before"]["fill_rates"] | {"/catalogue/plant/height": 0.0833}
    assert "fell to 8% of its fill rate of /catalogue/plant/height" in capsys.readouterr().out


def without_heights(n_records, n_lacking):
    return re.sub(rb" \(grows.*?\)", b"", catalogue(1, n_records), count=n_lacking)


def test_one_page_is_enough_to_lose_a_field_that_some_records_always_lacked(annotate, tmp_path):
    for n_lacking, code in ((4, 0), (7, 0), (22, 3)):
        write(tmp_path / "in", {"shop/a.html": without_heights(24, n_lacking)})
        annotate(*GATE, code=code)


def test_where_whole_pages_lack_a_field_one_more_is_no_alarm(annotate, tmp_path):
    write(tmp_path / "in", pages("shop", range(4), 12) | {"shop/seeds.html": without_heights(12, 12)})
    annotate(*GATE)
    write(tmp_path / "in", {"shop/bulbs.html": without_heights(13, 13)})
    assert shares(annotate(*GATE)) == {"shop": 1}


def test_a_small_host_may_give_a_page_or_two_fewer_but_not_none(annotate, tmp_path):
    for day, (n_pages, code) in enumerate([(4, 0), (2, 0), (3, 0), (1, 0), (0, 3)]):
        write(tmp_path / "in", {f"{day}.warc.gz": packed(STEADY + site("small.example", n_pages))})
        annotate(*GATE, code=code)


def test_fill_rates_stay_right_when_a_page_leaves_its_batch(annotate, tmp_path):
    lacking = re.sub(rb" \(grows.*?\)", b"", catalogue(1), count=2)
    write(tmp_path / "in", pages("shop", [2]) | {"shop/lacking.html": lacking})
    annotate()
    write(tmp_path / "in", {"shop/2.html": catalogue(2, 5)})
    assert summary(annotate())["hosts"]["shop"]["now"]["fill_rates"]["/catalogue/plant/height"] == 0.75


def test_a_healthy_crawl_of_archives_raises_no_alarm(annotate, tmp_path):
    def day(n_pages):
        return packed(STEADY + site("shop.example", n_pages))

    crawl = tmp_path / "in"
    deliveries = [
        {f"backlog-{n}.warc.gz": day(10) for n in range(3)},
        {"1.warc.gz": day(9)},
        {"2a.warc.gz": packed(STEADY), "2b.warc.gz": packed(site("shop.example", 11))},
        {"3.warc.gz.open": packed(STEADY[:1])},
        {"3.warc.gz": day(10)},
        {"4.warc.gz": packed(STEADY + [revisit(f"http://shop.example/{n}") for n in range(10)])},
    ]
    for delivery in deliveries:
        write(crawl, delivery)
        assert "shop.example" in shares(annotate("--fail-below", 0.8))


def test_a_healthy_mirror_raises_no_alarm(annotate, tmp_path):
    odd = {f"shop/about{n}.html": PROSE for n in range(8)}
    deliveries = [
        pages("shop", range(20)) | odd,
        pages("shop", [20]),
        {"shop/terms.html": PROSE},
        pages("new", [1], 2),
    ]
    for delivery in deliveries:
        write(tmp_path / "in", delivery)
        assert "shop" in shares(annotate("--fail-below", 0.8))
