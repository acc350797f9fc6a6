"""Label each listing's longest example from nothing, by marking the values of its first record in turn."""

import shutil
import tempfile
import time
from pathlib import Path

from lxml import etree

from benchmarks.corpora import tasks_of
from benchmarks.few_records import values
from benchmarks.tables import print_table
from treegraft.label.session import Arguments, Session, warm_up


def measure(task: Path, folder: Path) -> list[object]:
    page = max(sorted(task.glob("train/*.html")), key=lambda each: each.with_suffix(".xml").stat().st_size)
    (folder / "gold").mkdir()
    for path in (page, page.with_suffix(".xml")):
        shutil.copy(path, folder / "gold")
    schema, model = str(next(task.glob("schema.*"))), str(folder / "model")
    gold, new = (
        Session(Arguments(str(folder / name), [str(page)], schema, model)) for name in ("gold", "new")
    )
    records = [item for _, path, item in gold.sheet.state.tree.walk() if path == gold.form.record]
    seconds = []
    for _, path, value in records[0].walk(above=gold.form.record[:-1]):
        if value.is_value:
            began = time.process_time()
            new.sheet.mark(path, value, "add")
            seconds.append(time.process_time() - began)
    wanted, found = (values(etree.tostring(each.sheet.state.tree.to_xml())) for each in (gold, new))
    f1 = 2 * (wanted & found).total() / (wanted.total() + found.total())
    return [task.name, len(records), len(seconds), f1, f"{max(seconds):.2f}"]


def main() -> None:
    warm_up()
    rows = []
    for task in tasks_of("listings"):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(task, Path(folder)))
    print_table(("task", "records", "clicks", "field F1 on the page", "slowest click, CPU seconds"), rows)


if __name__ == "__main__":
    main()
