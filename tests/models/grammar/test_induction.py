import math

import pytest

from tests.models.grammar.grammars import follow_rule, grammar_of
from tests.models.schema.schemas import dtd, element, strings, xsd
from treegraft.models.grammar.symbols import START, STOP

LIST = dtd("<!ELEMENT r (a|b)*><!ELEMENT a (#PCDATA)><!ELEMENT b (#PCDATA)>")


def test_probabilities_follow_the_counts_and_leave_the_unseen_possible():
    counts = {("r", START, "a"): 10, ("r", "a", "a"): 90, ("r", "a", STOP): 10}
    follow = grammar_of(LIST, "r", neighbours=counts).rules["r"].follow
    for last in (START, "a", "b"):
        assert sum(map(math.exp, follow[last].values())) == pytest.approx(1, abs=1e-5)
    assert math.exp(follow["a"]["a"]) == pytest.approx(0.9, abs=0.01)
    assert 0 < math.exp(follow["a"]["b"]) < 0.01


def test_distinct_particles_may_come_in_any_order_but_a_repeated_group_keeps_its_own():
    leaves = "".join(f"<!ELEMENT {key} (#PCDATA)>" for key in "abc")
    rule = grammar_of(dtd(f"<!ELEMENT r (a,(b,c)+)>{leaves}"), "r").rules["r"]
    assert follow_rule(rule, "bcabc") == []
    assert follow_rule(rule, "acb") == ["b", "c"]


def test_all_costs_the_sum_of_its_members_states():
    names = [f"e{number}" for number in range(30)]
    rule = grammar_of(xsd(element("r", f"<xs:all>{strings(' '.join(names))}</xs:all>")), "r").rules["r"]
    assert sum(len(track.steps) for track in rule.tracks) == 60
    assert follow_rule(rule, names[:0:-1]) == ["e0"]
