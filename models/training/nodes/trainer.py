"""Training on documents, from first round to last. It needs no example where the vocabulary is known."""

from collections import Counter
from dataclasses import replace
from functools import partial

from treegraft.models.grammar.grammar import Grammar
from treegraft.models.grammar.symbols import DOCUMENT, local_name
from treegraft.models.grammar.whole import induce_whole
from treegraft.models.maxent.objective import Problem
from treegraft.models.maxent.weights import Weights
from treegraft.models.node_annotator import NodeAnnotator, NodeClassifiers
from treegraft.models.scoring.nodes.labelling import Labeller
from treegraft.models.scoring.nodes.usage import Layout
from treegraft.models.scoring.nodes.vocabulary import vocabulary_for
from treegraft.models.suitability.likeness import Likeness, frame_of
from treegraft.models.training.backend import Backend
from treegraft.models.training.examples import Example, Task
from treegraft.models.training.nodes import events
from treegraft.models.training.nodes.attributes import count_attributes, needs_of, plan_attributes
from treegraft.models.training.nodes.gold import count_affinities
from treegraft.models.training.nodes.layout import count_cuts, count_moves, plan_cuts, plan_moves
from treegraft.models.training.nodes.lessons import Lesson, Subject, covered, matched
from treegraft.models.training.nodes.matching import NONE
from treegraft.models.training.nodes.prologs import plan_prologs, prolog_of
from treegraft.models.training.nodes.usage import count_usage, plan_usage, showing_of, widened
from treegraft.models.training.structure import Fact, Facts, by_topic
from treegraft.models.writing.plan import ElementPlan, Plan

XLINK = "http://www.w3.org/1999/xlink"
DROP_L2, LABEL_L2, OPENING_L2, ENDING_L2, ATTRIBUTE_L2 = 0.05, 0.03, 0.03, 0.1, 0.1


def subject_of(task: Task) -> Subject:
    return Subject(task, *vocabulary_for(set(map(local_name, task.schema.elements))))


def train_nodes(subject: Subject, backend: Backend) -> NodeAnnotator:
    lesson, task = _study(subject, backend), subject.task
    facts = by_topic(backend.tally(partial(_count_facts, lesson)))
    vocabulary = widened(subject.vocabulary, task.schema, facts, task.root)
    attributes = plan_attributes(task.schema, vocabulary, facts)
    usage = plan_usage(lesson, vocabulary, facts, needs_of(attributes))
    grammar = induce_whole(task.schema, showing_of(task.schema, vocabulary, facts, set(usage.needs)))
    by_name = replace(
        attributes, declared={local_name(key): own for key, own in reversed(attributes.declared.items())}
    )
    none = Weights.empty()
    fitted = backend.fit_each(
        (partial(events.drop_events, lesson), Problem(2, DROP_L2)),
        (partial(events.label_events, lesson, usage), Problem(max(len(usage.labels), 1) + 1, LABEL_L2)),
        (partial(events.opening_events, lesson, usage), Problem(max(len(usage.chains), 1) + 1, OPENING_L2)),
        (
            partial(events.ending_events, lesson, Labeller(grammar, usage, none, none, none)),
            Problem(2, ENDING_L2),
        ),
        (partial(events.attribute_events, lesson, usage, by_name), Problem(2, ATTRIBUTE_L2)),
    )
    attributes = replace(
        attributes, declared={key: attributes.declared[key] for key in grammar.nonterminals[1:]}
    )
    plan = replace(_plan_writing(task, grammar, facts), reveals=task.reveals or 0)
    return NodeAnnotator(
        grammar, plan, NodeClassifiers(*fitted), task.validator, usage, attributes, _likeness(facts)
    )


def _study(subject: Subject, backend: Backend) -> Lesson:
    tags = subject.vocabulary.tags
    layout = Layout(
        "note" in tags,
        None if not {"alt", "img"} <= tags.keys() else "after" if "/" in tags["img"][0] else "inside",
    )
    layout = replace(layout, hoisted=subject.vocabulary.hoisted)
    layout = plan_cuts(layout, by_topic(backend.tally(partial(_count_cuts, subject))))
    layout = plan_moves(layout, by_topic(backend.tally(partial(_count_moves, subject, layout))))
    return Lesson(subject, layout, by_topic(backend.tally(partial(_count_affinities, subject, layout))))


def _count_cuts(subject: Subject, example: Example) -> Counter[Fact]:
    return count_cuts(*matched(example, subject))


def _count_moves(subject: Subject, layout: Layout, example: Example) -> Counter[Fact]:
    outline, matching = matched(example, subject)
    return count_moves(layout.outline(outline.page), matching)


def _count_affinities(subject: Subject, layout: Layout, example: Example) -> Counter[Fact]:
    return count_affinities(covered(example, subject, layout), matched(example, subject)[1])


def _count_facts(lesson: Lesson, example: Example) -> Counter[Fact]:
    (outline, matching), facts = matched(example, lesson.subject), count_usage(lesson, example)
    facts["prologs", (matching.names[0], prolog_of(example))] += 1
    facts.update(("frame", path) for path in frame_of(outline))
    facts.update(("kinds", kind) for kind in set(outline.markup.kinds.tolist()))
    facts.update(
        {("usual", matching.names[number]) for number in set(matching.owners[:, 0].tolist()) - {NONE}}
    )
    return facts + count_attributes(lesson, example)


def _likeness(facts: Facts) -> Likeness:
    n_examples = facts["roots"].total()
    frame, usual = (
        [key for key in sorted(facts[topic]) if facts[topic][key] >= n_examples]
        for topic in ("frame", "usual")
    )
    return Likeness(frame, sorted(facts["kinds"]), usual * (n_examples > 2))


def _plan_writing(task: Task, grammar: Grammar, facts: Facts) -> Plan:
    """A DTD says itself where namespaces are declared. Otherwise the root has those of the examples."""
    schema, is_dtd = task.schema, task.validator.is_dtd
    usual = {(prefix, uri) for _, prefix, uri in facts["prefixes"] if not uri.endswith("-instance")}
    if any(
        each.name.startswith(f"{{{XLINK}}}") for own in schema.elements.values() for each in own.attributes
    ):
        usual |= set() if XLINK in dict(usual).values() or is_dtd else {("xlink", XLINK)}
    roots, elements = grammar.rules[DOCUMENT].track_of, {}
    for key in sorted(grammar.nonterminals[1:]):
        element = schema.elements[key]
        uri = element.name[1:].partition("}")[0] if "}" in element.name else None
        own = {None: uri} if uri and uri not in dict(usual).values() and not is_dtd else {}
        namespaces = own | dict(sorted(usual, key=str)) if key in roots else {}
        elements[key] = ElementPlan(
            element.name, element.text is not None, tuple((namespaces | dict(element.namespaces)).items())
        )
    return Plan(elements, {}, tuple(roots), prologs=plan_prologs(facts["prologs"], map(local_name, roots)))
