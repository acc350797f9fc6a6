"""Keep content of a kind that no example showed, such as a manual's first table."""

import numpy as np

from treegraft.models.features.relations import meeting
from treegraft.models.kernel import Array, kernel
from treegraft.models.page.tables import TEXT

LIKELY = 2.0


@kernel
def keep_novel(odds: Array, observations: Array, nodes: Array, terminal: int, skipped_paths: Array) -> None:
    """Make `terminal` likely for each block of the content with no likely label and no reason to be skipped.

    The content is the node that holds all likely text. The only reason is that examples skip its like.
    """
    is_likely, first, last = np.zeros(len(nodes), np.bool_), -1, -1
    for number, piece in enumerate(observations):
        if piece.kind == TEXT and odds[number].max() > 0:
            is_likely[nodes[piece.node].block] = True
            if odds[number].max() > LIKELY:
                first, last = piece.node if first < 0 else first, piece.node
    if first < 0:
        return
    content = nodes[meeting(nodes, first, last)[0]]
    for number, piece in enumerate(observations):
        block = nodes[piece.node].block
        if (
            piece.kind == TEXT
            and content.first_leaf <= piece.leaf < content.end_leaf
            and not is_likely[block]
        ):
            at = np.searchsorted(skipped_paths, nodes[block].path)
            if at == len(skipped_paths) or skipped_paths[at] != nodes[block].path:
                odds[number, terminal] = LIKELY
