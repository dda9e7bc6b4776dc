"""What the reader follows in a scraper's source, and what it says that it cannot."""

from textwrap import dedent

import pytest

from dql.language.errors import Error, Source
from dql.learn.audit.reading import read_calls


def read(code):
    return read_calls(Source(dedent(code), "scraper.py"))


def scopes(code):
    return [(call.scope if call.probe else None, call.selector) for call in read(code)]


def in_parse(body):
    return scopes("def parse(self, response):\n" + "".join(f"    {line}\n" for line in body.split("\n")))


def test_a_spider():
    rows, name, link, following = read("""
        import scrapy
        class Shop(scrapy.Spider):
            def parse(self, response):
                for card in response.css(".card"):
                    yield {"é": card.css("h2::text").get(), "url": card.xpath("a").attrib["href"]}
                yield from response.follow_all(css="a.next")
        """)
    assert (name.span.text, name.span.line, name.scope, name.callback.name) == ('"h2::text"', 6, ".card", "Shop.parse")
    assert [hop.quantifier for hop in name.probe.hops] == ["all", "all"]
    assert [each.takes_first for each in (rows, name, link, following)] == [False, True, True, False]
    assert [each.probe.attribute for each in (rows, name, link, following)] == [None, None, "href", "href"]


@pytest.mark.parametrize(
    "body",
    [
        "[r.css('b') for r in response.css('p')]",
        "for i, r in enumerate(response.css('p')): r.css('b')",
        "for r, x in zip(response.css('p'), range(9)): r.css('b')",
        "if rows := response.css('p'): rows[0].css('b')",
        "rows = []\nfor r in response.css('p'): rows.append(r)\nfor r in rows: r.css('b')",
        "list(map(lambda r: r.css('b'), response.css('p')))",
        "r = None\nif x: r = response.css('p')\nr.css('b')",
        "def rows():\n    yield from response.css('p')\nfor r in rows(): r.css('b')",
        "tag = 'B'\nresponse.css(f'{\"p\"}' + '').css('%s' % '{}'.format(tag.lower()))",
        "names = {'row': 'p'}\nnames['cell'] = 'b'\nresponse.css(names['row']).css(names['cell'])",
        "ItemLoader(item=Item(), response=response).nested_css('p').add_css('name', 'b')",
        "for r in response.css('p'): ShopLoader(Item(), r).add_css('name', ['b'])",
    ],
)
def test_scope_is_followed(body):
    assert sorted(in_parse(body)) == [("", "p"), ("p", "b")]


def test_helpers_constants_and_properties():
    assert scopes("""
        PRICE = ".price"
        def text(node, selector=PRICE):
            return node.select_one(selector).text
        class Base:
            ROW = "tr"
            def __init__(self, html):
                self.page = BeautifulSoup(html, "lxml")
            @property
            def rows(self):
                return self.page.select(self.ROW)
        class Shop(Base):
            ROW = "li"
            def read(self):
                for name in ("h1", "h2"):
                    text(self.page, name)
                return [text(row) for row in self.rows]
        """) == [("", "h1"), ("", "h2"), ("li", ".price"), ("", "li")]


def test_an_object_made_for_each_record():
    assert scopes("""
        class Card:
            def __init__(self, root): self.root = root
            def name(self): return self.root.css("b")
            def unused(self): return self.root.css("i")
        def parse(response):
            return [Card(each).name() for each in response.css("p")]
        """) == [("p", "b"), ("p", "i"), ("", "p")]


def test_a_link_extractor():
    assert scopes("class S:\n rules = [Rule(LinkExtractor(restrict_css=('nav', 'main'), restrict_xpaths='//p'))]") == [
        ("", "nav"),
        ("", "main"),
        ("", "//p"),
    ]


def test_views():
    calls = read("""
        import dql
        from dql import one
        class Post(dql.View):
            link = one("> a", "@href")
        class Feed(dql.View):
            posts = dql.many("article", Post)
            more = dql.exists("#more")
        """)
    assert [(each.scope, each.selector, each.engine, each.probe.attribute) for each in calls] == [
        ("article", "> a", "browser", "href"),
        ("", "article", "browser", None),
        ("", "#more", "browser", None),
    ]


@pytest.mark.parametrize(("parser", "engine"), [("html5lib", "browser"), ("html.parser", "lxml"), ("lxml", "lxml")])
def test_the_engine_is_nearest_to_the_parser(parser, engine):
    [call] = read(f"import requests\nBeautifulSoup(requests.get(URL).text, {parser!r}).find('a')['href']")
    assert (call.engine, call.probe.attribute, call.takes_first) == (engine, "href", True)


