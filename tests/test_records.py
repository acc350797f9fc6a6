"""From JSON examples and no schema to typed records, by the command, from Python and in a Scrapy spider."""

import json
import pickle
import re
import subprocess
import sys
import threading
from datetime import date
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import treegraft
from tests.crawls import run, write
from tests.models.sites import Dice, page

GUIDE = (Path(__file__).resolve().parents[1] / "docs" / "records.md").read_text(encoding="utf-8")


def listing(seed, more=""):
    """A page, and its records as a scraper of https://shop.example wrote them."""
    dice, items, records = Dice(seed), [], []
    for _ in range(dice.randint(4, 6)):
        name, price, day = dice.name(), dice.price(), date(2024, dice.randint(1, 12), dice.randint(13, 28))
        link, tags = f"/{dice.word()}", [dice.word() for _ in range(dice.randint(1, 3))]
        size = {"width": dice.randint(10, 49), "height": dice.randint(50, 99)}
        items.append(
            f'<li><h2><a href="{link}">{name}</a></h2><b>£{price}</b> <time>{day:%d %B %Y}</time>'
            f"<p>{size['width']} by {size['height']} cm</p>{' '.join(f'<i>{tag}</i>' for tag in tags)}</li>"
        )
        own = {"name": name, "url": f"https://shop.example{link}", "Price (£)": float(price), "added": day}
        records.append(own | {"size": size, "tags": tags})
    return page(f"<ul>{''.join(items)}</ul>{more}").encode(), records


def write_examples(folder, **extra):
    for seed in range(3):
        html, records = listing(seed)
        text = json.dumps([record | extra for record in records], default=str, indent=1)
        write(folder, {f"{seed}.html": html, f"{seed}.json": text.encode()})
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    treegraft.train(write_examples(folder / "examples"), model=folder / "shop.model")
    return folder


def test_a_result_gives_the_records_that_the_examples_showed(folder):
    html, records = listing(7)
    model = treegraft.load(folder / "shop.model")
    assert model.annotate(html, url="https://shop.example/new").to_dicts() == records
    assert model.annotate("<p>Closed").to_dicts() == []


def test_the_command_gives_the_same_model_and_keeps_an_edited_schema(folder, tmp_path, capsys):
    model, schema = tmp_path / "shop.model", tmp_path / "shop.xsd"
    assert run("train", "--examples", folder / "examples", "--model", model) == 0
    assert (
        model.read_bytes() == (folder / "shop.model").read_bytes() and str(schema) in capsys.readouterr().out
    )

    treegraft.train(folder / "examples", model=model)
    assert sorted(tmp_path.iterdir()) == [model, schema]

    schema.write_text(edited := schema.read_text().replace("xs:integer", "xs:decimal"))
    treegraft.train(folder / "examples", model=model)
    assert schema.read_text() == edited and (tmp_path / "shop-2.xsd").exists()
    record = treegraft.train(folder / "examples", schema=schema).annotate(listing(7)[0]).to_dicts()[0]
    assert isinstance(record["size"]["width"], float) and "Price (£)" in record


@pytest.mark.filterwarnings("ignore:at least 6 more")
def test_a_field_that_the_scraper_added_is_left_out_with_a_warning(tmp_path):
    for number, path in enumerate(write_examples(tmp_path, job="JOB").glob("*.json")):
        path.write_text(path.read_text().replace("JOB", f"nightly-{number}"))
    with pytest.warns(UserWarning, match=r'\.json, line \d+: <job> "nightly-\d" is not on the page'):
        model = treegraft.train(tmp_path)
    html, records = listing(7)
    found = model.annotate(html, url="https://shop.example/").to_dicts()
    assert found == [record | {"job": None} for record in records]


def test_json_examples_can_be_cross_validated(folder, tmp_path, capsys):
    assert run("evaluate", "--examples", folder / "examples", "--output", tmp_path) == 0
    assert "3 examples in 3 folds: 3 annotated" in capsys.readouterr().out


def test_a_result_keeps_its_records_in_another_process(folder):
    result = treegraft.load(folder / "shop.model").annotate(listing(7)[0], url="https://shop.example/")
    assert pickle.loads(pickle.dumps(result)).to_dicts() == listing(7)[1]


def test_the_guide_s_spider_scrapes_a_site(folder, tmp_path):
    pages = {"index.html": listing(8, '<a rel="next" href="2.html">Next</a>'), "2.html": listing(9)}
    site = write(tmp_path / "site", {name: html for name, (html, _) in pages.items()})
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    (spider,) = (each for each in re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL) if "scrapy" in each)
    (tmp_path / "spider.py").write_text(spider.replace("https://shop.example", address))
    command = [
        sys.executable,
        "-m",
        "scrapy",
        "runspider",
        tmp_path / "spider.py",
        "-O",
        tmp_path / "out.json",
    ]
    settings = "-s", "TELNETCONSOLE_ENABLED=0", "-s", "HTTPPROXY_ENABLED=0", "-L", "ERROR"
    try:
        subprocess.run([*command, *settings], cwd=folder, check=True, timeout=600)
    finally:
        server.shutdown()
    expected = json.dumps([record for _, records in pages.values() for record in records], default=str)
    scraped = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
    assert scraped == json.loads(expected.replace("https://shop.example", address))


def test_a_fraction_where_the_examples_had_whole_numbers_is_not_lost_in_silence(tmp_path):
    def reviews(*ratings):
        dice = Dice(ratings[0])
        records = [{"name": dice.name(), "stars": each} for each in ratings]
        items = "".join(f"<li><h2>{each['name']}</h2><p>Rated <b>{each['stars']}</b>" for each in records)
        return page(f"<ul>{items}</ul>").encode(), json.dumps(records).encode()

    model = treegraft.train(
        write(tmp_path, dict(zip(("a.html", "a.json"), reviews(4, 5, 2, 3), strict=True)))
    )
    result = model.annotate(reviews(1, 4.5, 3)[0])
    assert [each["stars"] for each in result.to_dicts()] == [1, None, 3] and '"4.5"' in result.reason


def test_one_object_for_a_page_of_many_stands_for_them_all(tmp_path):
    for seed in range(3):
        html, records = listing(seed)
        text = json.dumps(records[0], default=str)
        write(tmp_path / "examples", {f"{seed}.html": html, f"{seed}.json": text.encode()})
    with pytest.warns(UserWarning, match="takes them all"):
        treegraft.train(tmp_path / "examples", model=tmp_path / "shop.model")
    html, records = listing(7)
    result = treegraft.load(tmp_path / "shop.model").annotate(html, url="https://shop.example/new")
    assert result.to_dicts() == records
