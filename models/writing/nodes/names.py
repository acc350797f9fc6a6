"""How an element or an attribute is spelt, given the namespaces that are declared around it."""

from functools import lru_cache
from xml.sax.saxutils import quoteattr

Scope = tuple[tuple[str | None, str], ...]
"""Pairs of prefix and URI, innermost first."""
OUTERMOST: Scope = (("xml", "http://www.w3.org/XML/1998/namespace"), (None, ""))


@lru_cache(1 << 12)
def element_tags(name: str, namespaces: Scope, scope: Scope) -> tuple[str, str, Scope]:
    """The start tag up to its attributes, the end tag, and the scope inside. `name` is lxml's."""
    uri, _, local = name.removeprefix("{").rpartition("}")
    declared = {prefix: own for prefix, own in namespaces if (prefix, own) not in scope}
    if not uri:
        declared.pop(None, None)
    if uri not in _within(declared, scope).values():
        declared[None] = uri
    inner = _within(declared, scope)
    prefix = next(prefix for prefix, own in inner.items() if own == uri)
    spelt = f"{prefix}:{local}" if prefix else local
    return f"<{spelt}{''.join(map(_declaration, declared.items()))}", f"</{spelt}>", tuple(inner.items())


@lru_cache(1 << 12)
def attribute_opening(name: str, number: int, scope: Scope) -> str:
    """All that comes before its value. No other attribute has its `number`, which may make a prefix."""
    uri, _, local = name.removeprefix("{").rpartition("}")
    if not uri:
        return f' {local}="'
    if prefix := next((prefix for prefix, own in scope if prefix and own == uri), None):
        return f' {prefix}:{local}="'
    prefix = f"ns{number}"
    while prefix in dict(scope):
        prefix += "_"
    return f'{_declaration((prefix, uri))} {prefix}:{local}="'


def _within(declared: dict[str | None, str], scope: Scope) -> dict[str | None, str]:
    return declared | {prefix: uri for prefix, uri in scope if prefix not in declared}


def _declaration(pair: tuple[str | None, str]) -> str:
    return f" xmlns{f':{pair[0]}' * bool(pair[0])}={quoteattr(pair[1])}"
