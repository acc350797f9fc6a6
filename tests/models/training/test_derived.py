"""Each kind of value that is not a page's visible text, in several kinds of markup."""

import json
from html import escape

import pytest

from tests.models.sites import Site, page, texts

LIST = "<!ELEMENT list (r+)><!ELEMENT r (n, p, v)>" + texts("n", "p", "v")
ONE = "<!ELEMENT r (n, p, v)>" + texts("n", "p", "v")
NUMBERS = ["one", "two", "three", "four", "five"]


def record(name, price, value):
    return f"<r><n>{name}</n><p>{price}</p><v>{escape(str(value))}</v></r>"


def stars(template):
    def cue(dice):
        number = dice.randint(1, 5)
        return template.format(n=number, word=NUMBERS[number - 1].title()), number

    return cue


def one_of(*cases):
    return lambda dice: dice.choice(cases)


def count(dice):
    tenths = dice.randint(11, 99)
    return dice.choice(
        [(f"{tenths}", tenths), *((f"{tenths / 10}{unit}", tenths * size) for unit, size in SIZES)]
    )


def link(template, base):
    def cue(dice):
        path = f"{dice.word()}-{dice.randint(1, 999)}.html"
        return f'<a href="{template.format(path)}">Details</a>', base + path

    return cue


SIZES = ("k", 100), ("M", 100_000)
CUES = {
    "rating as a word": stars('<span class="star-rating {word}"><i class="icon"></i></span>'),
    "rating in a word": stars('<i class="icon icon-star a-star-{n}"></i>'),
    "rating in tenths": stars('<span class="bubbles bubble_{n}0"></span>'),
    "rating as an image": stars('<img src="/img/stars-{word}.gif" alt="">'),
    "badge": one_of(('<small class="ad">Sponsored</small>', "true"), ("", "false"), ("", "false")),
    "empty badge": one_of(('<i class="fa fa-check"></i>', "yes"), ("", "no")),
    "wording": one_of(
        ("Auf Lager", "in"), ("Sofort lieferbar", "in"), ("Ausverkauft", "out"), ("Bald da", "soon")
    ),
    "count": count,
    "link from the root": link("/de/{}", "https://www.laden.example/de/"),
    "link in a folder": link("{}", "https://laden.example/katalog/"),
    "link without a scheme": link("//cdn.laden.example/{}", "https://cdn.laden.example/"),
}
LAYOUTS = {
    "table": ("<table><tr><th>Name<th>Price<th>More{}</table>", "<tr><td>{name}<td>{price}<td>{cue}"),
    "cards": (
        "<section>{}</section>",
        "<article><header>{cue}</header><h3>{name}</h3><p>{price}</p></article>",
    ),
    "terms": ("<dl>{}</dl>", "<dt>{name}</dt><dd><b>{price}</b> <span>{cue}</span></dd>"),
}


def listed(layout, cue):
    def make(dice):
        rows = [(dice.name(), dice.price(), *cue(dice)) for _ in range(dice.randint(5, 9))]
        around, each = LAYOUTS[layout]
        html = "".join(each.format(name=n, price=p, cue=c) for n, p, c, _ in rows)
        return page(around.format(html)), f"<list>{''.join(record(n, p, v) for n, p, _, v in rows)}</list>"

    return make


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("case", CUES)
def test_a_value_is_derived(case, layout):
    Site(LIST, listed(layout, CUES[case])).assert_converts()


@pytest.mark.parametrize("price", ["{sign}{p}", "{p} {sign}", "<abbr>{sign}</abbr><b>{p}</b>"])
def test_a_sign_gives_a_code(price):
    def make(dice):
        signs = {"¥": "JPY", "€": "EUR", "R$": "BRL", "kr": "SEK"}
        rows = [(dice.name(), dice.price(), dice.choice(sorted(signs))) for _ in range(dice.randint(5, 9))]
        html = "".join(f"<tr><td>{n}<td>{price.format(p=p, sign=sign)}" for n, p, sign in rows)
        return page(
            f"<table>{html}</table>"
        ), f"<list>{''.join(record(n, p, signs[s]) for n, p, s in rows)}</list>"

    Site(LIST, make).assert_converts()


