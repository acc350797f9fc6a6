"""Training converts its own examples, and says what came back."""

import pytest

from tests.models.sites import Dice, page, texts
from treegraft.models.errors import UserError
from treegraft.models.schema.load import load_schema
from treegraft.models.training.backend import InMemory
from treegraft.models.training.examples import Example, Task
from treegraft.models.training.trainer import checked, train

DTD = "<!ELEMENT list (r+)><!ELEMENT r (name, town, owner)><!ATTLIST r url CDATA #REQUIRED>"


def inns(dice, shuffled=(), n_slips=0):
    columns = {field: [dice.name() for _ in range(12)] for field in ("name", "town", "owner")}
    rows = "".join(
        f'<tr><td><a class="more" href="/{at}">{name}</a><td>{town}<td>Owner: {owner}'
        for at, (name, town, owner) in enumerate(zip(*columns.values(), strict=True))
    )
    for field in shuffled:
        columns[field].reverse()
    columns["town"][:n_slips] = ["Nowhere at all"] * n_slips
    xml = "\n".join(
        f'<r url="/{at}"><name>{name}</name><town>{town}</town><owner>{owner}</owner></r>'
        for at, (name, town, owner) in enumerate(zip(*columns.values(), strict=True))
    )
    return page(f"<table><tr><th>Inn<th>Town<th>Notes{rows}</table>").encode(), f"<list>{xml}</list>".encode()


def checks(**options):
    task = Task(load_schema("inns.dtd", lambda _: (DTD + texts("name", "town", "owner")).encode()))
    backend = InMemory(Example(f"{n}.html", f"{n}.xml", *inns(Dice(n), **options)) for n in range(2))
    return list(map(str, checked(train(task, backend), task, backend).checks))


def test_each_field_is_counted_and_its_place_is_named():
    assert checks(n_slips=1) == [
        '<name>: 24 of 24 right, first column, under "Inn"',
        '<owner>: 24 of 24 right, in <td>, after "Owner:"',
        '<r/@url>: 24 of 24 right, in the href of <a class="more">',
        '<town>: 22 of 24 right, second column, under "Town"',
    ]


def test_all_fields_that_are_given_to_the_wrong_records_are_named_at_once():
    with pytest.raises(UserError) as error:
        checks(shuffled=("town", "owner"))
    assert all(word in str(error.value) for word in ("<town>", "<owner>", ".xml, line "))
