import os
import shlex
import shutil

from lxml import etree

from tests.crawls import documents, run, write


def test_the_demo_spares_a_users_files_and_its_commands_do_the_same(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write(tmp_path, {"treegraft-demo/schema.dtd": b"mine"}))
    assert run("demo") == 0
    said, folder = capsys.readouterr().out, tmp_path / "treegraft-demo-2"
    assert [path.read_bytes() for path in (tmp_path / "treegraft-demo").iterdir()] == [b"mine"]
    assert "<latin>Caltha palustris</latin>" in said
    converted = documents(folder / "out")
    assert sorted(converted) == ["hedges.xml", "meadow.xml", "pond.xml"]
    assert all(etree.DTD(folder / "schema.dtd").validate(etree.fromstring(xml)) for xml in converted.values())

    shutil.rmtree(folder / "out")
    (folder / "nursery.model").unlink()
    commands = [shlex.split(line)[2:] for line in said.splitlines() if line.startswith("$ treegraft ")]
    assert [run(*command) for command in commands] == [0, 0]
    assert documents(folder / "out") == converted


def test_a_wrong_flag_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("demo", "--fast") == 2
    assert not os.listdir()
