import os
import random
import signal
import subprocess
import time

import pytest

from tests.crawls import COMMAND, catalogue, filler, packed, results, run_apart, site, write


@pytest.mark.parametrize("n_workers", [1, 2])
def test_a_run_killed_ten_times_ends_as_a_clean_one(demo_model, tmp_path, n_workers):
    """Each kill comes a random time after the run has begun to change the folder."""
    pick, crawl, out = random.Random(n_workers), tmp_path / "in", tmp_path / "out"
    write(crawl, {f"{n % 7}/{n}.html": catalogue(n) for n in range(3000)})
    write(
        crawl,
        {"a.warc.gz": packed(each for page in site("a.example", 3000) for each in (page, filler(3000)))},
    )
    arguments = [
        "annotate",
        "--model",
        demo_model,
        "--input",
        crawl,
        f"--direct_num_workers={n_workers}",
        "--fields",
    ]
    assert run_apart(*arguments, "--output", out).returncode == 0

    for round_number in range(10):
        write(crawl, {f"{n % 7}/{n}.html": catalogue(pick.random()) for n in pick.sample(range(3000), 1500)})
        os.utime(crawl / "a.warc.gz", (round_number // 3,) * 2)
        books = out / "_treegraft" / pick.choice(["finished", "started"])
        before = books.stat().st_mtime_ns
        with subprocess.Popen([*COMMAND, *map(str, arguments), "--output", out]) as process:
            while books.stat().st_mtime_ns == before and process.poll() is None:
                time.sleep(0.005)
            time.sleep(pick.uniform(0, 0.4))
            process.kill()
        assert process.returncode == -signal.SIGKILL

    for folder in (out, tmp_path / "clean"):
        assert run_apart(*arguments, "--output", folder).returncode == 0
    assert results(out) == results(tmp_path / "clean")
    assert not list(out.rglob("*.tmp"))
