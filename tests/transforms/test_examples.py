import pytest

from tests.crawls import write
from treegraft.models.errors import JobFailed
from treegraft.transforms import batch_examples, batches, find_examples, with_digest


def test_pairs_are_found_at_any_depth_and_clutter_is_passed_over(tmp_path):
    wanted = ["a[1].html", "a[1].xml", "more_files/B.HTM", "more_files/b.xml"]
    clutter = ["._a.html", ".backup/old/c.xml", "a[1]_files/frame.html", "a[1]_files/x/ad.html", "notes.txt"]
    pairs = find_examples(str(write(tmp_path / ".hidden", dict.fromkeys(wanted + clutter, b"x"))))
    paths = [path for pair in pairs for path in (pair.html_path, pair.xml_path)]
    assert paths == [str(tmp_path / ".hidden" / name) for name in wanted]


def batched(folder, names):
    for number, name in enumerate(names):
        write(folder, {f"{name}.html": b"x" * (100 + number), f"{name}.xml": b"<a/>"})
    return batch_examples(map(with_digest, find_examples(str(folder))))


def test_batches_depend_on_content_alone(tmp_path):
    first, second = batched(tmp_path / "a", range(100)), batched(tmp_path / "b", range(100, 0, -1))
    contents = [[[example.html for example in batch.read()] for batch in each] for each in (first, second)]
    assert contents[0] == contents[1]
    assert sum(map(len, contents[0])) == 100 and 12 <= len(first) <= batches.N_SHARES


def test_more_examples_make_more_batches_not_larger_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "MAX_WEIGHT", 250)
    assert {len(batch.members) for batch in batched(tmp_path, range(100))} == {2}


def test_an_example_that_changes_between_rounds_fails_the_job(tmp_path):
    [batch] = batched(tmp_path, ["a"])
    write(tmp_path, {"a.html": b"another"})
    with pytest.raises(JobFailed, match="a.xml or its page was changed"):
        list(batch.read())
