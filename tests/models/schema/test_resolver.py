"""Nothing in a schema or an example makes the loader fetch a URL, read a stray file or swell."""

import socket

import pytest

from tests.models.schema.schemas import dtd, element, example, load, load_file, strings, xsd, xsd_text
from treegraft.models.errors import UserError
from treegraft.models.schema.resolver import Resolver

TEXT_DTD = "<!ELEMENT r (#PCDATA)>"
LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.fixture
def url():
    """The address of a listener of our own. The test fails if anything connected to it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.fixture(params=["dtd", "xsd"])
def schema(request):
    return dtd(TEXT_DTD) if request.param == "dtd" else xsd(strings("r"))


@pytest.fixture
def private(tmp_path):
    path = tmp_path / "private.txt"
    path.write_text("private words")
    return path


@pytest.mark.parametrize(
    "text",
    [
        '<!ENTITY % m SYSTEM "URL/m.mod"> %m;' + TEXT_DTD,
        *(
            xsd_text(f'<xs:{tag} schemaLocation="URL/m.xsd"/>{strings("r")}')
            for tag in ("include", "redefine", 'import namespace="urn:o"')
        ),
    ],
)
def test_a_remote_part_is_refused(text, url):
    asked = []
    with pytest.raises(UserError, match="nothing is ever fetched"):
        load({"main": text.replace("URL", url)}, asked)
    assert asked == ["/site/main"]


def test_an_xsd_needs_neither_its_doctype_nor_its_namespaces_fetched(url):
    body = f'<xs:import namespace="{url}/other"/>{strings("r")}'
    assert load({"main.xsd": f'<!DOCTYPE schema SYSTEM "{url}/x.dtd">{xsd_text(body)}'}).roots == ("r",)


def test_the_xml_namespace_is_built_in():
    namespace = "http://www.w3.org/XML/1998/namespace"
    built_in = Resolver({}.get).content("http://www.w3.org/2001/xml.xsd")
    main = f'<xs:import namespace="{namespace}" schemaLocation="xml.xsd"/>'
    main += element("r", '<xs:attribute ref="xml:lang"/>')
    schema = load({"main.xsd": xsd_text(main), "xml.xsd": built_in})
    assert example(schema, '<r xml:lang="cy"/>').get(f"{{{namespace}}}lang") == "cy"


def test_an_examples_own_doctype_is_replaced_by_the_users_schema(schema, url):
    assert example(schema, f'<!DOCTYPE r PUBLIC "-//R//EN" "{url}/r.dtd"><r>text</r>').text == "text"


def test_an_examples_schema_location_is_ignored(url):
    hint = (
        f'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="{url}/r.xsd"'
    )
    assert example(xsd(strings("r")), f"<r {hint}>text</r>").attrib == {}


@pytest.mark.parametrize(
    "subset", ['<!ENTITY e SYSTEM "{}">', '<!ENTITY % p SYSTEM "{}"> %p; <!ENTITY e "">']
)
def test_an_example_reads_no_external_entity(schema, subset, url, private):
    for target in (f"{url}/e", private, private.as_uri()):
        with pytest.raises(UserError, match="one.xml: external entities are not read"):
            example(schema, f"<!DOCTYPE r [{subset.format(target)}]><r>&e;</r>")


def test_an_external_entity_of_the_dtd_is_not_read_either(private):
    with pytest.raises(UserError, match="external entities are not read"):
        example(dtd(f'<!ENTITY e SYSTEM "{private}">{TEXT_DTD}'), "<r>&e;</r>")


@pytest.mark.parametrize("name", ["private.txt", "private.ent"])
@pytest.mark.parametrize(
    "text",
    [
        f"""<!ENTITY % p SYSTEM "NAME"> <!ENTITY e "%p;"> {TEXT_DTD}""",
        '<!DOCTYPE schema [<!ENTITY e SYSTEM "NAME">]>'
        + xsd_text(f"<xs:annotation><xs:documentation>&e;</xs:documentation></xs:annotation>{strings('r')}"),
    ],
)
def test_a_schema_takes_in_no_file_that_is_not_a_schema(text, name, tmp_path):
    (tmp_path / name).write_text("private words")
    (tmp_path / "main").write_text(text.replace("NAME", name))
    with pytest.raises(UserError) as refusal:
        load_file(tmp_path / "main")
    assert "private words" not in str(refusal.value)


def test_internal_entities_are_expanded(schema):
    assert example(schema, '<!DOCTYPE r [<!ENTITY us "Ash &amp; Co">]><r>&us;</r>').text == "Ash & Co"


@pytest.mark.parametrize("subset", [LAUGHS, '<!ENTITY e10 "&e9;"><!ENTITY e9 "&e10;">'])
def test_an_example_whose_entities_swell_is_refused(schema, subset):
    with pytest.raises(UserError, match="one.xml.*entities expand"):
        example(schema, f"<!DOCTYPE r [{subset}]><r>&e10;</r>")


@pytest.mark.parametrize(
    "text",
    [
        LAUGHS.replace("ENTITY", "ENTITY %").replace("&", "%") + TEXT_DTD,
        f'{LAUGHS}{TEXT_DTD}<!ATTLIST r a CDATA "&e10;">',
        '<!ENTITY % me SYSTEM "main.dtd"> %me;',
        f"<!DOCTYPE schema [{LAUGHS}]>" + xsd_text('<xs:element name="r" fixed="&e10;"/>'),
    ],
)
def test_a_schema_whose_entities_swell_is_refused(text):
    with pytest.raises(UserError, match="entities expand"):
        load({"main.dtd": text})
