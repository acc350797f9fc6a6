"""Training on Flink writes, byte for byte, the model that the local runner writes."""

import subprocess
import sys

import pytest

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
