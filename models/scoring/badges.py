"""What sets apart the items that the examples skip from those like them that they keep: a *badge*.

It is an element, a wording or an attribute anywhere in the item, such as "Sponsored", or the heading above
it. The prior is told of it for every arc in the item, so that a record is skipped whole.
"""

import numpy as np

from treegraft.models.hashing import mix, mix3
from treegraft.models.kernel import Array, kernel, tight
from treegraft.models.maxent.weights import find
from treegraft.models.scoring.context import Context
from treegraft.models.scoring.relations import selector

BADGE = 8
MARKUP, HEADING, WORDING = 1, 2, 4
"""What a badge can be, as bits."""
MAX_LEAVES = 60
"""A larger item is a section of the page, not a record."""


@kernel
def item_parts(context: Context) -> list[tuple[int, int, int]]:
    """For each part of each item: the item, its key as a badge, and what it is."""
    parts = [(0, 0, 0)][:0]
    for number in range(len(context.nodes)):
        item = context.kin[number].item
        if item == number > 0:
            heading = context.leaves[context.leaves[context.nodes[number].first_leaf].heading]
            parts.append((number, mix3(BADGE, selector(context.nodes[number]), heading.wording) | 1, HEADING))
        while _is_small(context, item):
            markup, wording = _keys(context, item, number)
            parts.append((item + 0, markup, MARKUP))
            if wording:
                parts.append((item + 0, wording, WORDING))
            item = context.kin[context.nodes[item].parent].item
    return parts


@kernel
def in_badged_item(context: Context, table: Array) -> Array:
    """For each node, the kinds of badge that the items around it have."""
    badged = np.zeros(len(context.nodes), np.int64)
    for item, key, kind in item_parts(context):
        badged[item] |= kind * (find(table, key) >= 0)
    for number, node in enumerate(context.nodes):
        badged[number] |= badged[node.parent]
    return badged


@tight
def _is_small(context: Context, item: int) -> bool:
    return bool(item and context.nodes[item].end_leaf - context.nodes[item].first_leaf <= MAX_LEAVES)


@tight
def _keys(context: Context, item: int, number: int) -> tuple[int, int]:
    node, kind = context.nodes[number], selector(context.nodes[item])
    leaf, markup = context.leaves[node.first_leaf], mix3(BADGE, kind, selector(node))
    has_text = node.first_leaf < node.end_leaf and leaf.node == number
    return mix(markup, node.style) | 1, (mix(markup, leaf.wording) | 1) * has_text
