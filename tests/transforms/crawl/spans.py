"""Read a file of many pages as a job's units do."""

import io

from treegraft.transforms.crawl.records import Damage


def opened(kind, data, *name):
    return kind(io.BufferedReader(io.BytesIO(data)), *name, len(data))


def read_split(open_anew, size, cut):
    """The items of two ranges, which must meet."""
    first, second = open_anew(), open_anew()
    items, began = list(first.read(0, cut)), second.find_record(cut, size)
    assert began == min(first.stopped, size)
    return items + (list(second.read(began, size)) if began < size else [])


def outline(items):
    """The URL of each, or what is wrong with it."""
    return [item.reason if isinstance(item, Damage) else item.url for _, item in items]
