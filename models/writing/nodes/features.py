"""The features by which a classifier picks among the offers for a document's attributes."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from treegraft.models.constants import UNUSUAL, USUAL
from treegraft.models.kernel import Array, Record, kernel, tight
from treegraft.models.page import tags
from treegraft.models.page.tags import ID
from treegraft.models.scoring.nodes.keys import key, text_key
from treegraft.models.scoring.nodes.markup import HEADING, N_WORDS
from treegraft.models.scoring.nodes.shapes import shape_key
from treegraft.models.writing.nodes.offers import CONSTANT, FOLLOWS, HOLDS, NAMED, OWN, Neighbourhood, Offer

_SERIAL = re.compile(r"\D{1,12}\d[\d.-]*")
_CASE = "what relation row first is_usual key name holder parent is_serial shape marks opens_parent"
CASE = np.dtype([(name, "i8") for name in _CASE.split()])
"""What `_case` says of an offer."""


def describe_offers(near: Neighbourhood, offers: Sequence[Offer]) -> tuple[Array, Array]:
    """The features of each, and its prior."""
    outline = near.outline
    cases = np.array([_case(near, offer) for offer in offers], CASE)
    return _described(cases, outline.table, outline.page.nodes, outline.markup.word_keys)


def _case(near: Neighbourhood, offer: Offer) -> tuple[int, ...]:
    element, attribute, value, row, relation, source = offer
    holder, parent = near.holder(row) or element, near.parents.get(element)
    html, above = source.key if source else 0, near.parents.get(holder)
    text = near.outline.attributes_of(row).get(html or tags.HREF, value if source else "")
    opens_parent = bool(above and above.arc < 0 and above.first == holder.first)
    return (
        text_key(f"{attribute} {html or value}"),
        relation,
        row,
        element.first,
        bool(source and source.is_usual),
        html,
        text_key(element.name),
        text_key(holder.name),
        text_key(parent.name if parent else ""),
        bool(_SERIAL.fullmatch(value)) + 2 * (html == ID and text != value),
        shape_key(value[:40]) if source else 0,
        _marks_of(text),
        element.arc < 0 if relation == FOLLOWS else opens_parent,
    )


@lru_cache(1 << 12)
def _marks_of(text: str) -> int:
    return text_key("".join(sorted(mark for mark in set(text) if not mark.isalnum())))


@kernel
def _described(cases: Array, table: Array, nodes: Array, word_keys: Array) -> tuple[Array, Array]:
    features, priors = np.zeros((len(cases), 13 + N_WORDS), np.int64), np.zeros(len(cases))
    for at, case in enumerate(cases):
        row, giver, is_constant = features[at], table[case.row], case.relation >= CONSTANT
        at_start, node = int(table[case.first].next_text == giver.next_text), nodes[giver.node]
        own = key(80, (case.what, case.relation, case.name * is_constant, case.is_serial))
        row[0] = key(81, (own,))
        row[1] = key(82, (own, case.name))
        row[2] = key(83, (own, giver.tag, at_start))
        row[3] = key(84, (own, giver.kind))
        row[4] = key(85, (own, giver.kind, case.name, case.holder))
        row[5] = key(86, (own, case.name, case.parent))
        row[6] = key(88, (case.what, case.marks, case.name * is_constant))
        row[7] = key(89, (own, giver.link))
        row[8] = key(91, (own, table[giver.parent].kind))
        if is_constant:
            row[9] = key(90, (own, giver.shape))
            row[10] = key(92, (own, node.style))
            for place in range(0 if giver.is_text else N_WORDS):
                row[13 + place] = word_keys[giver.node, place] and key(
                    93, (own, word_keys[giver.node, place])
                )
        else:
            row[11] = key(94, (case.what, case.is_serial))
            row[12] = key(87, (case.what, case.shape))
        priors[at] = _prior(case, giver, node.heading > 0, giver.n_contents == 0 and at_start == 1)
    return features, priors


@tight
def _prior(case: Record, giver: Record, in_heading: bool, is_anchor: bool) -> float:
    """The ID of a heading is that of its section, and an empty anchor's that of what it opens."""
    if case.relation >= CONSTANT:
        return USUAL if case.relation == NAMED else 0.0
    place = OWN
    if case.key == ID and in_heading:
        place = HOLDS if giver.tag == HEADING else HOLDS + 1
    elif case.key == ID and is_anchor:
        if case.is_usual and case.relation == FOLLOWS:
            return float(USUAL + 2 * case.opens_parent - 1)
        place = HOLDS + case.opens_parent
    return USUAL if case.is_usual and case.relation == place else UNUSUAL
