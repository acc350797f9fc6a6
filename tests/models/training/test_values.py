"""Where values are read from, and how they are converted."""

import functools
import itertools
import unicodedata

import pytest

from tests.models.schema.schemas import xsd_text
from tests.models.sites import Dice, Site, field, group, page, restricted, texts
from treegraft.models.errors import UserError

MANY = 'maxOccurs="unbounded"'


def listing(record, frame="{}", head="", root="list"):
    """A site's pages, from a function that gives one record's HTML and XML."""

    def make(dice, n_records=None, **options):
        html, xml = zip(
            *(record(dice, **options) for _ in range(n_records or dice.randint(3, 6))), strict=True
        )
        return page(frame.format("".join(html)), head), f"<{root}>{''.join(xml)}</{root.split()[0]}>"

    return make


def test_values_cut_from_one_leaf():
    def record(dice):
        authors, title, year = (
            [dice.name() for _ in range(dice.randint(1, 3))],
            dice.words(),
            dice.randint(1900, 2020),
        )
        html = f"<p>{dice.randint(1, 9)}.{dice.randint(1, 9)}. {', '.join(authors)}: {title} [{year}]</p>"
        return html, f"<r>{''.join(f'<by>{a}</by>' for a in authors)}<t>{title}</t><y>{year}</y></r>"

    Site(
        "<!ELEMENT list (r+)><!ELEMENT r (by+, t, y)>" + texts("by", "t", "y"), listing(record)
    ).assert_converts()


@pytest.mark.parametrize(
    ("letters", "line"),
    [
        ("山川田中本村木林森花鳥風月海空", "著者：{}、書名「{}」価格{}円"),
        ("กขคงจฉชซญดตถทนบ", "ผู้แต่ง:{} ชื่อ({})ราคา{}บาท"),
    ],
)
def test_scripts_without_spaces(letters, line):
    def record(dice):
        by, title = ("".join(dice.choices(letters, k=dice.randint(2, 6))) for _ in range(2))
        price = dice.randint(100, 9000)
        return f"<p>{line.format(by, title, price)}</p>", f"<r><by>{by}</by><t>{title}</t><p>{price}</p></r>"

    Site(
        "<!ELEMENT list (r+)><!ELEMENT r (by, t, p)>" + texts("by", "t", "p"), listing(record)
    ).assert_converts()


def test_values_from_attributes():
    def record(dice):
        link, image, alt, tip, code = (
            dice.word(),
            dice.word(),
            dice.words(),
            dice.words(),
            dice.word().upper(),
        )
        name, day = dice.name(), f"20{dice.randint(10, 29)}-0{dice.randint(1, 9)}-{dice.randint(10, 28)}"
        html = (
            f'<article><meta itemprop="sku" content="{code}"><img src="/i/{image}.png" alt="{alt}">'
            f'<a href="/p/{link}?a=1&amp;b=2" title="{tip}">{name}</a><time datetime="{day}">lately</time>'
            '<a href="/cart">Buy</a></article>'
        )
        return html, (
            f'<r url="/p/{link}?a=1&amp;b=2" name="{name}"><day>{day}</day><sku>{code}</sku>'
            f'<tip>{tip}</tip><img src="/i/{image}.png" alt="{alt}"/></r>'
        )

    schema = """<!ELEMENT list (r+)><!ELEMENT r (day, sku, tip, img)><!ELEMENT img EMPTY>
    <!ATTLIST r url CDATA #REQUIRED name CDATA #REQUIRED>
    <!ATTLIST img src CDATA #REQUIRED alt CDATA #IMPLIED>"""
    Site(schema + texts("day", "sku", "tip"), listing(record)).assert_converts()


def test_fixed_enumerated_constant_and_identifying_attributes():
    def make(dice, state=None):
        html = xml = ""
        for number in range(1, dice.randint(4, 7)):
            name, own = dice.name(), state or dice.choice(["new", "used"])
            html += f"<div><h3>{name}</h3><span>{own.title()}</span></div>"
            xml += f'<r id="r-{number}" n="{number}" state="{own}" unit="kg" source="web">'
            xml += f"<name>{name}</name></r>"
        return page(html), f'<list version="2">{xml}</list>'

    schema = """<!ELEMENT list (r+)><!ATTLIST list version CDATA #FIXED "2"><!ELEMENT r (name)>
    <!ATTLIST r id ID #REQUIRED n CDATA #REQUIRED state (new|used|broken) #REQUIRED unit CDATA #FIXED "kg"
    source CDATA #REQUIRED>"""
    site = Site(schema + texts("name"), make)
    site.assert_converts()
    site.assert_converts(state="broken")
    site.assert_lacks(make(Dice(1), state="stolen")[0], "state", min_suitability=0)


