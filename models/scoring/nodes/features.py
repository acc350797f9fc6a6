"""The features of a document's rows, for its four classifiers. A key of 0 is no feature.

Most are joined with the row's own tag or kind, so that a context says nothing of a node that it never held.
"""

import numpy as np

from treegraft.models.kernel import Array
from treegraft.models.scoring.nodes.keys import keyed
from treegraft.models.scoring.nodes.markup import N_WORDS, plain_name
from treegraft.models.scoring.nodes.outline import Outline, climbed

N_OWN = 4 + N_WORDS
"""The first so many features for labels describe the node alone."""
WORDED = (3, 8, 10)
"""The columns of the reasons to drop a row that name its wording."""
LONGEST_NAME = 20


def for_labels(outline: Outline) -> Array:
    tag, kind, parent, shape = outline.tag, outline.kind, outline.parent, outline.shape
    nodes, child, is_empty = outline.page.nodes[outline.node], outline.first_child, outline.n_contents == 0
    fills, is_note = outline.n_contents == outline.n_contents[parent], outline.rows["is_note"]
    has_blocks = outline.total(outline.is_block) > outline.is_block
    last_child = np.zeros(len(outline), np.int64)
    last_child[parent[1:]] = np.arange(1, len(outline))
    return np.column_stack(
        [
            keyed(10, tag, is_empty, is_note),
            keyed(11, kind, is_empty, is_note),
            keyed(12, kind),
            keyed(13, kind, nodes["heading"], has_blocks),
            *(
                keyed(14, words, is_empty, outline.of_node(outline.markup.links)) * (words != 0)
                for words in outline.word_keys.T
            ),
            keyed(15, kind, kind[parent]),
            keyed(16, tag, tag[parent], fills),
            keyed(17, kind, kind[parent], kind[parent[parent]]),
            keyed(18, kind, kind[outline.classed]),
            keyed(19, kind, kind[child]),
            keyed(20, kind, kind[last_child]),
            keyed(21, kind, shape[outline.before], kind[outline.before]),
            keyed(22, kind, shape[parent]) * (outline.before > 0),
            keyed(23, kind, outline.page.nodes["identity"][outline.node]),
            keyed(24, kind, nodes["class_path"]),
            keyed(25, kind, kind[parent], fills),
            keyed(26, kind, nodes["preformatted"]),
            keyed(27, kind, nodes["style"], outline.inside(outline.rows["is_copy"])),
            keyed(28, tag, tag[child], kind[child[child]]),
            *(
                keyed(29, kind, gone, gone * 0 + place) * (gone != 0)
                for place, gone in enumerate(_captions(outline))
            ),
        ]
    )


def for_edges(outline: Outline) -> Array:
    """For the implied elements that open at a row, or have ended before it."""
    tag, kind, parent, shape = outline.tag, outline.kind, outline.parent, outline.shape
    entered = climbed(parent, outline.next_text == outline.next_text[parent])
    earlier, top, before = earlier_sibling(outline), outline.outermost, earlier_sibling(outline)[entered]
    heading = headings(outline)
    return np.column_stack(
        [
            keyed(30, np.zeros(len(outline))),
            keyed(31, kind),
            keyed(32, tag, tag[earlier]),
            keyed(33, kind, kind[parent]),
            keyed(34, kind, kind[parent], kind[earlier]),
            keyed(35, kind[parent], kind[earlier], outline.is_block),
            keyed(36, kind[entered], kind[before], outline.is_block),
            keyed(37, kind, kind[outline.after]),
            keyed(38, kind, shape[earlier], kind[earlier]),
            keyed(39, kind, shape[parent[top]], kind[outline.classed]),
            keyed(40, tag, heading),
            keyed(41, kind, outline.page.nodes["class_path"][outline.node], earlier > 0),
            keyed(42, kind[top], kind[parent[top]], kind[earlier[top]]),
            keyed(43, kind, kind[outline.first_child]),
            keyed(44, kind, outline.rows["gone_after"]),
            keyed(45, kind, outline.rows["gone_before"]),
            keyed(46, outline.rows["gone_before"], outline.rows["gone_after"]),
            keyed(47, kind, _captions(outline)[1]),
            keyed(48, kind, _captions(outline)[2]),
        ]
    )


def for_drops(outline: Outline) -> tuple[Array, Array]:
    """The features, and those of them that can be a reason to drop a row."""
    kind, parent, shape, is_text = outline.kind, outline.parent, outline.shape, outline.is_text
    nodes, before, after = outline.page.nodes[outline.node], outline.before, outline.after
    own = np.where(is_text, shape, kind)
    has_class, is_known = outline.word_keys[:, 0] != 0, own != 0
    in_links = outline.total(np.where(is_text & nodes["in_link"], outline.n_chars, 0))
    linked = (4 * in_links) // (outline.n_chars + 1)
    is_caption = names_its_holder(outline)
    reasons = [
        keyed(50, own, nodes["class_path"], nodes["identity"], is_text),
        keyed(51, own, kind[parent]) * is_known * (is_text | has_class | has_class[parent]),
        keyed(52, kind) * has_class,
        keyed(53, kind, shape, kind[parent], kind[outline.classed]) * (shape != 0),
        keyed(54, own, kind[before], shape[before] * ~is_text)
        * is_known
        * (before > 0)
        * (is_text | has_class),
        keyed(55, own, kind[after]) * is_known * (after > 0) * is_text,
        keyed(56, own, kind[parent], shape[before[parent]]) * is_known * is_text,
        keyed(57, kind, nodes["identity"]) * ~is_text * (nodes["identity"] != 0),
        keyed(58, kind) * is_caption,
        keyed(59, kind, kind[parent], kind[outline.first_child], linked) * (linked == 3) * outline.is_block,
        keyed(69, kind, shape) * has_class * (shape != 0) * (outline.n_contents == 1),
    ]
    others = [
        keyed(60, kind, is_caption),
        keyed(61, outline.tag, linked),
        keyed(62, outline.tag, np.log2(outline.n_chars + 1)),
        keyed(63, kind, kind[before]),
        keyed(64, kind, kind[after]),
        keyed(65, kind, kind[outline.first_child]),
        keyed(66, kind, kind[outline.classed]),
        keyed(67, kind, shape),
        keyed(68, own, kind[before], kind[after]),
    ]
    return np.column_stack(reasons + others), np.column_stack(reasons)


def _captions(outline: Outline) -> list[Array]:
    """The shapes of what was dropped before a row, before its first child and before its parent."""
    gone = outline.rows["gone_before"]
    return [gone, gone[outline.first_child], gone[outline.parent]]


def earlier_sibling(outline: Outline) -> Array:
    """The nearest that has any content."""
    return np.asarray(climbed(outline.before, outline.n_contents == 0)[outline.before])


def headings(outline: Outline) -> Array:
    """The rank of the heading that each row begins with, or 0."""
    ranks = np.append(outline.page.nodes["heading"][outline.node], 0)
    return np.where(outline.next_text < outline.stop, ranks[outline.next_text], 0)


def names_its_holder(outline: Outline) -> Array:
    """Is it a word such as "Warning" that opens a block of that class?"""
    names, holder = np.zeros(len(outline), bool), outline.classed
    is_short = (outline.n_chars <= LONGEST_NAME) & (outline.n_chars > 0) & ~outline.is_text
    is_first = (outline.next_text == outline.next_text[holder]) & (outline.n_chars < outline.n_chars[holder])
    for row in np.flatnonzero(is_short & is_first & outline.is_block[holder]).tolist():
        names[row] = plain_name(outline.text_of(row)) in outline.words_of(holder[row])
    return names
