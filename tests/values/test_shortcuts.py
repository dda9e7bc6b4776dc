"""What is done for speed gives the answers of the plain way, on generated pages."""

from random import Random

import pytest

import dql
from dql.dom.browser import BrowserTree
from dql.dom.lxml_html import LxmlHtmlTree
from dql.dom.page import Page
from dql.dom.pruned import pruned
from dql.dom.tree import Tree
from dql.sources.document import Document
from dql.values.pairs import finding
from dql.values.plain import plain_text
from tests.support import slow_text
from tests.support.generated import SCALE, SEED
from tests.support.soup import random_soup

PIECES = [
    *"<p> </p> <div> <div> </div> <span> </span> <b> </b> <br> <pre> </pre> <td> <tr> <table> </table> <h2>".split(),
    *"<sup> </sup> <math><msup><mi>2</mi><mn>3</mn></msup></math> <svg><title>t</title></svg> <dt> <dd> </a>".split(),
    *["<a href=' /x '>", "<a href=''>", "<a>", "<script>s</script>", "<i class=label>", "<i class=specValue>", "</i>"],
    *["<u style='font-weight:700'>", "<u title='a>b<\"&amp;\xa0'>", "<meta charset=latin1>", "</u>", "<p hidden>"],
    *["Size", "Size: ", ": ", "：", "10", "6", "two words", " ", "\n", "\n\n", "\t", "\xa0", "\x1f", "<!--c-->"],
]


def markups(number):
    random = Random(SEED)
    for _ in range(number * SCALE):
        pieces = random.choices(PIECES, k=random.randint(3, 40))
        yield "<p>" + "".join(pieces + random_soup(random, "é") * (random.random() < 0.3))


def pages(number):
    for markup in markups(number):
        browser = BrowserTree(markup)
        cut = pruned(browser, browser.root, lambda node, tree=browser: tree.tag(node) in ("b", "h2"))
        for tree in browser, cut, LxmlHtmlTree(markup):
            yield Page(tree, Document("page", url="http://a.example/"))


def test_text_and_plain():
    for page in pages(100):
        for element in page.tree.elements():
            expected = slow_text.text(page.tree, element)
            assert page.text(element) == Page(page.tree, page.document).text(element) == expected
            assert plain_text(page, element) == slow_text.plain_text(page, element)


def test_start_tags():
    characters = "".join(f"<i title='&#{code};' a{chr(code)}=b></i>" for code in range(1, 300))
    for markup in [*markups(100), characters, f"<p title='{'>' * 100_000}'>x"]:
        tree = BrowserTree(markup)
        for element in tree.elements():
            assert tree.start_tag(element) == Tree.start_tag(tree, element)


def test_pairs_are_sought_wherever_they_can_be(monkeypatch):
    def found(page, large):
        monkeypatch.setattr(finding, "_LARGE", large)
        page = Page(page.tree, page.document)
        pairs = finding.pairs_in(page, page.tree.root).values()
        return [(each.label, each.text(page), each.doubt) for rivals in pairs for each in rivals]

    compared = [(found(page, 0), found(page, 10**9)) for page in pages(200)]
    assert [quick for quick, _ in compared] == [whole for _, whole in compared]
    assert sum(bool(quick) for quick, _ in compared) > 50


def nested(random, depth):
    tag = random.choice(["div", "div", "span", "q"])
    inside = "".join(nested(random, depth - 1) for _ in range(depth and random.randint(0, 4)))
    return f"<{tag} id={random.randrange(10**9)}{random.choice(['', '', ' title=t'])}>{inside}</{tag}>"


@pytest.mark.parametrize(
    ("hop", "xpath"),
    [
        ("NEXT {div}", "following::div"),
        ("PREVIOUS {div}", "preceding::div"),
        ("{~ div}", "following-sibling::div"),
        ("{~ div span}", "following-sibling::div//span"),
        ("{~ * > q + div}", "following-sibling::*/q/following-sibling::*[1][self::div]"),
        ("PAGE {q}", "//q"),
        ("CLOSEST {div} {q}", "ancestor::div[1]//q"),
    ],
)
def test_values_outside_the_row(tmp_path, hop, xpath):
    random = Random(SEED)
    markup = "".join(nested(random, 4) for _ in range(8))
    (tmp_path / "a.html").write_text(markup)
    statement = f"SELECT ALL {hop}@id, COUNT {hop}, COUNT {hop}@title, EXISTS {hop}@title WHERE span"
    expected = []
    for row in LxmlHtmlTree(markup).root.iter("span"):
        titles = len(row.xpath(f"{xpath}/@title"))
        expected.append((row.xpath(f"{xpath}/@id"), len(row.xpath(xpath)), titles, titles > 0))
    with dql.connect(documents=tmp_path, jobs=1) as session:
        rows = session.query(statement).rows
    assert [(ids or [], total or 0, titles or 0, bool(has)) for _, ids, total, titles, has in rows] == expected


@pytest.mark.parametrize("value", ["CLOSEST {table} COUNT {tr}", "COUNT PAGE {tr}", "PREVIOUS {h2} COUNT {tr}"])
def test_a_place_that_rows_share_is_searched_once(tmp_path, monkeypatch, value):
    (tmp_path / "a.html").write_text("<h2></h2><table>" + "<tr><td>x" * 50)
    queries, select = [], BrowserTree.select
    monkeypatch.setattr(BrowserTree, "select", lambda *given: queries.append(given[1]) or select(*given))
    assert len(dql.query(f"SELECT {value} WHERE td", documents=tmp_path, jobs=1)) == 50
    assert 0 < len(queries) < 10


def test_a_failure_keeps_its_first_hundred_rows_wherever_they_are(tmp_path):
    (tmp_path / "a.html").write_text("".join(f"<p>{number}</p>\n" for number in range(400)))
    with dql.connect(documents=tmp_path, jobs=1) as session:
        [outcome] = session.check("ASSERT ::number % 2 = 0 WHERE p")
    [failure] = outcome.failures
    assert [each.ordinal for each in failure.offenders] == list(range(1, 200, 2))
    assert failure.offenders[1:2] == [(failure.doc, 3, 4, {"::number": "3"})]
