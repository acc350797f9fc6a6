"""Each way to install gives a working demo, in a clean environment outside the checkout."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from lxml import etree
from packaging.requirements import Requirement

from tests.crawls import DEMO
from tests.trainings import assert_alike, flags

CHECKOUT = Path(__file__).resolve().parents[2]
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "NUMBA"))}
SHIP = "from treegraft.pipelines.shipping import build_wheel; build_wheel('.')"


def call(*command, cwd):
    subprocess.run(command, cwd=cwd, env=CLEAN, check=True, timeout=1200)


def lowest_versions():
    declared = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    return [
        f"{each.name}=={next(bound.version for bound in each.specifier if bound.operator == '>=')}"
        for each in map(Requirement, declared)
    ]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_and_the_package_can_be_sent_to_workers(origin, demo_model, tmp_path):
    """The wheel gets the lowest versions that it declares, and the other the newest."""
    requirement, scripts, pins = f"git+{CHECKOUT.as_uri()}", tmp_path / "my env" / "bin", []
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--outdir", tmp_path, CHECKOUT, cwd=tmp_path)
        [requirement] = tmp_path.glob("*.whl")
        pins = lowest_versions()
    call(sys.executable, "-m", "venv", scripts.parent, cwd=tmp_path)
    call(scripts / "pip", "install", "--quiet", requirement, *pins, cwd=tmp_path)
    call(scripts / "treegraft", "demo", cwd=tmp_path)
    documents = list((tmp_path / "treegraft-demo" / "out" / "xml").iterdir())
    assert len(documents) == 3
    for path in documents:
        etree.DTD(str(DEMO / "schema.dtd")).assertValid(etree.parse(path))

    if pins:
        call(scripts / "treegraft", *flags(tmp_path / "lowest.model", "--solver=distributed"), cwd=tmp_path)
        assert_alike(tmp_path / "lowest.model", demo_model)

    call(scripts / "python", "-c", SHIP, cwd=(shipped := tmp_path / "treegraft-demo"))
    [wheel], [installed] = shipped.glob("*.whl"), scripts.parent.glob("lib/*/site-packages/treegraft")
    modules = {path.relative_to(installed.parent).as_posix() for path in installed.rglob("*.py")}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if name.endswith(".py")} == modules
