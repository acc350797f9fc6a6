import pytest

from treegraft.models.values.rewriting import learn_program, rewritten


@pytest.mark.parametrize(
    ("pairs", "text", "wanted"),
    [
        ([("a.html", "a.dita"), ("b/c.html#x", "b/c.dita#x")], "a.html5.html", "a.html5.dita"),
        ([("//cdn.example/img/a/b", "a/b")], "//cdn.example/img/c", "c"),
        ([("one__a", "a"), ("two__b", "b")], "three__c", "c"),
        ([("ftn.a", "a")], "id-1.2", "id-1.2"),
        ([("a", "id-a"), ("b", "id-b")], "c", "id-c"),
        ([("same", "same")], "other", "other"),
    ],
)
def test_a_program_does_to_a_new_text_what_the_pairs_show(pairs, text, wanted):
    assert rewritten(text, learn_program(dict.fromkeys(pairs, 1))) == wanted
