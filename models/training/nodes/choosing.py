"""Tell documents, whose nodes are labelled, from records, whose leaves are."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from treegraft.models.grammar.symbols import local_name
from treegraft.models.records.json_examples import is_json
from treegraft.models.scoring.nodes.outline import Outline
from treegraft.models.training.backend import Backend
from treegraft.models.training.examples import Example
from treegraft.models.training.nodes.lessons import Subject, matched
from treegraft.models.training.nodes.matching import NONE, Matching
from treegraft.models.training.nodes.owners import owners_of
from treegraft.models.training.structure import Fact, Facts, by_topic

PROSE = 50
"""An element that repeats, with texts of at least this mean length, is a paragraph."""
LEAST_MIXED = 0.02
"""Examples without paragraphs have running text if this share of their texts has elements in it."""
MOST_SKIPPED = 0.2
"""The share of the text between a document's first and last words that it may leave out."""


def is_document(subject: Subject, backend: Backend) -> bool:
    """Examples in a published vocabulary are, if they have their pages' text.

    Others are if they have running text, keep nearly all of it, come from one site, and have no field that
    needs reading as a value.
    """
    facts = by_topic(backend.tally(partial(_count_signs, subject)))
    sizes, texts = facts["sizes"], facts["texts"]
    if not sizes["examples"] or not sizes["kept"] or 2 * facts["unfound"].total() > texts.total():
        return False
    if subject.is_published:
        return True
    has_prose = any(facts["lengths"][name] >= PROSE * texts[name] for name in facts["repeats"])
    is_one_site = 2 * max(facts["templates"].values()) > sizes["examples"]
    keeps_all = sizes["skipped"] <= MOST_SKIPPED * sizes["kept"]
    is_mixed = facts["mixed"].total() >= LEAST_MIXED * texts.total()
    return (has_prose or is_mixed) and is_one_site and keeps_all and not _has_values(subject, facts)


def _has_values(subject: Subject, facts: Facts) -> bool:
    texts, elements = facts["texts"], subject.task.schema.elements
    typed = {local_name(key) for key, each in elements.items() if each.text and each.text.kind != "string"}
    in_text = Counter(attribute for attribute, _ in facts["attributes in text"])
    return max(in_text.values(), default=0) > 2 or any(
        name in typed
        or 2 * facts["unfound"][name] > count
        or (facts["numbers"][name] == count and name not in facts["repeats"])
        for name, count in texts.items()
    )


def _count_signs(subject: Subject, example: Example) -> Counter[Fact]:
    if is_json(example.xml_path) or subject.task.ontology:
        return Counter()
    outline, matching = matched(example, subject)
    owners = owners_of(outline, matching)[0]
    kept, facts = np.flatnonzero(owners != NONE), Counter(_of_elements(outline, matching))
    facts["sizes", "examples"] += 1
    if len(kept):
        amid = slice(kept[0], kept[-1])
        facts["sizes", "kept"] = int(outline.n_chars[kept].sum())
        facts["sizes", "skipped"] = int((outline.n_chars * outline.is_text * (owners == NONE))[amid].sum())
    frame = outline.page.nodes[outline.node[outline.total(owners != NONE) * 2 > len(kept)]]
    has_class = frame["classes"] != 0
    facts.update(("templates", path) for path in {*frame["class_path"][has_class].tolist()} or {0})
    for element, name in zip(matching.elements, matching.names, strict=True):
        facts["lengths", name] += len(element.text or "") + sum(len(child.tail or "") for child in element)
    return facts


def _of_elements(outline: Outline, matching: Matching) -> Iterator[Fact]:
    page, unfound = outline.page, {segment.element for segment in matching.unfound}
    of_attributes = page.source[page.n_chars :]
    for number, (element, name) in enumerate(zip(matching.elements, matching.names, strict=True)):
        for attribute, value in element.items():
            if len(value) > 2 and str(value) not in of_attributes and str(value) in page.text:
                yield "attributes in text", (attribute, value)
        if text := "".join(part or "" for part in (element.text, *(child.tail for child in element))).strip():
            following = element.getnext()
            signs = {
                "texts": True,
                "unfound": number in unfound or number in matching.broken,
                "numbers": not any(map(str.isalpha, text)),
                "mixed": len(element) > 0,
                "repeats": following is not None and following.tag == element.tag,
            }
            yield from ((sign, name) for sign, holds in signs.items() if holds)
