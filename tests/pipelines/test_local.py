"""Each workaround for the local runner."""

import ipaddress
import os
import signal
import subprocess
import sys
import time
from collections import Counter

import apache_beam as beam
import psutil
import pytest
from apache_beam.io.filesystems import FileSystems
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from treegraft.pipelines.runner import parse_options, run_pipeline

TWO_WORKERS = """
import logging, os, sys, time
logging.basicConfig(level=logging.ERROR)
logging.captureWarnings(True)
import apache_beam as beam
from treegraft.models.errors import JobFailed, UserError
from treegraft.pipelines.runner import parse_options, run_pipeline

def work(number):
    print(os.getpid(), flush=True)
    if number:
        {action}
    time.sleep(600)

try:
    with run_pipeline(parse_options(["--direct_num_workers=2"])) as pipeline:
        pipeline | beam.Create([0, 1]) | beam.Map(work)
except (JobFailed, UserError) as error:
    sys.exit(repr(error))
"""


def run_two_workers(action):
    command = [sys.executable, "-c", TWO_WORKERS.format(action=action)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("flags", [[], ["--runner=DirectRunner"], ["--runner=direct"]])
def test_the_direct_runner_is_one_that_downloads_nothing(flags):
    with run_pipeline(parse_options(flags), parallel=False) as pipeline:
        assert type(pipeline.runner) is FnApiRunner  # A failure leaves the block before anything runs.


@pytest.fixture(scope="module")
def sightings(tmp_path_factory):
    """What two workers see, when Python's path has a space in it."""
    folder = tmp_path_factory.mktemp("workers")
    (folder / "my env").symlink_to(sys.prefix)

    def look(number):
        sockets = psutil.Process().parent().net_connections()
        addresses = [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN]
        region = FileSystems._pipeline_options.get_all_options()["s3_region_name"]
        (folder / f"{number}.seen").write_text(" ".join([str(os.getpid()), str(region), *addresses]))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "executable", str(folder / "my env" / os.path.relpath(sys.executable, sys.prefix)))
        patch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
        with run_pipeline(parse_options(["--s3_region_name=here"])) as pipeline:
            pipeline | beam.Create(range(8)) | beam.Map(look)
    return [path.read_text().split() for path in folder.glob("*.seen")]


def test_work_is_dealt_evenly_to_a_process_on_each_core(sightings):
    shares = Counter(int(pid) for pid, *_ in sightings)
    assert list(shares.values()) == [4, 4] and os.getpid() not in shares


def test_workers_get_the_options(sightings):
    assert {region for _, region, *_ in sightings} == {"here"}


def test_the_driver_listens_on_loopback_only(sightings):
    addresses = [ipaddress.ip_address(each.removeprefix("::ffff:")) for each in sightings[0][2:]]
    assert addresses and all(address.is_loopback for address in addresses)


def test_a_killed_worker_ends_the_run_with_one_message():
    finished = run_two_workers("os.kill(os.getpid(), 9)")
    assert (
        finished.stderr == "JobFailed('a worker process died (exit code -9), perhaps for lack of memory')\n"
    )


def test_a_mistake_found_by_one_worker_stops_the_other_and_arrives_as_it_was():
    assert run_two_workers("raise UserError('a.xml: wrong.')").stderr == "UserError('a.xml: wrong.')\n"


def test_workers_do_not_outlive_a_killed_driver():
    command = [sys.executable, "-c", TWO_WORKERS.format(action="pass")]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"PYTHONUNBUFFERED": ""}
    ) as driver:
        workers = [psutil.Process(int(driver.stdout.readline())) for _ in range(2)]
        driver.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 30
    while (alive := list(filter(is_alive, workers))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for worker in alive:
        worker.kill()
    assert not alive


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")
@pytest.mark.parametrize(("has_thread", "seen"), [(False, "True"), (True, "False")])
def test_workers_are_copies_of_the_driver_unless_it_has_threads(has_thread, seen):
    thread = "threading.Thread(target=time.sleep, args=[600], daemon=True).start()"
    preamble = f"import sys, threading, time; sys.mark = 1; {thread if has_thread else ''}"
    program = preamble + TWO_WORKERS.format(action="raise UserError(hasattr(sys, 'mark'))")
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert finished.stderr == f"UserError('{seen}')\n"
