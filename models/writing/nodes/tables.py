"""The columns and spans of CALS tables, which follow from the cells of the page."""

from treegraft.models.grammar.grammar import Grammar
from treegraft.models.grammar.symbols import local_name
from treegraft.models.writing.nodes.attributes import Attributes
from treegraft.models.writing.nodes.growing import Bracket, elements
from treegraft.models.writing.tree import Node


def lay_out_tables(tables: list[Node], attributes: Attributes, grammar: Grammar) -> None:
    for table in tables:
        sections = [_children(section) for section in _children(table) if _children(section)]
        if sections and not any(map(_children, sections[0])):
            sections = [_children(table)]  # Its rows stand in it directly.
        most = 2 * sum(len(row.items) for rows in sections for row in rows)
        n_columns = max((_lay_out_rows(rows, most, attributes) for rows in sections), default=1)
        attributes.values.setdefault(table, {})["cols"] = str(max(n_columns, 1))
        _list_columns(table, n_columns, attributes, grammar)


def _children(node: Node) -> list[Node]:
    return [item for item in node.items if isinstance(item, Node)]


def _lay_out_rows(rows: list[Node], most: int, attributes: Attributes) -> int:
    """Give each cell its spans, and return the number of columns. No span reaches past the `most`."""
    outline, plan, free_from = attributes.near.outline, attributes.plan, dict[int, int]()
    widths, heights = outline.page.nodes["colspan"], outline.page.nodes["rowspan"]
    for number, row in enumerate(rows):
        column = 0
        for cell in _children(row):
            while free_from.get(column, 0) > number:
                column += 1
            width = height = 1
            if isinstance(cell, Bracket) and cell.arc >= 0:
                node = outline.node[cell.first]
                width, height = int(widths[node]) or 1, min(int(heights[node]) or 1, len(rows) - number)
            width = max(min(width, most - column), 1)
            spans = {"morerows": str(height - 1)} if height > 1 else {}
            if width > 1 and "morecols" in plan.by_name[cell.symbol]:
                spans["morecols"] = str(width - 1)
            elif width > 1:
                spans |= {
                    "namest": f"{plan.column_name}{column + 1}",
                    "nameend": f"{plan.column_name}{column + width}",
                }
            for name in spans:
                if name in plan.by_name[cell.symbol]:
                    attributes.values.setdefault(cell, {})[name] = spans[name]
            for covered in range(column, column + width):
                free_from[covered] = number + height
            column += width
    return len(free_from)


def _list_columns(table: Node, n_columns: int, attributes: Attributes, grammar: Grammar) -> None:
    plan = attributes.plan
    symbol = next((key for key in grammar.rules[table.symbol].track_of if local_name(key) == "colspec"), None)
    others = [item for item in table.items if item.symbol != symbol]
    has_names = any("namest" in attributes.values.get(each, ()) for each in elements(table))
    if symbol and (plan.lists_columns or has_names or len(others) < len(table.items)):
        columns = [Node(symbol, []) for _ in range(max(n_columns, 1))]
        table.items = [*columns, *others]
        name = plan.by_name[symbol].get("colname")
        if name and (name.required or has_names or "colname" in plan.counted):
            for number, column in enumerate(columns, 1):
                attributes.values[column] = {"colname": f"{plan.column_name}{number}"}
