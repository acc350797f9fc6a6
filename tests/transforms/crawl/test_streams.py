import io
import random

import pytest

from treegraft.transforms.crawl.streams import ReadAhead, Window

DATA = random.Random(0).randbytes(3_000_000)


@pytest.mark.parametrize(
    "view",
    [lambda: ReadAhead(io.BytesIO(DATA)), lambda: Window(io.BytesIO(b"ab" + DATA + b"cd"), 2, len(DATA))],
    ids=["ReadAhead", "Window"],
)
def test_a_view_reads_as_the_file_does(view):
    pick, found, expected = random.Random(1), io.BufferedReader(view()), io.BytesIO(DATA)
    for _ in range(2000):
        step = pick.choice([0, 0, 0, -10, -20_000, 70_000, pick.randint(-len(DATA), len(DATA))])
        place, size = min(max(expected.tell() + step, 0), len(DATA) + 9), pick.choice([1, 4096, 300_000])
        assert found.seek(place) == expected.seek(place)
        assert found.read(size) == expected.read(size)
