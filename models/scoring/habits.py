"""Keys for what a field's values always do in the examples: where they are cut, and under which caption.

A classifier gives no weight to a feature that it has never seen, so it cannot tell that a value has never
ended at an apostrophe, or stood under "Fax". A `Template` holds these keys, and `decoder.habits` uses them.
"""

import numpy as np

from treegraft.models.hashing import mix, mix3
from treegraft.models.kernel import Array, Record, kernel, tight
from treegraft.models.maxent.weights import find
from treegraft.models.page import marks
from treegraft.models.scoring.captions import caption_of
from treegraft.models.scoring.context import Context
from treegraft.models.scoring.observations import INSIDE, is_cut_after
from treegraft.models.scoring.tokens import coarse

BEFORE, AFTER, FIRST, LAST, STRUCK, CAPTIONED, CAPTION, TELLING, MARKUP = range(10, 19)
"""The token outside a cut, and that inside an edge; struck-out text; a field that has a fixed caption, that
caption, and classes that make a caption needless; the tags around a value.
"""
ANY = -1
"""In place of a terminal."""


@tight
def habit_key(topic: int, terminal: int, detail: int) -> int:
    return mix3(topic, terminal, detail) | 1


@tight
def has_habit(table: Array, topic: int, terminal: int, detail: int) -> bool:
    return find(table, habit_key(topic, terminal, detail)) >= 0


@tight
def beside_cut(tokens: Array, at: int) -> tuple[int, int]:
    """What stands before a value that begins at a token, and what stands after one that ends before it."""
    return mix(coarse(tokens[at - 1]), tokens[at].spaced), mix(coarse(tokens[at]), tokens[at].spaced)


@tight
def is_struck(nodes: Array, number: int) -> bool:
    return bool(nodes[number].marks & marks.STRUCK)


@tight
def classes_around(nodes: Array, piece: Record) -> int:
    """Those of an observation's node and of its block, or 0."""
    node = nodes[piece.node]
    return mix(node.classes, nodes[node.block].classes) if node.classes or nodes[node.block].classes else 0


@tight
def markup_around(nodes: Array, number: int) -> int:
    """A node's tag, all headings alike, and its parent's."""
    node, parent = nodes[number], nodes[nodes[number].parent]
    if node.heading and not parent.heading:
        return 0
    return mix(node.tag, 0 if parent.heading else parent.tag)


@kernel
def markup_keys(nodes: Array, observations: Array, values: Array) -> list[int]:
    """Where each value begins, and the block that it opens, if it does."""
    keys = [0][:0]
    for row in values:
        piece = observations[row[0]]
        block = nodes[piece.node].block
        for number in (piece.node, block if nodes[block].first_leaf == piece.leaf else piece.node):
            markup = markup_around(nodes, number)
            keys.extend((habit_key(MARKUP, row[2], markup), habit_key(MARKUP, ANY, markup)))
    return keys


@kernel
def edge_keys(context: Context, observations: Array, values: Array) -> Array:
    """`values` has rows of first observation, last observation and terminal."""
    keys, tokens = [0][:0], context.tokens
    for number in range(len(values)):
        first, last, terminal = observations[values[number, 0]], values[number, 1], values[number, 2]
        end = observations[last].end_token
        if first.first_token < end:
            keys.append(habit_key(FIRST, terminal, coarse(tokens[first.first_token])))
            keys.append(habit_key(LAST, terminal, coarse(tokens[end - 1])))
        if first.gap == INSIDE:
            before = beside_cut(tokens, first.first_token)[0]
            keys.extend((habit_key(BEFORE, terminal, before), habit_key(BEFORE, ANY, before)))
        if is_cut_after(observations, last):
            after = beside_cut(tokens, end)[1]
            keys.extend((habit_key(AFTER, terminal, after), habit_key(AFTER, ANY, after)))
        if is_struck(context.nodes, first.node):
            keys.append(habit_key(STRUCK, terminal, 0))
    return np.array(keys)


@kernel
def captions_and_classes(context: Context, observations: Array, bounds: Array) -> Array:
    pairs = np.empty((len(observations), 2), np.int64)
    for number, piece in enumerate(observations):
        pairs[number, 0] = caption_of(context, piece, bounds[piece.slot])
        pairs[number, 1] = classes_around(context.nodes, piece)
    return pairs
