"""Learn whether the examples keep all of their content, and which parts of a page they leave."""

from collections import Counter

import numpy as np

from treegraft.models.grammar.symbols import is_text, owner
from treegraft.models.training.examples import Example
from treegraft.models.training.placing import Placing, aligned, opened
from treegraft.models.training.structure import Fact, Facts
from treegraft.models.writing.plan import CatchAll

MOST_SKIPPED = 0.12
PROSE = 50
"""Values of at least this mean length are paragraphs."""


def count_leftovers(placing: Placing, example: Example) -> Counter[Fact]:
    """One example's share of the facts."""
    page, facts = opened(example, placing.task).page, Counter[Fact]()
    kept = np.zeros(page.n_leaves + 1, bool)
    for value, places in aligned(example, placing).places.items():
        for first, last, start, end in places[["first_slot", "last_slot", "start", "end"]].tolist():
            if start < end <= page.n_chars:
                kept[page.slots["leaf"][first] : page.slots["leaf"][last] + 1] = True
                facts["characters", value.symbol] += end - start
                facts["pieces", value.symbol] += 1
    skipped = page.leaves[~kept[:-1]]
    facts.update(
        ("skipped blocks", path)
        for path in set(page.nodes["path"][page.nodes["block"][skipped["node"]]].tolist())
    )
    if kept.any():
        first, last = np.flatnonzero(kept)[[0, -1]]
        inside = skipped[(skipped["leaf"] > first) & (skipped["leaf"] < last)]
        facts["skipped characters", None] += int((inside["end"] - inside["start"]).sum())
    return facts


def catch_all(facts: Facts) -> CatchAll | None:
    """The paragraph-like element that holds most text, if the examples are documents that keep nearly all."""
    characters = facts["characters"]
    prose = [
        symbol
        for symbol in sorted(characters)
        if is_text(symbol)
        and owner(symbol) in facts["repeats"]
        and characters[symbol] >= PROSE * facts["pieces"][symbol]
    ]
    if not prose or facts["skipped characters"].total() > MOST_SKIPPED * characters.total():
        return None
    return CatchAll(max(prose, key=characters.__getitem__), tuple(sorted(facts["skipped blocks"])))