@pytest.mark.parametrize("step", [1, -1])
def test_an_item_has_the_number_that_a_browser_shows(step):
    def make(dice):
        start, rows = (
            dice.choice([9, 21, 40]),
            [(dice.name(), dice.price()) for _ in range(dice.randint(4, 8))],
        )
        html = "".join(f"<li><h3>{n}</h3><p>{p}</p></li>" for n, p in rows)
        xml = "".join(record(n, p, start + step * at) for at, (n, p) in enumerate(rows))
        return page(f'<ol start="{start}" {"reversed" * (step < 0)}>{html}</ol>'), f"<list>{xml}</list>"

    Site(LIST, make).assert_converts()


def script(data, type="application/ld+json"):
    return f'<script type="{type}">{json.dumps(data)}</script>'


def product(price, code):
    return {"@type": "Product", "mpn": code, "offers": [{"@type": "Offer", "price": float(price)}]}


def in_attribute(data):
    return f'<div id="app" data-state="{escape(json.dumps(data))}"></div>'


PUSHED = "<script>log.push({{seen: [{{id: '{3}', cost: {2}}}], item: {{id: '{1}', cost: {0},}}}});</script>"
META = '<meta property="product:price:amount" content="{}"><meta property="product:id" content="{}">'
ITEM = '<p itemscope><link itemprop="mpn" href="{1}"><data itemprop="price" value="{0}">Ask us</data></p>'
DETAILS = {
    "graph": lambda own, _: script({"@graph": [{"@type": "WebSite"}, product(*own)]}),
    "after a list": lambda own, other: script(
        [{"@type": "ItemList", "item": product(*other)}, product(*own)]
    ),
    "pushed": lambda own, other: PUSHED.format(*own, *other),
    "parsed": lambda own, _: f"<script>S = JSON.parse({json.dumps(json.dumps(product(*own)))});</script>",
    "by identifier": lambda own, _: script({"cache": {f"Item:{own[1]}": product(*own)}}, "application/json"),
    "attribute": lambda own, _: in_attribute(product(*own)),
    "open graph": lambda own, _: META.format(*own),
    "microdata": lambda own, _: ITEM.format(*own),
}


@pytest.mark.parametrize("case", DETAILS)
def test_values_are_only_in_the_data(case):
    def make(dice):
        name = dice.name()
        own, other = (
            (dice.price().rstrip("0"), f"{dice.word()}-{dice.randint(1000, 9999)}") for _ in range(2)
        )
        return page(f"<h2>{name}</h2><p>{dice.sentence()}</p>{DETAILS[case](own, other)}"), record(name, *own)

    Site(ONE, make).assert_converts()


SHELLS = {
    "edges": lambda rows: script({"data": {"edges": [{"node": row} for row in rows]}}, "application/json"),
    "by identifier": lambda rows: f"<script>window.S = {json.dumps(dict(enumerate(rows, 7000)))}</script>",
    "item list": lambda rows: script({"@type": "ItemList", "element": [{"item": row} for row in rows]}),
    "attribute": lambda rows: in_attribute({"props": {"rows": rows}}),
}


@pytest.mark.parametrize("case", SHELLS)
def test_an_empty_shell_has_its_records_in_the_data(case):
    def make(dice):
        rows = [
            (dice.name(), dice.price(), f"{dice.word()} & {dice.word()}") for _ in range(dice.randint(3, 8))
        ]
        data = [
            {"maker": {"label": v}, "label": n, "cost": {"net": p, "tax": dice.price()}} for n, p, v in rows
        ]
        return (
            f"<!doctype html><body>{SHELLS[case](data)}",
            f"<list>{''.join(record(*row) for row in rows)}</list>",
        )

    Site(LIST, make).assert_converts()