def test_ids_that_the_page_repeats_are_made_unique():
    def record(dice, key=None):
        key, name = key or dice.word(), dice.name()
        return f'<div id="{key}"><h3>{name}</h3></div>', f'<r id="{key}">{name}</r>'

    site = Site("<!ELEMENT list (r+)><!ATTLIST r id ID #REQUIRED>" + texts("r"), listing(record))
    site.assert_converts()
    assert site.annotate(site.make(Dice(1), 3, key="same")[0]).xml.count('id="same') == 3


def test_an_enumerated_value_that_is_on_no_page_is_not_guessed():
    def record(dice):
        name = dice.name()
        return f"<p>{name}</p>", f'<r kind="{dice.choice(["a1", "b2"])}">{name}</r>'

    with pytest.raises(UserError, match="kind"):
        Site("<!ELEMENT list (r+)><!ATTLIST r kind (a1|b2) #REQUIRED>" + texts("r"), listing(record))


LINKS = "<!ELEMENT list (r+)><!ATTLIST r url CDATA #REQUIRED>" + texts("r")


def links(dice, base="https://shop.example/a/", declared=True):
    def record(dice):
        name, slug = dice.name(), dice.word()
        href, url = dice.choice([(slug, base + slug), (f"/{slug}", base.rsplit("/", 2)[0] + f"/{slug}")])
        return f'<li><a href="{href}">{name}</a></li>', f'<r url="{url}">{name}</r>'

    return listing(record, "<ul>{}</ul>", f'<base href="{base}">' * declared)(dice)


@pytest.mark.parametrize("declared", [True, False])
def test_links_are_resolved_against_the_base_or_the_url(declared):
    site = Site(LINKS, functools.partial(links, declared=declared))
    site.assert_gives(*links(Dice(7), "https://other.example/b/"), url="https://third.example/")
    site.assert_gives(
        *links(Dice(7), "https://other.example/b/", False), url="https://other.example/b/c.html"
    )


def test_one_value_in_several_fields():
    def record(dice):
        name, price = dice.name(), dice.price()
        html = f"<div><h3>{name}</h3><b>{price}</b></div>"
        return html, f'<r key="{name.lower()}"><name>{name}</name><p>{price}</p><label>{name}</label></r>'

    schema = "<!ELEMENT list (r+)><!ELEMENT r (name, p, label)><!ATTLIST r key CDATA #REQUIRED>"
    Site(schema + texts("name", "p", "label"), listing(record)).assert_converts()


@pytest.mark.parametrize("as_attribute", [False, True])
def test_a_heading_shared_by_records(as_attribute):
    def section(dice):
        town, html, xml = dice.word().title(), "", ""
        for _ in range(dice.randint(1, 4)):
            name, price = dice.name(), dice.price()
            html += f"<li><b>{name}</b> <i>{price}</i></li>"
            own = f"<name>{name}</name><p>{price}</p>"
            xml += f'<r town="{town}">{own}</r>' if as_attribute else f"<r>{own}<town>{town}</town></r>"
        return f"<h2>{town}</h2><ul>{html}</ul>", xml

    record = (
        "<!ELEMENT r (name, p)><!ATTLIST r town CDATA #REQUIRED>"
        if as_attribute
        else "<!ELEMENT r (name, p, town)>"
    )
    Site("<!ELEMENT list (r+)>" + record + texts("name", "p", "town"), listing(section)).assert_converts()


