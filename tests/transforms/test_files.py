import gzip
import os

import pytest

from treegraft.models.errors import JobFailed, UserError
from treegraft.transforms import files


def test_a_file_is_written_and_read_as_it_is_whatever_its_suffix(tmp_path):
    path, data = tmp_path / "new" / "a.xml.gz", gzip.compress(b"<a/>")
    files.write_atomically(str(path), data)
    assert path.read_bytes() == files.read_bytes(str(path)) == data
    assert os.listdir(path.parent) == ["a.xml.gz"]


def test_a_failed_renaming_is_loud_and_leaves_no_temporary(tmp_path):
    (tmp_path / "a.xml").mkdir()
    with pytest.raises(JobFailed, match=r"cannot write .*a\.xml: Is a directory$"):
        files.write_atomically(str(tmp_path / "a.xml"), b"<a/>")
    assert os.listdir(tmp_path) == ["a.xml"]


def test_a_reader_of_the_old_file_never_sees_the_new_one(tmp_path):
    path = tmp_path / "a.xml"
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        files.write_atomically(str(path), b"new")
        assert (reader.read(), path.read_bytes()) == (b"old", b"new")


def test_a_file_is_replaced_where_renaming_refuses_to_as_on_windows(tmp_path, monkeypatch):
    def refuse(source, target):
        raise FileExistsError(17, "Cannot create a file when that file already exists")

    (tmp_path / "a.xml").write_bytes(b"old")
    monkeypatch.setattr(os, "rename", refuse)
    files.write_atomically(str(tmp_path / "a.xml"), b"new")
    assert (tmp_path / "a.xml").read_bytes() == b"new"


def test_deleting_takes_names_literally_and_spares_folders(tmp_path):
    for name in ("a[1].xml", "a1.xml", "folder/kept.xml"):
        files.write_atomically(str(tmp_path / name), b"x")
    files.delete(str(tmp_path / name) for name in ("a[1].xml", "*", "folder", "absent.xml"))
    assert list(files.list_files(str(tmp_path))) == ["a1.xml", "folder/kept.xml"]


def test_a_listing_has_the_plain_files_at_every_depth(tmp_path):
    folder = tmp_path / "crawl [1]"
    for name in ("top.html", "a/b/deep.html"):
        files.write_atomically(str(folder / name), b"abc")
    os.mkfifo(folder / "pipe.html")
    listed = files.list_files(str(folder))
    assert {name: file.size_in_bytes for name, file in listed.items()} == {"a/b/deep.html": 3, "top.html": 3}
    assert files.list_files(str(tmp_path / "absent")) == {}


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("absent.model", "absent.model: cannot read the model: No such file"),
        (".", "cannot read the model: Is a directory"),
        ("nowhere://a.model", "Beam knows no such file system"),
        ("https://localhost/a.model", "Nothing is fetched"),
        ("file:///a.model", "Leave out the file://"),
        ("", "a path is empty"),
    ],
)
def test_a_wrong_path_is_the_users_mistake(path, message):
    with pytest.raises(UserError, match=message):
        files.read_given(path, "the model")
