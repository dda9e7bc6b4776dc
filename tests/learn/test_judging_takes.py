"""The judge behind audit, on what a scraper's code takes from its matches."""

import re

import pytest
from parsel import Selector

import dql
from tests.learn.test_judging import BLOCK, FRAME, detail, listing, name

OLD = [listing(0), listing(20), listing(40), *map(detail, range(8))]
NEW = [listing(60), listing(80), *map(detail, range(10, 16))]
PARSEL = "def parse(response):\n    for card in response.css('.card'):\n        yield {}"
SOUP = "def parse(soup):\n    for card in soup.find_all('article'):\n        yield {}"
LXML = "def parse(tree):\n    for card in tree.xpath('//article'):\n        yield {}"
PAGE = "def parse(response, soup):\n    return {}"
PRICE = PARSEL.format("card.css('.price::text').get()")
BADGE = PARSEL.format("card.css('.badge::text').get()")


def edited(pattern, replacement, pages=NEW):
    changed = [re.sub(pattern, replacement, each) for each in pages]
    assert changed != pages
    return changed


@pytest.fixture
def audited(site):
    def audit(code, new, old=OLD):
        """The verdict, repair and reason of the code's last call."""
        sides = (("new", new), ("old", old))
        site({"code.py": code} | {f"{side}/{n}.html": each for side, some in sides for n, each in enumerate(some)})
        return dql.audit("code.py", "new", against="old", jobs=1).rows[-1][6:9]

    return audit


CELLS = [
    "soup.find('table').find_all('td')[0].text",
    "response.css('td::text').get()",
    "response.css('td::text').getall()[-2]",
    "response.css('tr').css('td::text')[1].get()",
]


@pytest.mark.parametrize("code", CELLS)
def test_a_new_row_shifts_a_position(audited, code):
    row = "<tr><th>Depth</th><td>33</td></tr>"
    new = edited("</table>", row + "</table>") if "-2" in code else edited('"facts">', '"facts">' + row)
    assert audited(PAGE.format(code), NEW)[0] == "ok"
    assert audited(PAGE.format(code), new)[0] == "changed"


def test_a_match_that_is_not_taken_may_be_blank(audited):
    assert audited(PAGE.format(CELLS[1]), edited(r"(Length</th><td>)\d+", r"\1"))[0] == "ok"


def test_another_field_is_no_repair_for_a_removed_row(audited):
    old = edited("</table>", "<tr><th>Colour</th><td>Red</td></tr></table>", OLD)
    new = edited(r"<tr><th>Weight.*?</tr>(.*?</tr>)", r"<tr><th>Colour</th><td>Red</td></tr>\1")
    assert audited(PAGE.format(CELLS[1]), new, old)[:2] == ("changed", None)


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        (LXML.format("card.find('.//p').text"), "emptied"),
        (LXML.format("card.findtext('.//p')"), "emptied"),
        (SOUP.format("card.p.string"), "emptied"),
        (SOUP.format("card.p.get_text()"), "ok"),
    ],
)
def test_a_wrapper_hides_a_part(audited, code, verdict):
    found, repair, _ = audited(code, edited(r"(£[\d.]+)", r' <b class="sum">\1</b>'))
    assert (found, "sum" in (repair or "")) == (verdict, verdict != "ok")


@pytest.mark.parametrize("code", [PRICE, SOUP.format("card.find('p', class_='price').text")])
@pytest.mark.parametrize(
    ("markup", "verdict"),
    [
        (r'<p class="price was">£1\2</p>\1', "changed"),
        (r'<p class="price">£1\2</p>\1', "changed"),
        (r'\1<p class="price was">£1\2</p>', "ok"),
    ],
)
def test_a_second_match(audited, code, markup, verdict):
    assert audited(code, edited(r'(<p class="price">£(.*?)</p>)', markup))[0] == verdict


LAZY = edited("<img src=", '<img src="/blank.gif" data-src=')


@pytest.mark.parametrize(
    ("code", "repair"),
    [
        (PARSEL.format("card.css('img::attr(src)').get()"), "img::attr(data-src)"),
        (PARSEL.format("card.xpath('.//img/@src').getall()"), ".//img/@data-src"),
        (SOUP.format("card.img['src']"), None),
    ],
)
def test_pictures_that_load_late(audited, code, repair):
    found = audited(code, LAZY)
    assert (*found[:2], "data-src" in found[2]) == ("changed", repair, True)


def test_an_attribute_that_some_pages_lack_is_no_repair(audited):
    assert audited(PARSEL.format("card.css('img::attr(src)').get()"), [LAZY[0], NEW[1]])[:2] == ("changed", None)


@pytest.mark.parametrize("code", [PRICE, PAGE.format("response.css('.cost::text').get()")])
def test_every_price_is_zero(audited, code):
    verdict, repair, reason = audited(code, edited(r"£[\d.]+", "£0.00"))
    assert (verdict, repair, "'£0.00'" in reason) == ("changed", None, True)


def test_one_page_of_several_may_have_one_price(audited):
    assert audited(PRICE, [*edited(r"£[\d.]+", "£9.99", NEW[:1]), NEW[1], listing(100)])[0] == "ok"


