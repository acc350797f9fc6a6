"""Each page is read in a process of its own, which is stopped if it takes too much memory or CPU time."""

import multiprocessing
import sys

import psutil
import pytest

from treegraft.models.errors import OverLimit
from treegraft.models.page import read_page


def read_within_limits(make, answers):
    import resource

    html = make()
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + (1200 << 20),) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    try:
        answers.put(f"{len(read_page(html).leaves)} leaves")
    except OverLimit as error:
        answers.put(str(error))


def numbered(form, count):
    return "".join(map(form.format, range(count)))


PAGES = {
    "bytes": (lambda: "x" * 20_000_001, "larger than 20,000,000 bytes"),
    "open blocks": (lambda: "<div>" * 500_000, "nests deeper"),
    "open tables": (lambda: "<table><tr><td>" * 200_000, "nests deeper"),
    "open lists": (lambda: "<ul><li>" * 200_000, "nests deeper"),
    "reopened formatting": (lambda: numbered("<b id={}><p>", 20_000), "nests deeper"),
    "end tags that close nothing": (lambda: "<span><div></span>" * 200_000, "nests deeper"),
    "end tags in attributes": (lambda: '<div title="</div>">' * 200_000, "nests deeper"),
    "end tags in a text area": (lambda: "<div><textarea></div></textarea>" * 200_000, "nests deeper"),
    "elements": (lambda: "<br>" * 4_900_000, "more than 1,000,000 elements"),
    "copied attributes": (lambda: f"<p><b title={'x' * 1_000_000}>" + "<p>x" * 150, "once it is parsed"),
    "leaves": (lambda: "<p>x" * 300_000, "more than 200,000 leaves"),
    "attributes of one tag": (lambda: f"<p {numbered('a{} ', 300_000)}>x", "attributes"),
    "a long menu": (lambda: "<select>" + "<option>x" * 150_000, "150000 leaves"),
    "unfinished XHTML": (lambda: "<?xml ?><p/>x" + "<a b='<![CDATA[<script " * 300_000, "attributes"),
    "a large drawing": (lambda: "<svg>" + '<path d="M0 0"/>' * 9000 + "</svg>x", "1 leaves"),
    "a long list within the limits": (lambda: "<ul>" + "<li><font size=2>x" * 100_000, "100000 leaves"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize(("make", "outcome"), PAGES.values(), ids=PAGES)
def test_a_huge_page_is_dealt_with_quickly(make, outcome):
    read_page("<table><tr><td><a href=x>x")  # Compiles the kernels once, for every process.
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    process = context.Process(target=read_within_limits, args=(make, answers))
    process.start()
    process.join(120)
    process.kill()
    assert process.exitcode == 0 and outcome in answers.get()
