"""The annotation paper's Table 1: `treegraft evaluate --methods` in 4 folds, on 60 pages as in the paper.

Further arguments, such as `--direct_num_workers=1`, are passed on.
"""

import shutil
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.corpora import unpacked
from treegraft.cli import main as treegraft
from treegraft.report import percent

N_PAGES = 60
TASKS = {"manual-postgres": "manuals", "shakespeare": "shakespeare"}


def main() -> None:
    results = [evaluated(unpacked(family) / task) for task, family in TASKS.items()]
    print("| method |", " | ".join(f"`{task}` TER | NER" for task in TASKS), "|")
    print("| --- " * (1 + 2 * len(TASKS)) + "|")
    for rows in zip(*results, strict=True):
        figures = (percent(row[ratio]) for row in rows for ratio in ("ter", "ner"))
        print("|", " | ".join([rows[0]["method"], *figures]), "|")


def evaluated(task: Path) -> list[dict]:
    """The rows of methods.parquet, for the task's test pages and then as many others as it takes."""
    pages = [page for split in ("test", "train") for page in sorted((task / split).glob("*.html"))]
    with tempfile.TemporaryDirectory() as examples, tempfile.TemporaryDirectory() as output:
        for page in pages[:N_PAGES]:
            shutil.copy(page, examples)
            shutil.copy(page.with_suffix(".xml"), examples)
        paths = [f"--schema={task / 'schema.dtd'}", f"--examples={examples}", f"--output={output}"]
        with redirect_stdout(sys.stderr):
            if code := treegraft(["evaluate", *paths, "--folds=4", "--methods", *sys.argv[1:]]):
                raise SystemExit(code)
        return pq.read_table(Path(output, "methods.parquet")).to_pylist()


if __name__ == "__main__":
    main()
