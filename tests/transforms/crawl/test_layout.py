import pytest

from treegraft.transforms.crawl.layout import assign_names, xml_path
from treegraft.transforms.crawl.units import Input


def paths_for(*names, present=()):
    files = [Input(f"/in/{number}/{name}", 1, 0.0, name) for number, name in enumerate(names)]
    named = sorted(assign_names(files, (), present), key=lambda file: file.path)
    return [xml_path(file, None) for file in named]


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("a/b.c.html", "xml/a/b.c.xml"),
        ("B.HTM.gz", "xml/B.xml"),
        ("index.php", "xml/index.xml"),
        ("a/../../b.html", "xml/a/..~/..~/b.xml"),
        ("feed.xml/a.html", "xml/feed.xml~/a.xml"),
        ("é" * 125 + ".htm", f"xml/{'é' * 110}.xml"),
    ],
)
def test_a_page_keeps_its_path_where_that_is_safe(name, path):
    assert paths_for(name) == [path]


def test_pages_that_would_share_a_name_do_not():
    paths = paths_for("a.htm", "a.html", "A.html", "a.html.gz", "a.html")
    assert paths[1] == "xml/a.xml"
    assert len({path.lower() for path in paths}) == 5


def test_the_name_of_a_file_that_is_already_there_is_not_taken():
    assert paths_for("a.html", present=["xml/a.xml"])[0].startswith("xml/a~")
