"""Flink and Beam's job server, from the jars that `make test-flink` gets with Maven."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer

from treegraft.pipelines.loopback import java_on_loopback

JARS = Path(__file__).resolve().parents[2] / ".cache" / "flink"
SETTINGS = {
    **dict.fromkeys(["jobmanager.rpc.address", "jobmanager.bind-host"], "localhost"),
    **dict.fromkeys(["taskmanager.host", "taskmanager.bind-host"], "localhost"),
    **dict.fromkeys(["rest.address", "rest.bind-address"], "localhost"),
}
CLUSTER_SETTINGS = {
    "restart-strategy.type": "fixed-delay",
    "restart-strategy.fixed-delay.attempts": 10,
    "restart-strategy.fixed-delay.delay": "3 s",
    "classloader.resolve-order": "parent-first",  # Here the cluster has Beam's classes already.
    "heartbeat.interval": "1 s",
    "heartbeat.timeout": "2 min",  # A killed task manager is missed at the second heartbeat all the same.
    "pekko.ask.timeout": "2 min",
    "taskmanager.numberOfTaskSlots": 2,  # Either has room for the whole job,
    "taskmanager.load-balance.mode": "SLOTS",  # but it starts on both.
    "taskmanager.cpu.cores": 1,
    "taskmanager.memory.task.heap.size": "512m",
    "taskmanager.memory.task.off-heap.size": "128m",
    "taskmanager.memory.managed.size": "128m",
    "taskmanager.memory.network.min": "64m",
    "taskmanager.memory.network.max": "64m",
    "taskmanager.memory.framework.heap.size": "128m",
    "taskmanager.memory.framework.off-heap.size": "128m",
    "taskmanager.memory.jvm-metaspace.size": "256m",
    "taskmanager.memory.jvm-overhead.min": "192m",
    "taskmanager.memory.jvm-overhead.max": "192m",
}
OPENS = ["java.base/java.lang", "java.base/java.util", "java.base/java.nio", "java.base/sun.nio.ch"]


@pytest.fixture(autouse=True)
def no_cloud(monkeypatch):
    """Google's jars come with Beam's, and must not look for a cloud around this machine."""
    monkeypatch.setenv("NO_GCE_CHECK", "true")


@pytest.fixture
def job_server(tmp_path):
    """The flags that make Beam start a job server: a jar that only names its class and the other jars."""
    paths = "\n  ".join(path.as_uri() for path in sorted(JARS.glob("*.jar")))
    assert paths, "run `make test-flink`, which gets the jars"
    manifest = {
        "Manifest-Version": "1.0",
        "Main-Class": "org.apache.beam.runners.flink.FlinkJobServerDriver",
        "Class-Path": paths,
        "Add-Opens": "\n  ".join(OPENS),
    }
    with zipfile.ZipFile(tmp_path / "job-server.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", as_lines(manifest))
    return [
        "--runner=FlinkRunner",
        f"--flink_job_server_jar={tmp_path / 'job-server.jar'}",
        "--flink_version=1.20",
        "--environment_type=LOOPBACK",
        "--parallelism=2",
        "--job_server_jvm_property=-XX:TieredStopAtLevel=1",  # These jobs are too short to repay more.
    ]


@pytest.fixture
def embedded(job_server):
    """The flags for a Flink inside the job server."""
    return [*job_server, "--flink_master=[local]"]


@pytest.fixture
def worker_pool(monkeypatch, tmp_path):
    """The flags for Beam's pool of worker processes, the processes that it starts, and numba's cache there.

    Like a container's, they get the staged wheel. They take their CPU for another one.
    """
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)  # It runs `python`.
    started, start = [], subprocess.Popen

    staged, cache = tmp_path / "staged", tmp_path / "compiled"

    def start_and_note(command, **options):
        if "SdkHarness" not in command[-1]:
            return start(command, **options)
        with zipfile.ZipFile(next(staged.rglob("*.whl"))) as wheel:
            wheel.extractall(site := tempfile.mkdtemp(dir=tmp_path))
        elsewhere = {"PYTHONPATH": site, "NUMBA_CACHE_DIR": str(cache), "NUMBA_CPU_NAME": "generic"}
        started.append(start(command, **options | {"env": os.environ | elsewhere}))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", start_and_note)
    address, server = BeamFnExternalWorkerPoolServicer.start(use_process=True, host="localhost")
    flags = ["--environment_type=EXTERNAL", f"--environment_config={address}", f"--artifacts_dir={staged}"]
    yield flags, started, cache
    server.stop(0)
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def cluster(job_server, tmp_path):
    """A standalone cluster: its flags, its two task managers, and a function that asks its REST API."""
    rest, rpc = free_ports(2)
    ports = {"rest.port": rest, "jobmanager.rpc.port": rpc}
    folder = configure(tmp_path, SETTINGS | CLUSTER_SETTINGS | ports)
    java = [
        "java",
        "-XX:TieredStopAtLevel=1",
        "-Xmx1g",
        *java_on_loopback("java"),
        *(f"--add-opens={each}=ALL-UNNAMED" for each in OPENS),
        "-cp",
        f"{JARS}{os.sep}*",
    ]
    classes = ["entrypoint.StandaloneSessionClusterEntrypoint", *["taskexecutor.TaskManagerRunner"] * 2]
    processes = [
        subprocess.Popen([*java, f"org.apache.flink.runtime.{name}", "--configDir", folder])
        for name in classes
    ]
    try:
        wait_for_task_managers(rest, 2)
        yield (
            [*job_server, f"--flink_master=localhost:{rest}", f"--flink_conf_dir={folder}"],
            processes[1:],
            partial(ask, rest),
        )
    finally:
        for process in processes:
            process.kill()
            process.wait()


def configure(folder, settings):
    (folder / "config.yaml").write_text(as_lines(settings | {"io.tmp.dirs": folder}))
    return folder


def as_lines(settings):
    return "".join(f"{name}: {value}\n" for name, value in settings.items())


def free_ports(count):
    servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [server.getsockname()[1] for server in servers]
    for server in servers:
        server.close()
    return ports


def ask(port, path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}/{path}", timeout=60) as answer:
        return json.load(answer)


def wait_for_task_managers(port, count):
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        with suppress(OSError):
            if ask(port, "overview")["taskmanagers"] == count:
                return
        time.sleep(0.5)
    pytest.fail("the cluster did not start")
