"""Random markup, against a plain walk of the parser's tree."""

import random
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from treegraft.models.page import read_page
from treegraft.models.page.tables import ATTRIBUTE

BLOCKS = ["body", "caption", "div", "h1", "head", "hr", "html", "li", "option", "p", "pre", "select"]
BLOCKS += ["table", "tbody", "td", "textarea", "title", "tr", "ul"]
HIDDEN = ["iframe", "noembed", "noframes", "script", "style", "svg", "template"]
OTHERS = ["a", "b", "br", "col", "font", "frameset", "i", "img", "input", "link", "math", "mi", "noscript"]
OTHERS += ["source", "span", "x-y"]
ATTRIBUTES = [
    "",
    "",
    "",
    " a",
    " a=1",
    ' b=" x > y "',
    " c='\"&lt;'",
    ' d="&amp;&nbsp;é"',
    " =e",
    ' f"g<=h',
    "/",
]
TEXTS = [
    *(
        "one",
        "two",
        " ",
        "\n",
        " three ",
        "é𝄞",
        "&amp;",
        "&lt;b&gt;",
        "&nbsp;",
        "&",
        "<",
        ">",
        '"',
        "=",
        "-->",
    ),
    *(
        "<!-- c -->",
        "<!---->",
        "<!-->",
        "<!-- > -- ->-->",
        "<?x y?>",
        "<?x>",
        "<!x>",
        "<![CDATA[<z>]]>",
        "</ >",
    ),
]


def markup(rng):
    parts = ["<!doctype html>" * rng.randint(0, 1), rng.choice(["<p>", "<head>"])]
    for _ in range(rng.randint(1, 30)):
        tag = rng.choice(rng.choices([BLOCKS, OTHERS, HIDDEN], [6, 6, 1])[0])
        start = f"<{tag}{''.join(rng.choices(ATTRIBUTES, k=2))}>"
        if tag in (*HIDDEN, "textarea", "title"):
            start = start.rstrip("/>") + ">"  # This would make the page XHTML.
        parts.append(rng.choices([start, f"</{tag}>", rng.choice(TEXTS)], [3, 2, 5])[0])
    return "".join(parts)


def walk(node, in_pre=False):
    """("text" or "pre" or "attribute" or "break", content) in page order."""
    if node.tag == "-text":
        yield "pre" if in_pre else "text", node.text_content.replace("\xa0", " ")
    elif node.is_element_node and node.tag not in HIDDEN:
        yield from (("attribute", value.strip()) for value in node.attributes.values() if value)
        breaks = [("break", "")] * (node.tag in (*BLOCKS, "br"))
        yield from breaks
        child = node.child
        while child is not None:
            yield from walk(child, in_pre or node.tag in ("pre", "textarea"))
            child = child.next
        yield from breaks


def shown(events):
    """Joins the text, with \\1 for a space and \\2 for a line break that may collapse."""
    forms = {"pre": str, "text": lambda text: re.sub(r"\s", "\1", text), "break": lambda _: "\2"}
    text = "".join(forms[kind](content) for kind, content in events if kind in forms).strip("\1\2")
    return re.sub("[\1\2]+", lambda gap: "\n" if "\2" in gap[0] else " ", text)


@pytest.mark.parametrize("seed", range(10))
def test_text_and_attributes_equal_those_of_the_tree(seed):
    rng = random.Random(seed)
    for html in (markup(rng) for _ in range(500)):
        page, events = read_page(html), list(walk(LexborHTMLParser(html).root))
        attributes = page.slots[page.slots["kind"] == ATTRIBUTE]
        assert page.text == shown(events), html
        assert [page.source[each["start"] : each["end"]] for each in attributes] == [
            content for kind, content in events if kind == "attribute"
        ], html
        leaves = [page.text[each["start"] : each["end"]] for each in page.leaves]
        assert all(leaf and leaf == leaf.strip() for leaf in leaves), html
        assert "".join("".join(leaves).split()) == "".join(page.text.split()), html
