"""Turn a crawl into XML and metrics."""

from collections.abc import Sequence

from apache_beam.options.pipeline_options import PipelineOptions

from treegraft.pipelines.crawl import Watcher, run_crawl, unwatched
from treegraft.transforms import Judge
from treegraft.transforms.crawl.summary import Summary


def annotate(
    models: Sequence[str],
    inputs: Sequence[str],
    output: str,
    options: PipelineOptions,
    *,
    min_suitability: float | None = None,
    fields: bool = False,
    records: bool = False,
    watch: Watcher = unwatched,
) -> Summary | None:
    """Each page goes to the model that suits it best. The crawl is read once, however many there are."""
    judge = Judge.of("annotate", models, min_suitability)
    return run_crawl(judge.with_records() if records else judge, inputs, output, options, fields, watch)
