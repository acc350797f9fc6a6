"""Each pipeline gives on Flink what it gives on the local runner."""

import signal
import subprocess
import time

import pytest

from tests.crawls import COMMAND, PROSE, catalogue, filler, packed, results, run_apart, site, write


def succeed(*arguments):
    finished = run_apart(*arguments)
    assert finished.returncode == 0, finished.stderr


@pytest.fixture
def crawl(tmp_path):
    archive = packed(each for page in site("a.example", 30) for each in (page, filler(100_000)))
    pages = {f"{n}.html": catalogue(n) for n in range(100)}
    return write(tmp_path / "in", {"a.warc.gz": archive, "prose.html": PROSE, **pages})


def test_annotate_and_its_rerun(embedded, demo_model, crawl, tmp_path):
    arguments = ["annotate", "--model", demo_model, "--input", crawl, "--fields", "--output"]
    succeed(*arguments, tmp_path / "flink", *embedded)
    write(crawl, {"1.html": PROSE, "new.html": catalogue(1)})
    succeed(*arguments, tmp_path / "flink", *embedded)
    succeed(*arguments, tmp_path / "local")
    assert results(tmp_path / "flink") == results(tmp_path / "local")
    assert len(results(tmp_path / "flink")[1]) == 132


def test_score(embedded, demo_model, crawl, tmp_path):
    arguments = ["score", "--model", demo_model, "--input", crawl, "--output"]
    succeed(*arguments, tmp_path / "flink", *embedded)
    succeed(*arguments, tmp_path / "local")
    assert results(tmp_path / "flink") == results(tmp_path / "local")


def test_a_cluster_that_loses_a_task_manager_finishes_the_job(cluster, demo_model, tmp_path):
    (flags, task_managers, ask), out = cluster, tmp_path / "flink"
    crawl = write(tmp_path / "in", {f"{n}.html": catalogue(n, 8) for n in range(4000)})
    arguments = ["annotate", "--model", demo_model, "--input", crawl, "--output"]
    with subprocess.Popen([*COMMAND, *map(str, arguments), out, *flags]) as job:
        try:
            while job.poll() is None and not list(out.glob("metrics/*")):
                time.sleep(0.01)
            task_managers[0].kill()
            assert job.wait(600) == 0
        finally:
            job.send_signal(signal.SIGINT)  # On this signal, Beam stops its job server.
    [submitted] = ask("jobs")["jobs"]
    assert ask(f"jobs/{submitted['id']}/exceptions")["exceptionHistory"]["entries"], "the kill missed the job"
    succeed(*arguments, tmp_path / "local")
    assert results(out) == results(tmp_path / "local")
