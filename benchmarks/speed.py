"""The CPU time of `model.annotate`, from bytes to validated XML, against the parser's own and the peers'.

A page's time is the best of a few turns. Each turn starts with fresh models, and meets every page once.
"""

import json
import runpy
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.corpora import TOOLS, model_of, tasks_of, unpacked
from benchmarks.peers import N_TURNS
from benchmarks.tables import print_table
from tests.crawls import DEMO, catalogue
from tests.models import twins
from tests.models.sites import Dice, Site, page
from treegraft.models.choice import annotate_best
from treegraft.models.model import Model

FAMILIES = {
    "swde": peers.parsel,
    "modern": peers.parsel,
    "articles": peers.trafilatura,
    "recipes": None,
    "shakespeare": None,
    "manuals": None,
    "documents": peers.pandoc,
}
N_MODELS = 40
N_RECORDS = 500
"""About as many as the longest real listings have. Growth is measured from here to ten times as many."""

Job = tuple[Path, bytes]
"""A task, and a page for its model."""
Work = Callable[[], object]


def main() -> None:
    header = "pages", "count", "floor, ms", "treegraft, ms", "times the floor", "peer", "its times the floor"
    print_table(header, _families())
    print_table(("models", "pages", "given to their own", "ms", "times one model"), [_many_models()])
    print_table(("what grows", "records", "KB", "ms", "peak MB"), _growth())


def _families() -> Iterator[tuple[object, ...]]:
    visit = runpy.run_path(str(TOOLS / "floor.py"))["count_leaves"]

    def row(name: str, jobs: list[Job]) -> tuple[tuple[object, ...], float]:
        floor, ours = _best(
            lambda: [partial(visit, html) for _, html in jobs], partial(_with_fresh_models, jobs)
        )
        return (name, len(jobs), 1e3 * floor / len(jobs), 1e3 * ours / len(jobs), ours / floor), floor

    for family, peer in FAMILIES.items():
        pages = [each for task in tasks_of(family) for each in sorted(task.glob("test/*.html"))]
        cells, floor = row(family, [(each.parents[1], each.read_bytes()) for each in pages])
        seconds = peer and peer(pages)
        yield *cells, peer and peer.__name__, seconds and seconds / floor
    pages = map(Path.read_bytes, sorted(unpacked("offtopic").rglob("*.html")))
    yield *row("offtopic", list(zip(cycle(tasks_of("swde")), pages)))[0], None, None


def _with_fresh_models(jobs: list[Job]) -> list[Work]:
    """They remember nothing of the last turn. Each first builds its tables, on one of its examples."""
    copies = {task: Model.from_bytes(model_of(task).to_bytes(), "a copy") for task in dict(jobs)}
    for task, copy in copies.items():
        copy.annotate(min(task.glob("train/*.html")).read_bytes())
    return [partial(copies[task].annotate, html) for task, html in jobs]


def _best(*turns: Callable[[], list[Work]]) -> list[float]:
    """For each kind of turn, the sum of its pages' best times. The kinds alternate, to share the noise."""
    seconds = [[list(map(_seconds, turn())) for turn in turns] for _ in range(N_TURNS)]
    return np.min(seconds, axis=0).sum(axis=1).tolist()


def _seconds(work: Work) -> float:
    began = time.thread_time()
    work()
    return time.thread_time() - began


def _many_models() -> tuple[object, ...]:
    """Made-up sites that differ only in their class names and title."""
    models = twins.twin_models(N_MODELS)
    jobs = [
        (model, twins.listing(number, Dice(100 + N_MODELS * seed + number))[0].encode())
        for seed in range(5)
        for number, model in enumerate(models)
    ]
    n_own = sum(annotate_best(models, html).model == model.fingerprint for model, html in jobs)
    one, every = _best(
        lambda: [partial(model.annotate, html) for model, html in jobs],
        lambda: [partial(annotate_best, models, html) for _, html in jobs],
    )
    return N_MODELS, len(jobs), n_own, 1e3 * every / len(jobs), f"{every / one:.2f}"


def _growth() -> Iterator[tuple[object, ...]]:
    """Memory is what Python and numpy allocate, with the parser's tree."""
    cases = {
        "a listing": (model_of(DEMO, "examples"), partial(catalogue, 0)),
        "a block of JSON": (
            Site(twins.SCHEMA, _in_json).model,
            lambda size: _in_json(Dice(9), size)[0].encode(),
        ),
    }
    for name, (model, make) in cases.items():
        for size in (N_RECORDS, 10 * N_RECORDS):
            html = make(size)
            seconds = min(_seconds(partial(model.annotate, html)) for _ in range(N_TURNS))
            tracemalloc.start()
            n_records, (_, peak) = model.annotate(html).records, tracemalloc.get_traced_memory()
            tracemalloc.stop()
            yield name, n_records, len(html) // 1000, 1e3 * seconds, peak / 2**20


def _in_json(dice: Dice, size: int = 6) -> tuple[str, str]:
    """A page whose records are only in its data, among more that no model wants."""
    items = [{"name": dice.name(), "price": dice.price(), "note": dice.sentence()} for _ in range(size)]
    html = page(f'<h1>Shop</h1><script type="application/json">{json.dumps({"items": items})}</script>')
    xml = "".join("<item><name>{name}</name><price>{price}</price></item>".format(**each) for each in items)
    return html, f"<shop>{xml}</shop>"


if __name__ == "__main__":
    main()
