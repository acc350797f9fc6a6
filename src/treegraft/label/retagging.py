"""Edit a document: give a block or a phrase another element, among those that keep the XML valid."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from treegraft.label.form import Form
from treegraft.label.items import TEXT, Address, Item, placed
from treegraft.models.page import Page
from treegraft.models.records.members import Member
from treegraft.models.schema.validation import Validator

Change = Callable[[Item], list[Item]]
UNWRAP, REMOVE = "no element", "leave out"


@dataclass(frozen=True)
class Retagger:
    """The changes that one document allows, each under the label that the user picks it by."""

    page: Page
    form: Form
    validator: Validator
    tree: Item

    def of_element(self, address: Address) -> dict[str, Item]:
        """Another element in its place or around it, none, or nothing at all."""
        item, changes = self.tree.at(address), self._changes(address)
        trials = ((label, self.tree.spliced(address, change(item))) for label, change in changes.items())
        return self._valid(trials)

    def alike(self, address: Address) -> list[Address]:
        """The elements of its name, in one of its parent's, that come from the same kind of markup."""
        item, path = self.tree.at(address), self.tree.path_to(address)
        look = self._look(item)
        return [
            at for at, own, each in self.tree.walk() if own[-2:] == path[-2:] and self._look(each) == look
        ]

    def changed(self, address: Address, label: str, with_alike: bool) -> Item:
        """The change to an element, and perhaps to each one like it that allows it too."""
        change, tree, n_faults = self._changes(address)[label], self.tree, self._n_faults(self.tree)
        for at in reversed(self.alike(address) if with_alike else [address]):
            trial = tree.spliced(at, change(tree.at(at)))
            tree = trial if self._n_faults(trial) <= n_faults else tree
        return tree

    def of_phrase(self, start: int, end: int) -> dict[str, Item]:
        """An element around a part of one text, or around a text that the document lacks."""
        texts = [(at, each) for at, _, each in self.tree.walk() if each.name == TEXT and each.slot >= 0]
        for address, item in texts:
            if item.start < end and start < item.end:
                return self._valid(self._wrappings(address, item, start, end))
        text = placed(self.page, " ".join(self.page.source[start:end].split()), start, end)
        before = [at for at, each in texts if each.end <= start]
        near = before[-1] if before else texts[0][0] if texts else (0, 0)
        for depth in range(len(near) - 2, -1, -1):
            members = self.form.children(self.tree.path_to(near[:depth]))
            if all(each.name for each in members):  # It is among blocks.
                found = self._valid(self._insertions(near[:depth], near[depth] + bool(before), text))
                if found:
                    return found
        return {}

    def _insertions(self, address: Address, place: int, text: Item) -> Iterator[tuple[str, Item]]:
        """A block that holds the text, or one around the first such block that it allows."""
        parent, path = self.tree.at(address), self.tree.path_to(address)
        blocks = dict(self._holders(self.form.children(path), text))
        for member in (each for each in self.form.children(path) if each.element and each.key not in blocks):
            for label, inner in islice(self._holders(self.form.children((*path, member.name)), text), 1):
                blocks[f"{member.key} › {label}"] = Item(member.name, children=(inner,))
        for label, block in blocks.items():
            fuller = parent.holding([*parent.children[:place], block, *parent.children[place:]])
            yield label, self.tree.spliced(address, [fuller]) if address else fuller

    def _changes(self, address: Address) -> dict[str, Change]:
        path = self.tree.path_to(address)
        changes: dict[str, Change] = {}
        for member in (
            each for each in self.form.children(path[:-1]) if each.element and each.name != path[-1]
        ):
            inside = self.form.children((*path[:-1], member.name))
            changes[member.key] = partial(_renamed, member.name, {f"@{each.name}" for each in inside})
            if any(each.element and each.name == path[-1] for each in inside) and all(
                each.name for each in inside
            ):
                changes[f"{member.key} › {path[-1].rpartition('}')[2]}"] = partial(_wrapped, member.name)
        return changes | {UNWRAP: _unwrapped, REMOVE: lambda item: []}

    def _wrappings(self, address: Address, item: Item, start: int, end: int) -> Iterator[tuple[str, Item]]:
        source = self.page.source
        n_before = len("".join(source[item.start : max(start, item.start)].split()))
        n_inside = len("".join(source[max(start, item.start) : min(end, item.end)].split()))
        found = re.match(rf"((?:\s*\S){{{n_before}}}\s*)((?:\s*\S){{{n_inside}}})(.*)", item.text, re.DOTALL)
        if not n_inside or not found or "".join(found[2].split()) not in "".join(source[start:end].split()):
            return
        before, phrase, after = (
            placed(self.page, text, *where)
            for text, where in zip(
                found.groups(),
                [(item.start, start), (start, min(end, item.end)), (end, item.end)],
                strict=True,
            )
        )
        for label, new in self._holders(self.form.children(self.tree.path_to(address[:-1])), phrase):
            yield (
                label,
                self.tree.spliced(
                    address, [each for each in (before, new, after) if each.text or each is new]
                ),
            )

    def _holders(self, members: list[Member], text: Item) -> Iterator[tuple[str, Item]]:
        schema = self.form.schema
        for each in members:
            if schema and each.element and schema.elements[each.element].text:
                yield each.key, Item(each.name, children=(text,))

    def _valid(self, trials: Iterator[tuple[str, Item]]) -> dict[str, Item]:
        n_faults = self._n_faults(self.tree)
        return {label: tree for label, tree in trials if self._n_faults(tree) <= n_faults}

    def _n_faults(self, tree: Item) -> int:
        return sum(not fault.is_dangling for fault in self.validator.faults(tree.to_xml()))

    def _look(self, item: Item) -> int | None:
        """The tags and classes down to the HTML element that holds all its text."""
        slots = [value.slot for value in item.values() if value.name == TEXT and value.slot >= 0]
        if not slots:
            return None
        nodes, node = self.page.nodes, self.page.slots["node"][min(slots)]
        while node and nodes["end_leaf"][node] <= self.page.slots["leaf"][max(slots)]:
            node = nodes["parent"][node]
        return int(nodes["class_path"][node])


def _renamed(name: str, attributes: set[str], item: Item) -> list[Item]:
    kept = (each for each in item.children if not each.name.startswith("@") or each.name in attributes)
    return [replace(item.holding(kept), name=name)]


def _wrapped(name: str, item: Item) -> list[Item]:
    return [Item(name, children=(item,))]


def _unwrapped(item: Item) -> list[Item]:
    return [each for each in item.children if not each.name.startswith("@")]
