"""The CPU time of what a user might pick instead. None of them validates, and parsel builds no tree.

Each function gives the sum of the pages' best times, or None if the peer is not installed.
"""

import resource
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from parsel import Selector
from w3lib.encoding import html_to_unicode

from benchmarks.readers import PYTHON

N_TURNS = 3
_TRAFILATURA = f"""
import sys, time, timeit, pathlib, trafilatura
pages = [pathlib.Path(path).read_bytes() for path in sys.argv[1:]]
convert = lambda page: trafilatura.extract(page, output_format="xml", include_comments=False)
turns = lambda page: timeit.repeat(lambda: convert(page), timer=time.process_time, number=1, repeat={N_TURNS})
print(sum(min(turns(page)) for page in pages))
"""


def parsel(pages: list[Path]) -> float:
    """With one XPath for each field, such as a programmer would write from the first example."""
    selectors = {task: list(_selectors(task)) for task in {page.parents[1] for page in pages}}

    def seconds(html: bytes, own: list[str]) -> float:
        began, tree = time.thread_time(), _tree(html)
        for selector in own:
            tree.xpath(selector).getall()
        return time.thread_time() - began

    jobs = [(page.read_bytes(), selectors[page.parents[1]]) for page in pages]
    return sum(map(min, zip(*([seconds(*job) for job in jobs] for _ in range(N_TURNS)), strict=True)))


def _tree(html: bytes) -> Selector:
    return Selector(html_to_unicode(None, html)[1])


def _selectors(task: Path) -> Iterator[str]:
    """For the last element whose own text has the field's first value: its tag, in the nearest class."""
    example = min(task.glob("train/*.html"))
    tree, elements = _tree(example.read_bytes()), etree.parse(example.with_suffix(".xml")).iter(etree.Element)
    values = {
        each.tag: text for each in reversed(list(elements)) if (text := " ".join((each.text or "").split()))
    }
    for value in values.values():
        for node in tree.xpath("//body//*[text()[contains(normalize-space(), $value)]]", value=value[:30])[
            -1:
        ]:
            *_, outer = node, *node.xpath("ancestor::*[@class]")
            around = f"//{outer.root.tag}[@class={outer.attrib.get('class', '')!r}]" * (outer is not node)
            yield f"{around}//{node.root.tag}/text()"


def trafilatura(pages: list[Path]) -> float | None:
    if not PYTHON.exists():
        return None
    run = subprocess.run([PYTHON, "-I", "-c", _TRAFILATURA, *pages], capture_output=True, check=False)
    return None if run.returncode else float(run.stdout)


def pandoc(pages: list[Path]) -> float | None:
    """To DocBook, with a process for each page, since it has no other interface."""

    def seconds(page: Path) -> float:
        began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            ["pandoc", "--sandbox", "-f", "html", "-t", "docbook", page], capture_output=True, check=True
        )
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began

    return (
        sum(min(seconds(page) for _ in range(N_TURNS)) for page in pages) if shutil.which("pandoc") else None
    )
