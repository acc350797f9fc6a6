"""Edit the records of a page, and join those that the user gave with those that the model found."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from treegraft.label.form import Form
from treegraft.label.items import TEXT, Address, Item, Path, placed
from treegraft.models.page import Page

How = Literal["move", "add", "new"]
"""A value takes the place of its record's, joins it, or starts a record."""


class Occupied(Exception):
    """The record has this field already, so the user must say `How`."""


def owner(page: Page, records: Sequence[Item], value: Item) -> int | None:
    """Which of some sibling records a value belongs to: -1 if to one they lack, and None if it is outside.

    Embedded data has no place, and goes to the last record that the user touched.
    """
    if not records:
        return -1
    slots = [record.slots() for record in records]
    if value.slot < 0 or not any(slots):
        return max(range(len(records)), key=lambda number: (records[number].is_given, number))
    chains = [[_ancestors(page, slot) for slot in own] for own in slots]
    around = _ancestors(page, value.slot)
    depth, holders = next(
        (depth, found)
        for depth in range(len(around), 0, -1)
        if (
            found := [
                at for at, own in enumerate(chains) if any(each[:depth] == around[:depth] for each in own)
            ]
        )
    )
    if len(holders) == 1:
        return holders[0]
    boxes = [{tuple(each[depth : depth + 1]) for each in chains[at]} for at in holders]
    dresses = {
        page.nodes[["tag", "classes"]][box[0]].item() for own in boxes if len(own) == 1 for box in own if box
    }
    if around[depth:] and page.nodes[["tag", "classes"]][around[depth]].item() in dresses:
        return -1
    lines = [_line(page, slots[at][0]) for at in holders]
    own, spacing = _line(page, value.slot), (lines[-1] - lines[0]) // (len(lines) - 1)
    if not lines[0] <= own <= lines[-1] + max(spacing - 1, 0):
        return None
    before = [at for at, line in zip(holders, lines, strict=True) if line < own or slots[at][0] <= value.slot]
    return holders[lines.index(own)] if lines.count(own) == 1 else (before or holders)[-1 if before else 0]


def like_rejected(page: Page, records: Sequence[Item], rejected: Sequence[Item]) -> list[Item]:
    """The records that share a badge with a rejected one: a text beside the values that most of them lack."""
    every = [each for each in (*records, *rejected) if each.slots()]
    chains = [_ancestors(page, each.slots()[0]) for each in every]
    n_inside = Counter(node for chain in chains for node in chain)
    texts = {}
    for record, chain in zip(every, chains, strict=True):
        box = page.nodes[next((node for node in chain if n_inside[node] == 1), chain[-1])]
        leaves = page.leaves[box["first_leaf"] : box["end_leaf"]][["start", "end"]].tolist()
        texts[record] = {page.source[a:b] for a, b in leaves} - {each.text for each in record.values()}
    counts = Counter(text for each in records for text in texts.get(each, ()))
    badges = {text for each in rejected for text in texts.get(each, ()) if 2 * counts[text] < len(records)}
    return [each for each in records if not badges.isdisjoint(texts.get(each, ()))]


def _ancestors(page: Page, slot: int) -> list[int]:
    """From the document down."""
    nodes = [int(page.slots["node"][slot])]
    while nodes[-1]:
        nodes.append(int(page.nodes["parent"][nodes[-1]]))
    return nodes[::-1]


def _line(page: Page, slot: int) -> int:
    leaf = min(page.slots["leaf"][slot], page.n_leaves - 1)
    return page.source.count("\n", 0, page.leaves["start"][leaf]) if leaf >= 0 else 0


def marked(
    page: Page, form: Form, tree: Item, path: Path, value: Item, how: How | None, is_list: bool
) -> Item:
    """The tree with a value at a path. Unless it `is_list`, the page has one record. Raises `Occupied`."""
    value = replace(value, name=path[-1], is_given=True)
    field = path[:-1] if path[-1] == TEXT else path

    def insert(item: Item, depth: int) -> Item:
        own, name = path[: depth + 1], path[depth]
        at = [number for number, child in enumerate(item.children) if child.name == name]
        is_plain = own == field and own != form.record
        if len(own) == len(path) or is_plain:
            number = choose_plain(item, own, at)
        elif own == form.record and (how == "new" or not is_list):
            number = at[0] if at and not is_list else None
        elif form.is_repeated(own) or own == form.record:
            found = owner(page, [item.children[each] for each in at], value)
            number = None if found is None or found < 0 else at[found]
            if (
                number is not None
                and own != form.record[: depth + 1]
                and has_field(item.children[number], own)
            ):
                number = number if how == "move" else None
        else:
            number = at[0] if at else None
        child = Item(name) if number is None else item.children[number]
        child = value if len(own) == len(path) else insert(child, depth + 1)
        others = (each for at, each in enumerate(item.children) if at != number)
        return replace(item, children=(*others, child), is_given=True)

    def has_field(item: Item, own: Path) -> bool:
        return any(found == path for _, found, _ in item.walk((), own[:-1]))

    def choose_plain(item: Item, own: Path, at: list[int]) -> int | None:
        taken = [each for each in at if has_field(item.children[each], own)]
        if not taken or own[-1] == TEXT or how == "move":
            return at[0] if at else None
        if (
            how == "add"
            or len(taken) > 1
            or form.is_repeated(own)
            or any(item.children[each].slots() == [value.slot] for each in at)
        ):
            return next((each for each in at if _overlap(item.children[each].values()[-1], value)), None)
        if form.is_open or (is_list and own[: len(form.record)] == form.record):
            raise Occupied
        return at[0]

    tree = insert(tree, 1)
    rivals = [at for at, _, each in tree.walk() if each is not value and _overlap(each, value)]
    for address in reversed(rivals):
        rest = _trimmed(page, tree.at(address), value)
        tree = tree.spliced(address, [rest]) if rest else without(tree, address)
    return tree


