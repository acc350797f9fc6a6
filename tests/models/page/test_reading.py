import csv
import random

import pytest

from treegraft.models.errors import Unreadable
from treegraft.models.page import read_page, revealed
from treegraft.models.page.marks import HIDDEN
from treegraft.models.page.tables import ATTRIBUTE, EMPTY, TEXT


def contents(page, slots):
    return [page.source[slot["start"] : slot["end"]] for slot in slots]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>  one\n\t two </p>", "one two"),
        ("<p>un<b>break</b>able <i> word</i></p>", "unbreakable word"),
        ("<b>a</b> <b>b</b>", "a b"),
        ("<h1>a</h1>b<div><div> c </div></div><br><br>d", "a\nb\nc\nd"),
        ("a<br>b<wbr>c<img src=x>d", "a\nbcd"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a\nb\nc"),
        ("a&nbsp;&nbsp;b &lt;&amp;amp;&gt; &quot;&eacute;&#x1D11E;", 'a b <&amp;> "é𝄞'),
        ("a<!-- <p>no</p> -->b<?php no ?>c", "abc"),
        ("a<script>no</script><style>no</style><template>no</template><svg><text>no</text></svg>b", "ab"),
        ("<title>a</title><p>b</p></html>c", "a\nb\nc"),
        ("<pre>\nif a:\r\n\t<b>b</b>  <i>c</i></pre>", "if a:\n\tb  c"),
        ("<xmp><b>a</b>  &amp;</xmp><textarea><i>  b</textarea>", "<b>a</b>  &amp;\n<i>  b"),
        ("<div>" * 1000 + "deep", "deep"),
        ("no markup", "no markup"),
    ],
    ids=lambda value: value[:30],
)
def test_text_is_as_a_browser_shows_it(html, text):
    assert read_page(html).text == text


def test_leaves_are_the_text_nodes_that_are_not_blank():
    page = read_page("<p> Price: <b>5 €</b> </p><pre>  a\n b\n</pre>")
    assert contents(page, page.leaves) == ["Price:", "5 €", "a\n b"]


def test_attributes_and_empty_elements_are_slots_in_page_order():
    page = read_page(
        """<head></head><a HREF=" /x?a=1&amp;b=2 " hidden title='"A" <b>'>link</a><img alt=cat>"""
    )
    assert list(zip(page.slots["kind"], contents(page, page.slots), strict=True)) == [
        (EMPTY, ""),
        *((ATTRIBUTE, "/x?a=1&b=2"), (ATTRIBUTE, '"A" <b>'), (TEXT, "link")),
        *((ATTRIBUTE, "cat"), (EMPTY, "")),
    ]


@pytest.mark.parametrize(
    ("head", "url", "base_url"),
    [
        ("", None, None),
        ("", "https://a.example/x/y", "https://a.example/x/y"),
        ('<base href="../z/">', "https://a.example/x/y", "https://a.example/z/"),
        ('<base target=_top><base href="https://b.example/"><base href="/no">', None, "https://b.example/"),
        ('<base href="http://[">', "https://a.example/", "https://a.example/"),
    ],
)
def test_base_url(head, url, base_url):
    assert read_page(f'{head}<a href="/other">x</a>', url).base_url == base_url


def test_characters_that_xml_forbids_are_dropped():
    page = read_page(f"<p>{'filler ' * 30}</p><p title='a\1&#2;b'>c\0\x08&#x1b;\ufffe\uffffd\x0ce \ud800</p>")
    assert contents(page, page.slots)[-2:] == ["ab", "cd e ?"]


@pytest.mark.parametrize(
    ("data", "content_type"),
    [
        ("<p>“café”".encode(), None),
        ("<p>“café”".encode("utf-8-sig"), "text/html; charset=iso-8859-1"),
        ("<p>“café”".encode("utf-16"), None),
        ("<p>“café”".encode("cp1252"), "text/html; charset=iso-8859-1"),
        ("<META CHARSET=latin1><p>“café”".encode("cp1252"), None),
        ("<meta charset=latin1><p>“café”".encode(), "text/html; charset=UTF-8"),
        ("<meta charset=utf-16><p>“café”".encode(), None),
        ("<p>“café”".encode("cp1252"), None),
    ],
)
def test_encodings(data, content_type):
    assert read_page(data, content_type=content_type).text == "“café”"


def test_real_pages_in_many_encodings(corpus):
    folder = corpus("encodings")
    rows = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    misread = [
        row["note"].partition(":")[0]
        for row in rows
        if row["phrase"]
        not in revealed(
            read_page((folder / row["file"]).read_bytes(), None, row["content_type"]), HIDDEN
        ).text
    ]
    assert (len(rows), misread) == (13, ["wrong meta"])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (bytes(100), "binary"),
        (bytes(range(256)) * 9, "binary"),
    ],
    ids=range(4),
)
def test_empty_and_binary_files_are_unreadable(data, reason):
    with pytest.raises(Unreadable, match=reason):
        read_page(data)


def test_a_page_without_text_has_no_leaves():
    page = read_page("<!-- only a comment -->")
    assert (page.text, len(page.leaves)) == ("", 0)


def test_a_page_that_declares_no_encoding_is_read_in_that_of_its_domain():
    assert read_page("<p>ş".encode("cp1254"), "http://shop.tr/").text == "ş"


def test_broken_utf8_is_replaced_wherever_it_stands():
    rng = random.Random(0)
    pieces = [b"a", b"a" * 8, b"a" * 16, "é".encode(), "€".encode(), b"\xc3", b"\xa9", b"\xe2\x82"]
    for _ in range(2000):
        text = b"".join(rng.choices(pieces, [4, 4, 2, 2, 2, 1, 1, 1], k=rng.randint(1, 6)))
        assert read_page(text, content_type="text/html; charset=utf-8").text == text.decode(errors="replace")
