"""Fill in a page's result."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from lxml import etree

from treegraft.models.annotator import Annotation, Annotator
from treegraft.models.confidence import confidences
from treegraft.models.kernel import Array
from treegraft.models.node_annotator import AnyAnnotator, AnyScored, NodeAnnotator, ScoredNodes
from treegraft.models.page import Page
from treegraft.models.records.table import Table
from treegraft.models.result import Fields, Omission, Result
from treegraft.models.scoring.scorer import Scored
from treegraft.models.suitability.measures import Measures
from treegraft.models.writing.coverage import count_characters
from treegraft.models.writing.fields import fields_of
from treegraft.models.writing.nodes.omissions import NO_IMAGE, NO_ROOM, count_lost
from treegraft.models.writing.nodes.printing import Printout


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


def without_records(result: Result) -> Result:
    """The measures that count records do not apply to a document."""
    return replace(
        result,
        schema_fit=None,
        grouping=None,
        paper_records=None,
        paper_schema=None,
        paper_grouping=None,
        paper_suitability=None,
    )


class _Output(NamedTuple):
    """A page's XML without its prolog, and what became of its characters."""

    xml: str
    fields: Fields
    n_kept: int
    n_skipped: int
    losses: list[str]
    omissions: tuple[Omission, ...] = ()


def annotated(
    result: Result, annotation: Annotation, scored: AnyScored, annotator: AnyAnnotator, table: Table
) -> Result:
    """Add the XML, its values, and what was lost on the way."""
    assert annotation.root is not None
    sureness = sureness_of(annotation, scored, annotator)
    if isinstance(scored, Scored):
        output = _of_records(annotation, scored, sureness)
    else:
        assert isinstance(annotator, NodeAnnotator)
        output = _of_document(annotation, scored, sureness, annotator)
    losses = [
        f"{count} left out: {lack}" for lack, count in annotation.left_out.most_common()
    ] + output.losses
    if "\ufffd" in output.xml:
        losses.append("some characters of its values are not in the page's encoding")
    output.fields.table = table
    return replace(
        result,
        status="annotated",
        reason="; ".join(losses + scored.doubts),
        xml=annotator.plan.prolog_of(annotation.root) + output.xml,
        fields=output.fields,
        records=annotation.n_records,
        records_left_out=annotation.left_out.total(),
        chars_kept=output.n_kept,
        chars_skipped=output.n_skipped,
        confidence=float(sureness.sum() / max(len(sureness), 1)),
        left_out=output.omissions,
    )


def _of_records(annotation: Annotation, scored: Scored, sureness: Array) -> _Output:
    assert annotation.root is not None and annotation.parse
    page, pieces = scored.page, scored.observed.observations
    return _Output(
        etree.tostring(annotation.root, encoding="unicode"),
        Fields(fields_of(annotation.written, sureness.tolist())),
        *count_characters(annotation.arcs, annotation.parse.arcs, pieces, page.chars),
        ["the page is cut short, and no value that touches the cut is written"] * page.truncated,
    )


def _of_document(
    annotation: Annotation, scored: ScoredNodes, sureness: Array, annotator: NodeAnnotator
) -> _Output:
    printout, omissions = annotation.written, annotator.omissions(annotation, scored)
    assert isinstance(printout, Printout)
    unwanted = Counter(each.reason for each in omissions if each.reason in (NO_ROOM, NO_IMAGE))
    losses = [f"{count} left out: {reason}" for reason, count in unwanted.most_common()]
    losses += ["the page is cut short"] * scored.page.truncated
    fields = Fields(printout.fields_with(sureness))
    return _Output(printout.xml, fields, printout.n_printed, count_lost(omissions), losses, tuple(omissions))


def sureness_of(annotation: Annotation, scored: AnyScored, annotator: AnyAnnotator) -> Array:
    """The confidence of each written value."""
    if isinstance(scored, Scored):
        assert isinstance(annotator, Annotator)
        return confidences(annotation, scored, annotator.scorer)
    assert isinstance(annotator, NodeAnnotator)
    return annotator.confidences(annotation, scored)
