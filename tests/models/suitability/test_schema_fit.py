import numpy as np
import pytest

from tests.models.suitability.records import PAPER, YEAR, measured, page
from treegraft.models.suitability.schema_fit import agreement, implied_records, typical_records


def test_the_papers_page_frequency_of_4_4_4_4_7():
    counts, certain = np.array([4, 4, 4, 4, 7]), np.ones(5)
    implied = implied_records(counts, PAPER.frequency, certain)
    assert implied.tolist() == [4, 4, 4, 5, 3.5]
    assert typical_records(implied, PAPER.weight) == 4
    # Only the phones fall short, 7 of 8. The weights are 1, 1, 1, 0.8 and 1.
    assert agreement(counts, 4, PAPER.frequency, certain, PAPER.weight) == pytest.approx((3.8 + 7 / 8) / 4.8)


def test_a_wild_attribute_lowers_the_fit_but_does_not_move_the_count():
    measures = measured(page(10) + [YEAR] * 100)
    assert measures.records == 10
    assert measures.schema_fit == pytest.approx((3.8 + 11 / 110) / 4.8)
