"""Learn the examples' template: what is always skipped, how values are marked up, where words are parted."""

from collections import Counter, defaultdict

import numpy as np

from treegraft.models.features.observations import INSIDE
from treegraft.models.features.template import Template, class_keys, frame_keys, look_keys, word_cut_keys
from treegraft.models.training.gold import Gold

Sighting = tuple[str, int, int]
"""What one example shows: the topic, a key, and the terminal or tag path that goes with it."""
MOST = 0.6


def sightings(known: Gold) -> Counter[Sighting]:
    nodes, pieces = known.observed.page.nodes, known.observed.observations
    paths, valued = nodes["path"][pieces["node"]], known.labels > 0
    places = zip(frame_keys(nodes, pieces).tolist(), paths.tolist(), strict=True)
    looks = zip(look_keys(nodes)[pieces["node"][valued]].tolist(), known.labels[valued].tolist(), strict=True)
    cuts = pieces[(pieces["gap"] == INSIDE) & (np.diff(known.value_of, prepend=-1) != 0)]
    return Counter(
        {("place", *place) for place in places}
        | {("valued", path, 0) for path in paths[valued].tolist()}
        | {("look", *look) for look in looks}
        | {("key", key, 0) for key in class_keys(nodes).tolist()}
        | {("key", key, 0) for key in word_cut_keys(nodes, known.observed.tokens.rows, cuts).tolist()}
    )


def template_of(counts: Counter[Sighting], regularity: float, presence: list[float]) -> Template:
    """A place is in the frame if several examples have it, and none has a value under the same tags."""
    keys, looks = [], defaultdict(list)
    for (topic, key, other), count in sorted(counts.items()):
        if topic == "key" or (
            topic == "place" and count > 1 and regularity == 1 and not counts["valued", other, 0]
        ):
            keys.append(key)
        elif topic == "look" and presence[other - 1] >= MOST:
            looks[other].append(key)
    return Template(regularity, presence, sorted(set(keys)), [looks[label] for label in sorted(looks)])
