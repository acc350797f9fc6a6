import pytest

from treegraft.models.page import read_page

BODY = '<body><p>a</p>{}<p>b&nbsp;c</p><script src="z.js"></script></body></html>'
NAMESPACED = '<html xmlns="http://www.w3.org/1999/xhtml">'
CLAIMS = {
    "its type": ("<html><br>", "application/xhtml+xml; charset=utf-8"),
    "a declaration": ('<?xml version="1.0"?>\n<html><br>', None),
    "well-formed, with the namespace": (NAMESPACED, "text/html"),
}


def tree(page):
    return page.source, page.nodes[["tag", "parent"]].tolist()


@pytest.mark.parametrize(("opening", "content_type"), CLAIMS.values(), ids=CLAIMS)
@pytest.mark.parametrize(
    ("xhtml", "html"),
    [
        *((f'<{tag} id="/>" />', f'<{tag} id="/>"></{tag}>') for tag in ("script", "iframe", "textarea")),
        *((f"<{tag}/>", f"<{tag}></{tag}>") for tag in ("style", "title", "template", "div", "a", "del")),
        ("<div/>" * 3000, "<div></div>" * 3000),
        ("<div/>x<br/>y", "<div></div>x<br>y"),
        ("<p><![CDATA[1 <b> &amp; ]]>2</p>", "<p>1 &lt;b> &amp;amp; 2</p>"),
        ("<textarea><![CDATA[<i>]]></textarea>", "<textarea>&lt;i></textarea>"),
        ("<i/><script>//<![CDATA[\n'<script/>'//]]></script><!-- <![CDATA[ -->", "<i></i>"),
    ],
    ids=lambda value: value[:24],
)
def test_xhtml_reads_as_its_spelling_in_html(xhtml, html, opening, content_type):
    found, expected = (read_page(opening + BODY.format(each), None, content_type) for each in (xhtml, html))
    assert tree(found) == tree(expected) and found.text.endswith("b c")


def test_html_that_only_names_the_namespace_is_read_as_html():
    found, expected = (read_page(f"{NAMESPACED}<br></p><p>a{each}b") for each in ("<b/>", "<b>"))
    assert tree(found) == tree(expected)


def test_a_self_closed_script_never_swallows_the_rest_of_a_page():
    assert read_page('<p>a<script src="a.js"/><p>b').text == "a\nb"
