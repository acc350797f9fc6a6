"""Random content models, with libxml2's validation as the oracle."""

import itertools
import random

import pytest
from lxml import etree

from tests.models.grammar.grammars import follow_rule, follow_track, grammar_of
from tests.models.schema.schemas import element, strings, xsd, xsd_text
from treegraft.models.errors import UserError
from treegraft.models.grammar.tracks import compile_track
from treegraft.models.schema.declarations import Child, Group

SEQUENCES = [each for length in range(6) for each in itertools.product("abc", repeat=length)]
COSTS = dict.fromkeys("abc", 1)
PLAIN_COUNTS = [(1, 1), (1, 1), (0, 1), (0, "unbounded"), (1, "unbounded")]


def particle(rng, depth):
    if depth == 0:
        least, most = rng.choice([*PLAIN_COUNTS, (2, 3), (0, 2)])
        return f'<xs:element ref="{rng.choice("abc")}" minOccurs="{least}" maxOccurs="{most}"/>'
    kind, (least, most) = rng.choice(["sequence", "choice"]), rng.choice(PLAIN_COUNTS)
    parts = "".join(particle(rng, rng.randrange(depth)) for _ in range(rng.randint(1, 3)))
    return f'<xs:{kind} minOccurs="{least}" maxOccurs="{most}">{parts}</xs:{kind}>'


def model(seed):
    """A random schema of those that XSD allows, and the test of whether children are valid under it."""
    rng = random.Random(seed)
    while True:
        body = element("r", particle(rng, 2)) + strings("a b c")
        try:
            return xsd(body), judge(body)
        except UserError as error:
            assert "not determinist" in str(error)


def judge(body):
    oracle = etree.XMLSchema(etree.fromstring(xsd_text(body)))
    return lambda keys: oracle.validate(etree.fromstring(f"<r>{''.join(f'<{key}/>' for key in keys)}</r>"))


@pytest.mark.parametrize("seed", range(100))
def test_a_track_misses_nothing_exactly_where_the_children_are_valid(seed):
    schema, is_valid = model(seed)
    track = compile_track(schema.elements["r"].content, COSTS)
    assert [each for each in SEQUENCES if follow_track(track, each) == []] == list(
        filter(is_valid, SEQUENCES)
    )


@pytest.mark.parametrize("seed", range(100))
def test_a_rule_takes_every_valid_order_and_only_orders_that_it_can_write_validly(seed):
    schema, is_valid = model(seed)
    rule = grammar_of(schema, "r").rules["r"]
    for keys in SEQUENCES:
        if follow_rule(rule, keys) == []:
            assert is_valid(sorted(keys, key=rule.track_of.get)), keys
        else:
            assert not is_valid(keys), keys


@pytest.mark.parametrize("least", [0, 1])
def test_all_takes_exactly_what_is_valid(least):
    members = '<xs:element ref="a"/><xs:element ref="b"/><xs:element ref="c" minOccurs="0"/>'
    body = element("r", f'<xs:all minOccurs="{least}">{members}</xs:all>') + strings("a b c")
    rule = grammar_of(xsd(body), "r").rules["r"]
    assert [each for each in SEQUENCES if follow_rule(rule, each) == []] == list(
        filter(judge(body), SEQUENCES)
    )


@pytest.mark.parametrize(("keys", "absent"), [("ac", "b"), ("", "abc"), ("bcab", "ac"), ("aa", "bcbc")])
def test_a_track_names_what_is_absent(keys, absent):
    track = compile_track(Group("sequence", tuple(map(Child, "abc")), 1, None), COSTS)
    assert follow_track(track, keys) == list(absent)


def test_the_cheapest_branch_is_the_one_that_is_absent():
    track = compile_track(Group("choice", (Child("a"), Child("b", 2, 2))), {"a": 3, "b": 1})
    assert follow_track(track, "") == ["b", "b"]


def test_small_counts_are_exact_and_large_ones_add_no_states():
    few = compile_track(Child("a", 2, 40), COSTS)
    assert [n for n in range(50) if follow_track(few, "a" * n) == []] == list(range(2, 41))
    many = compile_track(Group("sequence", (Child("a", 1, 5000), Child("b")), 1, 5000), COSTS)
    assert len(many.steps) <= 4
    assert follow_track(many, "a" * 5000 + "b") == []
