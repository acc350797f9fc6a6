"""Validates trees against the user's own schema files."""

import copy
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from lxml import etree

from treegraft.models.schema.compiled import compile_dtd, compile_relaxng, compile_xsd, language_of
from treegraft.models.schema.declarations import SchemaFiles
from treegraft.models.schema.identifiers import find_identifiers
from treegraft.models.schema.resolver import Resolver

_STEP = re.compile(r"/([^/\[@(]+)(?:\[(\d+)\])?(?=/|$)")
_MAX_MESSAGE = 400
_COMPILERS: dict[str, Callable[[SchemaFiles], Any]] = {
    "dtd": lambda files: compile_dtd(files.main, Resolver.of(files)),
    "xsd": compile_xsd,
    "relaxng": compile_relaxng,
}


@dataclass(frozen=True)
class Fault:
    """One breach of the schema. `line` is 0 for a tree that was built in memory."""

    element: etree._Element | None
    line: int
    message: str

    @property
    def is_dangling(self) -> bool:
        """Is it a reference to an ID that the document lacks?"""
        return "unknown ID" in self.message


class Validator:
    """A compiled schema, built from its stored bytes alone. Threads may share one."""

    def __init__(self, files: SchemaFiles) -> None:
        self.files = files
        self.language = language_of(files)
        self.is_dtd = self.language == "dtd"
        self._compiled: Any = _COMPILERS[self.language](files)
        self._identifiers = find_identifiers(files) if self.language == "xsd" else None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["Validator"], tuple[SchemaFiles]]:
        return Validator, (self.files,)

    def faults(self, root: etree._Element) -> list[Fault]:
        """Every breach of the schema in this tree: none if it is valid."""
        # Unlike a DTD, the others leave IDs registered in the tree, which would mislead a later validation.
        judged = copy.deepcopy(root) if self._identifiers or self.language == "relaxng" else root
        with self._lock:
            log = [] if self._compiled.validate(judged) else list(self._compiled.error_log)
        faults = _located(log, root) if log else []
        if self._identifiers:
            known = {fault.element for fault in faults}
            faults += [_fault(*each) for each in self._identifiers.broken(root) if each[0] not in known]
        return faults


def _located(log: list[Any], root: etree._Element) -> list[Fault]:
    """Finds each entry's element by its path, listing a parent's children once however many fail."""

    @cache
    def children(parent: etree._Element, step: str) -> list[etree._Element]:
        return [child for child in parent.iterchildren("*") if step in ("*", _written_name(child))]

    def find(path: str) -> etree._Element | None:
        element = root
        for step, position in _STEP.findall(path)[1:]:
            try:
                element = children(element, step)[int(position or 1) - 1]
            except IndexError:
                return None
        return element

    return [_fault(find(entry.path) if entry.path else None, entry.message) for entry in log]


def _written_name(element: Any) -> str:
    return f"{element.prefix}:{etree.QName(element).localname}" if element.prefix else str(element.tag)


def _fault(element: Any, message: str) -> Fault:
    printable = " ".join("".join(char if char.isprintable() else " " for char in message).split())
    if len(printable) > _MAX_MESSAGE:
        printable = f"{printable[: _MAX_MESSAGE // 2]} ... {printable[-_MAX_MESSAGE // 2 :]}"
    return Fault(element, getattr(element, "sourceline", None) or 0, printable.rstrip("."))
