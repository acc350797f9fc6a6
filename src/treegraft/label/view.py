"""All that the browser shows, as JSON."""

import hashlib
import os
from typing import Any

from treegraft.label.items import Item
from treegraft.label.session import Session
from treegraft.models.crawled import label
from treegraft.models.page import Page, tags
from treegraft.models.page.data import list_data
from treegraft.models.training.examples import Example

Json = dict[str, Any]
MAX_DATA, MAX_SHOWN = 3_000, 2_000


def view_of(session: Session) -> Json:
    sheet, form, current = session.sheet, session.form, session.current
    state, page = sheet.state, sheet.subject.page
    paths = dict.fromkeys([*(each.path for each in form.fields), *state.added])
    known = {each.path: each.label for each in form.fields}
    return {
        "tree": _tree(state.tree, page),
        "fields": [{"path": path, "label": known.get(path) or form.label(path)} for path in paths],
        "record": form.record,
        "isDocument": form.is_document,
        "isOpen": form.is_open,
        "isList": state.is_list,
        "canUndo": len(sheet.past) > 1,
        "canRedo": bool(sheet.future),
        "note": label(state.note),
        "problem": sheet.problem(),
        "progress": session.progress(),
        "page": hashlib.sha256(page.source.encode() + sheet.subject.html).hexdigest(),
        "examples": [_entry(os.path.basename(each.html_path), each is current) for each in session.examples],
        "pages": [
            _entry(each.url or os.path.basename(each.source), each is current) for each in session.ranked
        ],
        "isExample": isinstance(current, Example),
        "commands": list(map(label, session.commands())) if session.is_finished else None,
    }


def data_of(page: Page) -> list[tuple[str, str]]:
    """What a page says without showing it: its title and embedded data, each value with its key."""
    titles = page.leaves[page.nodes["tag"][page.leaves["node"]] == tags.TITLE][:1]
    found = [("title", page.source[start:end]) for start, end in titles[["start", "end"]].tolist()]
    return [(key, text) for key, text in (*found, *list_data(page.html, None)) if len(text) <= MAX_SHOWN][
        :MAX_DATA
    ]


def _entry(name: str, is_current: bool) -> Json:
    return {"name": label(name), "isCurrent": is_current}


def _tree(item: Item, page: Page) -> Json:
    """A value in the text has its range, and one in an attribute its HTML element."""
    if not item.is_value:
        return {
            "name": item.name,
            "isGiven": item.is_given,
            "children": [_tree(each, page) for each in item.children],
        }
    value: Json = {"name": item.name, "text": item.text}
    if item.slot >= 0 and item.end <= page.n_chars:
        return value | {"start": item.start, "end": item.end}
    return value | ({"node": int(page.slots["node"][item.slot])} if item.slot >= 0 else {})
