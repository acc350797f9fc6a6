"""Lists of records: nothing is invented, borrowed or lost uncounted."""

import functools

import pytest

from tests.models.sites import Dice, Site, page, texts

SHOP = """<!ELEMENT shop (title, item+)> <!ELEMENT item (name, maker, price, note?)>
<!ELEMENT title (#PCDATA)> <!ELEMENT name (#PCDATA)> <!ELEMENT maker (#PCDATA)>
<!ELEMENT price (#PCDATA)> <!ELEMENT note (#PCDATA)>"""

STYLES = {
    "cards": (
        "{}",
        '<div class="card">{name}{maker}{price}{note}</div>',
        ["<h3>{}</h3>", '<p class="by">by {}</p>', '<span class="cost">${}</span>', "<p><i>{}</i></p>"],
    ),
    "flat": (
        "{}",
        "{name}{price}{maker}{note}<hr>",
        ["<b>{}</b><br>", "Maker: {}<br>", "Price: ${}<br>", "<i>{}</i>"],
    ),
    "table": (
        "<table><tr><th>Name<th>Maker<th>Price<th>Note</tr>{}</table>",
        "<tr><td>{name}<td>{maker}<td>{price}<td>{note}</tr>",
        ["{}", "{}", "${}", "{}"],
    ),
    "line": ("<ul>{}</ul>", "<li>{name}{maker}{price}{note}</li>", ["{}", " ({})", " - ${}", "; {}"]),
}


def shop(style, dice, n_items=None, without=None, lacking=(), title=True):
    """The items at the places `lacking` do not show the field `without`."""
    frame, row, cells = STYLES[style]
    heading, html, xml = dice.name(), "", ""
    for place in range(n_items or dice.randint(4, 7)):
        values = {"name": dice.name(), "maker": dice.name(), "price": dice.price()}
        values["note"] = dice.words(3, 6) if dice.random() < 0.5 else None
        if place in lacking:
            values[without] = None
        else:
            xml += "<item>" + "".join(f"<{k}>{v}</{k}>" for k, v in values.items() if v) + "</item>"
        html += row.format(
            **{k: c.format(v) if v else "" for (k, v), c in zip(values.items(), cells, strict=True)}
        )
    return page(
        f"<h1>{heading}</h1>" * title + frame.format(html)
    ), f"<shop><title>{heading}</title>{xml}</shop>"


@functools.cache
def site(style, n_examples=4):
    return Site(SHOP, functools.partial(shop, style), n_examples)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("n_items", [None, 1, 500])
def test_any_number_of_records(style, n_items):
    site(style).assert_converts(1 if n_items == 500 else 5, n_items=n_items)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("n_examples", [1, 2])
def test_few_examples(style, n_examples):
    site(style, n_examples).assert_converts()


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("without", ["name", "maker", "price"])
@pytest.mark.parametrize("lacking", [(0,), (3,), (7,), (2, 3, 4)])
def test_a_record_that_lacks_a_value_is_left_out_and_counted(style, without, lacking):
    for seed in range(100, 103):
        result = site(style).assert_gives(*shop(style, Dice(seed), 8, without, lacking))
        assert (result.records, result.records_left_out) == (8 - len(lacking), len(lacking))
        assert f"<{without}>" in result.reason and result.chars_skipped is not None


@pytest.mark.parametrize("style", STYLES)
def test_a_page_that_lacks_a_value_names_it(style):
    site(style).assert_lacks(shop(style, Dice(100), title=False)[0], "title")


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("without", ["maker", "price"])
def test_a_page_whose_records_all_lack_a_value_names_it(style, without):
    site(style).assert_lacks(shop(style, Dice(100), 5, without, range(5))[0], without)


def test_the_order_of_the_examples_does_not_matter():
    cards = site("cards")
    assert cards.train(cards.pairs[::-1]).model.to_bytes() == cards.model.to_bytes()


DETAIL = """<!ELEMENT book (title, author, publisher, year, price, blurb?)>""" + texts(
    "title", "author", "publisher", "year", "price", "blurb"
)
ROWS = {
    "table": ("<table>{}</table>", "<tr><th>{caption}</th><td>{value}</td></tr>"),
    "terms": ("<dl>{}</dl>", "<dt>{caption}</dt><dd>{value}</dd>"),
    "captions": ("<div>{}</div>", "<p>{caption}: {value}</p>"),
    "classes": ("<div>{}</div>", '<div class="{caption}">{value}</div>'),
}


def book(style, dice, without=None, publisher="Quill House", shuffled=False):
    frame, row = ROWS[style]
    values = {"title": dice.name(), "author": dice.name(), "publisher": publisher}
    values |= {"year": dice.randint(1950, 2020), "price": dice.price()}
    values |= {"blurb": dice.sentence()} if dice.random() < 0.6 else {}
    values.pop(without, None)
    rows = [row.format(caption=k.title(), value=v) for k, v in values.items() if k != "title"]
    rows.insert(2, row.format(caption="Translator", value=dice.name()))
    if shuffled:
        dice.shuffle(rows)
    heading = f"<h1>{values['title']}</h1>" if "title" in values else ""
    related = "".join(f'<li><a href="/b">{dice.name()}</a> {dice.price()}</li>' for _ in range(3))
    html = page(f"{heading}{frame.format(''.join(rows))}<h2>See also</h2><ul>{related}</ul>")
    return html, "<book>" + "".join(f"<{k}>{v}</{k}>" for k, v in values.items()) + "</book>"


@functools.cache
def books(style, n_examples=4):
    return Site(DETAIL, functools.partial(book, style), n_examples)


@pytest.mark.parametrize("style", ROWS)
@pytest.mark.parametrize("n_examples", [1, 2, 4])
def test_a_field_equal_in_all_examples_is_read_from_the_page(style, n_examples):
    books(style, n_examples).assert_converts(publisher="Marsh and Daughters", without="blurb")


@pytest.mark.parametrize("style", ROWS)
@pytest.mark.parametrize("without", ["title", "author", "publisher", "year", "price"])
def test_a_required_value_is_never_replaced_by_a_neighbour(style, without):
    for seed in range(100, 103):
        books(style).assert_lacks(book(style, Dice(seed), without)[0], without)


@pytest.mark.parametrize("style", ROWS)
def test_any_order(style):
    books(style).assert_converts(shuffled=True)
    Site(DETAIL, functools.partial(book, style, shuffled=True)).assert_converts()
