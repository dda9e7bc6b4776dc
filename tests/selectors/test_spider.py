import pytest

import dql
from dql.dom.browser import BrowserTree
from dql.dom.lxml_html import LxmlHtmlTree
from dql.dom.page import Page
from dql.language.bare import after_where
from dql.selectors.spider_rows import nodes_read
from dql.sources.document import Document
from dql.values.registry import pseudo_elements

MARKUP = """<h1 id=h>Rope</h1><h2 id=e></h2><div id=d><p id=p>a <b id=b>b</b></p></div>
<a id=a1 href="x/y">1</a><a id=a2>2</a><dl><dt id=t>Size</dt><dd id=v>9</dd></dl>"""


@pytest.mark.parametrize("tree", [BrowserTree, LxmlHtmlTree])
@pytest.mark.parametrize(
    ("language", "query", "ids"),
    [
        ("CSS", "h1::text, h2::text", "h"),
        ("CSS", "div ::text", "d"),
        ("CSS", "div *::text", "d"),
        ("CSS", "div > ::text", "p"),
        ("CSS", "div > *::text", "p"),
        ("CSS", "div::text", ""),
        ("CSS", "a::attr(href)", "a1"),
        ("CSS", "a[href='x/y'], h2", "a1 e"),
        ("XPATH", "//a/@href", "a1"),
        ("XPATH", "//@href", "a1"),
        ("XPATH", "//div//text()", "d"),
        ("XPATH", "(//a/text())[2]", "a2"),
        ("XPATH", "(//a)[2]/text()", "a2"),
        ("XPATH", "//h1/text() | //b", "h b"),
        ("XPATH", "count(//a) > 1", "a1 a2"),
        ("XPATH", "concat('a, /b', normalize-space(//dt[. = 'Size']/following-sibling::dd))", "v"),
        ("XPATH", "string(//video)", ""),
        ("XPATH", "1 + 1", ""),
    ],
)
def test_the_nodes_that_a_selector_reads(tree, language, query, ids):
    page = Page(tree(MARKUP), Document("a.html"))
    found = nodes_read(page, page.tree.document, language, query)
    assert [page.tree.attribute(node, "id") for node in found] == ids.split()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("h1::text", "CSS('h1::text')"),
        ("a[rel='next']::attr(href);", "CSS(\"a[rel='next']::attr(href)\");"),
        ("h1::text AND text = 'a/b' -- c", "CSS('h1::text') AND text = 'a/b' -- c"),
        ("h1::text and len(text) > 1", "CSS('h1::text') and len(text) > 1"),
        ("//h1/text() LIMIT 1", "XPATH('//h1/text()') LIMIT 1"),
        ("//a[@b and @c]", "XPATH('//a[@b and @c]')"),
        ("count(//a) > 1 and count(//b) > 1", "XPATH('count(//a) > 1 and count(//b) > 1')"),
        ("(//a)[1]", "XPATH('(//a)[1]')"),
        ("body/p", "XPATH('body/p')"),
        *[
            (own, own)
            for own in [
                "a[href^='/x']",
                r".w-1\/2",
                "p:contains('a::text')",
                "p:not(.a)",
                "li AND {b} / 2 > 1",
                "li and count({b}) / 2 > 1",
                "{h1}::text = 'x'",
                "XPATH('//a')",
                "h1 -- a/b",
            ]
        ],
    ],
)
def test_typed_bare(typed, meant):
    assert after_where(typed) == meant


@pytest.mark.parametrize("engine", ["browser", "lxml"])
@pytest.mark.parametrize("rows", ["//td/text()", "//td/@id", "count(//td)", "//comment()"])
def test_any_value_can_be_read_from_a_string(site, engine, rows):
    site({"a.html": "<table><tr><th>Size</th><tr><td id=1>9<!--7--></table>"})
    plain = [rule.usage for rule in pseudo_elements().values() if not rule.words[0] and not rule.takes]
    values = [
        *(each for each in plain if each != "::texts"),
        "NEXT {td}",
        "::label('Size')",
        "::date",
        "::js('x')",
        "::meta('x')",
        "::schema",
    ]
    values += ["::number", "::json", "::cell('Size')", "::without(b)", "::jsonld", "{b:contains('x')}", "{+ b}"]
    result = dql.query(f"SELECT {', '.join(values)} FROM a.html WHERE XPATH('{rows}')", engine=engine)
    assert (result.errors, len(result)) == ([], 1)