@pytest.mark.parametrize(
    "markup",
    [
        "Path(sys.argv[1]).read_text(encoding='utf-8')",
        "(Path('pages') / f'{g()}.html').read_text()",
        "(Path(__file__).parent / 'a.html').read_bytes().decode()",
        "Path(sys.argv[1]).open().read()",
        "open(sys.argv[1]).read()",
    ],
)
def test_a_file_is_a_whole_page_whatever_its_path(markup):
    imports = "import json, sys\nfrom pathlib import Path\nfrom parsel import Selector\n"
    assert scopes(f"{imports}Selector({markup}).css('h1')") == [("", "h1")]
    assert scopes(f"{imports}Selector(json.loads({markup})['html']).css('h1')") == [(None, "h1")]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("def f(response, name): response.css(f'.{name}')", "only known at run time"),
        ("def f(response): response.css('a[')", "parsel cannot run"),
        ("def f(response): response.xpath('//a[@id=$x]', x=g())", "$x is only known"),
        ("def f(row): row.css('b')", "row comes from outside"),
        ("def f(item_soup): item_soup.find('b')", "item_soup comes from outside"),
        ("def f(response, i): response.css('p')[i].css('b')", "picked from p"),
        ("def f(response): [r for r in response.css('p') if g(r)][0].css('b')", "picked from a list"),
        ("def f(response): g(response.css('p')).css('b')", "g(), which is not followed"),
        ("def f(response): BeautifulSoup(response.json()['html']).find('b')", "not known to be the whole page"),
        ("def f(data): BeautifulSoup(data.get('body')).find('b')", "not known to be the whole page"),
        ("def f(soup): BeautifulSoup(soup.p.text).find('b')", "not known to be the whole page"),
        ("def f(soup): soup.find(lambda tag: tag.name == 'b')", "is a function"),
        ("def f(soup, **more): soup.find('b', **more)", "only known at run time"),
        ("def f(soup):\n n = soup.p\n while n:\n  n = n.find_next('p')", "changes with each turn"),
        ("def f(response):\n i = 1\n for x in y:\n  i += 1\n  response.xpath(f'//p[{i}]')", "only known at run time"),
        ("def f(response): response.replace(body=g()).css('b')", "replace() comes from outside"),
        ("def f(root): root.css('b')", "root comes from outside"),
        ("def f(loader): loader.add_css('name', 'b')", "made elsewhere"),
    ],
)
def test_what_is_not_followed_is_skipped_with_its_reason(code, reason):
    call = read(code)[-1]
    assert call.probe is None
    assert reason in call.skipped


def test_other_methods_of_the_same_names_are_left_out():
    assert scopes("""
        import random, re
        from bs4 import BeautifulSoup
        def f(html, line, db):
            title = BeautifulSoup(html).h1.text
            title.find("a"), html.find("table"), line.find("b") > -1, line.find(":"), "abc".find("a")
            random.select("a"), re.findall("a", line), re.compile("a").findall("p"), db.find({"a": 1})
        """) == [("", "h1")]


def test_recursion_ends_and_says_so():
    calls = read("""
        def walk(node):
            for child in node.css("li"): walk(child)
        def parse(response): walk(response.css("ul")[0])
        """)
    assert [(each.scope, "calls itself" in each.skipped) for each in calls] == [("ul", False), ("", True), ("", False)]


def test_no_call_is_dropped_when_helpers_multiply():
    code = "".join(f"def f{n}(x):\n" + f"    f{n + 1}(x)\n" * 9 + f"    x.css('.c{n}')\n" for n in range(30))
    found = read(code + "def parse(response): f0(response)")
    assert {each.selector for each in found} == {f".c{n}" for n in range(30)}


def test_constants_cannot_grow_without_end():
    code = "a = 'p'\n" + "a = a + a\n" * 200 + "b = (a,)\n" + "b = (b, b)\n" * 200 + "c = b if x else a\n"
    assert [each.probe for each in read(code + "response.css(a)\nresponse.css('%999999999s' % 'a')")] == [None, None]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_spans_with_a_byte_order_mark_and_any_line_ending(ending):
    calls = read_calls(Source(f"\ufeffresponse.css('a'){ending}'é\f', response.css('b'){ending}", "s.py"))
    assert [each.span.text for each in calls] == ["'a'", "'b'"]


def test_a_syntax_error_names_its_line():
    with pytest.raises(Error, match="not valid Python") as caught:
        read("a = 1\nb = = 2\n")
    assert caught.value.span.line == 2
