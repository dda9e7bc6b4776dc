"""The reader's probes match what the libraries themselves match."""

import re

import lxml.html
import pytest
from bs4 import BeautifulSoup
from parsel import Selector

import dql
from dql.checks.engines.matches import nodes_of
from dql.language.errors import Source
from dql.learn.audit.reading import read_calls
from dql.learn.audit.spelling import respelt

MARKUP = """<html><body><h1>Shop</h1>
<div class="list main"><div class="card a b" id="one"><h2><b>Rope</b></h2><p class="price">4</p><p>it's "new"</p>
<a href="/1" rel="next nofollow">more</a><ul><li>x</li><li>y<ul><li>z</li></ul></li></ul></div>
<div class="b  a card"><h2>Oar <b>ash</b></h2><span class="old price-was w-1/2" data-k="v">9</span><a>less</a></div>
<div class="a   b"><p>Rope</p></div></div>
<table><tr><th>k</th></tr><tr><td>1</td><td>2</td><td>3</td></tr><tr><td>4</td><td>5</td><td>6</td></tr></table>
</body></html>"""
_places = iter(range(1000))
PAGE = re.sub(r"<(\w+)", lambda found: f'<{found[1]} n="{next(_places)}"', MARKUP)

SOUP = [
    'soup.find_all("html")',
    'soup.find_all(["h1", "h2"])',
    'soup.findAll("div", "card")',
    'soup.find_all(class_="a b")',
    'soup.find_all(class_="w-1/2")',
    'soup.find_all("div", class_=["main", "card"])',
    'soup.find_all(class_=re.compile("^price"))',
    'soup.find_all(class_=re.compile("^CARD$", re.I))',
    'soup.find_all(re.compile("^h[12]"))',
    'soup.find_all("a", href=True)',
    'soup.find_all("a", href=False)',
    'soup.find_all("a", rel="next")',
    'soup.find_all(attrs={"data-k": "v"})',
    'soup.find_all(True, {"id": re.compile("n")})',
    'soup.find_all("h2", string="Rope")',
    'soup.find_all("h2", string=re.compile("Oar|Rope"))',
    """soup.find_all("p", string='it\\'s "new"')""",
    'soup.find_all("div", recursive=False)',
    'soup.find_all("html", recursive=False)',
    'soup.ul.find_all("li", recursive=False)',
    'soup.find("div").find_all("div")',
    'soup.div("h2")',
    'soup.find_all("td", limit=4)',
    'soup.select("tr td", limit=2)',
    "soup.h2.find_next_siblings(limit=2)",
    'soup.find(id="one").select("div p")',
    'soup.find(id="one").select(".list > div > p + p, body a")',
    'soup.ul.select(":scope > li")',
    'soup.ul.select("ul li")',
    'soup.select("div:has(> h2):not(#one)")',
    """soup.select('h2:-soup-contains("ash", "Rope") ~ a')""",
    """soup.select('h2:-soup-contains-own("Oar")')""",
    'soup.select("td:nth-of-type(2)")',
    'soup.select("tr")[1].select("td")',
    'soup.find_all("tr")[-1].find_all("td")',
    '[c for r in soup.find_all("tr")[2:] for c in r.find_all("td")]',
    '[c for r in soup.find_all("tr", limit=2) for c in r.find_all("td")]',
    '[soup.b.find_parent("div")]',
    '[soup.h2.find_next("b")]',
    '[soup.h2.find_next_sibling("p")]',
    '[soup.span.find_previous("div")]',
    'soup.h2.find_next_siblings("p")',
    'soup.b.parent.parent.find_all("p")',
    'soup.find(string="4").parent.parent.find_all("a")',
]
PARSEL = [
    'response.css(".card").css("div")',
    'response.css("tr").css("td")[4].xpath("following-sibling::*")',
    '[c for r in response.xpath("//tr")[1:-1] for c in r.css("td")]',
    '[c for r in response.css("td")[1::2] for c in r.xpath("..")]',
    '[c for r in response.css(".card") for c in r.xpath("//h1")]',
    'response.xpath("//*[@id=$id]", id="one")',
]
LXML = [
    'tree.cssselect(".card")[0].cssselect("div")',
    '[c for r in tree.xpath("//b")[0].iterancestors("div") for c in r.xpath("h2")]',
    '[c for r in tree.find(".//a").itersiblings(preceding=True) for c in r.xpath("b")]',
    'tree.find(".//table").findall("tr/td")',
    'tree.xpath("//tr")[1][2].xpath("preceding-sibling::td")',
    'tree.xpath("//b")[0].getparent().getnext().xpath(".")',
    '[c for r in tree.find("body/table") for c in r.xpath("*[1]")]',
]


def last_call(code):
    return read_calls(Source(f"import re\ndef read(soup, response, tree):\n    return {code}", "s.py"))[-1]


def ours(call):
    page = dql.parse(PAGE, engine=call.engine)._page
    return [page.tree.attributes(node)["n"] for node in nodes_of(call.probe, page)]


def theirs(code):
    trees = {"soup": BeautifulSoup(PAGE, "lxml"), "response": Selector(PAGE), "tree": lxml.html.fromstring(PAGE)}
    return [(node.root if type(node) is Selector else node).get("n") for node in eval(code, {"re": re, **trees})]


@pytest.mark.parametrize("code", SOUP + PARSEL + LXML)
def test_matches_are_the_librarys(code):
    call = last_call(code)
    assert not call.skipped
    assert ours(call) == theirs(code)
    assert ours(call) or code == 'soup.find_all("div", recursive=False)'


@pytest.mark.parametrize(
    ("code", "repair", "expected"),
    [
        ('response.css("b::text")', "CSS('p.price::text')", "p.price::text"),
        ('response.css("b::text")', "p.price::text", "p.price::text"),
        ('response.css("b")', "p:first", None),
        ('response.css("b")', "XPATH('//p')", None),
        ('response.xpath("//b")', """XPATH("//p[@id='a']")""", "//p[@id='a']"),
        ('tree.cssselect("b")', "CSS('p::text')", None),
        ('tree.find(".//b")', "XPATH('//p[@id=\"a\"]')", './/p[@id="a"]'),
        ('tree.find(".//b")', "XPATH('//p[contains(@class, \"a\")]')", None),
        ('soup.find("b")', "p.price", '"p", class_="price"'),
        ('soup.div.find("b")', '> [data-k="v"]', 'attrs={"data-k": "v"}, recursive=False'),
        ('soup.find("b")', "div > p.price", 'select_one("div > p.price")'),
        ('soup.find_all("b")', ".a.b", 'select(".a.b")'),
        ("soup.b", "#one", 'find(id="one")'),
        ('soup.div.select("b")', "div p", ":scope div p"),
        ('soup.div.select("b")', "> p", ":scope > p"),
        ('soup.select("b")', "p:after(h1)", None),
        ('soup.select("b")', "p:nth(2)", None),
        ('soup.b.find_next("p")', "XPATH('following::p')", None),
    ],
)
def test_a_repair_is_spelt_for_the_library(code, repair, expected):
    assert respelt(last_call(code), repair) == expected
