"""Builds content models in their simplest form, without the parts that no output can use."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from treegraft.models.schema.declarations import Child, Group, Particle


@dataclass(frozen=True)
class Unusable:
    """Content that can never be written, such as a wildcard or an undeclared element."""

    what: str


Content = Particle | Unusable | None
"""None is content that is satisfied by nothing at all."""


def repeated(content: Content, least: int, most: int | None) -> Content:
    """`content`, between `least` and `most` times."""
    if most == 0 or content is None:
        return None
    if isinstance(content, Unusable):
        return content if least else None
    if (least, most) == (1, 1):
        return content
    if (content.least, content.most) == (1, 1):
        return replace(content, least=least, most=most)
    return Group("sequence", (content,), least, most)


def grouped(kind: Literal["sequence", "choice", "all"], parts: Iterable[Content]) -> Content:
    """The parts as one group. A choice survives its unusable branches; the other kinds do not."""
    parts = list(parts)
    usable = [part for part in parts if isinstance(part, Child | Group)]
    unusable = [part for part in parts if isinstance(part, Unusable)]
    if unusable and (kind != "choice" or len(unusable) == len(parts)):
        return unusable[0]
    if not usable:
        return None
    group = usable[0] if len(usable) == 1 else Group(kind, tuple(usable))
    return repeated(group, 0, 1) if kind == "choice" and None in parts else group


def child_keys(particle: Particle | None) -> Iterator[str]:
    """The key of every element that a content model mentions."""
    if isinstance(particle, Child):
        yield particle.key
    elif particle is not None:
        for part in particle.particles:
            yield from child_keys(part)
