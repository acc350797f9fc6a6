"""Pages made from a task's own: some that no longer suit its schema, and one that still does."""

import random
import re
import zlib

from lxml import etree
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

SENTENCES = [
    "We have been in business for many years, and we take pride in what we do.",
    "Our team works hard to answer every question within a few days.",
    "Please read these terms with care before you go any further.",
    "The weather was mild that spring, and the whole town came out to watch.",
    "Nothing on this page should be taken as advice of any kind.",
    "If you would like to know more, write to us and we will be glad to help.",
]
ERROR = "<h2>Page not found</h2><p>Sorry, something went wrong. Please try again later.</p>"


def with_prose(html: bytes, xml: bytes) -> bytes:
    """The site's frame around a heading and paragraphs."""
    chance = random.Random(zlib.crc32(xml))
    paragraphs = "".join(f"<p>{' '.join(chance.sample(SENTENCES, 3))}</p>" for _ in range(6))
    return _with_content(html, xml, f"<h2>About us</h2>{paragraphs}")


def with_error(html: bytes, xml: bytes) -> bytes:
    """The site's frame around an error message."""
    return _with_content(html, xml, ERROR)


def with_prose_in_place(html: bytes, xml: bytes) -> bytes:
    """All of the markup, with a sentence wherever a value stood."""
    tree, chance = _parsed(html), random.Random(zlib.crc32(xml))
    for leaf in _value_leaves(tree, xml):
        leaf.replace_with(chance.choice(SENTENCES))
    return _saved(tree)


def with_new_classes(html: bytes, xml: bytes) -> bytes:
    """The same page after a build tool has renamed every class."""
    tree = _parsed(html)
    for node in tree.css("[class]"):
        names = (node.attributes["class"] or "").split()
        node.attrs["class"] = " ".join(_scrambled(name) for name in names)
    return _saved(tree)


def _with_content(html: bytes, xml: bytes, content: str) -> bytes:
    """Remove the blocks that hold values, and put the new content in the element that held them all."""
    tree = _parsed(html)
    paths = [_ancestors(leaf) for leaf in _value_leaves(tree, xml)]
    paths = [path for path in paths if len(path) > 3 and path[2].tag == "body"]
    depth = 3
    while (
        all(len(path) > depth + 1 and path[depth].mem_id == paths[0][depth].mem_id for path in paths)
        and paths
    ):
        depth += 1
    while paths and paths[0][depth - 1].tag in ("table", "tbody", "tr", "ul", "ol", "dl"):
        depth -= 1
    holders = list({path[depth].mem_id: path[depth] for path in paths}.values())
    if holders:
        holders[0].insert_before(LexborHTMLParser(f"<div>{content}</div>").css_first("div"))
    for holder in holders:
        holder.decompose()
    return _saved(tree)


def _value_leaves(tree, xml):
    root = etree.fromstring(xml)
    values = {text for each in root.itertext() if (text := _squeezed(each))}
    joined, long_values = "\n".join(values), [value for value in values if len(value) > 3]
    leaves = []
    for node in tree.root.traverse(include_text=True):
        text = _squeezed(node.text_content or "") if node.tag == "-text" else ""
        if text and node.parent.tag not in ("script", "style"):
            is_part = len(text) > 3 and text in joined
            if text in values or is_part or any(value in text for value in long_values):
                leaves.append(node)
    return leaves


def _ancestors(node):
    path = []
    while node is not None:
        path.append(node)
        node = node.parent
    return path[::-1]


def _scrambled(name):
    return "".join(chr(ord("a") + int(digit)) for digit in str(zlib.crc32(name.encode())))


def _squeezed(text):
    return re.sub(r"[\s,]", "", text)


def _parsed(html):
    return LexborHTMLParser(html_to_unicode(None, html)[1])


def _saved(tree):
    return tree.html.encode("utf-8-sig")
