"""Unwrapping an element gives the leaves that the page would have without its tags."""

import random
import re

import numpy as np
import pytest

from treegraft.models.hashing import name_hash
from treegraft.models.page import read_page
from treegraft.models.page.unwrapping import unwrapped

PARTS = [
    "one",
    " two ",
    "<b>three</b>",
    '<b title="t"> four <b>five</b></b>',
    "<b></b>",
    "<br>",
    "<i>six</i>",
    "<p>",
]


def outline(page):
    """Each leaf's text and gap, and the tag and range of leaves of its node."""
    nodes = page.nodes[page.leaves["node"]][["tag", "first_leaf", "end_leaf"]].tolist()
    leaves = page.leaves[["start", "end", "gap", "leaf"]].tolist()
    return [
        (page.source[start:end], *rest, node) for (start, end, *rest), node in zip(leaves, nodes, strict=True)
    ]


@pytest.mark.parametrize("seed", range(50))
def test_it_equals_a_page_without_the_tags(seed):
    html = "<p>start" + "".join(random.Random(seed).choices(PARTS, k=12))
    page = read_page(html)
    holders = np.arange(len(page.nodes))
    for number in np.flatnonzero(page.nodes["tag"] == name_hash("b")):
        holders[number] = holders[page.nodes["parent"][number]]
    assert outline(unwrapped(page, holders)) == outline(read_page(re.sub(r"</?b\b[^>]*>", "", html)))
