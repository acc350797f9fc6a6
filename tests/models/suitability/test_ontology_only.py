import random
from importlib.resources import files

import pytest

from tests.conftest import CORPORA
from treegraft.models.ontology import Ontology
from treegraft.models.suitability.ontology_only import measure_text, score_page

CARS = Ontology((files("treegraft") / "ontologies" / "car-ads.toml").read_bytes())
NAMES = [("Honda", "Civic"), ("Ford", "Ranger"), ("Subaru", "Outback"), ("Jeep", "Wrangler"), ("BMW", "328i")]


def ads(n_ads, priceless_every=10):
    rng = random.Random(0)
    return [
        [
            str(rng.randint(1995, 2024)),
            *rng.choice(NAMES),
            "one owner, V6, sunroof, ABS," if number % 2 else "garaged, new tyres,",
            f"{rng.randint(20, 190)}k miles," if number % 3 == 0 else "",
            f"${rng.randint(2000, 40000):,}." if number % priceless_every else "make an offer.",
            f"555-01{number % 100:02}" if number % 4 else "",
        ]
        for number in range(1, n_ads + 1)
    ]


def scored(rows, before=""):
    lines = "".join(f"<p>{' '.join(row)}</p>" for row in rows)
    return score_page(CARS, f"<h1>Wheels of Fernby</h1>{before}{lines}<p>Printed every Thursday.</p>")


def test_the_shipped_ontology_reads_an_ad():
    ad = "'04 Porsche 911, turbo, 61,200 miles. $38,500 obo. (801) 555-0142"
    assert [(each.attribute, each.value) for each in CARS.matches(ad) if not each.keyword] == [
        *(("year", "'04"), ("make", "Porsche"), ("model", "911"), ("feature", "turbo")),
        *(("mileage", "61,200"), ("price", "$38,500"), ("phone", "(801) 555-0142")),
    ]


@pytest.mark.parametrize("priceless_every", [10, 4])
def test_the_score_does_not_depend_on_the_size_of_the_page(priceless_every):
    scores = [scored(ads(n_ads, priceless_every)).suitability for n_ads in (5, 50, 500)]
    assert min(scores) > 0.85
    assert max(scores) - min(scores) < 0.1


@pytest.mark.parametrize("n_ads", [5, 50, 500])
def test_columns_score_lower_than_records(n_ads):
    rows, columns = scored(ads(n_ads)), scored(zip(*ads(n_ads), strict=True))
    assert rows.suitable
    assert rows.records == n_ads
    assert columns.suitability < rows.suitability - 0.2


def test_a_menu_of_makes_neither_sinks_a_page_nor_carries_one():
    menu = "".join(f"<li>{make}" for make in CARS.attributes[1].words) + "<p>Choose a model</p>"
    assert scored(ads(3), before=menu).suitability == pytest.approx(scored(ads(3)).suitability, abs=0.05)
    assert not scored([], before=menu).suitable


def test_the_values_of_an_ontologys_only_attribute_are_no_menu():
    phones = Ontology(rb"attributes.phone.patterns = ['555-\d{4}']")
    assert score_page(phones, "<li>555-0100" * 40).suitable


def test_prose_that_mentions_a_car_is_unsuitable():
    prose = "We walked along the shore until the light went, and talked of nothing much. " * 30
    assert scored([[prose, "In 1999 my aunt sold her Ford.", prose]]).suitable is False


@pytest.mark.parametrize(
    ("html", "status"), [(b"", "unreadable"), (b"<div>" * 5000, "over_limit")], ids=["", "deep"]
)
def test_a_page_that_cannot_be_read_gets_a_status(html, status):
    assert score_page(CARS, html).status == status


def test_figure_1_of_the_paper_has_seven_records():
    paper = CORPORA.parent / "papers" / "embley-ontology-suitability.md"
    if not paper.exists():
        pytest.skip(f"the paper is not at {paper}")
    figure = paper.read_text().partition("Transportation Classifieds")[2].partition("Figure 1:")[0]
    measures = measure_text(CARS, figure.replace("\\$", "$"))
    assert (measures.records, measures.paper_records) == (7, 7)


def test_real_pages_off_the_topic_are_rejected(corpus):
    pages = list(corpus("offtopic").rglob("*.html"))
    assert len(pages) == 250
    assert [page.name for page in pages if score_page(CARS, page.read_bytes()).suitable] == []


def test_real_car_listings_are_accepted(corpus):
    pages = list(corpus("listings").rglob("listing-amazoncars/*/*.html"))
    assert len(pages) == 21
    assert all(score_page(CARS, page.read_bytes()).suitable for page in pages)
