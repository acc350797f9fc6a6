"""The suitability decision, on a made-up shop."""

import random
import re

import pytest

from treegraft.models.schema.load import load_schema
from treegraft.models.training.backend import InMemory
from treegraft.models.training.examples import Example, Task
from treegraft.models.training.trainer import train

DTD = b"""<!ELEMENT shop (item+)> <!ELEMENT item (name, price, stock?)>
<!ELEMENT name (#PCDATA)> <!ELEMENT price (#PCDATA)> <!ELEMENT stock (#PCDATA)>"""
WORDS = ["Oak", "Linen", "Copper", "Stool", "Lamp", "Basket", "Kettle", "Mirror", "Slate", "Jug"]
SENTENCE = "We regret that this part of the site is closed until further notice."


def items(n, seed, in_stock=0.8):
    chance = random.Random(seed)
    return [
        (
            " ".join(chance.sample(WORDS, chance.randint(2, 3))),
            f"${chance.randint(5, 99)}.{chance.randint(10, 99)}",
            f"{chance.randint(1, 40)} left" if chance.random() < in_stock else None,
        )
        for _ in range(n)
    ]


def framed(content):
    return (
        '<title>Shop</title><nav class="menu"><a href="/">Home</a> <a href="/help">Help</a></nav>'
        f'<main class="page">{content}</main><footer class="foot">Free delivery over $50.00</footer>'
    )


def cell(kind, text):
    return f'<span class="{kind}">{text}</span> ' if text else ""


def listing(rows):
    lines = (cell("name", name) + cell("price", price) + cell("stock", stock) for name, price, stock in rows)
    return framed("<ul>" + "".join(f'<li class="item">{line}</li>' for line in lines) + "</ul>")


def trained(negatives=()):
    examples = []
    for seed in range(3):
        rows = items(8, seed)
        xml = "".join(
            f"<item><name>{name}</name><price>{price}</price>"
            + (f"<stock>{stock}</stock></item>" if stock else "</item>")
            for name, price, stock in rows
        )
        examples.append(Example("page", "xml", listing(rows).encode(), f"<shop>{xml}</shop>".encode()))
    return train(Task(load_schema("shop.dtd", lambda _: DTD)), InMemory(examples), negatives).model


@pytest.fixture(scope="module")
def model():
    return trained()


@pytest.mark.parametrize("in_stock", [0.8, 0.55])
def test_the_score_does_not_depend_on_the_size_of_the_page(model, in_stock):
    results = [model.annotate(listing(items(n, 7, in_stock))) for n in (5, 50, 500)]
    scores = [result.suitability for result in results]
    assert [result.records for result in results] == [5, 50, 500]
    assert max(scores) - min(scores) < 0.1
    assert min(scores) > model.annotate(listing(items(50, 7))).suitability - 0.1


def test_the_papers_own_scores_do_fall_with_size(model):
    small, large = (model.score(listing(items(n, 7))) for n in (5, 500))
    assert large.paper_schema < small.paper_schema / 3


def test_values_in_columns_score_lower_than_in_records(model):
    rows = items(12, 7)
    columns = zip(("name", "price", "stock"), zip(*rows, strict=True), strict=True)
    lines = ("".join(cell(kind, text) for text in texts) for kind, texts in columns)
    apart = model.score(framed("<ul>" + "".join(f'<li class="item">{line}</li>' for line in lines) + "</ul>"))
    together = model.score(listing(rows))
    assert apart.suitability < together.suitability - 0.2
    assert apart.grouping < together.grouping


@pytest.mark.parametrize(
    "page",
    [
        framed(f"<h2>About us</h2><p>{SENTENCE}</p><p>{SENTENCE}</p>"),
        framed("<h1>Page not found</h1>"),
        listing([(SENTENCE, SENTENCE, SENTENCE)] * 6),
        "<table><tr><td>Oak Lamp</td><td>$12.50</td></tr></table>",
    ],
    ids=["prose", "error", "prose in the records' markup", "another site"],
)
def test_an_unsuitable_page_gets_a_reason_and_no_xml(model, page):
    result = model.annotate(page)
    assert (result.status, result.suitable, result.xml) == ("unsuitable", False, None)
    assert result.reason
    assert 0 <= result.suitability < model.gate.threshold
    assert model.score(page).suitability == result.suitability


@pytest.mark.parametrize(
    "change",
    [
        lambda page: re.sub(r'class="(\w+)"', lambda found: f'class="x{found[1][::-1]}"', page),
        lambda page: page.replace('class="name"', 'class="title"').replace('class="price"', 'class="cost"'),
        lambda page: page.replace("<nav", "<div><nav").replace("</footer>", "</footer></div>"),
        lambda page: re.sub(r' class="\w+"', "", page.replace("<nav", "<div><nav")),
    ],
    ids=["all classes renamed", "some renamed", "a new wrapper", "a wrapper and no classes"],
)
def test_a_lightly_redesigned_page_gives_the_same_xml(model, change):
    page = listing(items(6, 9))
    assert model.annotate(change(page)).xml == model.annotate(page).xml is not None


def test_the_gate_can_be_turned_off_or_raised(model):
    assert model.annotate(listing([(SENTENCE, "$1.00", None)] * 6), min_suitability=0).status == "annotated"
    assert model.annotate(listing(items(6, 9)), min_suitability=1).status == "unsuitable"


def test_negatives_raise_the_threshold_above_themselves(model):
    def near_miss(seed):
        return listing(
            [(f"Oak {SENTENCE.lower()}", price, stock) for _, price, stock in items(6, seed)][:4]
            + items(2, seed)
        )

    assert model.score(near_miss(5)).suitable
    sharper = trained([near_miss(seed).encode() for seed in range(4)] + [listing(items(6, 3)).encode()])
    assert not sharper.score(near_miss(5)).suitable
    assert sharper.score(listing(items(6, 9))).suitable
