"""The arcs that a model is offered whatever its labels say, since on a new site those often err.

They are the page's embedded data, the text that repeats it, and what has the form that a name suggests.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

import numpy as np

from treegraft.models.grammar.grammar import Grammar
from treegraft.models.kernel import Array, kernel
from treegraft.models.page import Page
from treegraft.models.page.characters import BLANK, CLASSES, FOLDED, MARK
from treegraft.models.scoring.arcs import ARC, Chain, first_score
from treegraft.models.scoring.claims import Claim, claims_of, observations_at
from treegraft.models.scoring.constants import WEAKEST
from treegraft.models.scoring.observer import Observed
from treegraft.models.scoring.properties import property_of
from treegraft.models.scoring.spotters import MONEY, SPOTTERS
from treegraft.models.scoring.tokens import Tokens
from treegraft.models.values.numbers import canonical_number
from treegraft.models.values.plan import ValuePlan

MAX_REPEATS = 12
Proposal = tuple[int, int, int]
"""A terminal, and a range of the page's source."""


def proposals(page: Page, grammar: Grammar, plans: Sequence[ValuePlan], is_of_many_sites: bool) -> Array:
    """Rows of `Proposal`, sorted. A model of one site is offered just the data."""
    claims, is_single = claims_of(page, plans), [symbol in grammar.single for symbol in grammar.terminals]
    found = {
        (each.terminal, each.start, each.end)
        for each in claims
        if is_single[each.terminal] and not each.ordinal
    }
    if is_of_many_sites:
        shown = _repeated(page, claims)
        found.update(*shown.values(), _numbers(page, claims), _unshown(claims, shown, is_single))
        for terminal, known in enumerate(map(property_of, grammar.terminals)):
            found.update((terminal, *where) for form in known.form for where in SPOTTERS[form](page, known))
    return np.array(sorted(found), np.int64).reshape(-1, 3)


def edges_of(proposed: Array, tokens: Tokens) -> Array:
    """For each token, whether a proposal begins with it or ends before it."""
    edges: Array = np.isin(tokens.rows["start"], proposed[:, 1])
    edges[1:] |= np.isin(tokens.rows["end"][:-1], proposed[:, 2])
    return edges


def with_proposals(arcs: Array, observed: Observed, chain: Chain) -> Array:
    """A proposal scores at least as the best arc inside it, and as the weakest filled node."""
    added = np.zeros(len(observed.proposals), ARC)
    added["terminal"] = observed.proposals[:, 0]
    added["first"], added["last"] = observations_at(observed, observed.proposals[:, 1:]).T
    _score(added, arcs, chain)
    every = np.concatenate([added, arcs], dtype=ARC)
    ordered: Array = every[np.unique(every[["first", "last", "terminal"]], return_index=True)[1]]
    return ordered


@kernel
def _score(added: Array, arcs: Array, chain: Chain) -> None:
    firsts = arcs["first"].copy()
    for arc in added:
        score = first_score(chain, chain.place[arc.first], chain.place[arc.last] + 1, arc.terminal)
        arc.score = max(score, 2 * WEAKEST)
        for inner in arcs[np.searchsorted(firsts, arc.first) : np.searchsorted(firsts, arc.last + 1)]:
            if inner.terminal == arc.terminal and inner.last <= arc.last:
                arc.score = max(arc.score, inner.score)


def _unshown(
    claims: list[Claim], shown: Container[tuple[int, str]], is_single: list[bool]
) -> Iterator[Proposal]:
    """The data of a repeated field, if the text lacks most of it."""
    for terminal in {each.terminal for each in claims if not is_single[each.terminal]}:
        own = [each for each in claims if each.terminal == terminal]
        if 2 * sum((terminal, each.gist) in shown for each in own) < len(own):
            yield from ((terminal, each.start, each.end) for each in own)


def _numbers(page: Page, claims: list[Claim]) -> Iterator[Proposal]:
    """Where the text has the digits of a number, whatever parts them, and perhaps zeros after them."""
    terminals = defaultdict(set)
    for claim in filter(lambda each: canonical_number(each.gist), claims):
        for zeros in ("", "0", "00"):
            terminals[re.sub(r"\D", "", claim.gist) + zeros].add(claim.terminal)
    for number in MONEY.finditer(page.text) if terminals else ():
        yield from (
            (own, *number.span("digits")) for own in terminals.get(re.sub(r"\D", "", number["digits"]), ())
        )


def _repeated(page: Page, claims: list[Claim]) -> dict[tuple[int, str], list[Proposal]]:
    """Where the text has the letters of a claim: just those, and with the signs that fill up their leaves."""
    found: dict[tuple[int, str], list[Proposal]] = defaultdict(list)
    if not claims:
        return found
    chars = np.minimum(page.chars[: page.n_chars], len(CLASSES) - 1)
    origins = np.flatnonzero((CLASSES[chars] > BLANK) & (CLASSES[chars] < MARK))
    letters = FOLDED[chars[origins]].astype("<u4").tobytes().decode("utf-32-le")
    starts, ends = page.leaves["start"], page.leaves["end"]
    for terminal, wanted in {(each.terminal, each.gist) for each in claims if len(each.gist) > 1}:
        at = -1
        for _ in range(MAX_REPEATS):
            if (at := letters.find(wanted, at + 1)) < 0:
                break
            end = at + len(wanted)
            low, high = int(origins[at]), int(origins[end - 1]) + 1
            first, last = starts[starts.searchsorted(low, "right") - 1], ends[ends.searchsorted(high)]
            opens, closes = at == 0 or origins[at - 1] < first, end == len(origins) or origins[end] >= last
            if (opens or origins[at - 1] < low - 1) and (closes or origins[end] > high):
                filled = int(first) if opens else low, int(last) if closes else high
                found[terminal, wanted] += (terminal, low, high), (terminal, *filled)
    return found
