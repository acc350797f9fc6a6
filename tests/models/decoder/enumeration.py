"""Lists every annotation of a page with its score, from the definitions and without a chart."""

import itertools
from functools import cache

from scipy.special import log_expit

from tests.models.grammar.grammars import follow_rule
from treegraft.models.grammar.symbols import DOCUMENT, START, STOP


class Enumeration:
    """`odds(nonterminal, i, k)` is a span score: "opens at k" where i is -1, else "has ended before k"."""

    def __init__(self, grammar, arcs, odds, weight, missing):
        self.grammar, self.arcs, self.odds, self.weight, self.missing = grammar, arcs, odds, weight, missing
        self.trees = cache(self.trees)

    def annotations(self):
        """Each tree, with its score and the arcs that it uses. All other observations are skipped."""
        arcs = self.arcs
        for size in range(len(arcs) + 1):
            for values in itertools.combinations(range(len(arcs)), size):
                if all(arcs[a]["last"] < arcs[b]["first"] for a, b in itertools.pairwise(values)):
                    yield from (
                        (tree, score, values) for tree, score in self.trees(DOCUMENT, 0, values, None)
                    )

    def trees(self, key, level, values, following):
        """Every way for an element to hold exactly these values, before the value `following`."""
        found = []
        for parts in partitions(values):
            bounds = [*(part[0] for part in parts[1:]), following]
            options = [self.children(key, level, part, bounds[n], n == 0) for n, part in enumerate(parts)]
            spans = 0 if key == DOCUMENT else self.span_score(key, level, parts, following)
            for children in itertools.product(*options):
                content = self.content_score(key, [symbol for symbol, _, _ in children])
                if content is not None:
                    tree = key, *(child for _, child, _ in children)
                    found.append((tree, spans + content + sum(score for _, _, score in children)))
        return found

    def children(self, parent, level, values, following, is_first):
        grammar, found = self.grammar, []
        for symbol in grammar.rules[parent].track_of:
            if symbol in grammar.ranks:
                inner = level + (grammar.ranks[symbol] <= grammar.ranks[parent]) if is_first else 0
                if inner < grammar.n_levels:
                    found += [(symbol, *each) for each in self.trees(symbol, inner, values, following)]
            elif len(values) == 1 and grammar.numbers.get(symbol) == self.arcs[values[0]]["terminal"]:
                found.append((symbol, values[0], self.arcs[values[0]]["score"]))
        return found

    def content_score(self, key, symbols):
        rule = self.grammar.rules[key]
        if (absent := follow_rule(rule, symbols)) is None:
            return None
        log_probability = sum(rule.follow[a][b] for a, b in itertools.pairwise([START, *symbols, STOP]))
        return self.weight * log_probability - self.missing * sum(self.grammar.costs[each] for each in absent)

    def span_score(self, key, level, parts, following):
        rank, firsts = self.grammar.ranks[key], self.arcs["first"]
        start, *later = (firsts[part[0]] for part in parts)
        score = self.odds(level * len(self.grammar.ranks) + rank, -1, start)
        score += sum(log_expit(-self.odds(rank, start, at)) for at in later)
        return score + (0 if following is None else log_expit(self.odds(rank, start, firsts[following])))


def partitions(values):
    """Every way to cut a sequence into runs."""
    if not values:
        yield ()
    for size in range(1, len(values) + 1):
        yield from ((values[:size], *rest) for rest in partitions(values[size:]))
