"""A model of many sites, each with markup of its own, reads sites that it has not seen."""

import pytest
from lxml import etree

from tests.models.sites import Dice, Site
from treegraft.models.model import Model

SCHEMA = """<!ELEMENT kit (title, part+, step+)>
<!ELEMENT title (#PCDATA)> <!ELEMENT part (#PCDATA)> <!ELEMENT step (#PCDATA)>"""
LISTS = [("ul", "li"), ("ol", "li"), ("div", "p"), ("section", "div")]


def kit(dice):
    def wrapped(html):
        for tag in dice.choices(["div", "section", "article", "main", "form"], k=dice.randint(1, 3)):
            html = f'<{tag} class="{dice.word()}">{html}</{tag}>'
        return html

    def listed(texts):
        (outer, inner), name = dice.choice(LISTS), dice.word()
        return wrapped(
            f"<{outer}>" + "".join(f'<{inner} class="{name}">{t}</{inner}>' for t in texts) + f"</{outer}>"
        )

    title, steps = dice.name(), [dice.sentence() for _ in range(dice.randint(3, 6))]
    parts = [f"{dice.randint(1, 40)} {dice.words(1, 3)}" for _ in range(dice.randint(3, 8))]
    menus = [listed(f'<a href="/">{dice.name()}</a>' for _ in range(4)) for _ in range(2)]
    copy = listed(parts) * (dice.random() < 0.5)
    html = f"{menus[0]}{wrapped(f'<h1>{title}</h1>')}{listed(parts)}{listed(steps)}{copy}{menus[1]}"
    xml = "".join(
        f"<{name}>{text}</{name}>" for name, own in (("part", parts), ("step", steps)) for text in own
    )
    return f"<title>{title}</title>{wrapped(html)}", f"<kit><title>{title}</title>{xml}</kit>"


@pytest.fixture(scope="module")
def kits():
    return Site(SCHEMA, kit, 24)


def test_it_is_fitted_in_halves(kits):
    assert kits.model.gate.template.regularity < 0.3 and len(kits.model.annotator.classifiers.wholes.keys)


def test_a_list_that_a_new_site_shows_twice_is_read_once(kits):
    pairs = [kit(Dice(seed)) for seed in range(100, 120)]
    results = [(kits.annotate(html).xml, xml) for html, xml in pairs]
    values = [[[each.text for each in etree.fromstring(xml)] for xml in pair] for pair in results]
    assert sum(found == expected for found, expected in values) >= 19


def test_the_order_of_the_examples_does_not_matter_and_the_file_holds_it_all(kits):
    data, html = kits.train(kits.pairs[::-1]).model.to_bytes(), kit(Dice(100))[0]
    assert data == kits.model.to_bytes()
    assert Model.from_bytes(data, "kits").annotate(html) == kits.model.annotate(html)
