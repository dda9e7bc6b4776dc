"""The lxml engine, CSS() and XPATH() against parsel, on real pages."""

import gzip

import pytest
from parsel import Selector
from w3lib.encoding import html_to_unicode

import dql

SELECTORS = [
    "h1, title",
    "div p a[href^='http']",
    "table tr > td:first-child",
    "h2 + p, h2 ~ ul",
    "li:nth-child(2n+1) > a:not(.active)",
    "p:last-of-type:has(> a)",
    "span:empty, input:checked, svg[viewBox]",
    ":is(h2, h3):lang(en)",
]
SPIDER_QUERIES = [
    ("CSS", "h1 ::text, title::text"),
    ("CSS", "meta[property^='og:']::attr(content)"),
    ("CSS", "p:contains('the') > a"),
    ("XPATH", "count(//p) div 2"),
    ("XPATH", "boolean(//article)"),
    ("XPATH", "normalize-space(//h1)"),
    ("XPATH", "head/comment()"),
    ("XPATH", r"//a[re:test(@href, '\d{4}/\d\d')]/@href"),
    ("XPATH", "set:difference(//h2, //div[has-class('content')]//h2)"),
]


@pytest.fixture(scope="module")
def news(data, tmp_path_factory):
    folder, pages = tmp_path_factory.mktemp("news"), {}
    for packed in sorted(data.glob("news/pages/*.gz")):
        body = gzip.decompress(packed.read_bytes())
        (folder / packed.stem).write_bytes(body)
        pages[str(folder / packed.stem)] = Selector(text=html_to_unicode(None, body)[1], type="html")
    with dql.connect(engine="lxml", documents=folder, jobs=1) as session:
        yield session, pages


def assert_rows(result, expected):
    assert result.errors == []
    assert expected
    assert result.rows == expected


@pytest.mark.parametrize("selector", SELECTORS)
def test_where(news, selector):
    session, pages = news
    expected = [(name, html) for name, page in pages.items() for html in page.css(selector).getall()]
    assert_rows(session.query(f"SELECT html WHERE {selector}"), expected)


def test_braces(news):
    session, pages = news
    expected = [
        (
            name,
            row.xpath("descendant::li//a").attrib.get("href"),
            len(row.xpath("li")),
            row.xpath("following-sibling::*[1][self::p]").get(),
            row.xpath("following-sibling::h2").getall(),
            row.xpath("descendant::ul/li/a").getall(),
            row.css("ul > li > a::text").getall(),
            row.xpath("../@class").get(),
        )
        for name, page in pages.items()
        for row in page.css("ul")
    ]
    values = """{li a}@href, COUNT {> li}, {+ p}::html, ALL {~ h2}::html, ALL {ul > li > a}::html,
        ALL CSS('ul > li > a::text'), XPATH('../@class')"""
    assert_rows(session.query(f"SELECT {values} WHERE ul"), expected)


def test_css_and_xpath(news):
    session, pages = news
    calls = [f"{language}($q{n})" for n, (language, _) in enumerate(SPIDER_QUERIES)]
    result = session.query(
        "SELECT " + ", ".join(f"{call}, ALL {call}, COUNT {call}" for call in calls),
        **{f"q{n}": query for n, (_, query) in enumerate(SPIDER_QUERIES)},
    )
    expected = []
    for name, page in pages.items():
        answers = [getattr(page, language.lower())(query) for language, query in SPIDER_QUERIES]
        expected.append((name, *(cell for found in answers for cell in (found.get(), found.getall(), len(found)))))
    assert_rows(result, expected)


def test_xpath_on_the_browsers_tree_agrees_with_its_selectors(news):
    with dql.connect(documents=list(news[1])[::4], jobs=1) as session:
        expected = session.query("SELECT ALL {div > p a}::raw-text, COUNT {:comment-node}").rows
        result = session.query("SELECT ALL {:xpath('//div/p//a')}::raw-text, COUNT XPATH('//comment()')")
    assert_rows(result, expected)


@pytest.mark.parametrize(("language", "query"), SPIDER_QUERIES)
def test_a_row_for_each_result(news, language, query):
    session, pages = news
    result = session.query(f"SELECT XPATH('.') WHERE {language}($query)", query=query)
    found = {doc: getattr(page, language.lower())(query) for doc, page in pages.items()}
    assert_rows(result, [(doc, each.get()) for doc, results in found.items() for each in results])


def test_values_start_from_the_row(news):
    session, pages = news
    result = session.query("SELECT CSS('a::attr(href)'), ALL XPATH('.//text()') WHERE CSS('ul > li')")
    rows = [(doc, row) for doc, page in pages.items() for row in page.css("ul > li")]
    assert_rows(result, [(doc, row.css("a::attr(href)").get(), row.xpath(".//text()").getall()) for doc, row in rows])
