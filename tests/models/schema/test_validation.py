import pickle

import pytest
from lxml import etree

from tests.models.schema.schemas import dtd, element, xsd
from treegraft.models.schema.validation import Validator

LINKED_DTD = "<!ELEMENT r (n*)><!ELEMENT n EMPTY><!ATTLIST n id ID #IMPLIED to IDREF #IMPLIED>"
LINKED_XSD = element(
    "r",
    """<xs:sequence><xs:element name="n" minOccurs="0" maxOccurs="unbounded"><xs:complexType>
         <xs:attribute name="id" type="xs:ID"/><xs:attribute name="to" type="xs:IDREF"/>
       </xs:complexType></xs:element></xs:sequence>""",
)


@pytest.fixture(params=["dtd", "xsd"])
def validator(request):
    return Validator((dtd(LINKED_DTD) if request.param == "dtd" else xsd(LINKED_XSD)).files)


def test_a_valid_tree_stays_valid_when_judged_again_or_by_a_copy(validator):
    root = etree.fromstring('<r><n to="b"/><n id="b"/></r>')
    assert validator.faults(root) == validator.faults(root) == []
    assert pickle.loads(pickle.dumps(validator)).faults(root) == []


@pytest.mark.parametrize("second", ['<n id="a"/>', '<n to="nowhere"/>', '<n id="1"/>', '<n size="9"/>'])
def test_a_fault_points_at_its_element(validator, second):
    root = etree.fromstring(f'<r><n id="a"/>\n{second}<n/></r>')
    assert {(fault.element, fault.line) for fault in validator.faults(root)} == {(root[1], 2)}


def test_ids_in_the_text_of_elements_are_unique():
    body = '<xs:sequence><xs:element name="key" type="xs:ID" maxOccurs="9"/></xs:sequence>'
    root = etree.fromstring("<r><key>a</key><key>b</key><key>a</key></r>")
    assert [fault.element for fault in Validator(xsd(element("r", body)).files).faults(root)] == [root[2]]


def test_facets_are_checked_and_the_message_is_short_and_printable():
    schema = xsd("""<xs:element name="r"><xs:simpleType><xs:restriction base="xs:string">
        <xs:pattern value="[0-9]+"/></xs:restriction></xs:simpleType></xs:element>""")
    (fault,) = Validator(schema.files).faults(etree.fromstring(f"<r>\x9b\n{'x' * 5000}</r>"))
    assert "pattern" in fault.message
    assert fault.message.isprintable()
    assert len(fault.message) < 500
