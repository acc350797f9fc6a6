"""A collection's pages become one valid document, in the order of their navigation."""

import pytest
from lxml import etree

from tests.models.schema.schemas import load_file
from treegraft.models.assembly.book import assemble
from treegraft.models.assembly.parts import part_of
from treegraft.models.crawled import Page
from treegraft.models.errors import UserError
from treegraft.models.training.backend import InMemory
from treegraft.models.training.examples import Task
from treegraft.models.training.trainer import train

TREE = {"index": ["zinc", "alder"], "zinc": ["z/mine"], "z/mine": [], "alder": []}
BODIES = {
    "index": "<p>Welcome.</p>",
    "zinc": '<p>See <a href="alder.html#use">its use</a> and <a href="gone.html">a lost page</a>.</p>',
    "z/mine": '<p>Back to <a href="../zinc.html">zinc</a>.</p>'
    '<h2 id="use">Use</h2><p><a href="#use">Here</a></p>',
    "alder": '<p>A <a href="https://example.org/">tree</a>.</p><h2 id="use">Use</h2><p>Timber.</p>',
}


def contents(name):
    items = "".join(f'<li><a href="/book/{each}.html">{each}</a>{contents(each)}</li>' for each in TREE[name])
    return items and f"<ul>{items}</ul>"


def by_links(name):
    ups, order = [parent for parent in TREE if name in TREE[parent]], list(TREE)
    links = [("up", each) for each in ups] + [("next", each) for each in order[order.index(name) + 1 :][:1]]
    return "".join(f'<link rel="{relation}" href="/book/{each}.html">' for relation, each in links)


def by_sidebar(name):
    return f"<nav>{contents('index')}</nav>"


def book_of(annotator, navigation, root=None):
    pages = [
        Page.of(f"/book/{name}.html", f"{navigation(name)}<main><h1>{name}</h1>{body}</main>".encode())
        for name, body in sorted(BODIES.items())
    ]
    return assemble(
        annotator, [part_of(annotator, 0.5, each) for each in [*pages, Page.of("/book/no.html", b"")]], root
    )


def without_examples(schema):
    return train(Task(schema), InMemory([])).model.annotator


@pytest.fixture(scope="module")
def annotator(docbook):
    return without_examples(load_file(docbook))


@pytest.mark.parametrize("navigation", [by_links, by_sidebar])
def test_pages_are_nested_and_linked(annotator, docbook, navigation):
    book = book_of(annotator, navigation)
    root = etree.fromstring(book.main)
    etree.DTD(str(docbook)).assertValid(root)
    titles = {title.text: title.getparent() for title in root.iter("title")}
    assert [name for name in titles if name in TREE] == list(TREE) and root.tag == "book"
    assert titles["z/mine"].getparent() is titles["zinc"] and titles["alder"].getparent() is root
    targets = {link.text: root.xpath("//*[@id=$id]", id=link.get("linkend"))[0] for link in root.iter("link")}
    assert targets["zinc"] is titles["zinc"] and targets["its use"].getparent() is titles["alder"]
    assert targets["Here"].getparent() is titles["z/mine"]
    assert root.xpath("//ulink/@url") == ["https://example.org/"] and b" and a lost page." in book.main
    assert [(name, *each) for name, each in book.omissions] == [
        ("/book/no.html", "", "the page is left out: the page is empty"),
        ("/book/zinc.html", "a lost page", "its link to gone.html is broken"),
    ]


def test_the_root_can_be_chosen(annotator):
    assert etree.fromstring(book_of(annotator, by_links, "article").main).tag == "article"
    for root in ("nothing", "emphasis"):
        with pytest.raises(UserError, match=f"<{root}>"):
            book_of(annotator, by_links, root)


def test_dita_gets_a_map_beside_its_topics(corpus):
    path = corpus("documents") / "doc-dita/dita-dtd/technicalContent/dtd/ditabase.dtd"
    book = book_of(without_examples(load_file(path)), by_sidebar)
    top = etree.fromstring(book.main)
    assert top.xpath("topicref/topicref/@href") == ["zinc.dita", "alder.dita"]
    assert top.xpath("topicref/topicref/topicref/@href") == ["z/mine.dita"]
    topics = {name: etree.fromstring(data) for name, data in book.topics.items()}
    assert topics["z/mine.dita"].xpath("//xref/@href")[0] == "../zinc.dita"
    (href,) = topics["zinc.dita"].xpath("//xref/@href")
    assert href.startswith("alder.dita#") and href.endswith("use")
