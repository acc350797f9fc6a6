"""Which pages does each model accept, and how well does each criterion alone tell them apart?"""

import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

import treegraft
from benchmarks import near_misses
from benchmarks.confidence import auc
from benchmarks.corpora import MODELS, unpacked
from benchmarks.tables import print_table
from treegraft.models.errors import Unreadable
from treegraft.models.page import read_page

FAMILIES = ("swde", "listings", "shakespeare", "manuals", "httpd", "recipes", "products")
"""No page of one of these suits a model of another."""
N_ALTERED, N_PER_OTHER_TASK, N_RANKED = 10, 3, 25
ALTERATIONS = {
    "new classes": near_misses.with_new_classes,
    "prose": near_misses.with_prose,
    "error": near_misses.with_error,
    "prose in place": near_misses.with_prose_in_place,
}
KINDS = ("own", "new classes", "offtopic", "other family", "other manual", "prose", "error", "prose in place")
CRITERIA = (
    "density",
    "paper_schema",
    "paper_grouping",
    "paper_suitability",
    "schema_fit",
    "grouping",
    "ours",
)
RANKED = {"offtopic": ("offtopic",), "near misses": ("other manual", "prose", "error", "prose in place")}

Figures = dict[str | tuple[str, str], float]


def report(tasks: list[Path]) -> None:
    """The tasks' models are those that `benchmarks.accuracy` has trained."""
    offtopic = sorted(unpacked("offtopic").rglob("*.html"))
    with ProcessPoolExecutor(2) as pool:
        figures = dict(zip(tasks, pool.map(partial(figures_of, tasks, offtopic), tasks), strict=True))

    def mean(key: str | tuple[str, str], own: list[Path]) -> float | None:
        known = [figures[task][key] for task in own if key in figures[task]]
        return fmean(known) if known else None

    families = {task.parent.name: [each for each in tasks if each.parent == task.parent] for task in tasks}
    groups = [*families.items(), ("all tasks", tasks)]
    print_table(
        ("share accepted", *KINDS), [(name, *(mean(kind, own) for kind in KINDS)) for name, own in groups]
    )
    print_table(
        ("AUC", *RANKED), [(name, *(mean((name, group), tasks) for group in RANKED)) for name in CRITERIA]
    )


def figures_of(tasks: list[Path], offtopic: list[Path], task: Path) -> Figures:
    model, pages = treegraft.load(MODELS / f"{task.name}.model"), _pages(tasks, offtopic, task)
    figures: Figures = {
        kind: fmean(bool(model.score(page).suitable) for page in own) for kind, own in pages.items() if own
    }

    def criteria(html: bytes) -> list[float]:
        try:
            examination = model.examine(read_page(html))
        except Unreadable:
            return [0.0] * len(CRITERIA)
        return [
            *(getattr(examination.verdict.measures, name) for name in CRITERIA[:-1]),
            examination.suitability,
        ]

    suitable = [criteria(page) for page in pages["own"]]
    for group, kinds in RANKED.items():
        scores = np.array(suitable + [criteria(page) for kind in kinds for page in pages[kind][:N_RANKED]])
        is_own = np.arange(len(scores)) < len(suitable)
        figures |= {
            (name, group): auc(column, is_own) for name, column in zip(CRITERIA, scores.T, strict=True)
        }
    return figures


def _pages(tasks: list[Path], offtopic: list[Path], task: Path) -> dict[str, list[bytes]]:
    """The guide and the reference pages of one manual are each other's near misses."""
    own, chance = sorted(task.glob("test/*.html")), random.Random(task.name)
    others = [other for other in tasks if other.parent != task.parent]
    manuals = [
        each
        for each in tasks
        if each.parent == task.parent and ("guide" in each.name) != ("guide" in task.name)
    ]
    paths = {
        "own": own,
        "offtopic": chance.sample(offtopic, len(offtopic)),
        "other family": [
            page for other in others for page in sorted(other.glob("test/*.html"))[:N_PER_OTHER_TASK]
        ],
        "other manual": [page for other in manuals[:1] for page in sorted(other.glob("test/*.html"))],
    }
    pairs = [(page.read_bytes(), page.with_suffix(".xml").read_bytes()) for page in own[:N_ALTERED]]
    altered = {kind: [alter(*pair) for pair in pairs] for kind, alter in ALTERATIONS.items()}
    return {kind: [path.read_bytes() for path in each] for kind, each in paths.items()} | altered
