"""XPath on turbohtml's own tree, and results shared between rows, against parsel on a copy of the whole page."""

import gzip
from random import Random

import pytest
from parsel import Selector, css2xpath

from dql.dom.browser import BrowserTree
from dql.dom.mirror import mirror_of
from dql.dom.page import Page
from dql.dom.strings import StringNode
from dql.selectors import spider, spider_rows
from dql.selectors.xpath_native import native
from dql.sources.document import Document
from tests.support.generated import SCALE, SEED, random_page
from tests.support.soup import WIDTHS, random_soup

TAGS = "* * * * div div p a a b li span td tr table body html input svg title option template x-y".split()
ATTRIBUTES = "* class class id href title type xmlns lang hidden".split()
ODD_NAMES = "clippath clipPath viewbox viewBox DIV foreignobject definitionurl image".split()
AXES = """descendant descendant-or-self self parent ancestor ancestor ancestor-or-self following-sibling
preceding-sibling following preceding""".split()
STRINGS = ["''", "'a'", "'x'", "' '", "'b'", '"a b"', "'é'", "'1'", "'😀'", "'xa'", "'\xa0'", "'\n'", "'[ / ]'"]
ODD_MARKUP = [
    "\f",
    "\x01",
    "<p class='a\fb'>",
    "<b class=' a\tb '>",
    "\xa0",
    "<?x y?>",
    "<math definitionurl=x>",
    "😀x",
]
SPIDERS = [
    *map(
        css2xpath, ["h1::text", "h1 ::text", "a::attr(href)", ".content p > a", "meta[property^='og:']::attr(content)"]
    ),
    *map(css2xpath, ["li:nth-child(2n+1) > a:not(.active)::text", "h2 + p, h2 ~ ul", "div#main *::attr(class)"]),
    "//title/text()",
    "normalize-space(//h1)",
    r"//a[re:test(@href, '\d{4}/\d\d')]/@href",
    "(//p)[last()]//text()",
    "count(//a[starts-with(@href, 'http')])",
    "//div[has-class('content')]//h2",
    "//img/@src | //a/@href",
    "//*[contains(text(), 'the')]/following-sibling::*[1]/@*",
]


def step(random, depth):
    if random.random() < 0.12:
        return random.choice([".", "..", ".."])
    names = ODD_NAMES if random.random() < 0.03 else None
    if random.random() < 0.15:
        text = "@" + random.choice(names or ATTRIBUTES)
    else:
        axis = random.choice(AXES) + "::" if random.random() < 0.4 else ""
        text = axis + random.choice(names or [*TAGS, *["text()"] * 5, "node()"])
    return text + "".join(
        f"[{condition(random, depth - 1)}]" for _ in range(depth and random.choice([0, 0, 0, 1, 1, 2]))
    )


def nodes(random, depth):
    start = random.choice(["", "", "//", "//", ".//", "/", "../", "descendant-or-self::*/", "ancestor::*[1]/"])
    text = start + step(random, depth)
    for _ in range(random.choice([0, 0, 1, 1, 2])):
        text += random.choice(["/", "/", "//", "/descendant-or-self::*/"]) + step(random, depth)
    if depth and random.random() < 0.15:
        text += " | " + nodes(random, depth - 1)
    if depth and random.random() < 0.15:
        text = f"({text})[{condition(random, depth - 1)}]" + random.choice(["", "/" + step(random, 0)])
    return text


def string(random, depth):
    if not depth or random.random() < 0.4:
        return random.choice([*STRINGS, ".", ".", "text()", "@class", "@*", "string()", "normalize-space()"])
    arities = {"string": 1, "normalize-space": 1, "concat": 2, "substring-before": 2, "substring-after": 2}
    name, arity = random.choice([*arities.items(), ("translate", 3)])
    return f"{name}({', '.join(random.choice([string, nodes])(random, depth - 1) for _ in range(arity))})"


def number(random, depth):
    first = random.choice([f"count({nodes(random, 0)})", f"string-length({string(random, depth)})", "0", "1", "2"])
    return first + random.choice(["", "", " - 3", " + 1", " mod 2", " div 3"])


