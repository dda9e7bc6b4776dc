import runpy
from datetime import date
from functools import cached_property

import pytest

import dql
from tests.support.environment import ROOT


class Item(dql.View):
    name = dql.one("b")
    price = dql.optional("i", "::number")


class Shop(dql.View):
    title = dql.one("h1", convert=str.upper)
    link = dql.optional("a", "::url(href)")
    items = dql.many("li", Item)
    has_table_body = dql.exists("tbody")


def test_the_sample_view():
    page = runpy.run_path(str(ROOT / "corpora/views.py"))["FeedPage"]((ROOT / "corpora/feed/1.html").read_bytes())
    last = page.to_dict()["articles"][-1]
    assert (last["published"], last["author"], last["tags"], last["comments"]) == (date(2025, 10, 29), None, [], 2)
    assert page.has_more


def test_fields_are_lazy_and_cached():
    shop = Shop(dql.parse("<li><b>rope</b><i>£4</i>"))  # It has no title.
    assert shop.items is shop.items
    assert shop.items[0].to_dict() == {"name": "rope", "price": 4}


def test_refresh_keeps_the_address_and_engine():
    class Counted(Shop):
        @cached_property
        def size(self):
            return len(self.items)

    shop = Counted("<h1>a</h1>", url="https://example.com/x/", engine="lxml")
    assert (shop.title, shop.size) == ("A", 0)
    shop.refresh("<h1>b</h1><a href=y></a><li><b></b></li><table><tr><td>")
    assert (shop.title, shop.size, shop.link, shop.has_table_body) == ("B", 1, "https://example.com/x/y", False)


def test_inheritance():
    class Outlet(Shop):
        title = dql.one("h2")
        items = None

    assert Outlet("<h2>a</h2>").to_dict() == {"title": "a", "link": None, "has_table_body": False}


@pytest.mark.parametrize(
    ("field", "message"),
    [
        (dql.one("h1"), "expected exactly one h1 in the page, found 0 matches"),
        (dql.one("p"), "expected exactly one p in the page, found 2 matches (lines 1, 2)"),
        (dql.optional("p"), "expected at most one p in the page, found 2 matches (lines 1, 2)"),
        (dql.many("p", "@id"), "p has no @id in the page (line 2)"),
        (dql.one("#a", convert=int), "cannot convert 'x' in the page (line 1)"),
    ],
)
def test_errors_in_reading(field, message):
    with pytest.raises(dql.DataError) as caught:
        type("Page", (dql.View,), {"it": field})("<p id=a>x\n<p>y").to_dict()
    assert caught.value.message.startswith(f"Page.it: {message}")


@pytest.mark.parametrize(
    "arguments", [["p:frist"], ["p >"], ["p::text"], ["p", "::txet"], ["p", "1 + 1"], ["p", "{b}"], ["p", int], [Item]]
)
def test_mistakes_show_at_the_declaration(arguments):
    with pytest.raises(dql.Error):
        dql.many(*arguments)


def test_a_field_cannot_hide_a_method():
    with pytest.raises(dql.Error, match="another name"):
        type("Page", (dql.View,), {"refresh": dql.exists("a")})


@pytest.mark.parametrize(
    "value",
    [
        "TRY({p}::number)",
        "COALESCE({video}, NULLIF({i}, ''), {b})",
        "NULLIF(ALL {video}, [])",
        "(ALL {b})[2]",
        "(ALL {b})[3]",
        "COALESCE({video}::number, {#zero}::number, {b}::number)",
        "{script}::json.a[-1]::texts[1]",
        "{script}::json->'$.a[0]'::number",
    ],
)
def test_a_value_is_chosen_as_in_a_query(site, value):
    html = '<p>4 to 6</p><i></i><b>1</b><b id=zero>0</b><script>{"a": [7, "x"]}</script>'
    site({"a.html": html})

    class Page(dql.View):
        it = dql.optional(":scope", value)

    assert Page(html).it == dql.query(f"SELECT {value} FROM a.html").rows[0][1]


@pytest.mark.parametrize("value", ["COALESCE({a}, {b}::number)", "::json[1]", "NULLIF({a}, 'x')", "(ALL {a})[0]"])
def test_what_only_sql_can_choose_is_refused(value):
    with pytest.raises(dql.Error, match="needs SQL"):
        dql.optional(":scope", value)
