"""Resolve links by the URL standard that browsers follow."""

from urllib.parse import urljoin

from ada_url import check_url, join_url

_SOME_ORIGIN = "http://origin.invalid"


def resolve_link(text: str, base_url: str | None) -> str | None:
    """The link as a browser would follow it. It stays as it is if the page's address is unknown."""
    if not base_url:
        return text
    try:
        if check_url(base_url):
            return join_url(base_url, text)
        # The rest is for a relative `<base>` on a page without an address.
        if base_url.startswith("/") and not base_url.startswith("//") and not text.startswith("//"):
            return join_url(_SOME_ORIGIN + base_url, text).removeprefix(_SOME_ORIGIN)
        return urljoin(base_url, text)
    except ValueError:
        return None
