"""Learn the examples' template: what is always skipped, how values are marked up, where words are parted."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from treegraft.models.page.tables import TEXT
from treegraft.models.scoring.habits import (
    CAPTION,
    CAPTIONED,
    TELLING,
    captions_and_classes,
    edge_keys,
    habit_key,
    markup_keys,
)
from treegraft.models.scoring.observations import INSIDE
from treegraft.models.scoring.template import (
    Template,
    class_keys,
    frame_keys,
    look_keys,
    path_keys,
    stress_keys,
    word_cut_keys,
)
from treegraft.models.training.gold import Gold

Sighting = tuple[str, int, int]
"""What one example shows: the topic, a key, and the terminal or tag path that goes with it."""
MOST, RARE = 0.6, 0.25


def sightings(known: Gold) -> Counter[Sighting]:
    nodes, pieces = known.observed.page.nodes, known.observed.observations
    paths, valued = nodes["path"][pieces["node"]], known.labels > 0
    places = zip(frame_keys(nodes, pieces).tolist(), paths.tolist(), strict=True)
    looks = zip(look_keys(nodes)[pieces["node"][valued]].tolist(), known.labels[valued].tolist(), strict=True)
    is_edge, is_inside = np.diff(known.value_of, prepend=-1) != 0, pieces["gap"] == INSIDE
    cuts, is_text = pieces[is_inside & is_edge], valued & (pieces["kind"] == TEXT)
    return Counter(
        {("place", *place) for place in places}
        | {("valued", path, 0) for path in paths[valued].tolist()}
        | {("look", *look) for look in looks}
        | {("path", key, 0) for key in stress_keys(nodes[pieces["node"][is_text & ~is_edge & ~is_inside]])}
        | {("path", key, 0) for key in path_keys(nodes, pieces["node"][is_text])}
        | {("key", key, 0) for key in class_keys(nodes).tolist()}
        | {("key", key, 0) for key in word_cut_keys(nodes, known.observed.tokens.rows, cuts).tolist()}
        | set(_habits(known))
    )


def _habits(known: Gold) -> Iterator[Sighting]:
    """How the values are cut, marked up and captioned, and which classes go with which captions."""
    context, pieces = known.observed.context, known.observed.observations
    terminals = known.labels[known.firsts] - 1
    values = np.column_stack([known.firsts, known.lasts, terminals])
    yield from (("key", key, 0) for key in edge_keys(context, pieces, values).tolist())
    yield from (("usual", key, 0) for key in markup_keys(context.nodes, pieces, values))
    pairs = captions_and_classes(context, pieces, known.observed.tokens.bounds)
    for (caption, classes), terminal in zip(pairs[known.firsts].tolist(), terminals.tolist(), strict=True):
        yield "caption", caption, terminal
        yield "classes", classes, terminal
    yield from (("captioned", classes, caption) for caption, classes in pairs.tolist() if classes and caption)


def template_of(
    counts: Counter[Sighting], regularity: float, presence: list[float], has_markup: bool
) -> Template:
    """A place is in the frame if several examples have it, and none has a value under the same tags."""
    keys, looks = list(_caption_keys(counts, presence)), defaultdict(list)
    for (topic, key, other), count in sorted(counts.items()):
        is_frame = topic == "place" and count > 1 and not counts["valued", other, 0]
        if topic == "key" or (
            regularity == 1 and (is_frame or topic == "usual" or (topic == "path" and not has_markup))
        ):
            keys.append(key)
        elif topic == "look" and presence[other - 1] >= MOST:
            looks[other].append(key)
    return Template(regularity, presence, sorted(set(keys)), [looks[label] for label in sorted(looks)])


def _caption_keys(counts: Counter[Sighting], presence: list[float]) -> Iterator[int]:
    """A field is captioned if it is not rare, and has one and the same caption in several examples."""
    captions, n_captions = defaultdict[int, list[int]](list), Counter[int]()
    for topic, key, other in counts:
        if topic == "caption":
            captions[other].append(key)
        n_captions[key] += topic == "captioned"
    for terminal, (caption, *others) in captions.items():
        if caption and not others and counts["caption", caption, terminal] > 1 and presence[terminal] > RARE:
            yield from (habit_key(CAPTIONED, terminal, 0), habit_key(CAPTION, terminal, caption))
    for topic, classes, terminal in counts:
        if topic == "classes" and n_captions[classes] == 1:
            yield habit_key(TELLING, terminal, classes)
