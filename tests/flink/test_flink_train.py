"""Training on Flink writes, byte for byte, the model that the local runner writes."""

import pytest

from tests.crawls import run_apart
from tests.trainings import flags, trained


@pytest.mark.parametrize("solver", ["local", "distributed"])
def test_train(embedded, solver, tmp_path):
    finished = run_apart(*flags(tmp_path / "flink.model", "--solver", solver, *embedded))
    assert finished.returncode == 0, finished.stderr
    assert (tmp_path / "flink.model").read_bytes() == trained(tmp_path / "local.model", "--solver", solver)
