"""From bytes to a page: its visible text, its leaves and its HTML nodes, as arrays.

`reading` leads through `nesting`, `parsing`, `lexbor` and `scanning`, to the `tables`.
"""

from treegraft.models.page.reading import read_page, revealed
from treegraft.models.page.tables import Page

__all__ = ["Page", "read_page", "revealed"]
