"""A page reads as a reader sees it."""

import pytest

from treegraft.models.hashing import name_hash
from treegraft.models.page import read_page, revealed
from treegraft.models.page.marks import HIDDEN, PLACEHOLDER, RAISED, RUBY, STRUCK

FRAME = "<nav>" + '<a href="/"></a>' * 20 + "</nav>"


def marked(html, mark):
    page = read_page(FRAME + html)
    return [
        page.text[start:end]
        for node, start, end in page.leaves[["node", "start", "end"]].tolist()
        if page.nodes["marks"][node] & mark
    ]


@pytest.mark.parametrize(
    "attribute",
    [
        "hidden",
        'style="color: red; DISPLAY : none"',
        'style="visibility:hidden"',
        'class="key d-none"',
        "class=sr-only",
    ],
)
@pytest.mark.parametrize("tag", ["span", "div"])
def test_a_hidden_element_is_as_if_it_were_not_there(tag, attribute):
    html = FRAME + '<div><i>a</i>{}<b class="x">c</b></div>'
    page = read_page(html.format(f'<{tag} {attribute}><a href="/b">b</a><br></{tag}>'))
    plain = read_page(html.format(""))
    assert page.source == plain.source
    assert page.nodes.tolist() == plain.nodes.tolist() and page.slots.tolist() == plain.slots.tolist()
    assert "b" in revealed(page, HIDDEN).text and revealed(page, RUBY) is page


@pytest.mark.parametrize(
    "attribute",
    [
        'hidden="until-found"',
        'class="hidden md:block"',
        'class="d-none d-md-block"',
        'class="overflow-hidden"',
        'aria-hidden="true"',
    ],
)
def test_what_a_reader_does_see_stays(attribute):
    assert read_page(f"{FRAME}<p {attribute}>seen</p>").text == "seen"


def test_a_page_that_waits_for_a_script_is_read():
    assert read_page(f'<div style="display:none">{FRAME}all<p hidden>but this</p></div>').text == "all"


def test_ruby_is_left_out():
    page = read_page(FRAME + "<p><ruby>山<rp>(</rp><rt>やま</rt><rp>)</rp></ruby>です</p>")
    assert (page.text, revealed(page, RUBY).text) == ("山です", "山(やま)です")


@pytest.mark.parametrize(
    "start",
    [
        "del",
        "s",
        'span style="text-decoration: line-through"',
        'span class="price--was"',
        "span class=oldPrice",
    ],
)
def test_struck_out_text_is_marked(start):
    assert marked(f"<{start}>$<b>9</b></{start.split()[0]}> $5", STRUCK) == ["$", "9"]


def test_a_class_strikes_out_only_a_number():
    assert (
        marked(
            '<p class="old">Town</p><p class="old">Posted 3 days ago, in a thread that is closed</p>', STRUCK
        )
        == []
    )


def test_raised_digits_are_marked():
    assert marked('$4<sup>95</sup> $3<span style="vertical-align: super">50</span>', RAISED) == ["95", "50"]


@pytest.mark.parametrize(
    "attributes",
    ['src="dot.gif" data-src="a.jpg"', 'data-lazy-src="a.jpg" src="data:,"', 'data-original="a.jpg"'],
)
def test_a_lazy_image_has_its_real_address(attributes):
    def sources(page):
        slots = page.slots[page.slots["key"] == name_hash("src")]
        return [page.source[start:end] for start, end in slots[["start", "end"]].tolist()]

    page = read_page(f'<img src="first.jpg"><img {attributes}>')
    assert sources(page) == ["first.jpg", "a.jpg"]
    assert "a.jpg" not in sources(revealed(page, PLACEHOLDER))
