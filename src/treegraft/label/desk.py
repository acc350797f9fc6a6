"""What the browser may ask of a session."""

from dataclasses import dataclass, replace

from treegraft.label.items import TEXT, Address, Item, Path
from treegraft.label.marking import How, Occupied, owner
from treegraft.label.offers import Offer, fitting, offers_at, retyped
from treegraft.label.retagging import Retagger
from treegraft.label.session import Session
from treegraft.label.view import Json, data_of, view_of
from treegraft.models.errors import UserError
from treegraft.models.records.members import xml_name

_QUESTIONS = ("offers", "elements", "data")
_CHANGES = (
    "mark",
    "remove",
    "remove_field",
    "retag",
    "switch",
    "undo",
    "redo",
    "open",
    "next",
    "accept",
    "finish",
)
ACTIONS = ("view", *_QUESTIONS, *_CHANGES)


@dataclass(frozen=True)
class Order:
    """The arguments of an action. It is about the `version` of the view that the browser shows.

    A click is a range of the text and a `node`, or the number of a `datum`. An item has an `address`.
    """

    version: int = -1
    start: int = 0
    end: int = 0
    node: int = 0
    datum: int | None = None
    address: Address = ()
    path: Path = ()
    name: str = ""
    offer: int | None = None
    text: str = ""
    how: How | None = None
    flag: bool = False
    number: int = 0


class Desk:
    """Each action is the method of its name. A change answers with the new view."""

    def __init__(self, session: Session) -> None:
        self.session, self.version = session, 0

    def answer(self, action: str, order: Order) -> Json:
        if action != "view" and order.version != self.version:
            raise UserError("The page was changed in another tab. Reload this one.")
        try:
            answer: Json | None = None if action == "view" else getattr(self, action)(order)
        except Occupied:
            return {"isOccupied": True}
        self.version += action in _CHANGES
        return view_of(self.session) | {"version": self.version} if answer is None else answer

    def data(self, order: Order) -> Json:
        return {"data": data_of(self.session.sheet.subject.page)}

    def offers(self, order: Order) -> Json:
        return {"offers": [{"kind": each.kind, "text": each.value.text} for each in self._offers(order)]}

    def mark(self, order: Order) -> None:
        sheet, form, offers = self.session.sheet, self.session.form, self._offers(order)
        path = order.path or self._new_field(order.name, offers[0].value)
        kinds = {each.path: each.kind for each in form.fields}
        if order.path and path not in (*kinds, *sheet.state.added):
            raise LookupError("there is no such field")
        others = [each for _, own, each in sheet.state.tree.walk() if own == path]
        if order.offer is None:
            value = fitting(offers, sheet.subject.page, kinds.get(path), form.label(path), others).value
        else:
            value = offers[order.offer].value
        if text := " ".join(filter(str.isprintable, order.text.split())):
            value = retyped(sheet.subject.page, value, text)
        sheet.mark(path, value, order.how)

    def remove(self, order: Order) -> None:
        self.session.sheet.remove(order.address)

    def remove_field(self, order: Order) -> None:
        self.session.sheet.remove_field(order.path)

    def switch(self, order: Order) -> None:
        self.session.sheet.switch(order.flag)

    def elements(self, order: Order) -> Json:
        retagger = self._retagger()
        if order.address:
            return {
                "names": list(retagger.of_element(order.address)),
                "nAlike": len(retagger.alike(order.address)) - 1,
            }
        return {"names": list(retagger.of_phrase(order.start, order.end)), "nAlike": 0}

    def retag(self, order: Order) -> None:
        """With the `flag`, all elements like it change too."""
        sheet, retagger = self.session.sheet, self._retagger()
        if not order.address:
            tree = retagger.of_phrase(order.start, order.end)[order.name]
        else:
            tree = retagger.changed(order.address, order.name, order.flag)
        sheet.push(replace(sheet.state, tree=tree, note=""))

    def undo(self, order: Order) -> None:
        self.session.sheet.undo()

    def redo(self, order: Order) -> None:
        self.session.sheet.redo()

    def open(self, order: Order) -> None:
        """With the `flag` an example, and else a page of the crawl."""
        self.session.open((self.session.examples if order.flag else self.session.ranked)[order.number])

    def next(self, order: Order) -> None:
        self.session.next()

    def accept(self, order: Order) -> None:
        self.session.accept()

    def finish(self, order: Order) -> None:
        self.session.finish()

    def _offers(self, order: Order) -> list[Offer]:
        page = self.session.sheet.subject.page
        if order.datum is not None:
            return [Offer("text", Item(TEXT, data_of(page)[order.datum][1]))]
        return offers_at(page, max(order.start, 0), min(order.end, page.n_chars), order.node)

    def _new_field(self, name: str, value: Item) -> Path:
        """It is the page's own if its value stands outside a list's records."""
        sheet, form = self.session.sheet, self.session.form
        if not form.is_open or not name.strip():
            raise UserError(
                "Choose one of the schema's fields." if name.strip() else "Give the field a name."
            )
        records = [each for _, path, each in sheet.state.tree.walk() if path == form.record]
        is_outside = sheet.state.is_list and owner(sheet.subject.page, records, value) is None
        namespace = form.root[: form.root.find("}") + 1]
        return *(form.record[:1] if is_outside else form.record), namespace + xml_name(name.strip()), TEXT

    def _retagger(self) -> Retagger:
        sheet = self.session.sheet
        if sheet.task is None:
            raise UserError("A document needs a schema. Give --schema.")
        return Retagger(sheet.subject.page, self.session.form, sheet.task.validator, sheet.state.tree)
