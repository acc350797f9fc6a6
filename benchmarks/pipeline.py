"""What Beam and the command line add to the cost of annotating. Run it on a machine that is otherwise idle.

Every figure is of whole processes, start-up included. The pages are those of one real site, repeated.
"""

import argparse
import gzip
import statistics
import sys
import tempfile
from itertools import count, cycle
from pathlib import Path

from benchmarks.corpora import unpacked
from benchmarks.processes import Cost, measure
from tests.crawls import COMMAND, response, summary
from treegraft.models.training import train_in_memory

N_ARCHIVES = 4
PLAIN_LOOP = """
import sys
from warcio.archiveiterator import ArchiveIterator
import treegraft

model = treegraft.load(sys.argv[1])
for path in sys.argv[2:]:
    with open(path, "rb") as archive:
        for record in ArchiveIterator(archive):
            url, kind = record.rec_headers["WARC-Target-URI"], record.http_headers["Content-Type"]
            model.annotate(record.content_stream().read(), url=url, content_type=kind)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=20_000)
    n_pages, task = parser.parse_args().pages, unpacked("swde") / "swde-auto-aol"
    with tempfile.TemporaryDirectory() as name:
        folder, pages, runs = Path(name), sorted(task.glob("*/*.html")), count()
        model = folder / "site.model"
        model.write_bytes(train_in_memory(next(task.glob("schema.*")), task / "train").to_bytes())
        archives = write_archives(folder, pages, n_pages)

        def annotate(*arguments: object) -> Cost:
            output = folder / f"out{next(runs)}"
            cost = measure(
                [*COMMAND, "annotate", "--model", model, "--output", output, "--input", *arguments]
            )
            assert summary(output)["status"].get("annotated", 0) >= 0.8 * summary(output)["pages"]
            return cost

        one_page = statistics.median(annotate(pages[0]).wall_seconds for _ in range(5))
        asking = statistics.median(measure([*COMMAND, "--help"]).wall_seconds for _ in range(5))
        loop = measure([sys.executable, "-c", PLAIN_LOOP, model, *archives])
        one, two = (annotate(*archives, f"--direct_num_workers={n}") for n in (1, 2))

    print(f"{n_pages:,} pages in {N_ARCHIVES} gzipped WARCs")
    for label, cost in {"plain loop": loop, "one worker": one, "two workers": two}.items():
        print(f"  {label:12}{cost.cpu_seconds:7.1f} s CPU{cost.wall_seconds:7.1f} s wall{cost.peak_mb:6} MB")
    for label, figure, goal in [
        ("CPU time, one worker / plain loop", one.cpu_seconds / loop.cpu_seconds, 1.3),
        ("CPU time, two workers / plain loop", two.cpu_seconds / loop.cpu_seconds, 1.3),
        ("wall time, two workers / one", two.wall_seconds / one.wall_seconds, 0.6),
        ("--help, seconds", asking, 0.3),
        ("one page, seconds", one_page, 4),
    ]:
        print(f"{label:36}{figure:6.2f}   at most {goal:<4} {'met' if figure <= goal else 'MISSED'}")


def write_archives(folder: Path, pages: list[Path], n_pages: int) -> list[Path]:
    """A comment at its end makes each page's bytes unique."""
    paths, bodies = [folder / f"{n}.warc.gz" for n in range(N_ARCHIVES)], cycle(map(Path.read_bytes, pages))
    for first, path in enumerate(paths):
        with path.open("wb") as archive:
            for n in range(first, n_pages, N_ARCHIVES):
                record = response(f"http://site.example/{n}", next(bodies) + b"<!-- %d -->" % n)
                archive.write(gzip.compress(record, 1))
    return paths


if __name__ == "__main__":
    main()
