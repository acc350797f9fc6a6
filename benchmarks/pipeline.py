"""What Beam and the command line add to the cost of annotating. Run it on a machine that is otherwise idle.

Every figure is of whole processes, start-up included, and is the best of the turns or, for the short ones,
the median of five. The pages are those of one real site, repeated.
"""

import argparse
import gzip
import statistics
import sys
import tempfile
from functools import partial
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
    parser.add_argument("--task", default="swde/swde-auto-aol")
    parser.add_argument("--turns", type=int, default=1)
    args = parser.parse_args()
    family, name = args.task.split("/")
    n_pages, task = args.pages, unpacked(family) / name
    with tempfile.TemporaryDirectory() as scratch:
        folder, pages, runs = Path(scratch), sorted(task.glob("*/*.html")), count()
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
        looping = [sys.executable, "-c", PLAIN_LOOP, model]
        jobs = {"plain loop": partial(measure, [*looping, *archives])}
        for suffix, flags in [("", []), (" with --records", ["--records"])]:
            for n, label in [(1, "one worker"), (2, "two workers")]:
                jobs[label + suffix] = partial(annotate, *archives, f"--direct_num_workers={n}", *flags)
        turns = [[job() for job in jobs.values()] for _ in range(args.turns)]

    best = [min(costs, key=lambda cost: cost.cpu_seconds) for costs in zip(*turns, strict=True)]
    loop, one, two, *_ = best
    print(f"{n_pages:,} pages in {N_ARCHIVES} gzipped WARCs")
    for label, cost in zip(jobs, best, strict=True):
        print(f"  {label:28}{cost.cpu_seconds:7.1f} s CPU{cost.wall_seconds:7.1f} s wall{cost.peak_mb:6} MB")
    for label, figure, goal in [
        *(
            (f"CPU time, {label} / plain loop", cost.cpu_seconds / loop.cpu_seconds, goal)
            for label, cost, goal in zip([*jobs][1:], best[1:], cycle([1.2, 1.26]))
        ),
        ("wall time, two workers / one", two.wall_seconds / one.wall_seconds, 0.6),
        ("--help, seconds", asking, 0.1),
        ("one page, seconds", one_page, 3.2),
    ]:
        print(f"{label:52}{figure:6.2f}   at most {goal:<4} {'met' if figure <= goal else 'MISSED'}")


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
