"""Imports run one way: among the packages, and among the files and folders inside each."""

import ast
import graphlib
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("models", "transforms", "pipelines")


def imports():
    """Each pair of an importing and an imported module, as the parts of their names after `treegraft`."""
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("treegraft"):
                for name in node.names:
                    stem = ROOT.joinpath(*node.module.split(".")[1:])
                    files = [f"{stem}/{name.name}.py", f"{stem}/{name.name}/__init__.py", f"{stem}.py"]
                    found = next(filter(Path.exists, map(Path, files)), stem / "__init__.py")
                    yield path.relative_to(ROOT).parts, found.relative_to(ROOT).parts


def cycle_in(pairs, depth):
    """Among the names cut down to so many parts."""
    graph = defaultdict(set)
    for pair in pairs:
        importer, imported = ("/".join(parts[:depth]) for parts in pair)
        graph[importer] |= {imported} - {importer}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


@pytest.mark.parametrize("depth", [1, 2, None], ids=["packages", "parts", "files"])
def test_there_is_no_cycle(depth):
    assert cycle_in(imports(), depth) is None


def test_a_cycle_would_be_found():
    assert cycle_in([*imports(), (("models", "page"), ("models", "training"))], 2)


def test_no_package_imports_the_front_door():
    assert {imported[0] for _, imported in imports()} == set(PACKAGES)
