"""Manuals and tables: mixed content, recursion, listings, empty cells, and content that no example showed."""

import functools

import pytest
from lxml import etree

from tests.models.sites import Dice, Site, page, texts

MANUAL = """<!ELEMENT section (title, (para | code)*, section*)> <!ELEMENT title (#PCDATA)>
<!ELEMENT para (#PCDATA | em | link | br)*> <!ELEMENT em (#PCDATA)> <!ELEMENT code (#PCDATA)>
<!ELEMENT link (#PCDATA | em)*> <!ATTLIST link to CDATA #REQUIRED> <!ELEMENT br EMPTY>"""


def paragraph(dice):
    html = xml = ""
    for _ in range(dice.randint(1, 3)):
        text, word, kind = dice.sentence(), dice.words(1, 2), dice.randrange(7)
        own = [
            (f"{text} ", f"{text} "),
            (f"{text} <i>{word}</i>, ", f"{text} <em>{word}</em>, "),
            (f"<i>{word}</i> {text} ", f"<em>{word}</em> {text} "),
            (f'{text} (<a href="/{kind}">{word}</a>) ', f'{text} (<link to="/{kind}">{word}</link>) '),
            (
                f'<i>{word}</i> <a href="/x">{word}</a> {text} ',
                f'<em>{word}</em> <link to="/x">{word}</link> {text} ',
            ),
            (f"{text} un<i>{word}</i>ed &lt;&amp; ", f"{text} un<em>{word}</em>ed &lt;&amp; "),
            (f"{text}<br>{word} ", f"{text}<br/> {word} "),
        ][kind]
        html, xml = html + own[0], xml + own[1]
    return f"<p>{html}</p>", f"<para>{xml.strip()}</para>"


def code(dice):
    lines = "\n".join(" " * dice.choice([0, 2, 4]) + f"{dice.word()}({dice.word()});" for _ in range(3))
    text = f"{lines}\n\n\t{dice.word()}  = 1"
    return f"<pre>{text.replace('= 1', '= <b>1</b>')}</pre>", f"<code>{text}</code>"


def section(dice, level=1, depth=3, extra=""):
    title = dice.name()
    blocks = [paragraph(dice), *(dice.choice([paragraph, code])(dice) for _ in range(dice.randint(0, 2)))]
    blocks += [(extra, "")]
    if level < depth:
        blocks += [section(dice, level + 1, depth) for _ in range(dice.randint(level == 1, 2))]
    html, xml = map("".join, zip(*blocks, strict=True))
    return f"<div><h{level}>{title}</h{level}>{html}</div>", f"<section><title>{title}</title>{xml}</section>"


def manual(dice, **options):
    html, xml = section(dice, **options)
    return page(html), xml


@pytest.fixture(scope="module")
def manuals():
    return Site(MANUAL, manual)


@pytest.mark.parametrize("depth", [1, 3, 5])
def test_recursion_inline_markup_and_listings(manuals, depth):
    manuals.assert_converts(depth=depth)


NOVEL = {
    "table": "<table><tr><th>Alpha</th><th>Beta</th></tr><tr><td>17</td><td>Gamma delta</td></tr></table>",
    "list": "<ul><li>Alpha</li><li>Beta 17</li><li><b>Gamma</b> delta</li></ul>",
    "terms": "<dl><dt>Alpha</dt><dd>Beta 17</dd><dt>Gamma</dt><dd>delta</dd></dl>",
    "quote": "<blockquote>Alpha Beta 17 <cite>Gamma delta</cite></blockquote>",
    "inline": "<p>Kelo mira suno <kbd>Alpha</kbd> and <sup>17</sup> then <u>Beta</u> "
    "<a name=x>Gamma delta</a></p>",
    "bare": "Alpha Beta 17 Gamma delta",
}


@pytest.mark.parametrize("kind", NOVEL)
@pytest.mark.parametrize("depth", [1, 3])
def test_content_of_a_new_kind_is_kept(manuals, kind, depth):
    for seed in range(100, 103):
        html = manual(Dice(seed), depth=depth, extra=NOVEL[kind])[0]
        result = manuals.annotate(html, min_suitability=0 if depth == 1 else None)  # Half may be new.
        assert result.xml, result.reason
        text = " ".join(etree.fromstring(result.xml).itertext())
        assert all(word in text for word in ("Alpha", "Beta", "17", "Gamma", "delta")), result.xml
        assert result.chars_skipped == 0 and "rights" not in text and "About" not in text


def test_unknown_content_is_the_least_sure(manuals):
    table = "<table><tr><td>Alpha</td><td>17</td></tr><tr><td>Gamma</td><td>delta</td></tr></table>"
    fields = manuals.annotate(manual(Dice(100), depth=3, extra=table)[0]).fields
    least = min(fields, key=lambda field: field.confidence)
    assert least.confidence < 0.4 and least.text.split()[0] in table


