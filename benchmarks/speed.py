"""The CPU time of `model.annotate`, from bytes to validated XML, against the parser's own and the peers'.

A page's time is the best of a few turns. Each turn starts with empty caches, and meets every page once.
"""

import json
import runpy
import subprocess
import tempfile
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.corpora import ROOT, TOOLS, model_of, tasks_of, unpacked
from benchmarks.tables import print_table
from tests.crawls import DEMO
from treegraft.models.model import Model
from treegraft.models.node_annotator import NodeAnnotator
from treegraft.models.outcome import annotated
from treegraft.models.page import read_page
from treegraft.models.result import Result
from treegraft.models.suitability.gate import judge
from treegraft.models.suitability.record_count import _weighted_posterior

N_TURNS = 5
STAGES = ("read", "observe", "score", "gate", "decode", "write", "result")
PEERS, PEERS_PYTHON = ("scrapely", "autoscraper"), ROOT / ".cache" / "venv-peers" / "bin" / "python"
LISTING = DEMO / "crawl" / "hedges.html"

Job = tuple[Model, bytes]


def main() -> None:
    visit = runpy.run_path(str(TOOLS / "floor.py"))["count_leaves"]
    named = {task.name: task for family in ("recipes", "shakespeare", "manuals") for task in tasks_of(family)}
    tasks = {"swde": tasks_of("swde")} | {
        name: [named[name]] for name in ("recipes", "shakespeare", "manual-postgres")
    }
    sets = {
        name: [job for task in own for job in _jobs(model_of(task), task / "test")]
        for name, own in tasks.items()
    }
    offtopic = sorted(unpacked("offtopic").rglob("*.html"))
    models = list(map(model_of, tasks["swde"]))
    sets["offtopic"] = [
        (models[number % len(models)], page.read_bytes()) for number, page in enumerate(offtopic)
    ]

    totals, splits = [], []
    for name, jobs in sets.items():
        floor, ours = np.min([_turn(jobs, visit) for _ in range(N_TURNS)], axis=0).sum(axis=1)
        peers = [_peer_seconds(peer, tasks[name]) if name == "swde" else None for peer in PEERS]
        ratios = (seconds and seconds / floor for seconds in (ours, *peers))
        totals.append((name, len(jobs), 1e3 * floor / len(jobs), 1e3 * ours / len(jobs), *ratios))
        if name != "offtopic":
            stages = sum((_stages(*job) for job in jobs), Counter[str]())
            splits.append((name, *(f"{stages[stage] / stages.total():.0%}" for stage in STAGES)))
    print_table(("pages", "count", "floor, ms", "treegraft, ms", "times the floor", *PEERS), totals)
    print_table(("share of the time", *STAGES), splits)
    _report_growth(model_of(named["shakespeare-plays"]), named["shakespeare-plays"])


def _jobs(model: Model, folder: Path) -> list[Job]:
    return [(model, page.read_bytes()) for page in sorted(folder.glob("*.html"))]


def _turn(jobs: list[Job], visit: Callable[[bytes], object]) -> tuple[list[float], list[float]]:
    """The floor's time and ours for each page. A model first builds its tables, on a page of the demo."""
    _weighted_posterior.cache_clear()
    copies = {model: Model.from_bytes(model.to_bytes(), "a copy") for model in {model for model, _ in jobs}}
    for copy in copies.values():
        copy.annotate(LISTING.read_bytes(), min_suitability=0)
    floor = [_seconds(partial(visit, page)) for _, page in jobs]
    return floor, [_seconds(partial(copies[model].annotate, page)) for model, page in jobs]


def _seconds(work: Callable[[], object]) -> float:
    began = time.thread_time()
    work()
    return time.thread_time() - began


def _best(work: Callable[[], object]) -> float:
    return min(_seconds(work) for _ in range(N_TURNS))


def _stages(model: Model, html: bytes) -> Counter[str]:
    annotator, seconds = model.annotator, Counter[str]()

    def timed(stage, work, *inputs):
        seconds[stage] += _best(partial(work, *inputs))
        return work(*inputs)

    if isinstance(annotator, NodeAnnotator):
        scored = timed("score", annotator.score, timed("read", read_page, html))
        timed("gate", annotator.judge, scored)
        answer = timed(
            "write", annotator.write, timed("decode", annotator.decode, scored.arcs, scored), scored
        )
        timed("write", annotator.validator.faults, answer.root)
        timed("result", annotated, Result("scored"), answer, scored, annotator)
        return seconds
    observed = timed("observe", annotator.observe, timed("read", read_page, html))
    scored = timed("score", annotator.scorer.score, observed)
    measures = timed("gate", model.gate.measure, scored, annotator.ontology)
    found = timed("decode", annotator.decode, scored.arcs, observed)
    if found:
        timed("gate", judge, scored, found.used, measures, annotator.scorer)
    annotation = timed("write", annotator.annotate, scored, found)
    if annotation.root is not None:
        timed("result", annotated, Result("scored"), annotation, scored, annotator)
    return seconds


def _peer_seconds(peer: str, tasks: list[Path]) -> float | None:
    """The best turn for each task. None if the peer did not install."""
    seconds = 0.0
    for task in tasks if PEERS_PYTHON.exists() else []:
        with tempfile.TemporaryDirectory() as output:
            command = [PEERS_PYTHON, TOOLS / "peers.py", peer, task, output]
            turns = [subprocess.run(command, capture_output=True) for _ in range(N_TURNS)]
        if any(turn.returncode for turn in turns):
            return None
        seconds += min(json.loads(turn.stdout.splitlines()[-1])["extract_s"] for turn in turns)
    return seconds or None


def _report_growth(plays: Model, task: Path) -> None:
    """A made-up listing at two sizes, and the longest play."""
    model, page = model_of(DEMO, "examples"), LISTING.read_text()
    start, end = page.index('<div class="plant">'), page.index("</main>")
    per_copy = read_page(page[start:end]).n_leaves
    jobs = {
        "listing": [
            (model, (page[:start] + page[start:end] * (n // per_copy) + page[end:]).encode())
            for n in (5_000, 50_000)
        ]
    }
    jobs["play"] = [max(_jobs(plays, task / "test"), key=lambda job: read_page(job[1]).n_leaves)]
    rows = []
    for name, own in jobs.items():
        for model, html in own:
            seconds = _best(partial(model.annotate, html))
            tracemalloc.start()
            result = model.annotate(html)
            rows.append(
                (
                    name,
                    result.status,
                    result.leaves,
                    1e3 * seconds,
                    tracemalloc.get_traced_memory()[1] / 2**20,
                )
            )
            tracemalloc.stop()
    print_table(("page", "status", "leaves", "ms", "peak MB"), rows)


if __name__ == "__main__":
    main()
