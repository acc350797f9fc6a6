"""A schema or an example gives the same result however it was saved."""

import pytest

from tests.models.schema.schemas import dtd, example, load, strings, xsd_text
from treegraft.models.errors import UserError


def declared(text, encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{text}'


SAVED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: declared(text, "UTF-16").encode("utf-16"),
    "UTF-16 that says UTF-8": lambda text: declared(text, "UTF-8").encode("utf-16"),
    "UTF-8 that says UTF-16": lambda text: declared(text, "UTF-16").encode(),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Latin-1": lambda text: declared(text, "ISO-8859-1").encode("latin-1"),
    "UTF-8 that says Latin-1": lambda text: declared(text, "ISO-8859-1").encode("utf-8-sig"),
    "blank lines first": lambda text: f"\n\n{declared(text, 'utf-8')}".encode(),
}
saved = pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)


@saved
def test_a_dtd_and_its_module(save):
    main = '<!ENTITY % m SYSTEM "m.mod">\n%m;\n<!ELEMENT menu (café)>'
    assert load({"main.dtd": save(main), "m.mod": save("<!ELEMENT café EMPTY>\n")}).roots == ("café", "menu")


@saved
def test_an_xsd_and_its_include(save):
    main = xsd_text('\n<xs:include schemaLocation="m.xsd"/>\n' + strings("thé"))
    assert load({"MAIN.XSD": save(main), "m.xsd": save(xsd_text(strings("café")))}).roots == ("café", "thé")


@saved
def test_an_example(save):
    assert example(dtd("<!ELEMENT r (#PCDATA)>"), save("<r>crème\nbrûlée</r>")).text == "crème\nbrûlée"


def test_latin_1_means_windows_1252_as_editors_use_it():
    data = declared("<r>“5 €”</r>", "ISO-8859-1").encode("cp1252")
    assert example(dtd("<!ELEMENT r (#PCDATA)>"), data).text == "“5 €”"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("<r>\ncafé</r>".encode("latin-1"), "one.xml, line 2: the file is not valid utf-8"),
        (declared("<r/>", "klingon").encode(), "one.xml, line 1: unknown encoding klingon"),
        (declared("<r/>", "zlib").encode(), "one.xml, line 1: unknown encoding zlib"),
    ],
)
def test_an_encoding_is_never_guessed(data, message):
    with pytest.raises(UserError, match=message):
        example(dtd("<!ELEMENT r (#PCDATA)>"), data)
