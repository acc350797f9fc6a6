"""What a command costs, with all the processes that it starts."""

import resource
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_mb: int


def measure(command: Sequence[object]) -> Cost:
    """Memory is the largest sum of the resident sizes, sampled five times a second."""
    sizes, ended = [0], threading.Event()

    def sample(root: psutil.Process) -> None:
        while not ended.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                sizes.append(sum(each.memory_info().rss for each in [root, *root.children(recursive=True)]))

    cpu, began = _cpu_of_children(), time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        threading.Thread(target=sample, args=[psutil.Process(process.pid)]).start()
    ended.set()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(round(time.perf_counter() - began, 2), round(_cpu_of_children() - cpu, 2), max(sizes) >> 20)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