def test_a_value_that_stands_five_times_teaches_the_right_place():
    """Each of the other places shows something else in one example."""
    turns = itertools.count()

    def make(dice, decoy=None):
        name, price = dice.name(), dice.price()
        places = [
            "<div class=trail>{}</div>",
            "<p class=ad>{}</p>",
            "<li>{}</li>",
            "<small>{}</small>",
            "<em>{}</em>",
        ]
        odd = next(turns) % 5
        others = [each.format(decoy or (dice.name() if n == odd else name)) for n, each in enumerate(places)]
        html = f"{''.join(others[:2])}<h1>{name}</h1><b>{price}</b>{''.join(others[2:])}"
        return page(html), f"<r><name>{name}</name><p>{price}</p></r>"

    Site("<!ELEMENT r (name, p)>" + texts("name", "p"), make, 5).assert_converts(decoy="Some Other Thing")


def typed(type, shown, facets=None):
    """A site of single records with one typed field, trained on (page text, XML text) pairs."""

    def make(dice, text, value=""):
        name = dice.name()
        html = page(f'<h1>{name}</h1><p>Value: <span class="v">{text}</span></p><p>{dice.sentence()}</p>')
        return html, f"<r><name>{name}</name><v>{value}</v></r>"

    narrowed = restricted(type, facets or "")
    examples = [make(Dice(seed), *pair) for seed, pair in enumerate(shown)]
    return Site(xsd_text(narrowed + group("r", field("name") + field("v", "t"))), make, examples=examples)


TYPED = {
    "price": (
        "xs:decimal",
        {"$1,200.50": "1200.50", "$3.10": "3.10", "$29,030.00": "29030.00"},
        {"$1,234,567.80": "1234567.80", "$1.23": "1.23", "Sold out": None},
    ),
    "comma": (
        "xs:decimal",
        {"1.200,50 €": "1200.50", "3,10 €": "3.10", "17,95 €": "17.95"},
        {"1.234 €": "1234", "-4,50 €": "-4.50"},
    ),
    "open mark": (
        "xs:decimal",
        {"12": "12", "340": "340", "7": "7"},
        {"1.234": None, "1,234": None, "56": "56"},
    ),
    "day first": (
        "xs:date",
        {"25/03/2020": "2020-03-25", "01/02/2019": "2019-02-01", "07/11/2021": "2021-11-07"},
        {"03/04/2022": "2022-04-03", "31/02/2022": None},
    ),
    "open order": (
        "xs:date",
        {"03/03/2020": "2020-03-03", "01/01/2019": "2019-01-01", "07/07/2021": "2021-07-07"},
        {"03/04/2022": None, "25/04/2022": "2022-04-25"},
    ),
    "month names": (
        "xs:date",
        {"March 5, 2020": "2020-03-05", "June 17, 2019": "2019-06-17", "May 1, 2021": "2021-05-01"},
        {"December 24, 1999": "1999-12-24"},
    ),
    "boolean": (
        "xs:boolean",
        {"Yes": "true", "No": "false", "yes": "true"},
        {"No": "false", "Yes": "true", "Maybe": None},
    ),
    "only yes": ("xs:boolean", {"Yes": "true", "YES": "true", "yes": "true"}, {"No": "false"}),
    "integer": (
        "xs:integer",
        {"12 pages": "12", "1,340 pages": "1340", "77 pages": "77"},
        {"2,500 pages": "2500", "12.5 pages": None},
    ),
}


@pytest.mark.parametrize("kind", TYPED)
def test_typed_values_are_converted_and_never_guessed(kind):
    type, shown, expected = TYPED[kind]
    site = typed(type, shown.items())
    for text, value in expected.items():
        if value is None:
            site.assert_lacks(site.make(Dice(100), text)[0], "<v>")
        else:
            site.assert_gives(*site.make(Dice(100), text, value))


@pytest.mark.parametrize(
    ("type", "facets", "shown", "good", "bad"),
    [
        (
            "xs:string",
            r'<xs:pattern value="[A-Z]{2}-\d{3}"/>',
            ["AB-123", "XY-900", "QQ-417"],
            "ZZ-001",
            "ZZ-0011",
        ),
        ("xs:integer", '<xs:maxInclusive value="100"/>', ["12", "99", "40"], "100", "250"),
        (
            "xs:string",
            '<xs:maxLength value="12"/>',
            ["red fox", "blue jay", "grey owl"],
            "tan elk",
            "spotted tree frog",
        ),
    ],
)
def test_a_value_that_breaks_a_facet_is_not_written_or_trimmed(type, facets, shown, good, bad):
    site = typed(type, zip(shown, shown, strict=True), facets)
    site.assert_gives(*site.make(Dice(100), good, good))
    site.assert_lacks(site.make(Dice(100), bad)[0], "v")


