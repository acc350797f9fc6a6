"""Training on Flink writes, byte for byte, the model that the local runner writes."""

import os
import subprocess
import sys

import pytest

from tests.crawls import run_apart
from tests.trainings import flags, trained

IN_MANY_JOBS = """
from treegraft import cli
from treegraft.pipelines import train
train.ONE_JOB_WEIGHT = 0
raise SystemExit(cli.main())
"""


@pytest.mark.parametrize("solver", ["local", "distributed"])
def test_train(embedded, solver, tmp_path):
    arguments = flags(tmp_path / "flink.model", "--solver", solver, *embedded)
    subprocess.run([sys.executable, "-c", IN_MANY_JOBS, *map(str, arguments)], check=True, timeout=900)
    assert (tmp_path / "flink.model").read_bytes() == trained(tmp_path / "local.model", "--solver", solver)


def test_a_worker_of_a_driver_where_nothing_has_run_compiles_nothing(embedded, worker_pool, tmp_path):
    (more, workers, cache), cold = worker_pool, os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cold")}
    finished = run_apart(*flags(tmp_path / "flink.model", "--solver=distributed", *embedded, *more), env=cold)
    assert finished.returncode == 0, finished.stderr
    assert (tmp_path / "flink.model").read_bytes() == trained(tmp_path / "m", "--solver=distributed")
    assert workers and cache.is_dir() and not list(cache.rglob("*.nbc"))