def test_a_crawl_may_keep_to_one_category(audited):
    def wares(kinds):
        return [detail(n).replace("</h1>", f"</h1><a class=kind>{kind}</a>") for n, kind in enumerate(kinds)]

    code = PAGE.format("response.css('.kind::text').get()")
    assert audited(code, wares(["Sails"] * 8), wares(["Ropes", "Oars", "Paint"] * 3))[0] == "ok"


@pytest.mark.parametrize("code", [PRICE, PARSEL.format("card.css('.price::text').getall()")])
def test_a_repair_gives_no_label_or_fragment(audited, code):
    labelled = edited(r"(£[\d.]+)", r'<span class="hint">Price</span><span class="sum">\1</span>')
    assert Selector(labelled[0]).css(".card").css(audited(code, labelled)[1]).get() == "£60.50"
    assert audited(code, edited(r"£(\d+)\.(\d+)", r"<i>£</i><b>\1</b><sup>\2</sup>"))[:2] == ("emptied", None)


@pytest.mark.parametrize("page", [listing(61, 1), *edited("<i class=badge>Offer</i>", "", NEW[:1])])
def test_one_listing_may_lack_an_optional_field(audited, page):
    assert audited(BADGE, [page, *NEW[1:]])[0] == "ok"
    assert not dql.drift("old", "new", ".badge").is_broken


def test_an_optional_field_cannot_leave_every_record(audited):
    plain = edited("<i class=badge>Offer</i>", "", [listing(n) for n in (60, 80, 100, 120)])
    assert audited(BADGE, plain) == ("lost", None, "15 old records had it, but none of 80 new ones")


def test_a_renamed_optional_field_has_moved(audited):
    assert audited(BADGE, edited("class=badge", "class=flag"))[:2] == ("moved", ".flag::text")


def test_a_match_that_holds_others_is_no_record(audited):
    old = edited(r"(£[\d.]+)", r"<span>Now <span>\1</span></span>", OLD)
    new = edited(r"(£[\d.]+)", r"<span>Now <span><span>\1</span></span></span>")
    assert audited(PAGE.format("response.css('.cost span::text').getall()"), new, old)[0] == "ok"


FACTS = "".join(f"<dt>Fact {n}</dt><dd>{n} feet</dd>" for n in range(5))


@pytest.mark.parametrize(
    ("title", "body", "verdict"),
    [
        ("An oar", f"<div class=ware><h1>An oar</h1><b>£4</b><dl>{FACTS}</dl></div>", "ok"),
        ("Not found", f"<div class=oops><h1>Not found</h1><b>Try these</b><dl>{FACTS}</dl></div>", "lost"),
        ("Welcome", f"<form class=door><b>Hello</b><input type=password><dl>{FACTS}</dl></form>", "lost"),
        ("All wares", "<div id=app><div class=spinner></div></div>", "lost"),
    ],
)
def test_a_small_page_of_another_kind_is_no_error_page(audited, title, body, verdict):
    old = [listing(n, 60) for n in (0, 60, 120)]
    assert audited(PRICE, [listing(200), FRAME.format(title, body)], old)[0] == verdict


@pytest.mark.parametrize(
    ("odd", "copies", "verdict"),
    [("<p>Open on Mondays", 1, "ok"), ("<p>Open on Mondays", 2, "lost"), (BLOCK, 1, "lost")],
)
def test_an_old_page_vouches_for_one_near_copy(audited, odd, copies, verdict):
    assert audited(PRICE, [*NEW, *[odd + "<!-- again -->"] * copies], [*OLD, odd])[0] == verdict


def test_a_near_copy_is_not_excused_a_new_fault(audited):
    assert audited(PRICE, edited('"price"', '"amount"', OLD))[:2] == ("moved", ".amount::text")


def test_old_pages_with_no_design_in_common(site):
    def page(n, tag="h1"):
        return f"<div class={'abcdefg'[n]}><div class=in{'abcdefg'[n]}><{tag}>{name(n)}</{tag}></div></div>"

    site({f"old/{n}.html": page(n) for n in range(6)} | {"new.html": page(0, "h2")})
    found = dql.drift("old", "new.html", "h1")
    assert (found.errors, found.is_broken) == ([], True)


def test_fields_are_judged_in_a_repaired_scope(audited):
    code = PARSEL.format("card.css('.name::text').get(), card.css('.price::text').get()")
    assert audited(code, edited('"price"', '"amount"', edited('"card"', '"tile"')))[:2] == ("moved", ".amount::text")
    found = dql.audit("code.py", "new", against="old", jobs=1)
    assert found.rows[1][8] == "its scope .card has moved; with that repaired, it is filled in 40 of 40"
    assert re.findall(r"write: (.*)|stops (\d)", found.report.text()) == [
        (".tile", ""),
        ("", "1"),
        (".amount::text", ""),
    ]


def test_a_reason_names_no_class_that_is_on_no_page(audited):
    code = PAGE.format("response.css('.till2 p::text').get()")
    verdict, _, reason = audited(code, edited('"till"', '"desk"'), edited('"till"', '"till2"', OLD))
    assert (verdict, "till0" in reason, "div.till*" in reason) == ("moved", False, True)


def test_swapped_classes_are_repaired(audited):
    assert audited(PRICE, edited('"(price|name)"', lambda m: '"name"' if m[1] == "price" else '"price"'))[:2] == (
        "changed",
        ".name::text",
    )
