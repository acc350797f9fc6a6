from itertools import pairwise

import pytest

from treegraft.transforms.crawl.units import Input, batches_of, spans_of

MB = 1 << 20


@pytest.mark.parametrize(
    ("size", "count"), [(0, 1), (MB, 1), (4 * MB + 1, 4), (1024 * MB, 64), (32768 * MB, 1024)]
)
def test_spans_tile_an_archive(size, count):
    spans = spans_of(Input("a.warc", size, 0.0, "a.warc"))
    assert (len(spans), spans[0].start, spans[-1].end) == (count, 0, size)
    assert all(left.end == right.start for left, right in pairwise(spans))


def test_batches_hold_each_page_once_and_weigh_alike():
    pages = [Input(f"{n}.html", 200_000 if n < 500 else 2_000, 0.0, "") for n in range(5000)]
    batches = list(batches_of(pages))
    weights = [sum(page.size + 8192 for page in batch) for batch in batches[:-1]]
    assert [page for batch in batches for page in batch] == pages
    assert len(batches) > 50 and max(weights) < 1.2 * min(weights)
