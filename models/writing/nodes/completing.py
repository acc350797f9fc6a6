"""Complete those few elements of a document whose children are not as the schema wants them."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from treegraft.models.grammar.symbols import TEXT, local_name
from treegraft.models.grammar.tables import Tables, advance, first_rank
from treegraft.models.kernel import Array, kernel
from treegraft.models.writing.completion import Completer, Lack
from treegraft.models.writing.nodes.tree import TEXT_ITEM, Tree
from treegraft.models.writing.tree import Node, Value


@dataclass(slots=True, eq=False)
class _Child(Node):
    """Stands for an element of the tree, whatever that holds."""

    number: int = 0


class TreeCompleter(Completer):
    def complete_tree(self, tree: Tree, tables: Tables, texts: Mapping[str, str]) -> Lack | None:
        """None if it can be written. `texts` has what goes in an element that is made up, by its name."""
        pending = (-np.flatnonzero(_are_incomplete(tree.items[: tree.size], tables)))[::-1].tolist()
        queued, lacks = set(pending), defaultdict[int, dict[int, Lack]](dict)
        while pending:
            number = -heapq.heappop(pending)
            if lack := self._complete_element(tree, number, lacks[number], texts):
                if not number:
                    return lack
                parent = int(tree.items["parent"][number])
                lacks[parent][number], tree.items["is_left_out"][number] = lack, True
                if -parent not in queued:
                    queued.add(-parent)
                    heapq.heappush(pending, -parent)
        return None

    def _complete_element(
        self, tree: Tree, number: int, lacks: dict[int, Lack], texts: Mapping[str, str]
    ) -> Lack | None:
        children = tree.children(number)
        items: list[Node | Value] = [
            Value(TEXT, child) if symbol == TEXT_ITEM else _Child(tree.symbols[symbol], [], child)
            for child, symbol in zip(children, tree.items["symbol"][children].tolist(), strict=True)
        ]
        node = Node(tree.key_of(number), items)
        lacking = (each for each in items if isinstance(each, _Child) and each.number in lacks)
        if lack := self._arrange(node, {each: lacks[each.number] for each in lacking}):
            return lack
        tree.set_children(number, [self._number_of(each, tree, texts) for each in node.items])
        return None

    def _number_of(self, item: Node | Value, tree: Tree, texts: Mapping[str, str]) -> int:
        if isinstance(item, Value):
            return item.arc
        if isinstance(item, _Child):
            return item.number
        (number,) = tree.add([self.grammar.ranks[item.symbol]])
        children = [self._number_of(each, tree, texts) for each in item.items]
        if text := texts.get(local_name(item.symbol)):
            children += tree.add([TEXT_ITEM], [text])
        tree.set_children(number, children)
        return number


@kernel
def _are_incomplete(items: Array, tables: Tables) -> Array:
    """Does an element lack a child or, unless it holds text, have them in another order than the schema?"""
    found = np.zeros(len(items), np.bool_)
    for number in range(len(items)):
        rank, at, state, reached = items[number].symbol, items[number].child, 0, 0
        if rank == TEXT_ITEM:
            continue
        rule = tables.rules[rank]
        while at:
            if items[at].symbol != TEXT_ITEM:
                choice = tables.choice_of[rank, first_rank(tables) + items[at].symbol]
                taken = tables.choices[rule.first_choice + choice]
                found[number] |= (
                    tables.steps[taken.steps + ((state >> taken.shift) & taken.mask)].n_absent > 0
                )
                found[number] |= taken.track < reached and tables.choice_of[rank, 0] < 0
                state, reached = advance(tables, rank, 0, state, choice)[0], taken.track
            at = items[at].next
        for at in range(rule.first_track, rule.end_track):
            track = tables.tracks[at]
            found[number] |= tables.steps[track.steps + ((state >> track.shift) & track.mask)].n_absent > 0
    return found
