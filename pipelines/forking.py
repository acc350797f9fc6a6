"""Workers that begin as copies of the command, which saves each the seconds of importing Beam and numba.

A copy of a process with other threads, gRPC's above all, may hang. So they are made before the job begins.
"""

import gc
import logging
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

Serve = Callable[[int], None]
"""Is given a file descriptor that ends when the driver does."""


@contextmanager
def copies(number: int, serve: Serve) -> Iterator[list["Copy"]]:
    """None, where that would not be safe."""
    made: list[Copy] = []
    try:
        for _ in range(number if _is_alone() else 0):
            made.append(Copy(serve, made))
        yield made.copy()
    finally:
        for each in made:
            each.kill()
            each.wait()
            each.pipe.close()


class Copy:
    """It waits for its environment."""

    def __init__(self, serve: Serve, earlier: list["Copy"]) -> None:
        reader, self.pipe = multiprocessing.Pipe(duplex=False)
        arguments = serve, reader, [each.pipe for each in (*earlier, self)]
        self._process = multiprocessing.get_context("fork").Process(target=_work, args=arguments)
        self._process.start()
        reader.close()

    def start(self, environment: Mapping[str, str]) -> "Copy":
        with suppress(BrokenPipeError):  # `wait` tells of its death.
            self.pipe.send(environment)
        return self

    def wait(self) -> int | None:
        self._process.join()
        return self._process.exitcode

    def kill(self) -> None:
        self._process.kill()


def _work(serve: Serve, reader: Connection, drivers: list[Connection]) -> None:
    os.setsid()
    gc.freeze()  # Or a collection would copy all the memory that it shares with the driver.
    logging.disable(logging.CRITICAL)
    for pipe in drivers:
        pipe.close()
    with suppress(EOFError), threadpool_limits(1):
        os.environ.update(reader.recv())
        serve(reader.fileno())


def _is_alone() -> bool:
    """The threads of numpy and Arrow know what to do in a copy."""
    if sys.platform != "linux" or threading.active_count() > 1 or multiprocessing.current_process().daemon:
        return False
    with suppress(OSError):
        names = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
        return not any(name.startswith(("grpc", "event_engine")) for name in names)
    return False
