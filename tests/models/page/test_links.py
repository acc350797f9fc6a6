import pytest

from treegraft.models.page import read_page
from treegraft.models.page.links import resolve_link

WAYBACK = "https://web.archive.org/web/2020/http://shop.example/plants/"


@pytest.mark.parametrize(
    ("base", "link", "resolved"),
    [
        (WAYBACK, "sage.html", f"{WAYBACK}sage.html"),
        ("/web/2020/http://shop.example/", "sage.html", "/web/2020/http://shop.example/sage.html"),
        ("http://a.example/x/y", "\\z\n", "http://a.example/z"),
        ("http://a.example/x/y", "%2e%2e/wild thyme", "http://a.example/wild%20thyme"),
        ("http://a.example/x?q=1#top", "?", "http://a.example/x?"),
        ("https://a.example/", "//B.example:443", "https://b.example/"),
        ("http://a.example/", "mailto:me@a.example", "mailto:me@a.example"),
        ("http://a.example/", "http://[", None),
        ("x/", "y", "x/y"),
        (None, "../wild thyme", "../wild thyme"),
    ],
)
def test_a_link_leads_where_a_browser_would_go(base, link, resolved):
    assert resolve_link(link, base) == resolved


def test_a_base_is_resolved_by_the_same_rule():
    assert read_page('<base href="herbs/">a', WAYBACK).base_url == f"{WAYBACK}herbs/"
