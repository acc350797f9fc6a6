"""What is lost on listings when the examples are JSON with no schema, or two records of one page."""

import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

from lxml import etree

import treegraft
from benchmarks.corpora import is_held_out, tasks_of
from benchmarks.tables import print_table


def as_json(element: Any, repeated: set[str]) -> Any:
    """An element as a scraper would have written it, with bare numbers."""
    if not len(element) and not element.attrib:
        text = element.text or ""
        return json.loads(text) if text.replace(".", "", 1).isdigit() and text[0] != "0" else text
    record: dict[str, Any] = dict(element.attrib)
    for child in element:
        value = as_json(child, repeated)
        record[child.tag] = [*record.get(child.tag, []), value] if child.tag in repeated else value
    return record


def values(xml: str | bytes | None) -> Counter[tuple[str, object]]:
    """Each value under its field's name, wherever a schema puts the field. Numbers count by their worth."""
    elements = () if xml is None else etree.fromstring(xml).iter()
    pairs = (pair for each in elements for pair in (*each.items(), (each.tag, each.text or "")))
    texts = ((name, "".join(text.split())) for name, text in pairs if text.strip())
    return Counter(
        (name, float(text) if text.replace(".", "", 1).isdigit() else text) for name, text in texts
    )


def field_f1(task: Path, examples: Path, schema: Path | None) -> float:
    try:
        model = treegraft.train(examples, schema=schema)
    except treegraft.UserError:
        return 0.0
    n_right = n_all = 0
    for page in task.glob("test/*.html"):
        gold, found = (
            values(page.with_suffix(".xml").read_bytes()),
            values(model.annotate(page.read_bytes()).xml),
        )
        n_right, n_all = n_right + (gold & found).total(), n_all + gold.total() + found.total()
    return 2 * n_right / n_all


def write_json(task: Path, folder: Path) -> Path:
    roots = {page: etree.parse(page.with_suffix(".xml")).getroot() for page in task.glob("train/*.html")}
    siblings = (each for root in roots.values() for each in root.iter() if each.getnext() is not None)
    repeated = {each.tag for each in siblings if each.getnext().tag == each.tag}
    folder.mkdir()
    for page, root in roots.items():
        shutil.copy(page, folder)
        records = [as_json(record, repeated) for record in root]
        (folder / f"{page.stem}.json").write_text(json.dumps(records, indent=1))
    return folder


def write_two(page: Path, folder: Path) -> Path | None:
    """The page with its first two records, if it has more."""
    root = etree.parse(page.with_suffix(".xml")).getroot()
    records = [each for each in root.iter() if len(each) and not any(map(len, each))]
    if len(records) <= 2:
        return None
    for element in records[2:]:
        while len(parent := element.getparent()) == 1:
            element = parent
        parent.remove(element)
    folder.mkdir()
    shutil.copy(page, folder)
    (folder / f"{page.stem}.xml").write_bytes(etree.tostring(root))
    return folder


def measure(task: Path, folder: Path) -> list[float]:
    schema = next(task.glob("schema.*"))
    twos = [write_two(page, folder / page.stem) for page in sorted(task.glob("train/*.html"))]
    scores = [field_f1(task, each, schema) for each in twos if each]
    return [
        field_f1(task, task / "train", schema),
        field_f1(task, write_json(task, folder / "json"), None),
        scores[0],
        mean(scores),
    ]


def main() -> None:
    rows = {}
    for task in tasks_of("listings"):
        with tempfile.TemporaryDirectory() as folder:
            rows[task.name] = measure(task, Path(folder))
    held_out = [rows[task.name] for task in tasks_of("listings") if is_held_out(task)]
    for name, own in {"mean": list(rows.values()), "mean of those held out": held_out}.items():
        rows[name] = [mean(column) for column in zip(*own, strict=True)]
    header = ("task", "XML and schema", "JSON alone", "two records of the first page", "of each page in turn")
    print_table(header, ([name, *scores] for name, scores in rows.items()))


if __name__ == "__main__":
    main()
