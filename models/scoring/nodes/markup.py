"""What the attributes of a page's nodes say: their classes, their IDs and where they link to."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

import numpy as np

from treegraft.models.hashing import name_hash
from treegraft.models.kernel import Array, kernel
from treegraft.models.page import Page, tags
from treegraft.models.page.tables import ATTRIBUTE
from treegraft.models.scoring.nodes.keys import key, text_key

NO_LINK, IN_PAGE, RELATIVE, ABSOLUTE = range(4)
N_WORDS = 4
MARK = np.dtype([(name, "i8") for name in ("tag", "kind", "link", "has_class")])
A, HEADING, NAME = map(name_hash, ("a", "h", "name"))
LINK_TAGS = np.array([name_hash(tag) for tag in ("anchor", "a#", "a", "a")])
"""By kind of link, the tag that an `a` goes by."""
_EPUB_TYPE, _DATA_TYPE = name_hash("epub:type"), name_hash("data-type")
_NAMING = frozenset((tags.CLASS, tags.ROLE, _EPUB_TYPE, _DATA_TYPE))
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
_NOT_LETTER = re.compile(r"[\W_]+")
NOTICES = ("attention", "caution", "danger", "hint", "important", "note", "tip", "warning")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Markup:
    """`marks` has a MARK for each node. Its *kind* is its tag, its classes and its kind of link.

    `words` are the names in its class and role, last first, and `word_keys` the hashes of the first few.
    `targets` has the node of each ID, and `leads_to` that of each link within the page.
    """

    marks: Array
    word_keys: Array
    words: dict[int, tuple[str, ...]]
    attributes: dict[int, dict[int, str]]
    targets: dict[str, int]
    leads_to: dict[int, int]


def read_markup(page: Page) -> Markup:
    slots, source = page.slots.compress(page.slots["kind"] == ATTRIBUTE), page.source
    attributes = defaultdict[int, dict[int, str]](dict)
    for name, _, node, start, end, _, _ in slots.tolist():
        attributes[node][name] = source[start:end]
    words, keys, hrefs, targets = {}, [], {}, dict[str, int]()
    is_anchor = (page.nodes["tag"] == A).tolist()
    for node, own in attributes.items():
        if not _NAMING.isdisjoint(own):
            role = own.get(tags.ROLE) or own.get(_EPUB_TYPE) or own.get(_DATA_TYPE, "")
            words[node], own_keys = _classes(own.get(tags.CLASS, ""), role)
            keys.append(own_keys)
        if tags.ID in own:
            targets.setdefault(own[tags.ID], node)
        if is_anchor[node]:
            if NAME in own:
                targets.setdefault(own[NAME], node)
            if tags.HREF in own:
                hrefs[node] = own[tags.HREF]
    classes, links = np.zeros((len(is_anchor), 1 + N_WORDS), np.int64), np.zeros(len(is_anchor), np.int64)
    classes[list(words)] = np.frombuffer(b"".join(keys), np.int64).reshape(-1, 1 + N_WORDS)
    leads_to = _within_page(hrefs, targets)
    links[list(hrefs)] = [IN_PAGE if node in leads_to else reach_of(href) for node, href in hrefs.items()]
    marks = _marks(page.nodes, classes, links)
    return Markup(marks, classes[:, 1:].copy(), words, dict(attributes), targets, leads_to)


@kernel
def _marks(nodes: Array, classes: Array, links: Array) -> Array:
    marks: Array = np.empty(len(nodes), MARK)
    for at, mark in enumerate(marks):
        node = nodes[at]
        mark.tag = LINK_TAGS[links[at]] if node.tag == A else node.tag
        mark.tag = HEADING if node.heading > nodes[node.parent].heading else mark.tag
        mark.kind = key(0, (mark.tag, classes[at, 0], links[at]))
        mark.link, mark.has_class = links[at], classes[at, 1] != 0
    return marks


def reach_of(href: str) -> int:
    return ABSOLUTE if _SCHEME.match(href) else RELATIVE


def plain_name(name: str) -> str:
    """A class's or an element's name as the two are compared."""
    return _NOT_LETTER.sub("", name).lower()


@lru_cache(1 << 14)
def _classes(classes: str, role: str) -> tuple[tuple[str, ...], bytes]:
    """A class such as `alert-warning` also counts as the notice that it names."""
    names = f"{role} {classes}".split()
    names += [part for name in names for part in _PART.findall(name) if part.lower() in NOTICES]
    words = tuple(dict.fromkeys(filter(None, map(plain_name, reversed(names)))))
    whole = _DIGITS.sub("", " ".join(sorted(words)))
    keys = text_key(whole), *map(text_key, words[:N_WORDS]), *[0] * (N_WORDS - len(words))
    return words, np.array(keys, np.int64).tobytes()


def _within_page(hrefs: dict[int, str], targets: dict[str, int]) -> dict[int, int]:
    """Some generators name the page itself before the `#`. All links that name it then lead to its IDs."""
    parts = {node: href.partition("#") for node, href in hrefs.items() if "#" in href}
    bare = {fragment for path, _, fragment in parts.values() if not path}
    others = {
        path
        for path, _, fragment in parts.values()
        if path and fragment and (unquote(fragment) not in targets or reach_of(path) == ABSOLUTE)
    }
    return {
        node: targets[unquote(fragment)]
        for node, (path, _, fragment) in parts.items()
        if unquote(fragment) in targets and not (path and (path in others or fragment in bare))
    }
