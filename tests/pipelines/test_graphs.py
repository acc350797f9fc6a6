"""A runner takes a job's graph only up to some size: on Dataflow, 10 MB."""

import apache_beam as beam
import pytest

from tests.crawls import DEMO, write
from treegraft.transforms import ConvertUnits, Judge, OutputFolder, ReadPages, TrainModel, load_task
from treegraft.transforms.crawl.plan import make_plan
from treegraft.transforms.inputs import find_inputs


def convert(crawl, model):
    plan = make_plan(find_inputs([crawl]).inputs, [], set(), "", 1)
    return ConvertUnits(plan, Judge.of("annotate", [model]), OutputFolder(f"{crawl}-out"))


def train(crawl, _):
    return beam.Create([]) | TrainModel(load_task(str(DEMO / "schema.dtd"), None, None), [crawl])


@pytest.mark.parametrize("build", [convert, lambda crawl, _: ReadPages(crawl), train])
def test_the_graph_does_not_grow_with_the_crawl(build, demo_model, tmp_path):
    sizes = []
    for n_pages in (300, 3000):
        crawl = write(tmp_path / str(n_pages), {f"{hash(str(n))}.html": b"<p>" for n in range(n_pages)})
        pipeline = beam.Pipeline("FnApiRunner")
        pipeline | build(str(crawl), str(demo_model))
        sizes.append(pipeline.to_runner_api().ByteSize())
    assert sizes[1] < sizes[0] + 1000
