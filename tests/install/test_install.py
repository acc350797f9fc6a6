"""Each way to install gives a working demo, in a clean environment outside the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from lxml import etree

from tests.crawls import DEMO

CHECKOUT = Path(__file__).resolve().parents[2]
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "NUMBA"))}
SHIP = "from treegraft.pipelines.shipping import build_wheel; build_wheel('.')"


def call(*command, cwd):
    subprocess.run(command, cwd=cwd, env=CLEAN, check=True, timeout=1200)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_and_the_package_can_be_sent_to_workers(origin, tmp_path):
    requirement, scripts = f"git+{CHECKOUT.as_uri()}", tmp_path / "my env" / "bin"
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path, CHECKOUT, cwd=tmp_path)
        [requirement] = tmp_path.glob("*.whl")
    call(sys.executable, "-m", "venv", scripts.parent, cwd=tmp_path)
    call(scripts / "pip", "install", "--quiet", requirement, cwd=tmp_path)
    call(scripts / "treegraft", "demo", cwd=tmp_path)
    documents = list((tmp_path / "treegraft-demo" / "out" / "xml").iterdir())
    assert len(documents) == 3
    for path in documents:
        etree.DTD(str(DEMO / "schema.dtd")).assertValid(etree.parse(path))

    call(scripts / "python", "-c", SHIP, cwd=(shipped := tmp_path / "treegraft-demo"))
    [wheel], [installed] = shipped.glob("*.whl"), scripts.parent.glob("lib/*/site-packages/treegraft")
    modules = {path.relative_to(installed.parent).as_posix() for path in installed.rglob("*.py")}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if name.endswith(".py")} == modules
