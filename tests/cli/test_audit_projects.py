"""`dql audit` on a shop with two kinds of page: its text report, what it writes, and slips in its arguments."""

import gzip
import json
from pathlib import Path

import pytest

import dql as api
from dql.learn.audit.writing import lower_bound
from tests.support.commands import dql

BLOCK = "<title>Just a moment</title><h1>Checking your browser</h1>"
CODE = {
    "code/sel.py": "CARD = 'article.card'",
    "code/fields.py": "def price(card):\n    return card.css('.price::text').get()",
    "code/listing.py": """import sel
from fields import price
def parse(response):
    for card in response.css(sel.CARD):
        yield price(card), card.css('h3::text').get(), card.css('.sale::text').get()
""",
    "code/product.py": """def parse(response):
    yield response.css('.product h1::text').get(), response.css('.about::text').get()
""",
}


def shop(folder, listings=5, products=12, described=10, on_sale=range(5)):
    pages = {}
    for n in range(listings):
        cards = (
            f"<article class=card><h3>Oar {n} {k}</h3><p class=price>£{n + 1}{k}.50</p>"
            + "<b class=sale>Sale</b>" * (k < 2 and n in on_sale)
            + "</article>"
            for k in range(8)
        )
        pages[f"{folder}/list{n}.html"] = f"<title>Oars</title><main class=grid>{''.join(cards)}</main>"
    for n in range(products):
        about = f"<p class=about>Made of ash, {n} feet.</p>" * (n < described)
        table = f"<table><tr><th>Code<td>A{n}<tr><th>Tax<td>{n}%</table>"
        pages[f"{folder}/item{n}.html"] = (
            f"<title>Oar {n}</title><div class=product><h1>Oar {n}</h1>{about}{table}</div>"
        )
    return pages


def changed(pages, old, new):
    assert any(old in text for text in pages.values())
    return {name: text.replace(old, new) for name, text in pages.items()}


@pytest.fixture(autouse=True)
def project(site):
    site(CODE | shop("old"))


def report(code="code"):
    return api.audit(code, "new", against="old").report


def failing(code="code"):
    with api.connect() as session:
        script = api.audit(code, "old", script_folder=".").script.replace("USE old", "USE new")
        return [each.name.partition(" ")[2] for each in session.check(script) if each.status in ("fail", "error")]


def test_a_selector_in_a_helpers_file_breaks(site):
    site(changed(shop("new"), "class=price", "class=cost"))
    assert [(each.place, each.repair) for each in report() if each.status != "pass"] == [
        ("code/fields.py:2", ".cost::text")
    ]


def test_a_block_page_is_said_once(site):
    site(shop("new") | {"new/list2.html": BLOCK})
    found = report()
    assert (found.text().count("new/list2.html"), found.exit_status) == (1, 1)
    assert found.text().endswith("6 selectors: 6 lost\n")


def test_a_block_page_hides_no_other_fault(site):
    site(changed(shop("new"), "class=price", "class=cost") | {"new/list2.html": BLOCK})
    text = report().text()
    assert (text.count("new/list2.html"), "write: .cost::text" in text) == (1, True)


def test_a_lost_scope_is_said_once_in_short_lines(site):
    site(changed(shop("new"), "class=card", "class=tile"))
    text = report().text()
    assert text.count("MOVED") == 1
    assert "it also stops 3 selectors inside it: code/fields.py, line 2; line 5" in text
    assert "1 page  new/list0.html" in text
    assert max(map(len, text.splitlines())) <= 110


def test_a_scope_is_named_as_the_code_has_it(site):
    code = "def item(soup):\n    return soup.find('th', string='Tax').find_next_sibling('td').text"
    site(changed(shop("new"), "<th>Tax", "<th>") | {"soup.py": code})
    reason = list(api.audit("soup.py", "new", against="old"))[1][8]
    assert "its scope find('th', string='Tax') " in reason.replace('"', "'")


def test_a_selector_that_ran_on_nothing_is_not_counted_as_ok(site):
    site(shop("new", listings=0))
    found = report()
    assert ({each.verdict for each in found}, found.exit_status) == ({"ok"}, 0)
    for text in (found.text(), found.github()):
        assert text.endswith("6 selectors: 4 not tested, 2 ok\n")


@pytest.mark.parametrize(
    "crawl", [{"described": 7}, {"on_sale": [0, 3]}, {"listings": 1, "products": 30, "described": 22}]
)
def test_written_assertions_hold_on_another_crawl(site, crawl):
    site(shop("new", **crawl))
    assert failing() == []


@pytest.mark.parametrize(("name", "selector"), [("sale", ".sale::text"), ("about", ".about::text")])
def test_written_assertions_catch_the_loss_of_an_optional_field(site, name, selector):
    site(changed(shop("new"), f"class={name}", "class=other"))
    assert failing() == [selector]


def test_written_assertions_catch_one_block_page(site):
    site(shop("new") | {"new/item2.html": BLOCK})
    assert "article.card" in failing()


def test_the_share_of_one_kind_of_page_has_room_and_can_fail(site):
    site(shop("new", listings=3))
    assert failing("code/product.py") == []
    site(dict.fromkeys(list(shop("new"))[6:], BLOCK))
    assert ".product h1::text" in failing("code/product.py")


def test_callbacks_of_one_name_in_two_files_have_their_own_leaders():
    script = api.audit("code", "old", script_folder=".").script
    [about] = [each for each in script.split(";") if ".about::text" in each]
    assert "AND EXISTS CSS('.product h1::text')" in about
    assert "AT LEAST 37.2%" in about


@pytest.mark.parametrize(
    ("read", "old", "new"),
    [
        ("tree.findtext('.//h1')", "<h1>", "<h1><b>"),
        ("soup.h1.string", "<h1>", "<h1><i></i>"),
        ("soup.select('td')[1].text", "<tr><th>Code<td>", "<tr><th>Code<th>"),
        ("response.css('td::text').getall()[-2]", "<tr><th>Code<td>", "<tr><th>Code<th>"),
    ],
)
def test_written_assertions_test_what_the_code_takes(site, read, old, new):
    site(shop("new") | {"one.py": f"def item(response, soup, tree):\n    return {read}"})
    assert failing("one.py") == []
    site(changed(shop("new"), old, new))
    assert len(failing("one.py")) == 1


def test_the_margin_shrinks_as_the_sample_grows():
    assert [int(1000 * lower_bound(10 * n, 12 * n)) for n in (1, 100)] == [372, 794]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("audit code --from old/list0.html old/list1.html", "quote the glob"),
        ("audit code --from absent --against old", "--from: no documents in absent"),
        ("audit code --from old --against absent", "--against: no documents in absent"),
        ("diff q.dql old absent", "NEW: no documents in absent"),
        ("diff q.dql saved.jsonl saved.jsonl", "only OLD may be a saved result"),
        ("diff q.dql saved.jsonl.gz old", "cannot be compressed"),
    ],
)
def test_a_slip_in_the_arguments(site, arguments, message):
    row = json.dumps({"title": "Oars"}) + "\n"
    site({"q.dql": "SELECT {title} AS title", "saved.jsonl": row, "saved.jsonl.gz": gzip.compress(row.encode())})
    done = dql(*arguments.split())
    assert (done.returncode, message in done.stderr, "documents:1:1" in done.stderr) == (2, True, False)


def test_a_txt_file_gets_the_text_report():
    assert dql("audit", "code", "--from", "old", "-o", "report.txt").returncode == 0
    assert Path("report.txt").read_text().endswith("6 selectors: 6 ok\n")
