import pytest

from tests.models.schema.schemas import dtd, element, example, xsd
from treegraft.models.errors import UserError

ITEMS = '<xs:sequence><xs:element name="item" type="xs:string" maxOccurs="unbounded"/></xs:sequence>'


@pytest.fixture(params=["dtd", "xsd"])
def schema(request):
    if request.param == "xsd":
        return xsd(element("list", ITEMS))
    return dtd("<!ELEMENT list (item+)><!ELEMENT item (#PCDATA)>")


def test_comments_instructions_and_cdata_leave_plain_text(schema):
    root = example(schema, "<!-- c --><list><item>a<!-- c -->b<?pi?><![CDATA[<c>]]></item></list>")
    assert (root[0].text, len(root[0])) == ("ab<c>", 0)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_invalid_example_names_file_and_line(schema, newline):
    lines = ['<?xml version="1.0"?>', "<!DOCTYPE list", ' SYSTEM "x.dtd">', "<list>", "<item/>"]
    with pytest.raises(UserError, match="one.xml, line 6: not valid under main.*colour"):
        example(schema, newline.join([*lines, '<item colour="red"/>', "</list>"]))


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("<list>\n<item>A & B</item></list>", "line 2"),
        ("<list>\n\n<item>A&nbsp;B</item></list>", "line 3.*nbsp"),
        ("<list>\n<item></list>", "line 2"),
        ("<other/>", "line 1.*other"),
        ("", "line 1"),
        (b"\0\1\2", "line 1"),
    ],
)
def test_a_broken_example_names_file_and_line(schema, document, message):
    with pytest.raises(UserError, match=f"one.xml, {message}"):
        example(schema, document)


def test_an_example_cannot_widen_the_schema(schema):
    with pytest.raises(UserError, match="not valid"):
        example(schema, '<!DOCTYPE list [<!ATTLIST item x CDATA #IMPLIED>]><list><item x="1"/></list>')


def test_defaults_are_not_taken_for_values():
    assert example(dtd('<!ELEMENT r EMPTY><!ATTLIST r size CDATA "m">'), "<r/>").attrib == {}
