import pytest

from tests.models.schema.schemas import dtd, example, load, load_file, notation
from treegraft.models.errors import UserError
from treegraft.models.schema.declarations import Attribute, ValueType
from treegraft.models.schema.load import read_schema
from treegraft.models.schema.particles import child_keys

LEAVES = "<!ELEMENT a (#PCDATA)><!ELEMENT b (#PCDATA)><!ELEMENT c EMPTY>"


@pytest.mark.parametrize(
    "model", ["(a,b,c)", "(a|b|c)*", "(a?,(b|c)+)", "((a,b)*,c)", "(a,(b,c)?)", "(a+|(b,c))?", "(a,r*)"]
)
def test_content_models_are_read_as_written(model):
    assert notation(dtd(f"<!ELEMENT r {model}>{LEAVES}").elements["r"].content) == model


def test_text_mixed_empty_and_any():
    elements = dtd(f"<!ELEMENT p (#PCDATA|a|c)*><!ELEMENT x ANY>{LEAVES}").elements
    assert (elements["a"].content, elements["a"].text) == (None, ValueType())
    assert (elements["c"].content, elements["c"].text) == (None, None)
    assert (notation(elements["p"].content), elements["p"].text) == ("(a|c)*", ValueType())
    assert (notation(elements["x"].content), elements["x"].text) == ("(p|x|a|b|c)*", ValueType())


def test_any_element_may_be_the_root():
    schema = dtd(f"<!ELEMENT r (a)>{LEAVES}")
    assert schema.roots == ("r", "a", "b", "c")
    assert example(schema, "<b>alone</b>").text == "alone"


def test_attributes():
    schema = dtd("""<!ELEMENT r EMPTY>
        <!ATTLIST r id ID #REQUIRED  to IDREFS #IMPLIED  size (s|m) "s"  v CDATA #FIXED "2"
                    xml:lang CDATA #IMPLIED>""")
    assert schema.elements["r"].attributes == (
        Attribute("id", ValueType("id"), required=True),
        Attribute("size", ValueType(choices=("s", "m"))),
        Attribute("to", ValueType("idref")),
        Attribute("v", ValueType(fixed="2")),
        Attribute("{http://www.w3.org/XML/1998/namespace}lang"),
    )


def test_parameter_entities_and_conditional_sections():
    schema = dtd(f"""<!ENTITY % inline "a|b"> <!ENTITY % draft "IGNORE"> <!ENTITY % final "INCLUDE">
        <![%draft;[ <!ELEMENT r (c)> ]]> <![%final;[ <!ELEMENT r (%inline;)+> ]]> {LEAVES}""")
    assert notation(schema.elements["r"].content) == "(a|b)+"


def test_includes_resolve_against_the_file_that_names_them_and_travel_with_the_schema():
    schema = load(
        {
            "book/main.dtd": '<!ENTITY % m SYSTEM "my%20parts/m.mod"> %m; <!ELEMENT r (a,b)>',
            "book/my parts/m.mod": '<!ENTITY % n PUBLIC "N" "../../common/n.ent"> %n; <!ELEMENT a EMPTY>',
            "common/n.ent": "<!ELEMENT b EMPTY>",
        }
    )
    assert list(schema.files.contents) == ["book/main.dtd", "book/my parts/m.mod", "common/n.ent"]
    assert set(schema.elements) == {"r", "a", "b"}
    assert read_schema(schema.files) == schema


def test_an_include_that_the_parser_would_skip_is_refused():
    with pytest.raises(UserError, match="'my é.mod' is not a URI. Write it as 'my%20%C3%A9.mod'"):
        load({"main.dtd": f'<!ENTITY % m SYSTEM "my é.mod"> %m;{LEAVES}', "my é.mod": "<!ELEMENT r EMPTY>"})


def test_fixed_namespaces_name_the_elements_below_them():
    schema = dtd("""<!ELEMENT r (a)> <!ATTLIST r xmlns CDATA #FIXED "urn:r" xmlns:x CDATA #FIXED "urn:x">
        <!ELEMENT a EMPTY> <!ATTLIST a x:to CDATA #REQUIRED>""")
    assert schema.elements["a"].name == "{urn:r}a"
    assert schema.elements["a"].attributes == (Attribute("{urn:x}to", required=True),)
    assert set(schema.elements["r"].namespaces) == {(None, "urn:r"), ("x", "urn:x")}
    assert example(schema, '<r xmlns="urn:r" xmlns:x="urn:x"><a x:to="1"/></r>')[0].tag == "{urn:r}a"


def test_an_undeclared_element_is_dropped_where_it_is_optional():
    assert notation(dtd(f"<!ELEMENT r (a,ghost?,(b|ghost2))>{LEAVES}").elements["r"].content) == "(a,b)"


def test_so_is_an_element_that_requires_one():
    schema = dtd(f"<!ELEMENT r (a,gap?)><!ELEMENT gap (ghost)>{LEAVES}")
    assert notation(schema.elements["r"].content) == "a" and "gap" not in schema.elements


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<!ELEMENT r (s)><!ELEMENT s (t, ghost)><!ELEMENT t EMPTY>", "<s> requires the undeclared <ghost>"),
        ("<!ELEMENT r (ghost)>", "<r> requires the undeclared <ghost>"),
        ("<!ELEMENT x:r EMPTY>", "x:r has no namespace"),
        ("<!ELEMENT r EMPTY><!ATTLIST r xmlns CDATA #REQUIRED>", "<r> requires an unnamed namespace"),
        ("<!ELEMENT r EMPTY>\n\n<!ELEMENT s (r,>", "line 3"),
        ("<!ELEMENT r EMPTY>\n%absent;", "absent"),
        ("<!ELEMENT r EMPTY>\n<!ELEMENT r (#PCDATA)>", "line 2.* r"),
        ('<!ENTITY % m SYSTEM "gone.mod"> %m;', "cannot read '/site/gone.mod'"),
        ("<!-- nothing -->", "declares no element"),
        ("", "declares no element"),
    ],
)
def test_refusals_name_the_file_and_the_cause(text, message):
    with pytest.raises(UserError, match=f"main.dtd.*{message}"):
        dtd(text)


def test_docbook(docbook):
    schema = load_file(docbook)
    assert len(schema.elements) == 406
    assert Attribute("cols", required=True) in schema.elements["tgroup"].attributes
    assert "section" in child_keys(schema.elements["section"].content)
    assert read_schema(schema.files) == schema
    article = example(schema, "<article><title>A &mdash; B</title><para>Text</para></article>")
    assert article.findtext("title") == "A — B"
