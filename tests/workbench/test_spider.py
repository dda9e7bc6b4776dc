from contextlib import closing

import pytest

from dql.workbench.bench import Bench


@pytest.fixture
def bench(site):
    site({"a.html": "<h1>Rope</h1><a href=/a>one</a><a href=/b>two</a><a>three</a>"})
    with closing(Bench(["a.html"], {"jobs": 1})) as opened:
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
def test_what_a_spiders_selector_reads_is_marked(bench, typed, rows, values):
    marks = bench.marks(typed, "a.html", 0)["marks"]
    numbers = [each["node"] for each in marks if each["node"]], [n for each in marks for n in each["values"]]
    assert [[bench.node("a.html", n)["text"] for n in each] for each in numbers] == [rows, values]


def test_its_spread_and_copies(bench):
    spread = bench.spread("a::attr(href)")
    assert spread["total"] == 2
    assert "ASSERT COUNT(*) = 2 WHERE CSS('a::attr(href)')" in " ".join(spread["copies"]["assert"]["text"].split())
    assert "own selectors" in spread["copies"]["view"]["reason"]
    assert bench.spread("SELECT COUNT CSS('a')")["total"] == 3
    assert "a has no hrf, but has href" in bench.spread("a::attr(hrf)")["notes"][0]
