"""Compare with two readers that need no examples: extruct on prices, and trafilatura on bodies of articles.

They have an environment of their own, in which this file is run to write their answers. treegraft's answers
are those that `benchmarks.accuracy` left.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

PYTHON = Path(__file__).parent.parent / ".cache" / "venv-readers" / "bin" / "python"


def compare(task: Path, answers: Path) -> list[tuple[str, str, float, float, float]]:
    """Rows of measure, reader, precision, recall and F1. A peer that is not installed is left out."""
    if task.name not in PEERS:
        return []
    peer, measure, _ = PEERS[task.name]
    pages = sorted(task.glob("test/*.html"))
    tag, split = ("price", _prices) if measure == "price" else ("p", _words)
    golds = [split(_text(page.with_suffix(".xml"), tag)) for page in pages]
    given = {"treegraft": [_text(answers / f"{page.stem}.xml", tag) for page in pages]}
    if PYTHON.exists():
        run = subprocess.run([PYTHON, "-I", __file__, task.name, *pages], capture_output=True, check=False)
        given |= {} if run.returncode else {peer: json.loads(run.stdout)}
    rows = []
    for reader, texts in given.items():
        found = list(map(split, texts))
        right = sum((gold & own).total() for gold, own in zip(golds, found, strict=True))
        n_found, n_gold = (sum(map(Counter.total, side)) for side in (found, golds))
        rows.append(
            (measure, reader, right / max(n_found, 1), right / n_gold, 2 * right / (n_found + n_gold))
        )
    return rows


def _text(path: Path, tag: str) -> str:
    return " ".join(each.text or "" for each in etree.parse(path).iter(tag)) if path.exists() else ""


def _words(text: str) -> Counter[Any]:
    return Counter(re.findall(r"\w+", text))


def _prices(text: str) -> Counter[Any]:
    return Counter(map(float, re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))[:1]))


def _by_extruct(html: str) -> str:
    """The first price in JSON-LD, or else in microdata, or else in OpenGraph."""
    import extruct

    def prices(data: Any) -> Iterator[str]:
        for key, inner in data.items() if isinstance(data, dict) else enumerate(data):
            if isinstance(inner, dict | list):
                yield from prices(inner)
            elif re.fullmatch(r"price|lowPrice|\w+:price:amount", str(key)):
                yield str(inner)

    syntaxes = ["json-ld", "microdata", "opengraph"]
    found = extruct.extract(html, syntaxes=syntaxes, errors="ignore", uniform=True)
    return next(prices([found.get(syntax, []) for syntax in syntaxes]), "")


def _by_trafilatura(html: str) -> str:
    import trafilatura

    return trafilatura.extract(html, include_comments=False) or ""


PEERS = {
    "products": ("extruct", "price", _by_extruct),
    "articles-body": ("trafilatura", "words of the body", _by_trafilatura),
}

if __name__ == "__main__":
    read = PEERS[sys.argv[1]][2]
    print(json.dumps([read(Path(page).read_text("utf-8-sig", "replace")) for page in sys.argv[2:]]))
