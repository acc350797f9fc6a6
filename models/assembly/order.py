"""Order and nest a collection's pages by their own navigation, or else by their tables of contents."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from treegraft.models.assembly.parts import Part

_NUMBER = re.compile(r"(\d{1,9})")


@dataclass(frozen=True)
class Entry:
    """A page, and those below it in order. It belongs inside its parent's `anchor`, if it names one."""

    part: Part
    anchor: str
    children: list["Entry"]


def arranged(parts: Sequence[Part]) -> list[Entry]:
    """The pages that have no parent. Where one is the collection's home, it is the only one."""
    pages = {part.address: part for part in sorted(parts, key=lambda part: _naturally(part.address))}
    tables = sorted(
        (
            (part.address, [entry for entry in table if entry[0] in pages])
            for part in pages.values()
            for table in part.contents
        ),
        key=lambda found: -len({address for address, _ in found[1]}),
    )
    home, parents = _home(pages), dict[str, str]()
    ups = [(part.address, part.relations["up"][0]) for part in pages.values() if "up" in part.relations]
    for child, parent in [*ups, *_nestings(tables), *((address, home) for address in pages if home)]:
        if (
            child != home
            and child not in parents
            and parent in pages
            and child not in _lineage(parent, parents)
        ):
            parents[child] = parent
    listed = [address for _, table in tables for address, _ in table]
    children = defaultdict[str | None, list[str]](list)
    for address in dict.fromkeys([*_in_turn(pages, home), *listed, *pages]):
        children[parents.get(address)].append(address)

    def entry(address: str) -> Entry:
        parent, anchor = pages[address].relations.get("up", ("", ""))
        own = anchor if parent == parents.get(address) else ""
        return Entry(pages[address], own, [entry(child) for child in children[address]])

    return [entry(address) for address in children[None]]


def _naturally(address: str) -> list[str]:
    return [part.zfill(9) if part.isdecimal() else part for part in _NUMBER.split(address)]


def _home(pages: Mapping[str, Part]) -> str | None:
    named = Counter(part.relations["home"][0] for part in pages.values() if "home" in part.relations)
    indexes = sorted((address for address in pages if "/index.htm" in address[-12:]), key=len)
    is_above_all = indexes and all(
        address.startswith(indexes[0].rpartition("/")[0] + "/") for address in pages
    )
    candidates = [*(address for address, _ in named.most_common(1)), *indexes[:1] * bool(is_above_all)]
    return next(filter(pages.__contains__, candidates), None)


def _lineage(address: str, parents: Mapping[str, str]) -> Iterator[str]:
    yield address
    while address in parents:
        yield (address := parents[address])


def _nestings(tables: list[tuple[str, list[tuple[str, int]]]]) -> Iterator[tuple[str, str]]:
    """Pairs of child and parent. The top of a table lies below its page, unless other pages have it too."""
    tops = [tuple(dict.fromkeys(address for address, depth in table if depth == 1)) for _, table in tables]
    holders = Counter(
        top for _, top in {(holder, top) for (holder, _), top in zip(tables, tops, strict=True)}
    )
    for _, table in tables:
        above: list[tuple[str, int]] = []
        for address, depth in table:
            above = [entry for entry in above if entry[1] < depth]
            yield from [(address, other) for other, _ in above if other != address][-1:]
            above.append((address, depth))
    shared = {address for top in tops if holders[top] > 1 for address in top}
    for (holder, _), top in zip(tables, tops, strict=True):
        if holder not in top:
            yield from ((address, holder) for address in top if address not in shared)


def _in_turn(pages: Mapping[str, Part], home: str | None) -> Iterator[str]:
    """Follow the links to the next page, from the home and then from any other page that none leads to."""
    following = {
        address: part.relations["next"][0] for address, part in pages.items() if "next" in part.relations
    }
    for address, part in pages.items():
        if "prev" in part.relations:
            following.setdefault(part.relations["prev"][0], address)
    later = set(following.values())
    for address in [*filter(None, [home]), *(each for each in list(following) if each not in later)]:
        if address in following:
            yield from [address] * (address in pages)
        while address in following:
            address = following.pop(address)
            yield from [address] * (address in pages)
