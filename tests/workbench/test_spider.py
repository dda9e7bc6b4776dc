import pytest

import dql
from dql.workbench.copies import copy
from dql.workbench.page_rows import outlines
from dql.workbench.spread import spread
from dql.workbench.typed import Typed


@pytest.fixture
def session(site):
    site({"a.html": "<h1>Rope</h1><a href=/a>one</a><a href=/b>two</a><a>three</a>"})
    with dql.ConfinedSession(["a.html"], jobs=1) as opened:
        yield opened


@pytest.mark.parametrize(
    ("typed", "rows", "values"),
    [
        ("a::attr(href)", ["one", "two"], []),
        ("//h1/text()", ["Rope"], []),
        ("count(//a)", [], []),
        ("SELECT CSS('a::text'), ALL XPATH('//h1/text()')", [], ["one", "Rope"]),
        ("SELECT ALL CSS('a::attr(href)') WHERE CSS('h1, a:last-child')", ["Rope", "three"], []),
    ],
)
def test_what_a_spiders_selector_reads_is_marked(session, typed, rows, values):
    marks, page = outlines(session, Typed(typed), "a.html"), session.sanitized("a.html")
    numbers = [each["node"] for each in marks if each["node"]], [n for each in marks for n in each["values"]]
    assert [[page.node(n).text for n in each] for each in numbers] == [rows, values]


def test_its_spread_and_copies(session):
    typed = Typed("a::attr(href)")
    assert spread(session, typed)["total"] == 2
    assert "ASSERT COUNT(*) >= 1 WHERE CSS('a::attr(href)')" in copy(session, typed, "assert")["text"]
    assert "own selectors" in copy(session, typed, "view")["reason"]
    assert spread(session, Typed("SELECT COUNT CSS('a')"))["total"] == 3
    assert "a has no hrf, but has href" in spread(session, Typed("a::attr(hrf)"))["notes"][0]
