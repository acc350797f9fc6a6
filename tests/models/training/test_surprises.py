"""Listings that are easy to misread, each in several kinds of markup. Most show what no example did."""

import datetime
import functools

import pytest

from tests.models.schema.schemas import xsd_text
from tests.models.sites import Site, field, group, page

LAYOUTS = {
    "cards": (
        '<div class="grid">{}</div>',
        '<article class="tile">{badge}<img {image}><h3>{name}</h3><p class="town">{town}</p>'
        '<div class="cost">{cost}</div></article>',
    ),
    "rows": (
        "<table><tr><th>View<th>Inn<th>Town<th>Rate{}</table>",
        "<tr><td><img {image}><td>{name}{badge}<td>{town}<td>{cost}",
    ),
    "terms": (
        "<ol>{}</ol>",
        "<li><img {image}><dl><dt>Inn<dd>{name}<dt>Town<dd>{town}<dt>Rate<dd>{cost}</dl>{badge}",
    ),
}
INN = field("photo") + field("name") + field("town") + field("rate", "xs:decimal")
PLAIN = {"image": 'src="{}"', "name": "{}", "town": "{}", "cost": "${}.{}", "badge": ""}


def inns(layout, dice, skips=False, **odd):
    """Every third record has the `odd` markup, and is left out of the XML if the page `skips` those."""
    (frame, record), html, xml = LAYOUTS[layout], "", ""
    for number in range(dice.randint(5, 8)):
        is_odd = number % 3 == 1
        own, sign = (
            PLAIN | odd if is_odd else PLAIN,
            "-" * (is_odd and odd.get("cost", "").startswith(("−", "$-"))),
        )
        photo, name, town, rate = f"/{dice.word()}.jpg", dice.name(), dice.word().title(), dice.price()
        html += record.format(
            image=own["image"].format(photo),
            name=own["name"].format(name, other=dice.name()),
            town=own["town"].format(town),
            cost=own["cost"].format(*rate.split("."), other=dice.price()),
            badge=own["badge"],
        )
        values = f"<photo>{photo}</photo><name>{name}</name><town>{town}</town><rate>{sign}{rate}</rate>"
        xml += f"<inn>{values}</inn>" * (not (is_odd and skips))
    return page(f"<h1>Where to stay</h1>{frame.format(html)}"), f"<inns>{xml}</inns>"


@functools.cache
def site_of(layout, **options):
    schema = xsd_text(group("inns", group("inn", INN, more='maxOccurs="unbounded"')))
    return Site(schema, functools.partial(inns, layout, **options), 3)


SURPRISES = {
    "sale": {"cost": "<del>${other}</del> <ins>${}.{}</ins>"},
    "sale, old price last": {"cost": '${}.{} <span style="text-decoration: line-through">${other}</span>'},
    "refund": {"cost": "−${}.{}"},
    "refund, minus inside": {"cost": "$-{}.{}"},
    "raised cents": {"cost": "${}<sup>{}</sup>"},
    "sign last": {"cost": "{}.{} $"},
    "hidden price": {"cost": "<span hidden>${other}</span>${}.{}"},
    "hidden name": {"name": '{}<i style="display:none"> {other}</i>'},
    "footnote": {"town": '{}<sup><a href="#n1">[1]</a></sup>'},
    "ruby": {"name": "<ruby>{}<rp>(</rp><rt>{other}</rt><rp>)</rp></ruby>"},
    "direction": {"cost": "&lrm;${}.{}&lrm;"},
    "lazy image": {"image": 'src="data:image/gif;base64,R0lGOD" data-src="{}"'},
    "new wrapper": {"town": "<abbr>{}</abbr>"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("surprise", SURPRISES)
def test_what_no_example_showed_is_read_as_a_reader_would(layout, surprise):
    site_of(layout).assert_converts(2, **SURPRISES[surprise])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("surprise", ["sale", "hidden price", "footnote", "lazy image"])
def test_and_so_it_is_where_the_examples_show_it(layout, surprise):
    site_of(layout, **SURPRISES[surprise]).assert_converts(2)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_record_with_a_badge_is_skipped_whole(layout):
    site_of(layout, skips=True, badge="<small>Promoted</small>").assert_converts(3)


def sittings(dice, heading="<p><b>{}</b></p>", spelling="%m/%d/%Y"):
    html = xml = ""
    for _ in range(dice.randint(3, 5)):
        day, cases = datetime.date(2021, dice.randint(1, 12), dice.randint(13, 28)), ""
        for name in (dice.name() for _ in range(dice.randint(2, 4))):
            cases += f"<li><i>{name}</i>"
            xml += f"<case><name>{name}</name><day>{day}</day></case>"
        html += heading.format(f"Heard in open court on {day:{spelling}}:") + f"<ul>{cases}</ul>"
    return page(html), f"<cases>{xml}</cases>"


@pytest.mark.parametrize("heading", ["<p><b>{}</b></p>", "<h4>{}</h4>"])
def test_a_date_is_found_after_its_usual_words_in_any_spelling_and_markup(heading):
    case = group("case", field("name") + field("day", "xs:date"), more='maxOccurs="unbounded"')
    Site(xsd_text(group("cases", case)), sittings, 2).assert_converts(
        2, heading=heading, spelling="%B %d, %Y"
    )
