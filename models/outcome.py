"""Fill in a page's result."""

from dataclasses import replace

from lxml import etree

from treegraft.models.annotator import Annotation
from treegraft.models.confidence import confidences
from treegraft.models.page import Page
from treegraft.models.result import Result
from treegraft.models.scoring.scorer import Scored, Scorer
from treegraft.models.suitability.measures import Measures
from treegraft.models.writing.coverage import count_characters
from treegraft.models.writing.fields import fields_of


def measured(
    fingerprint: str, page: Page, measures: Measures, suitability: float, threshold: float
) -> Result:
    return Result(
        "scored",
        model=fingerprint,
        leaves=page.n_leaves,
        suitable=suitability >= threshold,
        suitability=suitability,
        density=measures.density,
        schema_fit=measures.schema_fit,
        grouping=measures.grouping,
        paper_records=measures.paper_records,
        paper_schema=measures.paper_schema,
        paper_grouping=measures.paper_grouping,
        paper_suitability=measures.paper_suitability,
    )


def annotated(result: Result, annotation: Annotation, scored: Scored, scorer: Scorer) -> Result:
    """Add the XML, its values, and what was lost on the way."""
    assert annotation.root is not None and annotation.parse
    sureness, observed = confidences(annotation, scored, scorer).tolist(), scored.observed
    fields = fields_of(annotation.written, sureness)
    losses = [f"{count} left out: {lack}" for lack, count in annotation.left_out.most_common()]
    kept, skipped = count_characters(
        annotation.arcs, annotation.parse.arcs, observed.observations, observed.page.chars
    )
    xml = etree.tostring(annotation.root, encoding="unicode")
    if observed.page.truncated:
        losses.append("the page is cut short, and no value that touches the cut is written")
    if "\ufffd" in xml:
        losses.append("some characters of its values are not in the page's encoding")
    return replace(
        result,
        status="annotated",
        reason="; ".join(losses + scored.doubts),
        xml=xml,
        fields=tuple(fields),
        records=annotation.n_records,
        records_left_out=annotation.left_out.total(),
        chars_kept=kept,
        chars_skipped=skipped,
        confidence=sum(sureness) / len(sureness),
    )
