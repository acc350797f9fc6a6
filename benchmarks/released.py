"""Train models with the release of format 1, and compare what they give then and under today's code.

The release is taken from git's history. This file is also run under it, to train and to convert.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from treegraft.models.errors import UserError
from treegraft.models.model import Model
from treegraft.models.training import train_in_memory

COMMIT = "bc12225"
ROOT = Path(__file__).resolve().parents[1]
SOURCE, RESULTS = ROOT / ".cache" / "released" / "source", ROOT / ".cache" / "released" / "results"
FAMILIES = ("cases", "swde", "listings", "courts", "flat", "threads", "modern", "bulk")
FAMILIES += ("shakespeare", "manuals", "httpd", "recipes")


def main() -> None:
    from benchmarks.corpora import is_held_out, run_tool, tasks_of
    from benchmarks.tables import print_table

    rows = []
    for family in FAMILIES:
        tasks, figures = tasks_of(family), {}
        for task, model in zip(tasks, released_models(tasks), strict=True):
            with tempfile.TemporaryDirectory() as now:
                convert(model, task, Path(now))
                figures[task] = [
                    run_tool("score.py", task, each)["field_f1"] for each in (RESULTS / task.name, now)
                ]
        held = [own for task, own in figures.items() if is_held_out(task)]
        rows.append(
            (family, *(fmean(side) for own in (figures.values(), held) for side in zip(*own, strict=True)))
        )
    print_table(("family", "field F1 then", "now", "held out, then", "now"), rows)


def export(commit: str, folder: Path) -> None:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
    folder.mkdir(parents=True)
    subprocess.run(["tar", "x"], cwd=folder, input=archive, check=True)


def released_models(tasks: Sequence[Path]) -> list[Model | None]:
    """None for a task that did not train."""
    if not SOURCE.exists():
        export(COMMIT, SOURCE)
    if missing := [task for task in tasks if not (RESULTS / task.name).exists()]:
        environment = os.environ | {"PYTHONPATH": str(SOURCE / "src")}
        subprocess.run([sys.executable, "-P", __file__, *missing], env=environment, check=True)
    files = (RESULTS / f"{task.name}.model" for task in tasks)
    return [Model.from_bytes(file.read_bytes(), str(file)) if file.exists() else None for file in files]


def convert(model: Model | None, task: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for page in task.glob("test/*.html") if model else ():
        if xml := model.annotate(page.read_bytes()).xml:
            (output / f"{page.stem}.xml").write_text(xml, encoding="utf-8")


def _train_and_convert(task: Path) -> None:
    RESULTS.mkdir(parents=True, exist_ok=True)
    try:
        model = train_in_memory(next(task.glob("schema.*")), task / "train")
        (RESULTS / f"{task.name}.model").write_bytes(model.to_bytes())
    except UserError:
        model = None
    convert(model, task, RESULTS / task.name)


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        _train_and_convert(Path(folder))
    if not sys.argv[1:]:
        main()
