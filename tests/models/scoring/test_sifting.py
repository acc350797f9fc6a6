"""Sifting and value arcs, against enumeration."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.special import log_expit

from treegraft.models.scoring.arcs import ARC, BONUS, UNBALANCED, value_arcs
from treegraft.models.scoring.charges import CHARGE
from treegraft.models.scoring.observations import INSIDE, OBSERVATION
from treegraft.models.scoring.sifting import is_likely, promising


def random_arcs(seed):
    chance = np.random.default_rng(seed)
    firsts = np.sort(chance.integers(0, 7, 9))
    return np.array([(chance.normal(1, 3), at, at + chance.integers(3), 0) for at in firsts], ARC)


def annotations(arcs):
    for size in range(len(arcs) + 1):
        for chosen in combinations(range(len(arcs)), size):
            if all(arcs[one]["last"] < arcs[other]["first"] for one, other in pairwise(chosen)):
                yield chosen, arcs["score"][list(chosen)].sum()


@pytest.mark.parametrize("seed", range(20))
def test_sifting_keeps_the_arcs_of_every_annotation_within_the_margin(seed):
    arcs = random_arcs(seed)
    scored = dict(annotations(arcs))
    best = max(scored, key=scored.get)
    near = sorted({arc for chosen, score in scored.items() if score >= scored[best] - 2.5 for arc in chosen})
    assert arcs[is_likely(arcs, 0.0)].tolist() == arcs[list(best)].tolist()
    assert promising(arcs, 1, 2.5).tolist() == arcs[near].tolist()


def test_an_arc_scores_its_labels_and_its_gaps():
    chance = np.random.default_rng(0)
    odds, runs_on = chance.normal(0, 1, (4, 2)).astype("f4"), chance.normal(0, 1, 4).astype("f4")
    stops = [0.0, *log_expit(-runs_on[1:]), 0.0]
    expected = {
        (first, last, terminal): odds[first : last + 1, terminal].sum()
        + log_expit(runs_on[first + 1 : last + 1]).sum()
        + stops[first]
        + stops[last + 1]
        + BONUS
        for first in range(4)
        for last in range(first, 4)
        for terminal in range(2)
    }
    arcs = value_arcs(np.zeros(4, OBSERVATION), odds, runs_on, np.zeros((4, 2), CHARGE), -50.0)
    assert {tuple(where): score for score, *where in arcs.tolist()} == pytest.approx(expected, abs=1e-5)


def test_a_cut_that_parts_brackets_costs_more():
    pieces, flat = (
        np.zeros(2, OBSERVATION),
        (np.zeros((2, 1), "f4"), np.zeros(2, "f4"), np.zeros((2, 1), CHARGE), -50.0),
    )
    pieces["gap"][1] = INSIDE
    plain = value_arcs(pieces, *flat)
    pieces["brackets"] = 1, -1
    assert (plain["score"] - value_arcs(pieces, *flat)["score"]).tolist() == [UNBALANCED, 0, UNBALANCED]
