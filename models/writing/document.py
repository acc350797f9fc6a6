"""Turn a completed tree into XML elements."""

from collections import Counter
from dataclasses import dataclass, field

from lxml import etree

from treegraft.models.grammar.symbols import attribute_name, shown
from treegraft.models.page import Page
from treegraft.models.writing.counting import counted
from treegraft.models.writing.plan import Plan, ValuePlan
from treegraft.models.writing.tree import Node, Value


@dataclass(slots=True)
class Written:
    """A value as it stands in the XML."""

    value: Value
    element: etree._Element
    record: int | None
    path: str
    text: str


@dataclass
class Writer:
    """Writes one page. `written` lists its values in the XML's order."""

    plan: Plan
    page: Page
    written: list[Written] = field(default_factory=list)
    n_records: int = 0
    _ids: Counter[str] = field(default_factory=Counter)
    _text_end: int = 0

    def write(self, root: Node) -> etree._Element:
        element = self._write(root, None, "", None, 0, "\n")
        self._make_ids_unique()
        return element

    def _write(
        self,
        node: Node,
        parent: etree._Element | None,
        path: str,
        record: int | None,
        position: int,
        indent: str,
    ) -> etree._Element:
        """`indent` is what comes before the end tag, or nothing inside mixed content."""
        plan = self.plan.elements[node.symbol]
        names = dict(plan.namespaces) if plan.namespaces else None
        element = (
            etree.Element(plan.name, None, names)
            if parent is None
            else etree.SubElement(parent, plan.name, None, names)
        )  # type: ignore[arg-type]
        path = f"{path}/{shown(node.symbol)}"
        if node.symbol in self.plan.records:
            record, self.n_records = self.n_records, self.n_records + 1
        inner = indent and ("" if plan.is_mixed else indent + "  ")
        last: etree._Element | None = None
        seen: dict[str, int] = {}
        begun = False
        for item in node.items:
            if isinstance(item, Node):
                _append(element, last, self._gap(item) if plan.is_mixed and begun else inner)
                seen[item.symbol] = place = seen.get(item.symbol, -1) + 1
                last, begun = self._write(item, element, path, record, place, inner), True
                continue
            text, name = self._text(item, node, position), attribute_name(item.symbol)
            if name:
                element.set(name, text)
                self.written.append(
                    Written(item, element, record, f"{path}/@{name.rpartition('}')[2]}", text)
                )
            else:
                _append(
                    element,
                    last,
                    self._gap(item) + text if begun else self._margin(item, inner or indent) + text,
                )
                self.written.append(Written(item, element, record, path, text))
                begun = True
            if 0 < item.end <= self.page.n_chars:
                self._text_end = item.end
        if last is not None and inner:
            last.tail = indent
        return element

    def _text(self, value: Value, node: Node, position: int) -> str:
        plan = self.plan.values[value.symbol]
        if value.arc < 0:
            assert plan.fill
            if plan.fill.kind == "serial":
                return shown(node.symbol)
            return (
                plan.fill.argument
                if plan.fill.kind == "constant"
                else str(counted(plan.fill, node, position))
            )
        text = self.page.source[value.start : value.end]
        if not _keeps_lines(plan, value):
            text = " ".join(text.split())
        if not text or plan.conversion.is_plain(plan.type):
            return text
        return plan.conversion.convert(text, plan.type, self.page.base_url) or ""

    def _gap(self, item: Node | Value) -> str:
        """The white space that the page shows between the text so far and this item."""
        values = [item] if isinstance(item, Value) else item.values()
        first = next((value for value in values if value.start < value.end <= self.page.n_chars), None)
        if first is None or first.start <= self._text_end:
            return ""
        between = self.page.source[self._text_end : first.start]
        if between.isspace():
            return between if _keeps_lines(self.plan.values[first.symbol], first) else " "
        return " " if between[0].isspace() or between[-1].isspace() else ""

    def _margin(self, value: Value, indent: str) -> str:
        """The indentation of a listing's first line."""
        if not (indent and value.preformatted and _keeps_lines(self.plan.values[value.symbol], value)):
            return ""
        before = self.page.source[max(value.start - 200, 0) : value.start].rpartition("\n")[2]
        return before if before.isspace() else ""

    def _make_ids_unique(self) -> None:
        """Number the IDs that are made up, and any that the page repeats."""
        ids = [each for each in self.written if self.plan.values[each.value.symbol].type.kind == "id"]
        taken, used = {each.text for each in ids}, set()
        for each in ids:
            name = attribute_name(each.value.symbol)
            if name and (each.value.arc < 0 or each.text in used):
                stem = each.text
                while each.text in taken:
                    self._ids[stem] += 1
                    each.text = f"{stem}-{self._ids[stem]}"
                each.element.set(name, each.text)
                taken.add(each.text)
            used.add(each.text)


def _keeps_lines(plan: ValuePlan, value: Value) -> bool:
    return value.preformatted if plan.keeps_lines is None else plan.keeps_lines


def _append(element: etree._Element, last: etree._Element | None, text: str) -> None:
    if text and last is None:
        element.text = (element.text or "") + text
    elif text and last is not None:
        last.tail = (last.tail or "") + text
