"""The workbench in Chromium, on the sample corpus."""

import json
import re

import pytest
from playwright.sync_api import expect

import dql
from tests.support.commands import eventually
from tests.support.workbench import saved, workbench

STUCK = """import dql, time

@dql.pseudo_class("stuck")
def stuck(node):
    open("began", "w").close()
    time.sleep(600)
"""


@pytest.fixture
def bench(tab, corpora):
    return corpora.open_in(tab)


def open_page(tab, name, heading):
    tab.fill("#filter", name)
    tab.locator("#documents [role=option]").first.click()
    expect(saved(tab).locator("h1")).to_have_text(heading)


def test_counts_chart_and_odd_documents(bench):
    bench.fill("#query", "#load-more-btn")
    expect(bench.locator("#status")).to_contain_text("6 matches in 5 of 23 documents")
    expect(bench.locator("#documents [role=option]").first).to_contain_text("feed/3.html")
    bench.get_by_label("1 in 4").click()
    expect(bench.locator("#documents [role=option]")).to_have_count(4)
    expect(saved(bench).locator("[data-dql-match]")).to_have_text("Load more")
    bench.keyboard.press("ArrowRight")
    expect(bench.locator("#page-name")).to_have_text("corpora/feed/2.html")


def test_a_row_leads_to_its_node_and_the_condition_limits_the_outlines(bench):
    bench.fill("#query", "SELECT {h2} AS title WHERE article.post AND title LIKE '%ferry%'")
    bench.locator("#rows tr", has_text="corpora/feed/1.html").click()
    expect(saved(bench).locator("[data-dql-chosen]")).to_have_attribute("data-id", "113")
    expect(saved(bench).locator("[data-dql-match]")).to_have_count(1)
    expect(saved(bench).locator("[data-dql-value]")).to_have_text("Winter ferry times")


def test_an_error_shows_in_place_and_goes(bench):
    bench.fill("#query", "h1:frist")
    expect(bench.locator("#problem mark")).to_contain_text("frist")
    expect(bench.locator("#problem pre")).to_have_text("h1:frist")
    bench.fill("#query", "ASSERT COUNT(*) <= 1 WHERE #load-more-btn")
    expect(bench.locator("#status")).to_contain_text("FAIL: holds on 22 of 23")
    expect(bench.locator("#problem")).to_be_hidden()


def test_a_newer_query_cancels_a_scan_that_is_stuck(tab, site):
    folder = site({"a.html": "<h1>", "b.html": "<p>", "stuck.py": STUCK})
    with workbench(folder, "*.html", "--jobs", "2", "--plugin", "stuck.py") as running:
        tab.goto(running.address)
        tab.fill("#query", "p:stuck")
        eventually((folder / "began").exists, 60)
        tab.fill("#query", "p")
        expect(tab.locator("#status")).to_contain_text("1 match in 1 of 2 documents")


def test_the_newest_query_runs_even_if_an_older_one_overtakes_it(bench):
    bench.route("**/api/rows", lambda route: route.fulfill(status=409, json={"message": "cancelled"}), times=1)
    bench.fill("#query", "#load-more-btn")
    expect(bench.locator("#status")).to_contain_text("6 matches")


def test_picking_by_keyboard_gives_selectors(bench):
    open_page(bench, "feed/1", "News, page 1")
    bench.focus("#styles")
    for key in ["Tab", *["ArrowDown"] * 5, "Enter"]:
        bench.keyboard.press(key)
    expect(saved(bench).locator("[data-dql-chosen]")).to_have_text("News, page 1")
    bench.locator("#ranking button").first.press("Enter")
    expect(saved(bench).locator("[data-dql-match]")).to_have_text("News, page 1")


def test_essence_from_the_list_and_the_page(bench):
    open_page(bench, "feed/1", "News, page 1")
    bench.get_by_text("Essence").click()
    bench.locator("#strings").get_by_text("News, page 1").click()
    saved(bench).get_by_text("Load more").click()
    expect(saved(bench).locator("main[data-dql-subtree]")).to_be_visible()
    expect(bench.locator("#rows tr", has_text="feed/2.html")).to_contain_text("News, page 2")


def test_records_are_named_copied_and_downloaded(bench, monkeypatch, folder):
    open_page(bench, "feed/1", "News, page 1")
    bench.get_by_text("Record", exact=True).click()
    bench.check("#repeats")
    for count, (name, text) in enumerate([("title", "North pier reopens"), ("day", "20 November 2025")], 1):
        saved(bench).get_by_text(text).click()
        expect(bench.locator(".field-name").nth(count - 1)).to_be_focused()
        bench.keyboard.type(name + "\n")
    expect(bench.locator("#rows th")).to_have_text(["doc", "title", "day"])
    bench.click("[data-copy=query]")
    expect(bench.locator("[data-copy=query]")).to_have_text("✓")
    monkeypatch.chdir(folder)
    rows = dql.query(bench.evaluate("navigator.clipboard.readText()")).rows
    assert ("corpora/feed/1.html", "Winter ferry times", "9 November 2025") in rows
    with bench.expect_download() as download:
        bench.click("[data-download=json]")
    assert [tuple(row.values()) for row in json.loads(download.value.path().read_text())] == rows


def test_a_correction_refines_the_query(tab, site):
    pages = {f"{n}.html": f"<h1>Item {n}</h1><p class=list>${n}9</p><p class=now>${n}5</p>" for n in (2, 3)}
    folder = site(pages | {"1.html": "<h1>Item 1</h1><p class=list>$19</p><p class=now>$19</p>"})
    with workbench(folder, ".") as running:
        tab.goto(running.address)
        tab.get_by_text("Record", exact=True).click()
        saved(tab).locator(".now").click()
        expect(tab.locator("#rows tbody tr")).to_have_count(3)
        wanted = "5" if "$39" in tab.inner_text("#rows") else "9"
        tab.click("#next-page")
        expect(saved(tab).locator("h1")).to_have_text("Item 2")
        tab.get_by_role("button", name="Correct").click()
        saved(tab).get_by_text(f"$2{wanted}").click()
        expect(tab.locator("#rows tbody tr").last).to_contain_text(f"$3{wanted}")


def test_the_tree_is_dqls_own_and_long_lists_are_windowed(tab, site):
    # lxml keeps this <b> in the table, where a browser's parser would move it out.
    first = "<table><b>loose</b><tr><td>cell</table>" + "<p>filler" * 150 + "<p id=last>end"
    folder = site({f"{n:03}.html": "<i>" for n in range(1, 300)} | {"000.html": first})
    with workbench(folder, ".", "--engine", "lxml") as running:
        tab.goto(running.address)
        tab.fill("#query", "table > b, p")
        expect(saved(tab).locator("table > b[data-dql-match]")).to_have_text("loose")
        tab.click("#next-rows")
        tab.locator("#rows tr", has_text="end").click()
        expect(saved(tab).locator("#last")).to_be_in_viewport()
        assert tab.locator("#documents [role=option]").count() < 50
        tab.press("#documents", "End")
        expect(tab.locator("#page-name")).to_have_text(re.compile("299.html"))
