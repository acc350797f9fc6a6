"""Values that count the tree's own parts, such as the number of columns in a table."""

from collections.abc import Iterator

from treegraft.models.values.plan import Fill
from treegraft.models.writing.tree import Node


def counted(fill: Fill, node: Node, position: int) -> int:
    """The number that a count, width or position gives for an element. `position` counts from 0."""
    if fill.kind == "position":
        return int(fill.argument) + position
    below = [inner for inner in descendants(node) if inner.symbol == fill.argument]
    if fill.kind == "count":
        return len(below)
    return max((sum(isinstance(item, Node) for item in inner.items) for inner in below), default=0)


def descendants(node: Node) -> Iterator[Node]:
    """The elements below one, except those inside another of its own kind."""
    for item in node.items:
        if isinstance(item, Node):
            yield item
            if item.symbol != node.symbol:
                yield from descendants(item)