def table(dice, is_empty, n_columns=3, cell="cell"):
    makers = [dice.name, dice.word, dice.price, dice.word, dice.word][:n_columns]
    rows = [["" if is_empty(r, c) else make() for c, make in enumerate(makers)] for r in range(4)]
    html = "".join("<tr>" + "".join(f"<td>{text}</td>" for text in row) + "</tr>" for row in rows)
    xml = "".join("<row>" + "".join(f"<{cell}>{text}</{cell}>" for text in row) + "</row>" for row in rows)
    return f"<table>{html}</table>", xml


EMPTY = {
    "first": lambda row, column: (row, column) == (0, 0),
    "last": lambda row, column: (row, column) == (3, 2),
    "middle": lambda row, column: row in (1, 2) and column == 1,
    "edges": lambda row, column: (row, column) in ((1, 2), (2, 0)),
    "row": lambda row, column: row == 2,
    "column": lambda row, column: column == 0,
}


def grid(dice, is_empty):
    (html, xml), title = table(dice, is_empty), dice.name()
    return page(f"<h1>{title}</h1>{html}"), f"<grid><title>{title}</title>{xml}</grid>"


@functools.cache
def grids(share_empty):
    schema = """<!ELEMENT grid (title, row+)><!ELEMENT row (cell+)>
    <!ELEMENT cell (#PCDATA)><!ELEMENT title (#PCDATA)>"""
    dice = Dice(0)
    return Site(schema, grid, examples=[grid(dice, lambda *_: dice.random() < share_empty) for _ in range(4)])


@pytest.mark.parametrize("share_empty", [0, 0.15])
@pytest.mark.parametrize("where", EMPTY)
def test_an_empty_cell_shifts_nothing(share_empty, where):
    grids(share_empty).assert_converts(is_empty=EMPTY[where])


def named_columns(dice, is_empty):
    html, xml = grid(dice, is_empty)
    root = etree.fromstring(xml)
    for row in root[1:]:
        for cell, name in zip(row, "abc", strict=True):
            cell.tag = name
    return html, etree.tostring(root, encoding="unicode")


@pytest.mark.parametrize("where", ["first", "last", "middle", "edges"])
def test_empty_cells_of_named_columns(where):
    schema = "<!ELEMENT grid (title, row+)><!ELEMENT row (a, b, c)>"
    schema += texts("title", *"abc")
    dice = Dice(0)
    examples = [named_columns(dice, lambda *_: dice.random() < 0.2) for _ in range(4)]
    Site(schema, named_columns, examples=examples).assert_converts(is_empty=EMPTY[where])


def article(dice, n_columns=None):
    title, caption, first, second, name, word = (
        dice.name(),
        dice.name(),
        dice.sentence(),
        dice.sentence(),
        dice.word(),
        dice.word(),
    )
    n_columns = n_columns or dice.randint(2, 4)
    cells, rows = table(dice, lambda *_: False, n_columns, "entry")
    html = (
        f'<h1>{title}</h1><p>{first} <a href="https://example.org/{word}">{word}</a>.</p>'
        f'<img src="{name}.png"><p>{second}</p>'
        + cells.replace("<table>", f"<table><caption>{caption}</caption>")
    )
    return page(html), (
        f"<article><title>{title}</title>"
        f'<para>{first} <ulink url="https://example.org/{word}">{word}</ulink>.</para>'
        f'<mediaobject><imageobject><imagedata fileref="{name}.png"/></imageobject></mediaobject>'
        f"<para>{second}</para><table><title>{caption}</title>"
        f'<tgroup cols="{n_columns}"><tbody>{rows}</tbody></tgroup></table></article>'
    )


@pytest.mark.parametrize("shown_columns", [None, 3])
def test_docbook(docbook, shown_columns):
    site = Site(docbook, article, examples=[article(Dice(seed), shown_columns) for seed in range(4)])
    site.assert_converts()
    site.assert_converts(2, n_columns=5)


def test_a_text_with_a_value_to_read_keeps_its_first_list():
    def post(dice, extra=""):
        title, day, lines = dice.name(), dice.randint(13, 28), [dice.sentence() for _ in range(3)]
        html = f"<h1>{title}</h1><i>{day} May 2021</i>" + extra.join(f"<p>{line}</p>" for line in lines)
        paras = "".join(f"<para>{line}</para>" for line in lines)
        return page(html), f"<post><title>{title}</title><day>2021-05-{day}</day>{paras}</post>"

    site = Site("<!ELEMENT post (title, day, para+)>" + texts("title", "day", "para"), post)
    site.assert_converts(2)
    result = site.annotate(post(Dice(9), "<ul><li>Alpha</li><li>Beta 17</li></ul>")[0])
    assert result.xml.count("Alpha") == result.xml.count("Beta 17") == 2 and result.chars_skipped == 0
