import pytest

from treegraft.models.values.spotting import spot_key, spot_values

TEXT = "From $29,030 or 1.299,50 €, sizes 38,40,42 at −4 °C. On 01/02/2024 at 2:30 pm. In stock: Yes. 10-12"


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("29030", "29,030"),
        ("29.03", "29,030"),
        ("1299.50", "1.299,50"),
        ("40", "40"),
        ("-4", "−4"),
        ("2024-01-02", "01/02/2024"),
        ("2024-02-01", "01/02/2024"),
        ("14:30:00", "2:30 pm"),
        ("2024-02-01T14:30:00", "01/02/2024 at 2:30 pm"),
        ("true", "Yes"),
        ("12", "12"),
    ],
)
def test_a_value_is_found_however_the_page_writes_it(value, written):
    assert [TEXT[start:end] for start, end in spot_values(TEXT)[spot_key(value)]] == [written]


@pytest.mark.parametrize("value", ["-12", "903", "false", "2024-01-03"])
def test_a_value_that_is_not_there_is_not_found(value):
    assert spot_key(value) not in spot_values(TEXT)


def test_plain_words_have_no_key():
    assert spot_key("12 monkeys") is None
