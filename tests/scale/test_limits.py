import gzip
import resource

from tests.crawls import catalogue, packed, response, rows, run_apart, write
from treegraft.models.page import limits

HUGE = {
    "bytes.html": b"<p>a " * (limits.MAX_BYTES // 5 + 1),
    "bomb.html.gz": gzip.compress(bytes(1 << 24)) * 640,
    "bomb.warc.gz": packed(
        [response("http://a.example/", gzip.compress(bytes(1 << 24)) * 640, "Content-Encoding: gzip")]
    ),
    "nesting.html": b"<div>" * 3_000_000,
    "formatting.html": b"".join(b"<b id=%d><p>" % n for n in range(200_000)),
    "nodes.html": b"<i></i>" * (limits.MAX_NODES + 1000),
    "leaves.html": b"<p>a</p>" * (limits.MAX_LEAVES + 1),
    "tokens.html": b"<p>" + b"a, " * limits.MAX_TOKENS,
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def test_pages_past_each_limit_are_refused_within_3_gb_and_a_minute(demo_model, tmp_path):
    crawl = write(tmp_path / "in", HUGE | {"good.html": catalogue(1)})
    arguments = [
        "annotate",
        "--model",
        demo_model,
        "--min-suitability=0",
        "--direct_num_workers=1",
        "--output",
    ]
    assert run_apart(*arguments, tmp_path / "out", "--input", crawl / "good.html").returncode == 0
    finished = run_apart(*arguments, tmp_path / "out", "--input", crawl, preexec_fn=cap)
    print(finished.stdout, finished.stderr)
    statuses = {row["source"].rpartition("/")[2]: row["status"] for row in rows(tmp_path / "out")}
    assert statuses == dict.fromkeys(HUGE, "over_limit") | {"good.html": "annotated"}
    assert "memory" not in finished.stdout
