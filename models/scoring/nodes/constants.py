"""The hand-set numbers that bear on the score of a document's nodes, each with its reason."""

import numpy as np

# Labels: the examples' classifier mixed with the hints of the vocabulary and of names.
SEEN = 0.03
"""The weight of the hints for a kind of node that the examples have. For a tag that they lack it is 1."""
NEW_KIND = 0.3
"""Their weight for a known tag with new classes, which mostly becomes what that tag does."""
NEXT_HINT = 0.1
"""The share of a hint against that of the one before it."""
THROUGH = 0.005
"""The share of reading through a node that has hints."""
TRUST = (0.8, 0.15)
"""How often a class that names an element is that element. In a listing it is mostly a highlighter's."""
LEAST_TRUST = 0.2
"""Where fewer of the examples' classes became the elements that they name, classes are no hints."""
UNLIKELY = 0.02
"""The classifier's labels below this get no arc, and no opening is surer than this from 1."""
OTHER_LEVEL = -0.3
"""Elements such as `sect1` and `sect2` score alike but for this, since the grammar knows the depth."""
SUREST = 7.0
"""No label gains more, so that a node whose element does not fit can still be read through."""
IMAGE = 10.0
"""What an image's labels gain besides, since to read through an image is to lose it."""
NEW_ELEMENT = 1.5
"""Offsets what the grammar charges for an element that no example has."""

# Implied elements.
EAGER, HINTED, UNHINTED = 1.0, -1.5, -6.0
"""The least log-odds of opening one: that a new node needs, that the vocabulary suggests, and any other."""
LATER_HINT = -0.25
"""What each suggestion loses against the one before it, so that the first that fits is taken."""
ENDS = np.array([7.0, -7.0, -4.0, 4.0, 4.0, -4.0, 2.0, -1.5])
"""For each relation in `brackets`, the log-odds that an element has ended, before any example is seen."""

# The decoder.
LOST = -40.0
"""The score of skipping text. It is a last resort, for text that the schema has no room for."""
EMPTY_ELEMENT = 6.0
"""What it costs to write a required element with nothing in it: about as much as a sure label gains."""
UNSEEN_PAIR = -2.0
"""The log-probability of neighbours that no example has. In an element that none has, nothing is unusual."""

# Attributes.
USUAL, UNUSUAL = 2.0, -3.0
"""The log-odds of a value that the vocabulary expects, and of any other, before any example is seen."""

# Fitting.
NODE_L2, PAIR_L2 = 0.03, 0.1
"""One node must be enough to learn from. Endings and attributes look at two, and have more rare features."""
MOSTLY = 0.8
"""A feature is a reason to drop a node if at least this share of the examples' nodes with it are dropped."""

# Confidence and the gate.
KNOWN, NEW, GUESSED = 0.995, 0.85, 0.3
"""For a node like the examples', for one that its hints explain, and for a block that nothing does."""
THRESHOLD = 0.45
"""A site's own pages score above 0.6, and few of other sites above 0.3."""
CHANCE_KINDS = 10
"""Over the number of examples, about how many kinds of node they all have by chance.

With fewer examples than this, only kinds with a class count: a real page may well lack lists or links.
"""
PLAIN_PAGE = 5
"""A page that opens as an example does may lack so many times more of them: it is plain, not an error."""