def boolean(random, depth):
    left, right = (random.choice([string, string, nodes])(random, depth) for _ in range(2))
    return random.choice(
        [
            f"{left} {random.choice(['=', '=', '!='])} {right}",
            f"{random.choice(['contains', 'starts-with'])}({left}, {right})",
            f"re:test({left}, '^[a-z]$|x.')",
            f"not({left}) {random.choice(['and', 'or'])} {right}",
            f"{number(random, depth)} {random.choice(['=', '!=', '<', '>='])} {number(random, 0)}",
        ]
    )


def condition(random, depth):
    if random.random() < 0.4:
        return random.choice(
            ["1", "1", "2", "last()", "last() - 1", "position() > 1", "self::*[has-class('a')]", "@class"]
        )
    return random.choice([boolean, boolean, nodes, number])(random, depth)


def page_of(markup):
    return Page(BrowserTree(markup), Document("page"))


def by_parsel(page, element, expression):
    mirror = mirror_of(page)
    found = Selector(root=mirror.twin(element), type="html").xpath(expression)
    return list(map(mirror.restore, found.getall()))


def by_dql(page, element, expression):
    return [spider.as_text(page, each) for each in spider.results(page, element, "XPATH", expression)]


def described(nodes):
    return [
        (each.text, each.holder, each.place, each.attribute) if type(each) is StringNode else each for each in nodes
    ]


def rows(page, element, expression):
    return described(spider_rows.results(page, element, "XPATH", expression))


def rows_by_lxml(page, element, expression):
    return described(spider_rows._as_node(page, each) for each in spider.evaluated(page, element, "XPATH", expression))


def generated(random):
    for _ in range(40 * SCALE):
        soup = random_soup(random, random.choice(list(WIDTHS.values())))
        for piece in random.choices(ODD_MARKUP, k=3):
            soup.insert(random.randint(1, len(soup)), piece)
        markup = random_page(random)[:1500] if random.random() < 0.3 else "".join(soup)
        for _ in range(40):
            yield markup, random.choice([nodes, nodes, nodes, string, number, boolean])(random, 2)


def test_generated_expressions():
    random, with_results = Random(SEED), 0
    for markup, expression in generated(random):
        page = page_of(markup)
        if native(page, expression):
            for element in page.tree.root, random.choice(page.tree.elements()):
                expected = by_parsel(page, element, expression)
                assert by_dql(page, element, expression) == expected, (expression, markup, element)
                assert rows(page, element, expression) == rows_by_lxml(page, element, expression), (expression, markup)
                with_results += bool(expected)
    assert with_results > 500


def test_nodes_with_one_key_have_the_same_results():
    shared = 0
    for markup, expression in generated(Random(SEED)):
        if key := spider.shared_start(expression):
            page, seen = page_of(markup), {}
            for element in page.tree.elements()[:8]:
                found = by_parsel(page, element, expression)
                shared += key(page, element) in seen
                assert seen.setdefault(key(page, element), found) == found, (expression, markup)
    assert shared > 500


@pytest.mark.parametrize("expression", ["//h2/text()", "count(../tr) > 1", "concat('a', ancestor::table[@id]//th)"])
def test_what_leaves_the_row_is_shared(expression):
    assert spider.shared_start(expression)


@pytest.mark.parametrize(
    "expression", ["//a | b", "name()", "//a = .", "2 * a", "//div div div", "lang('en')", "text()"]
)
def test_what_reads_the_row_is_not(expression):
    assert not spider.shared_start(expression)


def test_real_pages(data):
    for packed in sorted(data.glob("news/pages/*.gz"))[:: max(1, 6 // SCALE)]:
        page = page_of(gzip.decompress(packed.read_bytes()))
        for expression in SPIDERS:
            assert by_dql(page, page.tree.root, expression) == by_parsel(page, page.tree.root, expression), expression


def test_usual_selectors_need_no_copy():
    page = page_of("<p>")
    assert [each for each in SPIDERS if not native(page, each)] == []


def test_siblings_in_a_long_list_are_left_to_lxml():
    assert not native(page_of("<br>" * 3000), "//br/following-sibling::br[1]")
