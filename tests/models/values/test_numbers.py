import pytest

from treegraft.models.values.numbers import canonical_number, read_number


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        ("1,234", "1234", "1.234"),
        ("1,234.50", "1234.50", None),
        ("1.234.567,8", None, "1234567.8"),
        ("0,125", None, "0.125"),
        (".5", "0.5", None),
        ("1 234 567", "1234567", "1234567"),
        ("CHF 1'250.–", "1250", "1250"),
        ("₹12,34,567", "1234567", None),
        ("-$5", "-5", "-5"),
        ("$-5", "-5", "-5"),
        ("−3.5 °C", "-3.5", None),
        ("12 km", "12", "12"),
        ("45%", "45", "45"),
        ("１，２００円", "1200", "1.200"),
        ("١٢٫٥", "12.5", "12.5"),
    ],
)
def test_a_number_under_each_decimal_mark(text, with_point, with_comma):
    assert (read_number(text, "point", "kept"), read_number(text, "comma", "kept")) == (
        with_point,
        with_comma,
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "$",
        "5k",
        "$5m",
        "2 million",
        "3万",
        "1½",
        "1/2",
        "5-7",
        "1.2.3",
        "12 34",
        "(5)",
        "5-",
        "1e5",
        "<5",
    ],
)
def test_text_that_means_something_else_than_its_digits_is_no_number(text):
    assert read_number(text, "point", "kept") is None


def test_equal_numbers_share_a_spelling():
    assert {canonical_number(text) for text in ("7.5", "+07.50")} == {"7.5"}
    assert {canonical_number(text) for text in ("-0.0", ".0", "0.")} == {"0"}
    assert canonical_number("7,5") is None
