"""Imports among the files of a scraper."""

import pytest

from dql.language.errors import Source
from dql.learn.audit.reading import read_calls

PARSE = "\ndef parse(response):\n    return response.css({})"


def read(files):
    return read_calls(*(Source(text, name) for name, text in files.items()))


def found(files):
    return sorted((call.span.source.name, call.scope, call.skipped or call.selector) for call in read(files))


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize("root", ["", "src/"])
@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("import shop.selectors", "shop.selectors.CARD"),
        ("import shop.selectors, shop.absent", "shop.selectors.CARD"),
        ("import shop.selectors as s", "s.CARD"),
        ("from shop import selectors", "selectors.CARD"),
        ("from shop import CARD", "CARD"),
        ("from shop.selectors import CARD as C", "C"),
        ("from shop.selectors import *", "CARD"),
        ("from .. import selectors as s", "s.CARD"),
        ("from ..selectors import CARD", "f'{CARD}'"),
    ],
)
def test_a_constant(statement, name, root, order):
    files = {
        "shop/spiders/books.py": statement + PARSE.format(name),
        root + "shop/__init__.py": "from .selectors import CARD",
        root + "shop/selectors.py": "CARD = '.card'",
        "other/selectors.py": "CARD = '.wrong'",
    }
    if "from .." in statement:
        files[root + "shop/spiders/books.py"] = files.pop("shop/spiders/books.py")
    assert [call.selector for call in read(dict(order(files.items())))] == [".card"]


def test_each_scraper_gets_the_module_beside_it():
    files = {f"{site}/sel.py": f"CARD = '.{site}'" for site in "ab"}
    files |= {f"{site}/main.py": "import sel" + PARSE.format("sel.CARD") for site in "abc"}
    assert found(files) == [
        ("a/main.py", "", ".a"),
        ("b/main.py", "", ".b"),
        ("c/main.py", "", "sel.CARD comes from a module that is not among the files given"),
    ]


def test_a_file_named_as_a_library_does_not_hide_it():
    code = "import re\nfrom lxml import html\nsoup.find(re.compile('h1'))\nhtml.parse(open(name)).xpath('p')"
    calls = read({"shop/__init__.py": "", "shop/re.py": "", "shop/lxml.py": "", "shop/main.py": code})
    assert [call.skipped for call in calls] == ["", ""]


def test_a_helper_is_judged_in_its_callers_scope_and_callback():
    price, cards = read(
        {
            "helpers.py": "PRICE = '.price'\ndef price(card):\n    return card.css(PRICE).get()",
            "main.py": "from helpers import price\ndef parse(response): [price(c) for c in response.css('li')]",
        }
    )
    assert (price.span.source.name, price.span.line, price.span.text, price.scope) == ("helpers.py", 3, "PRICE", "li")
    assert price.callback == cards.callback == ("main.py", "parse")


def test_a_page_that_a_helper_fetches_is_its_callers():
    calls = read(
        {
            "net.py": "def load(url):\n    return BeautifulSoup(requests.get(url).text, 'html5lib')",
            "main.py": "import net\ndef listing(url): net.load(url).select('li')\ndef item(url): net.load(url).h1",
        }
    )
    assert [(call.callback.name, call.engine) for call in calls] == [("listing", "browser"), ("item", "browser")]


BASE = """
class Base:
    ROW = {}
    def parse(self, response):
        for row in response.css(self.ROW):
            self.item(row)
    def item(self, row): pass
"""
SHOP = "from base import Base\nclass Shop(Base):\n    ROW = 'li'\n    def item(self, row): row.css('b')"


def test_a_base_class_that_leaves_its_selector_to_subclasses():
    assert found({"base.py": BASE.format(None), "shop.py": SHOP}) == [("base.py", "", "li"), ("shop.py", "li", "b")]


def test_a_base_class_that_is_a_scraper_too():
    assert ("base.py", "", "tr") in found({"base.py": BASE.format("'tr'"), "shop.py": SHOP})


def test_a_view_that_another_file_nests():
    assert found(
        {
            "post.py": "import dql\nclass Post(dql.View):\n    title = dql.one('h2')",
            "feed.py": "import dql, post\nclass Feed(dql.View):\n    posts = dql.many('article', post.Post)",
        }
    ) == [("feed.py", "", "article"), ("post.py", "article", "h2")]


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(
    "back", ["import main", "if TYPE_CHECKING:\n    from main import parse", "def f(): import main"]
)
def test_a_cycle(back, order):
    files = {"sel.py": f"{back}\nCARD = '.card'", "main.py": "import sel" + PARSE.format("sel.CARD")}
    assert found(dict(order(files.items()))) == [("main.py", "", ".card")]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("import sel" + PARSE.format("sel.CARD"), "sel.CARD"),
        ("from . import sel" + PARSE.format("sel.CARD + ' a'"), ".sel.CARD"),
        ("from sel import CARD" + PARSE.format("f'{CARD} a'"), "sel.CARD"),
        ("from sel import FIELDS" + PARSE.format("FIELDS['a']"), "sel.FIELDS"),
        ("from sel import CARD\nsoup.find('a', class_=CARD)", "sel.CARD"),
        ("from util import cards\nfor card in cards(soup.body): card.select_one('a')", "util.cards"),
        ("from base import B\nclass S(B):\n    def parse(self, response): response.css(self.ROW)", "base.B"),
    ],
)
def test_the_reason_names_what_was_not_given(code, name):
    assert f"{name} comes from a module that is not among the files given" in read({"main.py": code})[-1].skipped
