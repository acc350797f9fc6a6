"""Join the records that the user gave with those that a model found."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from treegraft.label.form import Form
from treegraft.label.items import Item, Path
from treegraft.label.marking import ancestors
from treegraft.models.page import Page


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


def records_of(tree: Item, record: Path) -> list[Item]:
    return [item for _, path, item in tree.walk() if path == record]


def with_records(tree: Item, found: Item, record: Path, rejected: Sequence[Item]) -> Item:
    """The tree with the records of a model's that it lacks, but for the `rejected` ones."""
    known = [(each, each.slots()) for each in (*records_of(tree, record), *rejected)]

    def merged(item: Item, other: Item, depth: int) -> Item:
        children = list(item.children)
        for new in (each for each in other.children if each.name == record[depth]):
            own = new, new.slots()
            if depth + 1 == len(record):
                children += [] if any(_coincide(each, own) for each in known) else [new]
                continue
            groups = (at for at, each in enumerate(item.children) if _coincide((each, each.slots()), own))
            if (at := next(groups, None)) is not None:
                children[at] = merged(children[at], new, depth + 1)
                continue
            heading = new.holding(each for each in new.children if each.name != record[depth + 1])
            children += [each for each in [merged(heading, new, depth + 1)] if each.children]
        return item.holding(children)

    return merged(tree, found, 1) if len(record) > 1 else tree


def regrouped(tree: Item, form: Form) -> Item:
    """Where groups of records have headings, each record goes to the one that is the last before it."""
    above, (outer, inner) = form.record[:-2], form.record[-2:] if form.record[2:] else ("", "")
    if not any(
        each.path[: len(above) + 1] == (*above, outer) and inner not in each.path for each in form.fields
    ):
        return tree
    for address, path, item in list(tree.walk()):
        if path == above:
            holder = item.holding(_regrouped(item.children, outer, inner))
            tree = tree.spliced(address, [holder]) if address else holder
    return tree


def _regrouped(children: Sequence[Item], outer: str, inner: str) -> Sequence[Item]:
    groups = [each for each in children if each.name == outer]
    records = [each for group in groups for each in group.children if each.name == inner]
    headings = [group.holding(each for each in group.children if each.name != inner) for group in groups]
    for heading, group in zip(headings, groups, strict=True):
        if heading.children and (not heading.slots() or heading.slots()[0] != group.slots()[0]):
            return children
    groups = [Item(outer)]
    for each in sorted([*(each for each in headings if each.children), *records], key=Item.slots):
        if each.name == outer:
            groups.append(each)
        else:
            last = groups.pop()
            groups.append(
                replace(last, children=(*last.children, each), is_given=last.is_given or each.is_given)
            )
    return [*(each for each in children if each.name != outer), *(each for each in groups if each.children)]


def grafted(tree: Item, found: Item, record: Path, fields: set[Path]) -> Item:
    """The tree with a model's values of some fields, wherever a record or the page lacks them."""
    others = [(each, each.slots()) for each in records_of(found, record)]
    for address, path, item in reversed(list(tree.walk())):
        if path == record or not address:
            own = item, item.slots()
            twins = [each[0] for each in others if _coincide(own, each)] if address else [found]
            names = {each[len(path)] for each in fields if each[: len(path)] == path} - {
                *record[len(path) :][:1]
            }
            names -= {child.name for child in item.children}
            if more := [child for twin in twins[:1] for child in twin.children if child.name in names]:
                fuller = tree.at(address).holding([*tree.at(address).children, *more])
                tree = tree.spliced(address, [fuller]) if address else fuller
    return tree


def _coincide(one: tuple[Item, list[int]], other: tuple[Item, list[int]]) -> bool:
    """Do two records or groups, each with its slots, stand in one place? Embedded data goes by its values."""
    (first, ours), (second, theirs) = one, other
    if first.name != second.name:
        return False
    if ours and theirs:
        return ours[0] <= theirs[-1] and theirs[0] <= ours[-1]
    texts = [{value.text for value in each.values()} for each in (first, second)]
    return texts[0] <= texts[1] or texts[1] <= texts[0]


def like_rejected(page: Page, records: Sequence[Item], rejected: Sequence[Item]) -> list[Item]:
    """The records that share a badge with a rejected one: a text beside the values that most of them lack."""
    every = [each for each in (*records, *rejected) if each.slots()]
    chains = [ancestors(page, each.slots()[0]) for each in every]
    n_inside = Counter(node for chain in chains for node in chain)
    texts = {}
    for record, chain in zip(every, chains, strict=True):
        box = page.nodes[next((node for node in chain if n_inside[node] == 1), chain[-1])]
        leaves = page.leaves[box["first_leaf"] : box["end_leaf"]][["start", "end"]].tolist()
        texts[record] = {page.source[a:b] for a, b in leaves} - {each.text for each in record.values()}
    counts = Counter(text for each in records for text in texts.get(each, ()))
    badges = {text for each in rejected for text in texts.get(each, ()) if 2 * counts[text] < len(records)}
    return [each for each in records if not badges.isdisjoint(texts.get(each, ()))]
