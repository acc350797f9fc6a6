"""The README's walk-through works from an empty folder, as it is written."""

import os
import re
import subprocess
import sys
from pathlib import Path

from lxml import etree

from tests.crawls import summary

README = (Path(__file__).resolve().parents[2] / "README.md").read_text(encoding="utf-8")


def blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", README, re.MULTILINE | re.DOTALL))


def test_the_walk_through_ends_in_a_corrected_model_and_a_converted_crawl(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", blocks("bash")], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)

    books = {
        page.stem: [tuple(field.text for field in book) for book in etree.parse(page).getroot()]
        for page in (tmp_path / "out" / "xml").iterdir()
    }
    assert books == {
        "plain": [("Dracula", "Bram Stoker"), ("Lord Jim", "Joseph Conrad")],
        "dated": [("Ivanhoe", "Walter Scott", "1819"), ("Jane Eyre", "Charlotte Brontë", "1847")],
        "more": [("Frankenstein", "Mary Shelley", "1818"), ("Cranford", "Elizabeth Gaskell", "1853")],
    }
    assert summary(tmp_path / "out")["status"] == {"annotated": 3, "unsuitable": 1}

    printed = subprocess.check_output([sys.executable, "-c", blocks("python")], cwd=tmp_path, text=True)
    assert printed.startswith("annotated") and "<year>1818</year>" in printed
