import pytest
from lxml import etree

from treegraft.models.evaluation.comparison import Comparison
from treegraft.models.evaluation.marks import Hits, mark, total

GOLD = "<a><b k='1'><c>x y</c><d>z</d></b><b k='2'><c>w</c></b></a>"


def compare(found, gold=GOLD):
    return Comparison(etree.fromstring(gold), found and etree.fromstring(found))


def test_layout_and_unicode_form_do_not_matter():
    found = GOLD.replace("<b", "\n  <b").replace("x y", " x\n\u00a0y").replace("w", "\uff57")
    assert compare(found).is_exact and not compare(found).wrong and not compare(found).missed


def test_one_wrong_value_spoils_its_ancestors_and_nothing_else():
    marks = mark(9, 10, compare(GOLD.replace(">z<", ">q<")))
    assert marks.elements == {
        "b": Hits(1, 2, 2),
        "b/@k": Hits(2, 2, 2),
        "c": Hits(2, 2, 2),
        "d": Hits(0, 1, 1),
    }
    assert (marks.ter, marks.ner, marks.fields.f1, marks.wholly_right) == (0.9, 3 / 6, 4 / 5, 0)


def test_a_value_in_the_wrong_record_shows_in_the_sub_trees_only():
    marks = mark(0, 0, compare("<a><b k='1'><c>x y</c></b><b k='2'><d>z</d><c>w</c></b></a>"))
    assert (marks.fields.f1, marks.elements["b"].f1, marks.ner) == (1, 0, 3 / 6)


@pytest.mark.parametrize(
    "found", [GOLD.replace("x y", "xy"), "<a><b k='2'><c>w</c></b><b k='1'><c>x y</c><d>z</d></b></a>"]
)
def test_spacing_and_order_count_only_towards_the_whole_page(found):
    assert not compare(found).wrong and not compare(found).is_exact


def test_a_value_counts_as_often_as_the_gold_has_it():
    comparison = compare("<a><c>x</c><c>x</c><c>x</c></a>", "<a><c>x</c><c>x</c><c>y</c><e/></a>")
    assert [item.content for item in comparison.wrong.values()] == ["x"]
    assert [item.path for item in comparison.missed.values()] == ["/a/c", "/a/e"]
    fields = mark(0, 0, comparison).fields
    assert (fields.precision, fields.recall, fields.f1) == (2 / 3, 2 / 4, 4 / 7)


def test_inline_markup_is_judged_apart_from_its_paragraph():
    marks = mark(0, 0, compare("<a><p>x y z</p></a>", "<a><p>x <i>y</i> z</p></a>"))
    assert (marks.elements, marks.ner) == ({"p": Hits(1, 1, 1), "i": Hits(0, 0, 1)}, 0)


def test_a_refused_page_counts_as_missed():
    marks = total([mark(4, 4, compare(GOLD)), mark(2, 6, compare(None))])
    assert (marks.fields.precision, marks.fields.recall) == (1, 0.5)
    assert (marks.ter, marks.ner, marks.wholly_right) == (0.6, 0.5, 0.5)


def test_a_method_without_trees_has_only_a_ter():
    marks = total([mark(1, 2, None)])
    assert (marks.ter, marks.ner, marks.fields.f1, marks.wholly_right) == (0.5, None, None, None)
