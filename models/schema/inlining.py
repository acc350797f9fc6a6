"""A RELAX NG grammar as one tree. libxml2 would open its other files itself, past the resolver."""

from typing import Any

from treegraft.models.errors import UserError
from treegraft.models.schema.declarations import SchemaFiles
from treegraft.models.schema.resolver import Resolver, join_url, path_of, url_of

RNG = "{http://relaxng.org/ns/structure/1.0}"
REFERENCES = f"{RNG}include", f"{RNG}externalRef"
MAX_INCLUSIONS = 1000


def inlined(files: SchemaFiles) -> Any:
    """The main file's root, with what each `include` and `externalRef` stands for in its place."""
    resolver, n_read = Resolver.of(files), 0

    def read(url: str, above: tuple[str, ...]) -> Any:
        nonlocal n_read
        n_read += 1
        if url in above or n_read > MAX_INCLUSIONS:
            raise UserError(f"{path_of(url)!r} includes itself, or is included too often. Correct the file.")
        root = resolver.parse(resolver.content(url), url, load_dtd=False)
        for reference in list(root.iter(*REFERENCES)):
            other = read(join_url(url, str(reference.attrib.pop("href", ""))), (*above, url))
            other.set("datatypeLibrary", other.get("datatypeLibrary", ""))
            if reference.tag == f"{RNG}include":
                _override(other, reference)
                reference.tag = other.tag = f"{RNG}div"
            else:
                reference.tag = f"{RNG}group"
            reference.insert(0, other)
        return root

    return read(url_of(files.main), ())


def _override(grammar: Any, include: Any) -> None:
    """Remove the definitions that the `include` gives anew."""
    anew = {each.get("name") for each in _definitions(include)}
    for each in _definitions(grammar):
        if each.get("name") in anew:
            each.getparent().remove(each)


def _definitions(node: Any) -> list[Any]:
    own = list(node.iterchildren(f"{RNG}define", f"{RNG}start"))
    return own + [each for part in node.iterchildren(f"{RNG}div") for each in _definitions(part)]
