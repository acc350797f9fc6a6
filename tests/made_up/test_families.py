"""Every task of the corpora's made-up families passes, with a model that was saved and loaded again."""

import pytest

from benchmarks.corpora import PASSING, run_tool
from benchmarks.released import convert
from treegraft.models.model import Model
from treegraft.models.training import train_in_memory


def passes(task, output):
    stored = train_in_memory(next(task.glob("schema.*")), task / "train").to_bytes()
    model = Model.from_bytes(stored, task.name)
    convert(model, task, output)
    refuses = not any(model.annotate(page.read_bytes()).xml for page in task.glob("refuse/*.html"))
    return refuses and run_tool("score.py", task, output)["exact"] == 1


@pytest.mark.parametrize("family", PASSING)
def test_all_tasks_pass(corpus, family, tmp_path):
    tasks = sorted(train.parent for train in corpus(family).glob("*/train"))
    assert tasks
    assert [task.name for task in tasks if not passes(task, tmp_path / task.name)] == []
