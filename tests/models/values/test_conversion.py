"""A conversion is learned from (text on the page, value in the XML) pairs, and tried on other text."""

import random
from collections import Counter

import pytest

from treegraft.models.schema.declarations import ValueType
from treegraft.models.values.conversion import Conversion
from treegraft.models.values.learning import choose_conversion, readings_of

STRING, INTEGER, DECIMAL, DATE = map(ValueType, ("string", "integer", "decimal", "date"))
BASE = "https://shop.example/tools/list.html"


def learn(examples, type, base_url=None):
    shown = Counter(readings_of(text, value, type, base_url) for text, value in examples.items())
    return choose_conversion(shown, type)


@pytest.mark.parametrize(
    ("kind", "examples", "text", "value"),
    [
        ("integer", {"$29,030": "29030"}, "$1,250,000", "1250000"),
        ("string", {"$29,030": "29030"}, "$950", "950"),
        ("integer", {"7": "7"}, "12.00", "12"),
        ("integer", {"7": "7"}, "12.50", None),
        ("integer", {"7": "7"}, "sold out", None),
        ("decimal", {"1.299,50 €": "1299.50"}, "1.234 €", "1234"),
        ("decimal", {"12,50": "12.50"}, "1,234", "1.234"),
        ("decimal", {"12.50": "12.50"}, "1,234", "1234"),
        ("decimal", {"12.50": "12.50"}, "1.234", "1.234"),
        ("decimal", {"12.50": "12.50"}, "12,50", None),
        ("decimal", {"$12.50": "12.5"}, "$3.00", "3"),
        ("decimal", {"$12": "12.00"}, "$3.5", "3.50"),
        ("decimal", {"12": "12"}, "3,5", "3.5"),
        ("string", {"No. 007": "007"}, "No. 042", "042"),
        ("string", {"1.10": "1.10"}, "2,500.0 beta", "2,500.0 beta"),
        ("date", {"25/12/2023": "2023-12-25"}, "01/02/2024", "2024-02-01"),
        ("date", {"12/25/2023": "2023-12-25"}, "01/02/2024", "2024-01-02"),
        ("date", {"12/25/2023": "2023-12-25"}, "25/12/2024", None),
        ("date", {"05/05/2023": "2023-05-05"}, "13/02/2024", "2024-02-13"),
        ("date", {"25.12.98": "1998-12-25", "24.12.03": "2003-12-24"}, "01.02.24", "2024-02-01"),
        ("date", {"May 3, 2021": "2021-05-03"}, "31 February 2021", None),
        ("string", {"May 3, 2021": "2021-05-03"}, "4 June 2022", "2022-06-04"),
        (
            "datetime",
            {"3 May 2021, 2:30 pm": "2021-05-03T14:30:00"},
            "4 May 2021 09:05",
            "2021-05-04T09:05:00",
        ),
        ("string", {"2:30 pm": "14:30"}, "12:05 am", "00:05"),
        ("boolean", {"Yes": "true"}, "No", "false"),
        ("boolean", {"ja": "1"}, "nein", "0"),
        ("boolean", {"✓": "true"}, "✗", "false"),
        ("boolean", {"Yes": "true"}, "maybe", None),
        ("string", {"Yes": "Yes"}, "No", "No"),
        ("string", {"HAMLET": "hamlet"}, "OPHELIA", "ophelia"),
        ("string", {"a": "a"}, "two\n  lines", "two\n  lines"),
        ("id", {"intro": "intro"}, "2nd part", None),
    ],
)
def test_the_examples_and_the_type_decide(kind, examples, text, value):
    type = ValueType(kind)
    assert learn(examples, type).meanings(text, type, None) == ([value] if value else [])


@pytest.mark.parametrize(
    ("type", "examples", "text"),
    [
        (DECIMAL, {"12": "12"}, "1.234"),
        (DECIMAL, {"12": "12"}, "1,234"),
        (DECIMAL, {}, "1.234"),
        (DECIMAL, {"1,50": "1.50", "2.50": "2.50"}, "1.234"),
        (DATE, {"05/05/2023": "2023-05-05"}, "01/02/2024"),
        (DATE, {"May 3, 2021": "2021-05-03"}, "01/02/2024"),
        (DATE, {"25/12/2023": "2023-12-25", "12/26/2023": "2023-12-26"}, "01/02/2024"),
        (DATE, {"25/12/2023": "2023-12-25"}, "25/12/68"),
    ],
)
def test_what_the_examples_leave_open_is_not_guessed(type, examples, text):
    conversion = learn(examples, type)
    assert len(conversion.meanings(text, type, None)) > 1


def test_one_slip_among_many_examples_does_not_reopen_the_order():
    examples = {f"{day}/01/2020": f"2020-01-{day}" for day in range(13, 30)} | {"03/04/2020": "2020-03-04"}
    assert learn(examples, DATE).meanings("01/02/2024", DATE, None) == ["2024-02-01"]


def test_choices_are_matched_whatever_their_case():
    sizes = ValueType(choices=("small", "large"))
    conversion = learn({"small": "small"}, sizes)
    assert [conversion.meanings(text, sizes, None) for text in ("LARGE", "huge")] == [["large"], []]


@pytest.mark.parametrize("type", [STRING, ValueType("uri")])
def test_links_are_resolved_only_if_the_examples_show_them_resolved(type):
    resolved = learn({"saw.html": "https://shop.example/tools/saw.html"}, type, BASE)
    assert resolved.meanings("../axe?x=1", type, BASE) == ["https://shop.example/axe?x=1"]
    assert learn({"saw.html": "saw.html"}, type, BASE).meanings("../axe?x=1", type, BASE) == ["../axe?x=1"]


def test_only_verbatim_strings_are_plain():
    assert Conversion().is_plain(STRING)
    assert not Conversion().is_plain(INTEGER)
    assert not learn({"$5": "5"}, STRING).is_plain(STRING)


@pytest.mark.parametrize(("group", "mark"), [(",", "."), (".", ","), ("\u202f", ","), ("'", "."), ("", ",")])
def test_any_amount_survives_being_written_in_the_style_of_the_example(group, mark):
    def written(cents):
        return f"{cents / 100:,.2f} €".translate({ord(","): group, ord("."): mark})

    conversion, rng = learn({written(123456): "1234.56"}, DECIMAL), random.Random(0)
    for cents in (rng.randint(-(10**digits), 10**digits) for digits in range(1, 12) for _ in range(20)):
        assert conversion.meanings(written(cents), DECIMAL, None) == [f"{cents / 100:.2f}"]
