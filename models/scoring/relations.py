"""How two observations are related in the HTML tree."""

from treegraft.models.hashing import mix
from treegraft.models.kernel import Array, Record, tight


@tight
def meeting(nodes: Array, left: int, right: int) -> tuple[int, int, int]:
    """The lowest common ancestor of two nodes, and its child towards each: 0 where there is none."""
    left_child = right_child = 0
    while left != right:
        if nodes[left].depth >= nodes[right].depth:
            left_child, left = left, nodes[left].parent
        else:
            right_child, right = right, nodes[right].parent
    return left, left_child, right_child


@tight
def dress(node: Record) -> int:
    """A node's tag with its classes."""
    return mix(node.tag, node.classes)
