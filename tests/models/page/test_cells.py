import pytest

from treegraft.models.page import read_page


def places(html):
    """For each text, its column and the texts that head its column and row."""
    page = read_page(html)
    texts = [page.text[start:end] for start, end in page.leaves[["start", "end"]].tolist()]
    nodes = page.nodes[page.leaves["node"]][["column", "column_heading", "row_heading"]].tolist()
    return {
        text: (column, *(texts[page.nodes["first_leaf"][cell]] if cell else None for cell in headings))
        for text, (column, *headings) in zip(texts, nodes, strict=True)
    }


@pytest.mark.parametrize("cell", ["th", "td"])
def test_headings_hold_across_spans(cell):
    found = places(
        f"<table><tr><{cell} colspan=3>Title<tr><{cell}>A<{cell}>B<{cell}>C"
        "<tr><td rowspan=2>a<td>b<td><i>c</i><tr><td>d<td>e"
        "<tr><th colspan=3>Group<tr><td colspan=2>f<td>g</table>"
    )
    assert [found[text] for text in "acdeg"] == [
        (1, "A", None),
        (3, "C", "a"),
        (2, "B", "a"),
        (3, "C", "a"),
        (3, "C", "f"),
    ]


def test_headings_in_two_rows_and_again_further_down():
    found = places(
        "<table><tr><th rowspan=2>Town<th colspan=2>May<tr><th>Low<th>High<tr><td>a<td>b<td>c"
        "<tr><th>Port<th>Ebb<th>Flow<tr><td>d<td>e<td>f</table>"
    )
    assert [found[text][1] for text in ("a", "c", "High", "Flow", "f")] == [
        "Town",
        "High",
        "May",
        None,
        "Flow",
    ]


def test_a_table_inside_a_cell_has_columns_of_its_own():
    found = places(
        "<table><tr><th>A<th>B<tr><td><table><tr><th>X<th>Y<tr><td>x<td>y</table><td>b</table><p>out"
    )
    assert [found[text][:2] for text in ("y", "b", "out")] == [(2, "Y"), (2, "B"), (0, None)]


def test_roles_make_a_table():
    rows = (("columnheader", "AB"), ("cell", "ab"))
    html = "".join(
        '<div role="row">' + "".join(f'<span role="{role}">{text}</span>' for text in texts) + "</div>"
        for role, texts in rows
    )
    assert places(f'<div role="table">{html}</div>')["b"] == (2, "B", "a")


def test_huge_spans_stay_within_bounds():
    found = places("<table>" + "<tr><td colspan=99999999999 rowspan=99999999999>a<td>b" * 300)
    assert found["b"][0] == 201
