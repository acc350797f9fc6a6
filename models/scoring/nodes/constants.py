"""The hand-set numbers that bear on the score of a document's nodes, each with its reason."""

# The gate.
THRESHOLD = 0.45
"""A site's own pages score above 0.6, and other sites' pages below 0.3."""
CHANCE_KINDS = 10
"""Over the number of examples, about how many kinds of node they all have by chance.

With fewer examples than this, only kinds with a class count: a real page may well lack lists or links.
"""
PLAIN_PAGE = 5
"""A page that opens as an example does may lack so many times more of them: it is plain, not an error."""
