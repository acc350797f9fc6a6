from tests.crawls import CAR_ADS, PROSE, catalogue, documents, rows, run, summary, write

ADS = b"""<ul><li>1998 Honda Civic, 88,000 miles, $3,200. Call 555-201-3344.
<li>2004 Ford Focus, 61,000 miles, $4,100. Call 555-774-1020.
<li>2011 Toyota Corolla, 45,000 miles, $8,900. Call 555-310-9876.</ul>"""


def test_a_model_or_an_ontology_alone_scores_each_page(demo_model, tmp_path):
    crawl = write(tmp_path / "in", {"ads.html": ADS, "plants.html": catalogue(1), "prose.html": PROSE})
    out = tmp_path / "out"
    for flags, suitable in [(["--model", demo_model], 1), (["--ontology", CAR_ADS], 0)]:
        assert run("score", *flags, "--input", crawl, "--output", out) == 0
        assert [row["suitable"] for row in rows(out)] == [number == suitable for number in range(3)]
        assert (summary(out)["status"], summary(out)["suitable"], documents(out)) == ({"scored": 3}, 1, {})


def test_scoring_does_not_replace_xml(annotate, demo_model, tmp_path, capsys):
    crawl = write(tmp_path / "in", {"plants.html": catalogue(1)})
    out = annotate()
    assert run("score", "--model", demo_model, "--input", crawl, "--output", out) == 2
    assert "scores would replace the XML" in capsys.readouterr().err and list(documents(out)) == [
        "plants.xml"
    ]
