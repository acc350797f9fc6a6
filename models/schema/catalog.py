"""OASIS XML catalogs, which say where the files that a schema names by URL or public identifier lie."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from lxml import etree

from treegraft.models.errors import UserError
from treegraft.models.schema.compiled import malformed
from treegraft.models.schema.encoding import decode_xml
from treegraft.models.schema.resolver import Resolver, join_url, path_of, url_of

_NAMESPACE = "{urn:oasis:names:tc:entity:xmlns:xml:catalog}"
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_EXACT = {"public": "publicId", "system": "systemId", "uri": "name"}
_PREFIXED = {"rewriteSystem": "systemIdStartString", "rewriteURI": "uriStartString"}
_REFERENCE = re.compile(
    r"""(?P<before>PUBLIC\s+(["'])(?P<public>(?:(?!\2).){1,500})\2\s+|SYSTEM\s+|(?:schemaLocation|href)\s*=\s*)"""
    r"""(["'])(?P<system>[^"'<>]*)\4""",
    re.DOTALL,
)


@dataclass
class Catalog:
    """Each entry leads to one of the resolver's URLs."""

    exact: dict[str, str] = field(default_factory=dict)
    prefixed: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def read(path: str, resolver: Resolver) -> "Catalog":
        """With the catalogs that it leads to. As the standard says, those that are missing do not count."""
        catalog, urls = Catalog(), [url_of(path)]
        for url in urls:
            try:
                root = resolver.parse(resolver.content(url), url, load_dtd=False)
            except etree.XMLSyntaxError as error:
                raise malformed(error, path_of(url)) from None
            except UserError:
                if url == urls[0]:
                    raise
                continue
            if root.tag != f"{_NAMESPACE}catalog":
                raise UserError(f"{path_of(url)!r} is not an XML catalog. Check --catalog.")
            for entry in root.iter(f"{_NAMESPACE}*"):
                kind = etree.QName(entry).localname
                if kind in _EXACT:
                    name = " ".join(entry.get(_EXACT[kind], "").split())
                    catalog.exact.setdefault(name, _target(entry, "uri", url))
                elif kind in _PREFIXED:
                    start = entry.get(_PREFIXED[kind], "")
                    catalog.prefixed.setdefault(start, _target(entry, "rewritePrefix", url))
                elif entry.get("catalog") and _target(entry, "catalog", url) not in urls:
                    urls.append(_target(entry, "catalog", url))
        return catalog

    def applied(self, data: bytes, path: str) -> bytes:
        """The file with a path in place of each listed reference, so that a model needs no catalog."""

        def local(found: re.Match[str]) -> str:
            url = self._find(found["system"]) or self.exact.get(" ".join((found["public"] or "").split()))
            if not url or path_of(url) == url:
                return found[0]
            target = posixpath.relpath(posixpath.join("/", path_of(url)), posixpath.join("/", path, ".."))
            return f'{found["before"]}"{quote(target)}"'

        text = decode_xml(data, path)
        changed = _REFERENCE.sub(local, text)
        return data if changed == text else changed.encode()

    def _find(self, name: str) -> str | None:
        start = max((start for start in self.prefixed if name.startswith(start)), key=len, default=None)
        return self.exact.get(name) or (start and self.prefixed[start] + name.removeprefix(start))


def _target(entry: Any, attribute: str, url: str) -> str:
    bases = [each.get(_BASE) for each in (*reversed(list(entry.iterancestors())), entry)]
    for reference in filter(None, [*bases, entry.get(attribute)]):
        url = join_url(url + "file" * url.endswith("/"), reference)
        url += "/" * (reference.endswith("/") and not url.endswith("/"))
    return url
