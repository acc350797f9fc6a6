"""Labelling without a browser: who may ask, what is saved, and where a click's value goes."""

import json
import os
import signal
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from lxml import etree

import treegraft
from tests.crawls import COMMAND, DEMO, catalogue, response, run, write
from tests.models.sites import Dice, page, texts
from tests.models.training.test_partial import DTD, LAYOUTS, jobs
from treegraft.label.desk import Desk, Order
from treegraft.label.session import Arguments, Session
from treegraft.models.errors import UserError


class Clicks:
    def __init__(self, folder, pages, schema=None):
        crawl = write(folder / "crawl", {name: html.encode() for name, html in pages.items()})
        self.examples = folder / "examples"
        self.session = Session(
            Arguments(str(self.examples), [str(crawl)], schema and str(schema), str(folder / "m"))
        )
        self.desk = Desk(self.session)

    def do(self, action, **order):
        return self.desk.answer(action, Order(self.desk.version, **order))

    def mark(self, text, name, number=0, **order):
        source, start = self.session.sheet.subject.page.source, -1
        for _ in range(number + 1):
            start = source.index(text, start + 1)
        known = [each["path"] for each in self.do("view")["fields"] if each["label"] == name]
        return self.do("mark", start=start, end=start + len(text), name=name, path=(*known, ())[0], **order)

    def xml(self):
        return etree.tostring(self.session.sheet.state.tree.to_xml(), encoding="unicode")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_clicks_in_different_records_mark_a_listing(layout, tmp_path):
    html, xml = jobs(Dice(3), layout)
    clicks = Clicks(tmp_path, {"a.html": html}, write(tmp_path, {"jobs.dtd": DTD.encode()}) / "jobs.dtd")
    records = etree.fromstring(xml)
    clicks.mark(records[1][0].text, "title")
    clicks.mark(records[4][1].text, "pay")
    assert clicks.xml() == xml


def test_rejecting_a_record_takes_those_with_its_badge_off_the_page(tmp_path):
    html, xml = jobs(Dice(3), badged=range(1, 12, 2))
    clicks = Clicks(tmp_path, {"a.html": html})
    titles = [each.text for each in etree.fromstring(xml).iter("title")]
    assert len(clicks.mark(titles[0], "title")["tree"]["children"]) == 12
    clicks.do("remove", address=(1,))
    assert [each.text for each in etree.fromstring(clicks.xml()).iter("title")] == titles


def test_a_text_that_a_document_lacks_is_added_where_it_stands(tmp_path):
    schema = "<!ELEMENT doc (para | note)*><!ELEMENT note (para)>"
    schema += "<!ELEMENT para (#PCDATA | em)*><!ELEMENT em (#PCDATA)>"
    html = page("<p>First <i>of</i> all.</p><aside>Mind the step.</aside><p>Last.</p>")
    first, last = "<doc><para>First <em>of</em> all.</para>", "<para>Last.</para></doc>"
    write(
        tmp_path,
        {
            "d.dtd": schema.encode(),
            "examples/a.html": html.encode(),
            "examples/a.xml": (first + last).encode(),
        },
    )
    clicks = Clicks(tmp_path, {"a.html": html}, tmp_path / "d.dtd")
    start = clicks.session.sheet.subject.page.source.index("Mind")
    assert clicks.do("elements", start=start, end=start + 14)["names"] == ["para", "note › para"]
    clicks.do("retag", start=start, end=start + 14, name="note › para")
    assert clicks.xml() == f"{first}<note><para>Mind the step.</para></note>{last}"


def test_two_values_of_a_list_stand_for_the_rest_of_it(tmp_path):
    html = page("<h1>Scones</h1><ul><li>Flour<li>Milk<li>Butter<li>Salt</ul><ul><li>Print<li>Share</ul>")
    clicks = Clicks(tmp_path, {"a.html": html})
    clicks.mark("Scones", "name")
    clicks.mark("Milk", "needs")
    assert clicks.mark("Salt", "needs") == {"isOccupied": True}
    clicks.mark("Salt", "needs", how="add")
    assert [each.text for each in etree.fromstring(clicks.xml()).iter("needs")] == [
        "Flour",
        "Milk",
        "Butter",
        "Salt",
    ]


def test_a_part_of_a_marked_text_can_be_another_field(tmp_path):
    clicks = Clicks(
        tmp_path, {"a.html": page("<ul><li>Oak table - $120<li>Pine shelf - $45<li>Stool - $9</ul>")}
    )
    clicks.mark("Oak table - $120", "name")
    clicks.mark("$120", "price")
    rows = [[each.text for each in record] for record in etree.fromstring(clicks.xml())]
    assert rows == [["Oak table", "120"], ["Pine shelf", "45"], ["Stool", "9"]]


def test_a_heading_takes_the_records_below_it(tmp_path):
    dice = Dice(1)
    groups = {town: [dice.name() for _ in range(3)] for town in ("Leeds", "York", "Hull")}
    html = "".join(f"<h2>{town}</h2><ul><li>{'<li>'.join(own)}</ul>" for town, own in groups.items())
    schema = "<!ELEMENT inns (town*)><!ELEMENT town (inn*)><!ATTLIST town called CDATA #REQUIRED>"
    schema += "<!ELEMENT inn (name, phone?)>" + texts("name", "phone")
    clicks = Clicks(tmp_path, {"a.html": page(html)}, write(tmp_path, {"s.dtd": schema.encode()}) / "s.dtd")
    clicks.mark(groups["Leeds"][0], "name")
    for town in ("York", "Leeds", "Hull"):
        clicks.mark(town, "town.called")
    assert {town.get("called"): [*town.itertext()] for town in etree.fromstring(clicks.xml())} == groups


