"""From bytes to a page: its visible text, its leaves and its HTML nodes, as arrays."""

from treegraft.models.page.reading import read_page, revealed
from treegraft.models.page.tables import Page

__all__ = ["Page", "read_page", "revealed"]
