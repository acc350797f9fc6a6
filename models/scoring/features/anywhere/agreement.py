"""Whether the page's embedded data says what an arc does."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.page.tables import TEXT
from treegraft.models.scoring.features.anywhere.offer import Anywhere, Column, Offer, steps
from treegraft.models.scoring.groups import n_distinct, total

SHORT, LONG = 3, 40


def columns(offer: Offer) -> Iterator[Column]:
    by_gist, by_terminal = defaultdict(list), defaultdict[int, list[str]](list)
    for claim in offer.claims:
        by_gist[claim.terminal, claim.gist].append(claim)
        by_terminal[claim.terminal].append(claim.gist)
    joined = {terminal: "\n".join(own) for terminal, own in by_terminal.items()}
    telling = {terminal: {each for each in own if len(each) > SHORT} for terminal, own in by_terminal.items()}
    rows = []
    for terminal, value, gist in zip(offer.terminals.tolist(), offer.values, offer.gists, strict=True):
        if agreeing := by_gist.get((terminal, gist)):
            is_exact = any(each.value.replace(" ", "") == "".join(value.split()) for each in agreeing)
            is_first = any(not each.ordinal for each in agreeing)
            rows.append((len(agreeing), is_exact, is_first, agreeing[0].key, 0, False, 0))
        elif terminal in joined:
            is_within = len(gist) > SHORT and gist in joined[terminal]
            holds = not is_within and any(map(gist.__contains__, telling[terminal]))
            rows.append((0, False, False, 0, is_within * (1 + (len(gist) > LONG)), holds, 1 + is_within))
        else:
            rows.append((0, False, False, 0, 0, False, 0))
    yield from _columns(offer, np.array(rows, np.int64), by_terminal)


def _columns(offer: Offer, rows: Array, by_terminal: Mapping[int, list[str]]) -> Iterator[Column]:
    n_agreeing, is_exact, is_first, key, is_within, holds, differs = rows.T
    is_text, agrees = offer.first["kind"] == TEXT, n_agreeing.astype(bool)
    is_shown: Array = agrees & is_text
    yield Anywhere.IS_DATA, ~is_text
    yield from ((Anywhere.AGREES, each) for each in (agrees, n_agreeing > 1, is_exact, is_first))
    n_places = n_distinct(offer.same_value, offer.blocks, is_shown)
    yield Anywhere.AGREES, is_shown & (n_places == 1)
    n_claims = np.array([len(set(by_terminal[terminal])) for terminal in range(len(offer.properties))])
    for numbers in (offer.groups, offer.by(offer.page.nodes["path"][offer.blocks])):
        covered = n_distinct(numbers, offer.same_value, is_shown) / np.maximum(n_claims[offer.terminals], 3)
        yield from steps(Anywhere.AGREES, covered * agrees, 0.4, 0.75)
        yield from steps(Anywhere.WITHIN_DATA, covered * ~agrees, 0.4)
    yield Anywhere.AGREES_WITH_KEY, key
    yield from ((Anywhere.WITHIN_DATA, each) for each in (is_within, holds))
    yield Anywhere.CONTRADICTED, differs
    yield Anywhere.CONTRADICTED, differs * (total(offer.terminals, is_shown) > 0)
    for edge in ("first", "last"):
        yield Anywhere.CONTRADICTED, differs * (total(offer.by(offer.arcs[edge]), is_shown) > 0)
