"""Charge arcs for breaking the habits of `features.habits`."""

import numpy as np

from treegraft.models.kernel import Array, Record, kernel, tight
from treegraft.models.page.tables import BLOCK_BREAK
from treegraft.models.scoring.captions import caption_of
from treegraft.models.scoring.context import Context
from treegraft.models.scoring.habits import (
    AFTER,
    ANY,
    BEFORE,
    CAPTION,
    CAPTIONED,
    FIRST,
    LAST,
    MARKUP,
    STRUCK,
    TELLING,
    beside_cut,
    classes_around,
    has_habit,
    is_struck,
    markup_around,
)
from treegraft.models.scoring.observations import INSIDE
from treegraft.models.scoring.tokens import coarse, is_sign

STRANGE_CUT, STRANGE_SIGN, STRUCK_OUT = 6.0, 3.0, 8.0
OTHER_CAPTION, OWN_CAPTION, STRAY = 12.0, 3.0, 5.0

CHARGE = np.dtype([("begins", "f4"), ("ends", "f4"), ("enters", "f4"), ("is_whole", "?")], align=True)
"""What it costs a value to begin with an observation, end with it or run on into it.

`is_whole` says that no value was ever cut at a gap like that before it.
"""


@kernel
def habit_charges(context: Context, observations: Array, bounds: Array, odds: Array, table: Array) -> Array:
    """A CHARGE for each observation and terminal. `table` is a `Template`'s."""
    charges, n_terminals = np.zeros(odds.shape, CHARGE), odds.shape[1]
    captioned = np.array([each for each in range(n_terminals) if has_habit(table, CAPTIONED, each, 0)])
    _charge(context, observations, bounds, table, captioned, charges)
    _charge_strays(context.nodes, observations, odds, table, np.zeros(n_terminals, np.bool_), charges)
    return charges


@tight
def _charge_strays(
    nodes: Array, observations: Array, odds: Array, table: Array, is_shown: Array, charges: Array
) -> None:
    """Where a page shows a field in its usual markup, other markup is probably not that field."""
    for number, piece in enumerate(observations):
        for terminal in range(odds.shape[1]):
            if odds[number, terminal] > 0 and not is_shown[terminal]:
                is_shown[terminal] = has_habit(table, MARKUP, terminal, markup_around(nodes, piece.node))
    for number, piece in enumerate(observations):
        markup = markup_around(nodes, piece.node)
        if not has_habit(table, MARKUP, ANY, markup):  # It may be a new wrapper inside the usual one.
            markup = markup_around(nodes, nodes[piece.node].parent)
        for terminal in range(odds.shape[1]):
            if is_shown[terminal] and odds[number, terminal] > -STRAY:
                charges[number, terminal].begins += (
                    0.0 if has_habit(table, MARKUP, terminal, markup) else STRAY
                )


@tight
def _charge(
    context: Context, observations: Array, bounds: Array, table: Array, captioned: Array, charges: Array
) -> None:
    for number, piece in enumerate(observations):
        if piece.gap == INSIDE:
            _charge_cut(context.tokens, piece.first_token, table, charges[number - 1], charges[number])
        if is_struck(context.nodes, piece.node):
            for terminal in range(charges.shape[1]):
                charges[number, terminal].begins += (
                    0.0 if has_habit(table, STRUCK, terminal, 0) else STRUCK_OUT
                )
        if len(captioned):
            _charge_caption(context, piece, bounds[piece.slot], table, captioned, charges[number])


@tight
def _charge_cut(tokens: Array, at: int, table: Array, left: Array, right: Array) -> None:
    (before, after), last, first = beside_cut(tokens, at), tokens[at - 1], tokens[at]
    for terminal in range(len(left)):
        begins, ends = has_habit(table, BEFORE, terminal, before), has_habit(table, AFTER, terminal, after)
        is_odd_first = is_sign(first) and not has_habit(table, FIRST, terminal, coarse(first))
        is_odd_last = is_sign(last) and not has_habit(table, LAST, terminal, coarse(last))
        right[terminal].begins = STRANGE_CUT * (not begins) + STRANGE_SIGN * is_odd_first
        left[terminal].ends = STRANGE_CUT * (not ends) + STRANGE_SIGN * is_odd_last
        right[terminal].is_whole = not (begins or ends)


@tight
def _charge_caption(
    context: Context, piece: Record, first: int, table: Array, captioned: Array, charges: Array
) -> None:
    caption = caption_of(context, piece, first)
    for terminal in captioned[: len(captioned) if caption else 0]:
        if has_habit(table, CAPTION, terminal, caption):
            charges[terminal].begins -= OWN_CAPTION
        elif not has_habit(table, TELLING, terminal, classes_around(context.nodes, piece)):
            charges[terminal].begins += OTHER_CAPTION
            charges[terminal].enters = OTHER_CAPTION * (piece.gap == BLOCK_BREAK)