def test_a_second_field_joins_what_the_first_took_for_several_records(tmp_path):
    names = [Dice(seed).name() for seed in range(5)]
    rows = (f"<tr><td><b>{n}A</b><br><b>{n}B</b><td><i>•</i><i>{name}</i>" for n, name in enumerate(names))
    clicks = Clicks(tmp_path, {"a.html": page(f"<table>{''.join(rows)}</table>")})
    assert len(clicks.mark("0A", "code")["tree"]["children"]) == 10
    clicks.mark(names[0], "name")
    rows = [[each.text for each in record] for record in etree.fromstring(clicks.xml())]
    assert rows == [[f"{n}A", name] for n, name in enumerate(names)]


def test_a_value_above_the_list_is_the_page_s_own(tmp_path):
    clicks = Clicks(tmp_path, {"a.html": catalogue(1, 5).decode()})
    clicks.mark(etree.HTML(catalogue(1, 5)).findtext(".//h2/a"), "name")
    clicks.mark("Border plants", "section")
    root = etree.fromstring(clicks.xml())
    assert (root.findtext("section"), len(root.findall("record/name"))) == ("Border plants", 5)


@pytest.mark.parametrize("meant", [0, 1])
def test_train_honours_which_of_equal_texts_was_clicked(meant, tmp_path):
    def offer(name, *amounts):
        return page(f"<h1>{name}</h1><p>Least: <b>{amounts[0]}</b></p><div>Most: <i>{amounts[1]}</i></div>")

    clicks = Clicks(tmp_path, {"a.html": offer("Tea Maker", "12.25", "12.25")})
    clicks.mark("Tea Maker", "name")
    clicks.mark("12.25", "pay", meant)
    clicks.do("accept")
    result = treegraft.train(clicks.examples).annotate(offer("Tea Taster", "11.25", "22.75"))
    assert result.to_dicts() == [{"name": "Tea Taster", "pay": (11.25, 22.75)[meant]}]


def test_a_new_field_brings_back_the_examples_that_lack_it(tmp_path):
    (html, xml), (other, other_xml) = jobs(Dice(1)), jobs(Dice(2))
    titles = [{"title": each.text} for each in etree.fromstring(xml).iter("title")]
    write(tmp_path / "examples", {"old.html": html.encode(), "old.json": json.dumps(titles).encode()})
    clicks = Clicks(tmp_path, {"new.html": other})
    clicks.mark(etree.fromstring(other_xml)[0][1].text, "pay")
    assert "lacked a new field" in clicks.do("accept")["note"]
    clicks.do("accept")
    assert len(etree.parse(clicks.examples / "old.xml").findall("record/pay")) == 12


def test_an_invalid_page_is_not_accepted_and_a_stale_tab_changes_nothing(tmp_path):
    clicks = Clicks(tmp_path, {"a.html": catalogue(1).decode()}, DEMO / "schema.dtd")
    clicks.mark("Border plants", "title")
    with pytest.raises(UserError, match="Not valid yet"):
        clicks.do("accept")
    with pytest.raises(UserError, match="another tab"):
        clicks.desk.answer("undo", Order(0))
    assert "Border plants" in clicks.xml() and not clicks.examples.exists()


def test_an_example_is_whole_even_if_saving_it_is_cut_off(tmp_path, monkeypatch):
    html, xml = jobs(Dice(1))
    clicks, rename = Clicks(tmp_path, {"a.html": html}), os.rename
    clicks.mark(etree.fromstring(xml)[0][0].text, "title")

    def die_at_the_page(source, target):
        if str(target).endswith("/a.html"):
            raise KeyboardInterrupt
        rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "rename", die_at_the_page)
        clicks.do("accept")
    assert len(treegraft.train(clicks.examples).annotate(html).to_dicts()) == 12
    Clicks(tmp_path, {"a.html": html}).do("accept")
    assert sorted(os.listdir(clicks.examples)) == ["a.html", "a.xml"]


def test_the_command_answers_only_its_own_page_on_loopback(tmp_path):
    archive = write(tmp_path, {"a.warc": response("http://shop.example/a", catalogue(1))}) / "a.warc"
    command = [*COMMAND, "label", "--examples", tmp_path / "new", "--input", archive, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = urlsplit(process.stdout.readline().split()[-1])

            def status(method, path, **headers):
                connection = HTTPConnection(address.netloc, timeout=600)
                connection.request(method, path, headers=headers)
                return connection.getresponse().status

            listening = [
                each for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"
            ]
            assert {each.laddr for each in listening} == {("127.0.0.1", address.port)}
            for method, path in [
                ("GET", "/"),
                ("GET", "/page"),
                ("GET", "/static/main.js"),
                ("POST", "/view"),
            ]:
                own = f"{path}?{address.query}"
                assert status(method, own) == status(method, own, Origin=f"http://{address.netloc}") == 200
                assert status(method, path) == status(method, f"{own}x") == 403
                assert status(method, own, Host=f"shop.example:{address.port}") == 403
                assert (
                    status(method, own, Origin="http://shop.example")
                    == status(method, own, Origin="null")
                    == 403
                )
            assert (
                run("label", "--examples", tmp_path / "new", "--input", archive, "--port", address.port) == 2
            )
        finally:
            process.send_signal(signal.SIGTERM)
