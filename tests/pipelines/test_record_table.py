"""`annotate --records`, read back by DuckDB and pandas."""

from datetime import date

import duckdb
import pandas as pd
import pytest

import treegraft
from tests.crawls import PROSE, catalogue, response, rows, run, summary, write
from tests.test_records import listing, write_examples


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    treegraft.train(write_examples(folder / "examples"), model=folder / "shop.model")
    return folder / "shop.model"


def annotate(models, crawl, out, *flags):
    return run("annotate", "--model", *models, "--input", crawl, "--output", out, *flags)


def test_records_are_typed_rows_that_need_no_cast(shop, tmp_path):
    (html, records), out = listing(7), tmp_path / "out"
    archive = response("https://shop.example/new", html) + response("https://shop.example/closed", PROSE)
    assert annotate([shop], write(tmp_path / "in", {"a.warc": archive}), out, "--records") == 0
    (page_id,) = (row["page_id"] for row in rows(out) if row["status"] == "annotated")

    table = duckdb.sql(f"SELECT * FROM '{out}/records/*.parquet'")
    origin = {"page_id": page_id, "page_url": "https://shop.example/new"}
    assert [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()] == [
        origin | each for each in records
    ]
    assert list(map(str, table.types))[4:] == [
        "DOUBLE",
        "DATE",
        "STRUCT(width BIGINT, height BIGINT)",
        "VARCHAR[]",
    ]
    frame = pd.read_parquet(out / "records")
    assert frame["Price (£)"].sum() == pytest.approx(sum(each["Price (£)"] for each in records))
    assert frame["added"].min() >= date(2024, 1, 1)


def test_the_table_resumes_like_the_others(demo_model, tmp_path):
    crawl = write(tmp_path / "in", {f"{n}.html": catalogue(n, n, f"Bed {n}") for n in (2, 3, 4)})
    out = tmp_path / "out"

    def titles():
        return sorted(row["title"] for row in rows(out, "records"))

    assert annotate([demo_model], crawl, out) == 0 and not titles()
    assert annotate([demo_model], crawl, out, "--records") == 0
    assert titles() == ["Bed 2"] * 2 + ["Bed 3"] * 3 + ["Bed 4"] * 4

    write(crawl, {"4.html": catalogue(5, 5, "Bed 5")})
    assert annotate([demo_model], crawl, out, "--records") == 0
    assert titles() == ["Bed 2"] * 2 + ["Bed 3"] * 3 + ["Bed 5"] * 5
    assert summary(out)["this_run"]["pages_converted"] == 1

    for part in (out / "records").iterdir():
        part.unlink()
    assert annotate([demo_model], crawl, out, "--records") == 0 and len(titles()) == 10


def test_several_models_share_one_table_unless_their_types_differ(shop, demo_model, tmp_path, capsys):
    crawl = write(tmp_path / "in", {"a.html": catalogue(1), "b.html": listing(7)[0]})
    assert annotate([shop, demo_model], crawl, tmp_path / "out", "--records") == 0
    found = rows(tmp_path / "out", "records")
    assert sum(bool(row["latin"]) for row in found) == 3 and len(found) == 3 + len(listing(7)[1])

    schema = tmp_path / "other.xsd"
    schema.write_text(shop.with_suffix(".xsd").read_text().replace("xs:date", "xs:string"))
    treegraft.train(shop.parent / "examples", schema=schema, model=tmp_path / "other.model")
    assert annotate([shop, tmp_path / "other.model"], crawl, tmp_path / "none", "--records") == 2
    assert "added" in capsys.readouterr().err
