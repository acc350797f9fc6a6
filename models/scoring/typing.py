"""Rule out the arcs whose text is not of their terminal's type."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from treegraft.models.grammar.grammar import Grammar
from treegraft.models.grammar.symbols import shown
from treegraft.models.kernel import Array, kernel
from treegraft.models.page.characters import BLANK, CLASSES, SIGN
from treegraft.models.scoring.observations import INSIDE, is_cut_after
from treegraft.models.scoring.observer import Observed
from treegraft.models.values.excerpts import Excerpt
from treegraft.models.values.plan import ValuePlan

_INSIDE_NUMBER = re.compile(r"(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)")


def well_typed(
    arcs: Array, observed: Observed, grammar: Grammar, plans: Mapping[str, ValuePlan]
) -> tuple[Array, list[str]]:
    """The arcs that convert, and a remark on each field that has likely values which cannot be read."""
    page, pieces, doubts = observed.page, observed.observations, []
    has_word = np.array([plans[symbol].has_word for symbol in grammar.terminals])
    keep = _more_than_delimiters(arcs, pieces, page.chars, has_word)
    for terminal, symbol in enumerate(grammar.terminals):
        value = plans[symbol]
        if value.conversion.is_plain(value.type) and not value.has_digit:
            continue
        numbers = np.flatnonzero(arcs["terminal"] == terminal)
        own, doubtful = arcs[numbers], list[int]()
        columns = numbers, pieces["start"][own["first"]], pieces["end"][own["last"]], own["score"]
        for number, start, end, score in zip(*(column.tolist() for column in columns), strict=True):
            text = page.source[start:end]
            is_fragment = _INSIDE_NUMBER.match(page.source, start) or _INSIDE_NUMBER.match(page.source, end)
            if is_fragment or (text and value.has_digit and not any(map(str.isnumeric, text))):
                keep[number] = False
            elif text:
                excerpt = Excerpt(page, start, end)
                meanings = value.read(excerpt)
                keep[number] &= len(meanings) == 1
                if score > 0 and (meanings[1:] or (not meanings and value.leaves_open(excerpt))):
                    doubtful.append(number)
        if doubtful and (texts := _unread(arcs[doubtful], own[keep[numbers]], observed)):
            more = f" (and {len(texts) - 1} more)" if texts[1:] else ""
            doubts.append(f'the examples leave open what "{texts[0]}" means as <{shown(symbol)}>{more}')
    return arcs.compress(keep), doubts


def values_of(arcs: Array, observed: Observed, plans: Sequence[ValuePlan]) -> list[str]:
    """What each arc would be written as."""
    page, pieces = observed.page, observed.observations
    is_plain = [plan.conversion.is_plain(plan.type) for plan in plans]
    columns = arcs["terminal"], pieces["start"][arcs["first"]], pieces["end"][arcs["last"]]
    return [
        page.source[start:end] if is_plain[own] else "".join(plans[own].read(Excerpt(page, start, end))[:1])
        for own, start, end in zip(*(column.tolist() for column in columns), strict=True)
    ]


def _unread(doubtful: Array, read: Array, observed: Observed) -> list[str]:
    """The text of the best doubtful arc in each place where no likely one could be read."""
    is_taken, texts = np.zeros(len(observed.observations), bool), []
    for first, last in read[read["score"] > 0][["first", "last"]].tolist():
        is_taken[first : last + 1] = True
    for first, last in doubtful[np.argsort(-doubtful["score"], kind="stable")][["first", "last"]].tolist():
        if not is_taken[first : last + 1].any():
            is_taken[first : last + 1] = True
            texts.append(observed.text(first, last))
    return texts


@kernel
def _more_than_delimiters(arcs: Array, pieces: Array, chars: Array, has_word: Array) -> Array:
    """False where an arc cuts mere punctuation from a leaf, for a terminal whose values have words."""
    keep = np.ones(len(arcs), np.bool_)
    for number, arc in enumerate(arcs):
        is_cut = pieces[arc.first].gap == INSIDE or is_cut_after(pieces, arc.last)
        if is_cut and has_word[arc.terminal]:
            at, end = pieces[arc.first].start, pieces[arc.last].end
            while at < end and chars[at] < len(CLASSES) and CLASSES[chars[at]] in (BLANK, SIGN):
                at += 1
            keep[number] = at < end
    return keep
