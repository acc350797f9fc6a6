"""What is sent to a cluster, and how. `make test-flink` runs a real one."""

import email
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import grpc
import psutil
import pytest
from apache_beam.options.pipeline_options import PortableOptions

import treegraft
from tests.crawls import catalogue
from treegraft.models.errors import UserError
from treegraft.pipelines.runner import parse_options, run_pipeline
from treegraft.pipelines.shipping import build_wheel

UBER_JAR = ["--runner=FlinkRunner", "--flink_master=localhost:1", "--flink_submit_uber_jar"]


class Built(Exception):
    """Leaves the block before anything is submitted."""


def test_workers_get_the_versions_that_run_here_and_a_client_for_s3(tmp_path):
    with zipfile.ZipFile(build_wheel(str(tmp_path))) as wheel:
        [name] = (each for each in wheel.namelist() if each.endswith("/METADATA"))
        pins = dict(
            each.split("==") for each in email.message_from_bytes(wheel.read(name)).get_all("Requires-Dist")
        )
    assert pins == {name: metadata.version(name) for name in pins}
    assert pins.keys() >= {"apache-beam", "numba", "llvmlite", "boto3", "botocore"}
    assert not pins.keys() & {"pytest", "grpcio"}


def test_a_worker_with_another_cpu_compiles_nothing(demo_model, tmp_path):
    expected = treegraft.load(demo_model).annotate(catalogue(1))
    with zipfile.ZipFile(build_wheel(str(tmp_path))) as wheel:
        wheel.extractall(tmp_path / "site")
    program = (
        "import sys, treegraft; print(treegraft.load(sys.argv[1]).annotate(sys.stdin.buffer.read()).xml)"
    )
    elsewhere = {"PYTHONPATH": "site", "NUMBA_CACHE_DIR": "cache", "NUMBA_CPU_NAME": "generic"}
    xml = subprocess.check_output(
        [sys.executable, "-c", program, demo_model],
        input=catalogue(1),
        cwd=tmp_path,
        env=os.environ | elsewhere,
    )
    assert xml.decode().strip() == expected.xml.strip()
    assert (tmp_path / "cache").is_dir() and not list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize(("flags", "n_processes"), [([], 0), (["--sdk_worker_parallelism", "1"], 1)])
def test_flink_starts_python_on_every_core_unless_told_otherwise(flags, n_processes):
    with pytest.raises(Built), run_pipeline(parse_options([*UBER_JAR, *flags])) as pipeline:
        assert int(pipeline.options.view_as(PortableOptions).sdk_worker_parallelism) == n_processes
        raise Built


def test_a_port_that_beam_opens_for_a_cluster_is_on_loopback():
    with pytest.raises(Built), run_pipeline(parse_options(UBER_JAR)):
        server = grpc.server(ThreadPoolExecutor())
        port = server.add_insecure_port("[::]:0")  # As for staging an uber jar. Nothing is served.
        bound = {each.laddr.ip for each in psutil.Process().net_connections() if each.laddr.port == port}
        server.stop(0)
        assert bound and bound <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
        raise Built


@pytest.mark.parametrize("runner", ["FlinkRunner", "SparkRunner"])
def test_no_job_server_starts_with_a_java_that_cannot_be_kept_to_loopback(runner):
    options = parse_options([f"--runner={runner}", "--job_server_java_launcher=false"])
    with pytest.raises(UserError, match="Install a JDK"), run_pipeline(options):
        raise Built
