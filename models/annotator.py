"""One page from observations to valid XML: score, decode, write, validate."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from lxml import etree

from treegraft.models.decoder.arcs import value_arcs
from treegraft.models.decoder.cky import Spans
from treegraft.models.decoder.openings import opening_charges
from treegraft.models.decoder.parsing import NARROW, WIDE, Parse, parse
from treegraft.models.features.joins import join_features
from treegraft.models.features.labels import label_features
from treegraft.models.features.observations import INSIDE
from treegraft.models.features.observer import Observed, observe_page, read_tokens
from treegraft.models.grammar.grammar import Grammar
from treegraft.models.grammar.symbols import attribute_name, shown
from treegraft.models.grammar.tables import Tables, tabulate
from treegraft.models.kernel import Array
from treegraft.models.maxent.weights import Weights, log_odds
from treegraft.models.ontology import Ontology
from treegraft.models.page import Page
from treegraft.models.schema.validation import Fault, Validator
from treegraft.models.tune import T
from treegraft.models.writing.completion import Completer, Lack
from treegraft.models.writing.document import Writer, Written
from treegraft.models.writing.plan import Plan
from treegraft.models.writing.tree import Node, grow
from treegraft.models.writing.typing import well_typed

GRAMMAR_WEIGHT = T("gw", 0.3)
MISSING = T("missing", 3.0)
"""What a required value costs if it is absent. A place that scores worse than this is not taken for it."""
IMPOSSIBLE = -60.0
MAX_ATTEMPTS = 4


class Classifiers(NamedTuple):
    """Whether a leaf is cut, an observation's terminal, whether leaves join, and where elements open and end."""

    cuts: Weights
    labels: Weights
    joins: Weights
    spans: Weights


@dataclass(frozen=True)
class Scored:
    """A page ready to decode. `odds` is (n_observations, n_terminals); `doubts` tells of ambiguous values."""

    observed: Observed
    odds: Array
    arcs: Array
    doubts: list[str]


@dataclass(frozen=True)
class Annotation:
    """The decoder's answer. `root` is valid, or else None, and then `reason` says why."""

    parse: Parse | None = None
    root: etree._Element | None = None
    written: list[Written] = field(default_factory=list)
    n_records: int = 0
    left_out: Counter[Lack] = field(default_factory=Counter)
    reason: str = ""


@dataclass(frozen=True)
class Annotator:
    grammar: Grammar
    plan: Plan
    classifiers: Classifiers
    validator: Validator
    ontology: Ontology | None

    @cached_property
    def tables(self) -> Tables:
        return tabulate(self.grammar, GRAMMAR_WEIGHT, MISSING)

    def observe(self, page: Page) -> Observed:
        return observe_page(
            page, read_tokens(page, self.plan.slot_keys, self.ontology), self.classifiers.cuts
        )

    def score(self, observed: Observed) -> Scored:
        pieces, labels, joins = observed.observations, self.classifiers.labels, self.classifiers.joins
        odds = log_odds(
            label_features(observed.context, pieces, observed.tokens.bounds), labels.table, labels.rows
        )
        if len(self.plan.slot_keys):
            keys, readable = self._sources
            odds[~readable[np.searchsorted(keys, pieces["key"])]] = IMPOSSIBLE
        features, priors = join_features(observed.context, pieces)
        runs_on = log_odds(features, joins.table, joins.rows)[:, 0] + priors
        inside = pieces["gap"] == INSIDE
        runs_on[inside] = observed.runs_on[pieces["first_token"][inside]]
        raw = value_arcs(pieces, odds * np.float32(T("xscale", 1)), runs_on * T("xj", 1))
        raw["score"] += T("xopen", 1) * opening_charges(raw, self.tables.can_begin, self.spans(observed))
        raw["score"] += T("bonus", 0)
        arcs, doubts = well_typed(raw, observed, self.grammar, self.plan)
        return Scored(observed, odds, arcs, doubts)

    def spans(self, observed: Observed) -> Spans:
        weights = self.classifiers.spans
        return Spans(observed.context, observed.observations, weights.table, weights.rows)

    def annotate(self, scored: Scored) -> Annotation:
        """Decode. Where a value breaks a rule that only validation knows, decode again without it."""
        arcs, search, spans = scored.arcs, NARROW, self.spans(scored.observed)
        answer = Annotation(reason="no value was found")
        for _ in range(MAX_ATTEMPTS if len(arcs) else 0):
            found = parse(self.tables, arcs, spans, search)
            answer = self.write(found, scored.observed) if found else Annotation(reason="no value was found")
            if answer.root is None:
                if search is WIDE:
                    break
                search = WIDE
            elif faults := self.validator.faults(answer.root):
                blamed = _blamed(faults, answer.written)
                answer = Annotation(found, reason=f"the XML would be invalid: {faults[0].message}")
                if not blamed:
                    break
                arcs = np.delete(arcs, blamed)
            else:
                break
        return answer

    def write(self, found: Parse, observed: Observed) -> Annotation:
        """The XML of a parse, not yet validated."""
        document, completer = grow(found, self.grammar, observed), Completer(self.grammar, self.plan)
        if not document.items:
            return Annotation(found, reason="no value was found")
        if lack := completer.complete(document):
            return Annotation(found, reason=str(lack))
        root, writer = document.items[0], Writer(self.plan, observed.page)
        assert isinstance(root, Node)
        element = writer.write(root)
        if not any(each.value.arc >= 0 and each.text for each in writer.written):
            return Annotation(
                found,
                left_out=completer.left_out,
                reason=str(next(iter(completer.left_out), "no value was found")),
            )
        return Annotation(found, element, writer.written, writer.n_records, completer.left_out)

    @cached_property
    def _sources(self) -> tuple[Array, Array]:
        """The sorted keys of the slots, and for each whether each terminal is read from it."""
        keys = np.sort(np.append(self.plan.slot_keys, 0))
        sources = [self.plan.values[terminal].sources for terminal in self.grammar.terminals]
        return keys, np.column_stack([np.isin(keys, own) for own in sources])


def _blamed(faults: list[Fault], written: list[Written]) -> list[int]:
    """The arcs of the values that validation objects to."""
    messages: dict[etree._Element | None, str] = {}
    for fault in faults:
        messages[fault.element] = f"{messages.get(fault.element, '')} {fault.message}"
    blamed = []
    for each in written:
        message, name = messages.get(each.element), attribute_name(each.value.symbol)
        if message and each.value.arc >= 0 and "not expected" not in message:
            names_attribute = "attribute" in message.lower()
            if (
                shown(each.value.symbol).rpartition("@")[2] in message
                if name and names_attribute
                else not (name or names_attribute)
            ):
                blamed.append(each.value.arc)
    return blamed