def _overlap(one: Item, other: Item) -> bool:
    return one.start < other.end and other.start < one.end


def _trimmed(page: Page, value: Item, taken: Item) -> Item | None:
    """The longer side of a text that another field has taken a part of, without what divided them."""
    if value.text != " ".join(page.source[value.start : value.end].split()):
        return None
    before = page.source[value.start : max(taken.start, value.start)].rstrip(" \n-–—,:;|/([$€£¥")
    after = page.source[min(taken.end, value.end) : value.end].lstrip(" \n-–—,:;|/)]")
    start = value.start if len(before) >= len(after) else value.end - len(after)
    text = max(before, after, key=len)
    rest = replace(placed(page, " ".join(text.split()), start, start + len(text)), name=value.name)
    return rest if any(map(str.isalnum, text)) else None


def without(tree: Item, address: Address) -> Item:
    """An item goes, and so do the elements that it leaves empty."""
    while len(address) > 1 and len(tree.at(address[:-1]).children) == 1:
        address = address[:-1]
    return tree.spliced(address, [])


def without_field(item: Item, path: Path) -> Item:
    children = (
        without_field(child, path[1:]) if child.name == path[1] else child
        for child in item.children
        if (child.name,) != path[1:]
    )
    return item.holding(child for child in children if child.name != path[1] or child.children)


def given(item: Item, record: Path, depth: int = 1) -> Item:
    """The tree with only the records that the user has touched, or else the first."""
    if depth >= len(record):
        return item
    own = [child for child in item.children if child.name == record[depth]]
    kept = [child for child in own if child.is_given] or own[:1]
    return item.holding(
        given(child, record, depth + 1) if child.name == record[depth] else child
        for child in item.children
        if child.name != record[depth] or any(child is each for each in kept)
    )


def with_records(item: Item, found: Item, record: Path, rejected: Sequence[Item], depth: int = 1) -> Item:
    """The tree with the records of a model's that it lacks, but for the `rejected` ones."""
    if depth >= len(record):
        return item
    children = list(item.children)
    for other in (each for each in found.children if each.name == record[depth]):
        at = next((at for at, each in enumerate(item.children) if _coincide(each, other)), None)
        if at is not None:
            children[at] = with_records(children[at], other, record, rejected, depth + 1)
        elif depth + 1 < len(record):
            own = other.holding(each for each in other.children if each.name != record[depth + 1])
            children.append(with_records(own, other, record, rejected, depth + 1))
        elif not any(_coincide(each, other) for each in rejected):
            children.append(other)
    return item.holding(children)


def grafted(tree: Item, found: Item, record: Path, fields: set[Path]) -> Item:
    """The tree with a model's values of some fields, wherever a record or the page lacks them."""
    others = [each for _, path, each in found.walk() if path == record]
    for address, path, item in reversed(list(tree.walk())):
        if path == record or not address:
            twins = [each for each in others if _coincide(item, each)] if address else [found]
            names = {each[len(path)] for each in fields if each[: len(path)] == path} - {
                *record[len(path) :][:1]
            }
            names -= {child.name for child in item.children}
            if more := [child for twin in twins[:1] for child in twin.children if child.name in names]:
                fuller = tree.at(address).holding([*tree.at(address).children, *more])
                tree = tree.spliced(address, [fuller]) if address else fuller
    return tree


def _coincide(one: Item, other: Item) -> bool:
    """Do two records, or groups of them, stand in one place? Those of embedded data go by their values."""
    if one.name != other.name:
        return False
    ours, theirs = one.slots(), other.slots()
    if ours and theirs:
        return ours[0] <= theirs[-1] and theirs[0] <= ours[-1]
    texts = [{value.text for value in each.values()} for each in (one, other)]
    return texts[0] <= texts[1] or texts[1] <= texts[0]