def test_many_records_that_break_a_facet_are_left_out_and_counted():
    def record(dice, is_bad=lambda: False):
        name, bad = dice.name(), is_bad()
        size = dice.randint(101, 900) if bad else dice.randint(10, 99)
        return (
            f"<li><b>{name}</b> <i>{size}</i></li>",
            "" if bad else f"<r><name>{name}</name><v>{size}</v></r>",
        )

    small = restricted("xs:int", '<xs:maxInclusive value="100"/>')
    site = Site(
        xsd_text(small + group("list", group("r", field("name") + field("v", "t"), more=MANY))),
        listing(record),
    )
    result = site.assert_gives(*site.make(Dice(5), 30, is_bad=iter([True, False, False] * 10).__next__))
    assert result.records_left_out == 10


def test_namespaces_and_all():
    def record(dice):
        name, price, code = dice.name(), dice.price(), dice.word()
        parts = [f"<b>{name}</b>", f"<i>{price}</i>", f"<code>{code}</code>"]
        dice.shuffle(parts)
        return (
            f"<li>{' '.join(parts)}</li>",
            f'<s:r s:code="{code}"><s:name>{name}</s:name><s:p>{price}</s:p></s:r>',
        )

    fields, code = (
        field("name") + field("p", "xs:decimal"),
        '<xs:attribute name="code" form="qualified" use="required"/>',
    )
    schema = xsd_text(
        group("list", group("r", fields, "all", MANY, code)),
        'targetNamespace="urn:shop" elementFormDefault="qualified"',
    )
    Site(schema, listing(record, "<ul>{}</ul>", root='s:list xmlns:s="urn:shop"')).assert_converts()


def test_different_roots():
    def make(dice, kind):
        name, other = dice.name(), dice.name()
        if kind == "film":
            return page(
                f"<h1>{name}</h1><p>Director: {other}</p>"
            ), f"<film><name>{name}</name><by>{other}</by></film>"
        return page(
            f"<h1>{name}</h1><p>Born in: {other}</p>"
        ), f"<person><name>{name}</name><at>{other}</at></person>"

    schema = "<!ELEMENT film (name, by)><!ELEMENT person (name, at)>" + texts("name", "by", "at")
    site = Site(schema, make, examples=[make(Dice(seed), ["film", "person"][seed % 2]) for seed in range(4)])
    site.assert_converts(kind="film")
    site.assert_converts(kind="person")


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize(
    ("on_page", "in_xml"),
    [
        (nfd, str),
        (str, nfd),
        (lambda text: text.replace("é", "é\u00ad").replace(" ", "\u200b "), str),
        (str, lambda text: text + "\u200e"),
    ],
)
def test_texts_that_look_the_same_are_the_same(on_page, in_xml):
    def record(dice):
        name, town = f"Café {dice.name()} à", dice.choice(["서울", "Nîmes", "Åre"])
        html = f"<li><b>{on_page(name)}</b>, {on_page(town)}</li>"
        return html, f"<r><n>{in_xml(name)}</n><t>{in_xml(town)}</t></r>"

    site = Site("<!ELEMENT list (r+)><!ELEMENT r (n, t)>" + texts("n", "t"), listing(record))
    assert site.unfound == []
    assert site.annotate(site.make(Dice(100), 5)[0]).records == 5


def test_ontology_matches_give_cuts():
    colours = ["dark red", "pale sea green", "blue", "burnt orange", "grey", "off white", "sky blue", "ochre"]

    def record(dice, among=colours[:4]):
        before, colour, after = dice.words(1, 3), dice.choice(among), dice.words(1, 3)
        return f"<li>{before} {colour} {after}</li>", f"<r><n>{before}</n><c>{colour}</c></r>"

    ontology = f"[attributes.colour]\nwords = {colours}"
    site = Site(
        "<!ELEMENT list (r+)><!ELEMENT r (n, c)>" + texts("n", "c"), listing(record), ontology=ontology
    )
    site.assert_converts(among=colours[4:])
