"""Train and annotate every task through the command line, with default settings, and score the XML.

Then `benchmarks.suitability` tries the same models on pages that do not suit them.
"""

import argparse
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import pyarrow.parquet as pq

from benchmarks import readers, suitability
from benchmarks.corpora import FAMILIES, MODELS, TOOLS, tasks_of
from benchmarks.processes import measure
from benchmarks.tables import print_table
from tests.crawls import COMMAND

FIGURES = ("field_f1", "tree_f1", "strict_f1", "exact", "valid")
GOALS = {
    "cases": {"exact": 1.0},
    "swde": {"field_f1": 0.96},
    "listings": {"field_f1": 0.95, "tree_f1": 0.88},
    "shakespeare": {"field_f1": 0.995, "tree_f1": 0.98},
    "manuals": {"field_f1": 0.97, "tree_f1": 0.96},
    "httpd": {"field_f1": 0.93, "tree_f1": 0.90},
    "recipes": {"field_f1": 0.86},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=FAMILIES, help="all, unless some are named")
    tasks = {family: tasks_of(family) for family in parser.parse_args().families}
    every = [task for own in tasks.values() for task in own]
    with ThreadPoolExecutor(2) as pool:
        scores = dict(zip(every, pool.map(run_task, every), strict=True))

    columns = (*FIGURES, "written", "pages", "wrongly_written", "train_seconds")
    print_table(("task", *columns), [(task.name, *map(scores[task].get, columns)) for task in every])
    rows = []
    for family, own in tasks.items():
        means = {figure: _mean([scores[task][figure] for task in own]) for figure in FIGURES}
        missed = [f"{figure} {goal}" for figure, goal in GOALS[family].items() if means[figure] < goal]
        rows.append((family, *means.values(), ", ".join(missed)))
    print_table(("family", *FIGURES, "goals missed"), rows)
    if rows := [row for task in every for row in readers.compare(task, MODELS / task.name / "test" / "xml")]:
        print_table(("measure", "reader", "precision", "recall", "F1"), rows)
    suitability.report([task for family, own in tasks.items() if family != "cases" for task in own])
    if any(score["valid"] not in (1, None) or score["wrongly_written"] for score in scores.values()):
        raise SystemExit("Some XML is invalid, or was written for a page that has no right answer.")


def run_task(task: Path) -> dict[str, float | None]:
    model, output = MODELS / f"{task.name}.model", MODELS / task.name
    shutil.rmtree(output, ignore_errors=True)
    MODELS.mkdir(parents=True, exist_ok=True)
    schema = next(task.glob("schema.*"))
    cost = measure([*COMMAND, "train", "--schema", schema, "--examples", task / "train", "--model", model])
    for pages in filter(Path.exists, (task / "test", task / "refuse")):
        measure([*COMMAND, "annotate", "--model", model, "--input", pages, "--output", output / pages.name])
        if pq.read_table(output / pages.name / "metrics").num_rows != len(list(pages.glob("*.html"))):
            raise SystemExit(f"{pages}: not every page has one row of metrics.")
    scoring = [sys.executable, TOOLS / "score.py", task, output / "test" / "xml"]
    score = json.loads(subprocess.run(scoring, check=True, capture_output=True).stdout)
    return score | {
        "wrongly_written": len(list(output.glob("refuse/xml/*"))),
        "train_seconds": cost.wall_seconds,
    }


def _mean(figures: list[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if known else None


if __name__ == "__main__":
    main()
