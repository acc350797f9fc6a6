"""Fixtures that the whole suite shares."""

import functools
import tarfile
from pathlib import Path

import pytest

CORPORA = Path(__file__).resolve().parents[2] / "shared" / "corpora"


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """`corpus("archives")` is the folder that holds that corpus, unpacked. Skips where it is absent."""

    @functools.cache
    def unpack(name):
        packed = CORPORA / f"{name}.tar.xz"
        if not packed.exists():
            pytest.skip(f"the corpus {name} is not in {CORPORA}")
        folder = tmp_path_factory.mktemp(name)
        with tarfile.open(packed) as archive:
            archive.extractall(folder, filter="data")
        return folder / name if (folder / name).is_dir() else folder

    return unpack


@pytest.fixture(scope="session")
def docbook():
    """The path of DocBook 4.5's DTD. Skips where Debian's docbook-xml is not installed."""
    path = Path("/usr/share/xml/docbook/schema/dtd/4.5/docbookx.dtd")
    if not path.exists():
        pytest.skip("the package docbook-xml is not installed")
    return path


@pytest.fixture(scope="session")
def demo_model(tmp_path_factory):
    """The path of a model trained on the demo's examples."""
    from treegraft.models.training import train_in_memory

    demo = Path(__file__).resolve().parents[1] / "src" / "treegraft" / "demo"
    path = tmp_path_factory.mktemp("model") / "demo.model"
    path.write_bytes(train_in_memory(demo / "schema.dtd", demo / "examples").to_bytes())
    return path
