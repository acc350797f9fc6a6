"""A document from nodes to valid XML: outline, drop, label, decode, write, validate."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from lxml import etree

from treegraft.models.annotator import Annotation, Annotator
from treegraft.models.constants import EMPTY_ELEMENT, GRAMMAR_WEIGHT
from treegraft.models.decoder.parsing import NARROW, WIDE, Parse, parse
from treegraft.models.decoder.shares import shares
from treegraft.models.grammar.grammar import Grammar
from treegraft.models.grammar.induction import UNFILLABLE
from treegraft.models.grammar.symbols import TEXT, local_name, text_symbol
from treegraft.models.grammar.tables import Tables, tabulate
from treegraft.models.kernel import Array
from treegraft.models.maxent.weights import Weights
from treegraft.models.page import Page, revealed
from treegraft.models.result import Omission
from treegraft.models.schema.validation import Validator
from treegraft.models.scoring.nodes.brackets import Brackets
from treegraft.models.scoring.nodes.dropping import KEPT, verdicts
from treegraft.models.scoring.nodes.implying import Implier
from treegraft.models.scoring.nodes.labelling import Labeller
from treegraft.models.scoring.nodes.outline import Outline
from treegraft.models.scoring.nodes.sureness import vouched
from treegraft.models.scoring.nodes.usage import NodeUsage
from treegraft.models.scoring.scorer import Scored
from treegraft.models.suitability.gate import Verdict
from treegraft.models.suitability.likeness import Likeness
from treegraft.models.suitability.measures import Measures
from treegraft.models.writing.completion import Completer
from treegraft.models.writing.document import Writer
from treegraft.models.writing.nodes.attributes import Attributes
from treegraft.models.writing.nodes.growing import Bracket, elements, grow_brackets
from treegraft.models.writing.nodes.offers import Neighbourhood
from treegraft.models.writing.nodes.omissions import dropped, unplaced
from treegraft.models.writing.nodes.plan import AttributePlan
from treegraft.models.writing.nodes.tables import lay_out_tables
from treegraft.models.writing.plan import Plan
from treegraft.models.writing.tree import Node, Value

MAX_ATTEMPTS = 5


class NodeClassifiers(NamedTuple):
    drops: Weights
    labels: Weights
    opens: Weights
    ends: Weights
    attributes: Weights


@dataclass(frozen=True)
class ScoredNodes:
    """`outline` is what the `verdicts` left of the `whole`. `known` has a share for each of its rows."""

    whole: Outline
    verdicts: Array
    outline: Outline
    arcs: Array
    known: Array
    brackets: Brackets
    across_pages: bool
    doubts: list[str] = field(default_factory=list)

    @property
    def page(self) -> Page:
        return self.whole.page


@dataclass(frozen=True)
class NodeAnnotation(Annotation):
    """`elements` has the XML element that was made of each node of the tree."""

    attributes: Attributes | None = None
    elements: dict[Node, etree._Element] = field(default_factory=dict)


@dataclass(frozen=True)
class NodeAnnotator:
    grammar: Grammar
    plan: Plan
    classifiers: NodeClassifiers
    validator: Validator
    usage: NodeUsage
    attributes: AttributePlan
    likeness: Likeness

    def score(self, page: Page, *, across_pages: bool = False) -> ScoredNodes:
        """`across_pages` lets a link refer to an ID on another page, if the examples' links do."""
        across_pages &= self.attributes.refers_across_pages
        whole = self.usage.layout.outline(revealed(page, self.plan.reveals))
        found = verdicts(whole, self.usage, self.classifiers.drops)
        outline = whole.only(~whole.inside(found != KEPT))
        arcs, known = self.labeller.arcs(outline, across_pages)
        return ScoredNodes(
            whole, found, outline, arcs, known, self.implier.brackets(outline, arcs), across_pages
        )

    def annotate(self, scored: ScoredNodes) -> NodeAnnotation:
        """Where the XML would be invalid, rule out the labels to blame and decode again."""
        arcs, answer = scored.arcs, NodeAnnotation(reason="it has no content")
        for _ in range(MAX_ATTEMPTS if scored.outline.n_chars[0] else 0):
            answer = self.write(self.decode(arcs, scored), scored)
            faults = [] if answer.root is None else self.validator.faults(answer.root)
            faults = [fault for fault in faults if not (scored.across_pages and fault.is_dangling)]
            if not faults:
                break
            made_of = {element: node for node, element in answer.elements.items()}
            blamed = {_blamed(fault.element, made_of) for fault in faults} - {-1}
            answer = replace(answer, root=None, reason=f"the XML would be invalid: {faults[0].message}")
            if not blamed:
                break
            arcs = np.delete(arcs, sorted(blamed))
        return answer

    def decode(self, arcs: Array, scored: ScoredNodes) -> Parse | None:
        """A narrow search is enough unless it finds no room for some text."""
        found = parse(self.tables, arcs, scored.brackets, NARROW)
        if found and _n_texts(found.values, scored.outline) == scored.outline.is_text.sum():
            return found
        return parse(self.tables, arcs, scored.brackets, WIDE)

    def judge(self, scored: ScoredNodes) -> Verdict:
        """Of the paper's measures, a document has only its density: the share of the page that it keeps."""
        density = scored.outline.n_chars[0] / max(scored.whole.n_chars[0], 1)
        return Verdict(
            *self.likeness.judge(scored.whole, scored.outline), Measures(min(float(density), 1.0), records=1)
        )

    def write(self, found: Parse | None, scored: ScoredNodes) -> NodeAnnotation:
        outline = scored.outline
        document = found and grow_brackets(found, self.grammar, outline)
        if not document or not document.items:
            return NodeAnnotation(found, reason="the schema has no room for its content")
        completer = Completer(self.grammar, self.plan, self._right_shapes, UNFILLABLE - 1)
        if lack := completer.complete(document):
            return NodeAnnotation(found, reason=str(lack))
        root = document.items[0]
        assert isinstance(root, Node)
        nodes = elements(root)
        near = Neighbourhood(outline, [each for each in nodes if isinstance(each, Bracket)])
        attributes = Attributes(self.attributes, near, scored.across_pages)
        attributes.choose(self.classifiers.attributes, self.usage.keys[1])
        if tables := [node for node in nodes if node.symbol in self.attributes.tables]:
            lay_out_tables(tables, attributes, self.grammar)
            nodes = elements(root)
        for node in nodes:
            if not isinstance(node, Bracket) and (text := self.attributes.texts.get(local_name(node.symbol))):
                node.items.append(Value(TEXT, text=text))
            for item in node.items:
                if item.symbol == TEXT:
                    item.symbol = text_symbol(node.symbol)
        attributes.write(nodes)
        writer = Writer(self.plan, outline.page)
        element = writer.write(root)
        made = dict(zip(nodes, element.iter(), strict=True))
        return NodeAnnotation(found, element, writer.written, 1, completer.left_out, "", attributes, made)

    def omissions(self, answer: Annotation, scored: ScoredNodes) -> list[Omission]:
        assert isinstance(answer, NodeAnnotation) and answer.attributes and answer.parse
        return [
            *dropped(scored.whole, scored.verdicts),
            *unplaced(answer.attributes, answer.written, answer.parse.values),
        ]

    def confidences(self, answer: Annotation, scored: ScoredNodes) -> Array:
        """One for each written value. A value that was filled in, not read, has 1."""
        arcs = answer.arcs
        if not answer.parse:
            return np.ones(len(arcs))
        used = answer.parse.values
        of_rows = vouched(scored.outline, scored.known, used["first"][used["terminal"] > 0])
        return np.where(
            arcs >= 0, shares(answer.parse)[arcs].clip(0, 1) * of_rows[answer.parse.arcs["first"][arcs]], 1.0
        )

    @cached_property
    def tables(self) -> Tables:
        return tabulate(self.grammar, GRAMMAR_WEIGHT, EMPTY_ELEMENT)

    @cached_property
    def labeller(self) -> Labeller:
        return Labeller(self.grammar, self.usage, self.classifiers.labels)

    @cached_property
    def implier(self) -> Implier:
        return Implier(self.grammar, self.usage, self.classifiers.opens, self.classifiers.ends)

    @cached_property
    def _right_shapes(self) -> set[tuple[str, ...]]:
        return set()


def _n_texts(used: Array, outline: Outline) -> int:
    """How many texts some arcs cover."""
    counts = np.concatenate([[0], outline.is_text.cumsum()])
    return int((counts[used["last"] + 1] - counts[used["first"]]).sum())


def _blamed(element: etree._Element | None, made_of: dict[etree._Element, Node]) -> int:
    """The arc of the element, or else of the nearest one that was made of a node."""
    nearest = [] if element is None else [*element.iter(), *element.iterancestors()]
    nodes = (made_of[each] for each in nearest)
    return next((node.arc for node in nodes if isinstance(node, Bracket) and node.arc >= 0), -1)


AnyAnnotator = Annotator | NodeAnnotator
AnyScored = Scored | ScoredNodes
