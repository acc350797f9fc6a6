"""The only door through which the XML parser reaches a schema's files.

The parser sees each file at a made-up URL. A file that is reached by relative references lies below
`_RELATIVE`, and one that a schema names by an absolute path lies at that path. So the same bytes
resolve alike on the author's disk and inside a model, and the parser itself opens nothing.
"""

import posixpath
import re
import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote

from lxml import etree

from treegraft.models.errors import UserError
from treegraft.models.schema.declarations import SchemaFiles
from treegraft.models.schema.doctype import BALLAST_BYTES, BALLAST_URL, with_dtd
from treegraft.models.schema.encoding import decode_xml

SCHEME = "treegraft"
XS = "http://www.w3.org/2001/XMLSchema"
PARSING = threading.RLock()
"""Held for every parse. lxml swaps libxml2's one loader of files in and out around each, so a thread that
ends its parse would leave another's to the default loader, which knows no resolver.
"""

_HOST = f"{SCHEME}://schema"
_RELATIVE = "/relative/"
_LOCAL = re.compile(rf"{_HOST}(?=/)|file:(?://(?:localhost)?)?(?=/)")
_XML_NAMESPACE_URL = re.compile(r"https?://www\.w3\.org/[\d/]+/xml\.xsd")
_XML_NAMESPACE_SCHEMA = f"""
<schema xmlns="{XS}" targetNamespace="http://www.w3.org/XML/1998/namespace">
  <attribute name="lang" type="token"/>
  <attribute name="space" type="NCName"/>
  <attribute name="base" type="anyURI"/>
  <attribute name="id" type="ID"/>
  <attributeGroup name="specialAttrs">
    <attribute ref="xml:lang"/><attribute ref="xml:space"/>
    <attribute ref="xml:base"/><attribute ref="xml:id"/>
  </attributeGroup>
</schema>""".encode()


def url_of(path: str) -> str:
    """The made-up URL of a schema's file."""
    return _HOST + quote(posixpath.join(_RELATIVE, path))


def path_of(url: str) -> str:
    """The inverse of `url_of`. Any other URL is returned as it is."""
    local = _LOCAL.match(url)
    return posixpath.normpath(unquote(url[local.end() :])).removeprefix(_RELATIVE) if local else url


def join_url(base: str, reference: str) -> str:
    """The URL that a reference in the file at `base` stands for."""
    if re.match(r"[A-Za-z][\w+.-]+:", reference):
        return reference
    return url_of(posixpath.normpath(posixpath.join(posixpath.dirname(path_of(base)), unquote(reference))))


class Resolver(etree.Resolver):
    """Serves the files that `get` gives by their path, as UTF-8, and nothing else."""

    def __init__(self, get: Callable[[str], bytes]) -> None:
        self._get = get
        self._refusal: UserError | None = None

    @classmethod
    def of(cls, files: SchemaFiles) -> "Resolver":
        """A resolver that knows only these files."""

        def get(path: str) -> bytes:
            if path not in files.contents:
                raise UserError(f"{path!r} is not one of the schema's files. Write its content in place.")
            return files.contents[path]

        return cls(get)

    def content(self, url: str) -> bytes:
        """The file at a URL. The schema of `xml:lang` and its kin is built in, as so many import it."""
        if _XML_NAMESPACE_URL.fullmatch(url):
            return _XML_NAMESPACE_SCHEMA
        if url == BALLAST_URL:
            return b"<!--" + b" " * BALLAST_BYTES + b"-->"
        path = path_of(url)
        return with_dtd(decode_xml(self._get(path), path), None).encode()

    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        """Always answers, because lxml would otherwise open the URL itself."""
        try:
            content = self.content(url or "")
        except UserError as error:
            self._refusal = self._refusal or error
            content = b""
        return self.resolve_string(content or b" ", context, base_url=url)

    def parse(self, document: bytes, url: str, *, load_dtd: bool) -> etree._Element:
        """A document's root, with entities expanded and without comments or processing instructions."""
        parser = etree.XMLParser(
            load_dtd=load_dtd, resolve_entities=True, collect_ids=False, remove_comments=True, remove_pis=True
        )
        parser.resolvers.add(self)
        try:
            with PARSING:
                return etree.fromstring(document, parser, base_url=url)
        finally:
            if refusal := self._refusal or _skipped_file(parser):
                raise refusal


def _skipped_file(parser: Any) -> UserError | None:
    """libxml2 only warns of a reference that is no URI, and goes on without the file."""
    for entry in parser.error_log.filter_types([etree.ErrorTypes.ERR_INVALID_URI]):
        name = entry.message.partition(": ")[2].strip()
        return UserError(f"the reference {name!r} is not a URI. Write it as {quote(name)!r}.")
    return None
