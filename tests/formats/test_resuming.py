"""An output folder of format 1 resumes over the crawl that it was written for."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.crawls import documents, run, summary

STORED = Path(__file__).parent / "1"


@pytest.fixture
def out(tmp_path):
    """A copy of the folder, whose manifests name a copy of the crawl."""
    shutil.copytree(STORED / "crawl", tmp_path / "crawl")
    folder = shutil.copytree(STORED / "out", tmp_path / "out")
    for path in folder.glob("_treegraft/finished/*.json"):
        manifest = json.loads(path.read_text())
        for file in manifest["unit"]["inputs"]:
            copy = tmp_path / "crawl" / os.path.basename(file["path"])
            file |= {"path": str(copy), "modified": copy.stat().st_mtime}
        path.write_text(json.dumps(manifest))
    return folder


def resume(out):
    """The number of pages that a run converts. It must raise no alarm."""
    flags = ["--input", out.parent / "crawl", "--output", out, "--fields", "--fail-below=0.9"]
    assert run("annotate", "--model", *STORED.glob("*.model"), *flags) == 0
    assert summary(out)["status"] == summary(STORED / "out")["status"]
    return summary(out)["this_run"]["pages_converted"]


def test_nothing_is_done_again(out):
    assert [resume(out), resume(out)] == [0, 0]
    assert documents(out) == documents(STORED / "out")
    assert (out / "_treegraft/format").read_text() == "2\n"


def test_an_emptied_result_is_made_again(out):
    (out / "xml/shop.warc.gz-00000.xml.gz").write_bytes(b"")
    assert resume(out) == 2
    assert documents(out)["shop.warc.gz-00000.xml.gz"].count(b"<catalogue>") == 2


def test_pages_that_met_a_bug_are_tried_again(out):
    path = out / "_treegraft/finished/5227f486be45f0c05389.json"
    manifest = json.loads(path.read_text())
    manifest["tally"]["reasons"] = {"unreadable": {"a bug in treegraft: EOFError('Ran out of input')": 2}}
    path.write_text(json.dumps(manifest))
    assert [resume(out), resume(out)] == [2, 0]
