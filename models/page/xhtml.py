"""Spell XHTML as HTML, whose parser takes `<script/>` for a start tag and CDATA for a comment."""

import re
from xml.parsers import expat

from treegraft.models.page import tags
from treegraft.models.page.splitting import TOKEN

XHTML_TYPE = "application/xhtml+xml"

_DECLARATION = re.compile(rb"\s*<\?xml\s")
_NAMESPACE = b"http://www.w3.org/1999/xhtml"


def is_xhtml(data: bytes, content_type: str | None) -> bool:
    """Much plain HTML names XHTML's namespace, so a page that says no more must also be well-formed."""
    if XHTML_TYPE in (content_type or "").lower() or _DECLARATION.match(data):
        return True
    if _NAMESPACE not in data[:2048]:
        return False
    parser = expat.ParserCreate("utf-8")
    parser.UseForeignDTD(True)  # This allows `&nbsp;`, and reads nothing.
    try:
        parser.Parse(data, False)  # The page may be truncated.
    except expat.ExpatError:
        return False
    return True


def as_html(xhtml: bytes) -> bytes:
    return TOKEN.sub(_respelt, xhtml)


def _respelt(token: re.Match[bytes]) -> bytes:
    if token["cdata"] is not None:
        return token["cdata"].replace(b"&", b"&amp;").replace(b"<", b"&lt;")
    name = token["name"]
    if name and not token["closing"] and token[0].endswith(b"/>") and name.lower() not in tags.VOID_NAMES:
        return b"%b></%b>" % (token[0][:-2], name)
    return token[0]
