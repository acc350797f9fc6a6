from benchmarks.processes import measure
from tests.crawls import COMMAND, catalogue, packed, response, summary, write


def test_ten_times_the_pages_take_little_more_memory(demo_model, tmp_path):
    """Both crawls are in five archives, so a unit of the larger one is larger too."""
    costs = {}
    for n_pages in (50, 5_000, 50_000):  # The first only fills the cache of compiled code.
        crawl, out = tmp_path / f"in{n_pages}", tmp_path / f"out{n_pages}"
        for part in range(5):
            pages = (
                response(f"http://{n % 40}.example/{n}", catalogue(n, 8)) for n in range(part, n_pages, 5)
            )
            write(crawl, {f"{part}.warc.gz": packed(pages)})
        flags = [
            "--model",
            demo_model,
            "--input",
            crawl,
            "--output",
            out,
            "--fields",
            "--direct_num_workers=2",
        ]
        costs[n_pages] = measure([*COMMAND, "annotate", *flags])
        assert summary(out)["pages"] == n_pages and summary(out)["status"]["annotated"] > 0.9 * n_pages
    small, large = costs[5_000], costs[50_000]
    print(f"\n5,000 pages: {small}\n50,000 pages: {large}")
    assert large.peak_mb <= 1.3 * small.peak_mb
    assert large.cpu_seconds <= 11 * small.cpu_seconds
