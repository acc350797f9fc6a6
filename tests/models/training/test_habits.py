"""Pages that differ from the examples in ways that no example could teach the classifiers."""

import functools
import re
from html import escape

import pytest

from tests.models.sites import Dice, Site, page, texts


def fields(**values):
    return "".join(f"<{name}>{escape(str(value), False)}</{name}>" for name, value in values.items() if value)


def shows(dice, title=None, city=None, extra=""):
    """The third line has the given values."""
    html = xml = ""
    for number in range(dice.randint(4, 7)):
        own = {"title": dice.name(), "city": dice.word().title(), "price": dice.randint(8, 60)}
        if number == 2:
            own |= {"title": title or own["title"], "city": city or own["city"]}
        html += f"<p>{escape(own['title'])} | {own['city']} | £{own['price']}</p>"
        xml += f"<show>{fields(**own)}</show>"
    return page(f"<h1>On tour</h1><div>{html}</div>{extra}"), f"<tour>{xml}</tour>"


@pytest.fixture(scope="module")
def tours():
    return Site(
        "<!ELEMENT tour (show+)><!ELEMENT show (title, city, price)>" + texts("title", "city", "price"), shows
    )


@pytest.mark.parametrize(
    ("title", "city"),
    [
        ("Bread & Roses", "St. Louis"),
        ("The King's Road", "Stratford-upon-Avon"),
        ("Rock, Paper, Scissors", "Washington, D.C."),
        ("Catch-22: The Musical", "Frankfurt (Oder)"),
        ("Mamma Mia!", "L'Aquila"),
    ],
)
def test_a_sign_at_which_no_example_is_cut_stays_in_its_value(tours, title, city):
    tours.assert_converts(3, title=title, city=city)


@pytest.mark.parametrize("markup", ["<b>{}</b>", '<a href="/x"><em>{}</em></a>', "<mark>{}</mark>"])
def test_new_links_and_emphasis_change_nothing(tours, markup):
    html, xml = shows(Dice(100))
    tours.assert_gives(
        re.sub(r"(?<=<p>)\w+(?= \w+ )|(?<=\| )\w+", lambda word: markup.format(word[0]), html), xml
    )


ROWS = {
    "terms": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "lines": ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    "items": ("<ul>{}</ul>", "<li>{}: {}</li>"),
    "cells": ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
}


def book(style, dice, author="Author", translator="Translator"):
    frame, row = ROWS[style]
    title, writer, other, pages = dice.name(), dice.name(), dice.name(), dice.randint(90, 900)
    other = other if translator != "Translator" or pages % 3 else None
    rows = [(author, writer), (translator, other), ("Pages", pages), ("Format", "Paperback")]
    html = f"<h1>{title}</h1>" + frame.format("".join(row.format(*each) for each in rows if each[1]))
    kept = fields(title=title, author=writer, translator=translator == "Translator" and other, pages=pages)
    return page(html), f"<book>{kept}</book>"


@functools.cache
def books(style):
    schema = "<!ELEMENT book (title, author, translator?, pages)>" + texts(
        "title", "author", "translator", "pages"
    )
    return Site(schema, functools.partial(book, style), 6)


@pytest.mark.parametrize("style", ROWS)
def test_a_value_under_another_caption_is_not_taken(style):
    books(style).assert_converts(translator="Illustrator")
    books(style).assert_lacks(book(style, Dice(100), author="Editor")[0], "author")


@pytest.mark.parametrize("style", ROWS)
def test_a_caption_may_be_plural(style):
    books(style).assert_converts(author="Authors")


def staff(dice, columns=("Name", "Employer", "City")):
    rows = [
        {name: dice.name() for name in ("Name", "Employer", "City", "Status")}
        for _ in range(dice.randint(4, 7))
    ]
    html = "<tr>" + "".join(f"<th>{name}</th>" for name in columns)
    html += "".join("<tr>" + "".join(f"<td>{row[name]}</td>" for name in columns) for row in rows)
    xml = "".join(
        f"<r>{fields(name=row['Name'], employer=row['Employer'], city=row['City'])}</r>" for row in rows
    )
    return page(f"<table>{html}</table>"), f"<list>{xml}</list>"


@pytest.mark.parametrize("columns", [("City", "Name", "Employer"), ("Status", "Name", "Employer", "City")])
def test_columns_go_by_their_headings(columns):
    schema = "<!ELEMENT list (r+)><!ELEMENT r (name, employer, city)>" + texts("name", "employer", "city")
    Site(schema, staff).assert_converts(columns=columns)


def shop(dice, price="${}", between=""):
    items = [(dice.name(), dice.price()) for _ in range(dice.randint(4, 7))]
    html = [f'<li><h3>{name}</h3><span class="cost">${cost}</span></li>' for name, cost in items]
    html[1] = html[1].replace(f"${items[1][1]}", price.format(items[1][1])) + between
    xml = "".join(f"<item>{fields(name=name, price=cost)}</item>" for name, cost in items)
    return page(f"<ul>{''.join(html)}</ul>"), f"<shop>{xml}</shop>"


@pytest.fixture(scope="module")
def shops():
    return Site("<!ELEMENT shop (item+)><!ELEMENT item (name, price)>" + texts("name", "price"), shop)


def test_a_price_that_is_struck_out_is_not_taken(shops):
    shops.assert_converts(price="<del>$999.00</del> <ins>${}</ins>")


def test_an_advertisement_is_no_record(shops):
    shops.assert_converts(between='<li class="ad"><a href="/club">Free Shipping Over $35.00</a></li>')


def outline(dice, depth=3, extra=("", "")):
    def section(level):
        title, word, text = dice.name(), dice.word(), dice.sentence()
        parts = [(f"<p>{text} <i>{word}</i> {text}</p>", f"<para>{text} <em>{word}</em> {text}</para>")]
        parts *= dice.randint(1, 2)
        parts += [extra] * (level == 2)
        parts += [section(level + 1) for _ in range(dice.randint(1, 2) if level < depth else 0)]
        html, xml = map("".join, zip(*parts, strict=True))
        return f"<h{level}>{title}</h{level}>{html}", f"<section><title>{title}</title>{xml}</section>"

    html, xml = section(1)
    return page(html), xml


@pytest.fixture(scope="module")
def outlines():
    schema = "<!ELEMENT section (title, para+, section*)><!ELEMENT para (#PCDATA | em)*>" + texts(
        "title", "em"
    )
    return Site(schema, outline)


def test_headings_nest_deeper_than_in_the_examples(outlines):
    outlines.assert_converts(depth=5)


def test_a_paragraph_may_be_all_emphasis(outlines):
    text = Dice(0).sentence()
    outlines.assert_converts(extra=(f"<p><i>{text}</i></p>", f"<para><em>{text}</em></para>"))


def test_a_first_list_makes_no_titles(outlines):
    outlines.assert_converts(
        extra=("<ul><li>One Screw<li>Two Nuts</ul>", "<para>One Screw</para><para>Two Nuts</para>")
    )


def test_a_value_in_the_wrong_encoding_is_remarked_on(tours):
    result = tours.model.annotate(shows(Dice(100), city="Kraków")[0].replace("£", "&pound;").encode("cp1252"))
    assert result.status == "annotated" and "not in the page's encoding" in result.reason
