"""Measure how well each page of a crawl suits a model or an ontology."""

from collections.abc import Sequence

from apache_beam.options.pipeline_options import PipelineOptions

from treegraft.pipelines.crawl import Watcher, run_crawl, unwatched
from treegraft.transforms import Judge
from treegraft.transforms.crawl.summary import Summary


def score(
    inputs: Sequence[str],
    output: str,
    options: PipelineOptions,
    *,
    model: str | None = None,
    ontology: str | None = None,
    watch: Watcher = unwatched,
) -> Summary | None:
    """Write metrics and no XML."""
    return run_crawl(Judge.for_scoring(model, ontology), inputs, output, options, fields=False, watch=watch)
