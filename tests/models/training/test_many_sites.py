"""A model of many sites, each with markup of its own, reads sites that it has not seen."""

from dataclasses import replace

import pytest

from tests.models.sites import Dice, Site, canonical
from treegraft.models.maxent.weights import Weights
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
    in_other_units = [f"{dice.randint(41, 80)} {part.partition(' ')[2]}" for part in parts]
    copy = listed(in_other_units) * (dice.random() < 0.5)
    html = f"{menus[0]}{wrapped(f'<h1>{title}</h1>')}{listed(parts)}{listed(steps)}{copy}{menus[1]}"
    xml = "".join(
        f"<{name}>{text}</{name}>" for name, own in (("part", parts), ("step", steps)) for text in own
    )
    return f"<title>{title}</title>{wrapped(html)}", f"<kit><title>{title}</title>{xml}</kit>"


@pytest.fixture(scope="module")
def kits():
    return Site(SCHEMA, kit, 24)


def test_it_is_fitted_in_halves(kits):
    assert kits.model.annotator.template.regularity < 0.3 and len(
        kits.model.annotator.classifiers.wholes.keys
    )


def test_scoring_values_as_wholes_mends_mistakes_on_new_sites(kits):
    def n_wrong(model):
        pairs = (kit(Dice(seed)) for seed in range(100, 300))
        return sum(
            canonical(model.annotate(html, min_suitability=0).xml) != canonical(xml) for html, xml in pairs
        )

    annotator = kits.model.annotator
    without = replace(annotator, classifiers=annotator.classifiers._replace(wholes=Weights.empty()))
    assert n_wrong(kits.model) < min(4, n_wrong(Model(without, kits.model.gate)))


def test_the_order_of_the_examples_does_not_matter_and_the_file_holds_it_all(kits):
    data, html = kits.train(kits.pairs[::-1]).model.to_bytes(), kit(Dice(100))[0]
    assert data == kits.model.to_bytes()
    assert Model.from_bytes(data, "kits").annotate(html) == kits.model.annotate(html)
