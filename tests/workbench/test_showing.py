"""That what is shown is true, and can be seen, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.workbench import column, saved, workbench

HIDING = """<!doctype html><style>body { overflow: hidden } .tab { display: none }</style>
<div id=banner style="position: fixed; inset: 0; background: #fff">Cookies?</div>
<p>This page has rather more to say than its banner does.
<div style="overflow: auto"><p style="margin-left: 4000px; width: 50px" id=aside>aside</div>
<details><summary>More</summary><details><summary>Yet more</summary><p id=folded>folded</details></details>
<div class=tab><p id=tabbed>tabbed</div><p style="margin-top: 3000px" id=low>low"""


def held(tab, request):
    """Gives the list of such requests, which wait until they are let through."""
    routes = []
    tab.route(f"**/api/{request}", lambda route: routes.append(route))
    return routes


def let_through(tab, routes):
    while not routes:
        tab.wait_for_timeout(20)
    routes.pop().continue_()


def test_the_last_answers_are_stale_while_a_query_runs(film):
    film.fill("#query", "h1")
    expect(film.locator("#chart-headings span")).to_have_text(["Matches", "Documents"])
    expect(film.locator("#status")).to_contain_text("4 matches")
    rows, spreads = held(film, "rows"), held(film, "spread")
    film.fill("#query", ".phone")
    for part in ("#rows", "#spread"):
        expect(film.locator(part)).to_have_attribute("inert", "")
    expect(film.locator("#progress")).to_be_visible()
    expect(saved(film).locator("h1[data-dql-match]")).to_have_count(0)
    let_through(film, rows)
    expect(film.locator("#rows:not([inert])")).to_contain_text("555-0103")
    expect(film.locator("#spread")).to_have_attribute("inert", "")
    let_through(film, spreads)
    expect(film.locator("#progress")).to_be_hidden()
    expect(film.locator(".stale")).to_have_count(0)


def test_a_page_and_its_name_change_together(film):
    pages = held(film, "page")
    film.click("#next-page")
    expect(film.locator("#stage")).to_have_attribute("aria-busy", "true")
    expect(film.locator("#page-name")).to_have_text("0.html")
    let_through(film, pages)
    expect(film.locator("#page-name")).to_have_text("1.html")
    assert saved(film).locator(".phone").inner_text() == "Phone: 555-0101"


def test_this_page_only_filters_the_rows(film):
    film.fill("#query", "SELECT text WHERE .cast a LIMIT 4")
    film.locator("#rows tr", has_text="1.html").click()
    film.check("#this-page")
    expect(column(film)).to_have_text(["Una Cove"])


def test_an_assertion_shows_where_it_fails_and_a_row_leads_to_its_item(film):
    film.fill("#query", "ASSERT text <> 'Una Cove' WHERE .cast a")
    expect(film.locator("#chart-headings span").first).to_have_text("Failures")
    expect(saved(film).locator("[data-dql-failing]")).to_have_text(["Una Cove"])
    film.fill("#query", "SELECT UNNEST(ALL {.cast a})")
    film.locator("#rows:not([inert]) tr", has_text="Lu Skerry").click()
    expect(saved(film).locator("[data-dql-chosen]")).to_have_text("Lu Skerry")


def test_copy_says_why_there_is_nothing_to_give(film):
    film.fill("#query", "a AND text = 'Home'")
    film.click("[data-copy=view]")
    expect(film.locator("#problem")).to_contain_text("AND")


def test_a_page_that_changes_on_disk_is_shown_and_asked_again(tab, site):
    folder = site({"a.html": "<p>one<p class=x>two", "b.html": "<p class=x>old"})
    with workbench(folder, ".") as running:
        running.open_in(tab).fill("#query", "SELECT text WHERE .x")
        expect(column(tab)).to_have_text(["two", "old"])
        (folder / "a.html").write_text("<h1>new</h1><p class=x>three<p>one")
        expect(saved(tab).locator("[data-dql-match]")).to_have_text("three")
        expect(column(tab)).to_have_text(["three", "old"])
        (folder / "b.html").write_text("<p class=x>newer<p class=x>old")
        column(tab).last.click()
        expect(column(tab)).to_have_text(["three", "newer", "old"])
        expect(saved(tab).locator("[data-dql-chosen]")).to_have_count(0)


def test_a_page_that_cannot_be_read_leaves_no_other_under_its_name(tab, site):
    with workbench(site({"a.html": "<p>one", "b.html.gz": b"\x1f\x8b\x08"}), ".") as running:
        running.open_in(tab).click("#next-page")
        expect(tab.locator("#page-problem")).to_contain_text("cut short")
        expect(tab.locator("#page-name")).to_have_text("b.html.gz")
        expect(tab.locator("iframe")).to_have_count(0)


def test_a_match_is_brought_into_sight(tab, site):
    with workbench(site({"a.html": HIDING}), ".") as running:
        running.open_in(tab).check("#hide-banners")
        expect(saved(tab).locator("#banner")).to_be_hidden()
        for name in ("#aside", "#folded", "#low", "#tabbed"):
            expect(saved(tab).locator(name)).not_to_be_in_viewport()
            tab.fill("#query", name)
            expect(saved(tab).locator(name)).to_be_in_viewport()
            expect(tab.locator("#page-summary")).to_have_text("1 match")
        tab.uncheck("#hide-banners")
        expect(saved(tab).locator("#banner")).to_be_visible()
        tab.uncheck("#styles")
        expect(saved(tab).locator("#banner")).to_have_css("position", "static")
        expect(saved(tab).locator(".tab")).to_be_visible()


def test_panes_are_resized_and_stay_so(film):
    border = film.locator("[data-resizes=picking]")
    before, at = film.locator("aside").bounding_box()["width"], border.bounding_box()
    film.mouse.move(at["x"] + 2, 400)
    film.mouse.down()
    film.mouse.move(at["x"] - 98, 400, steps=4)
    film.mouse.up()
    border.press("ArrowLeft")
    film.reload()
    film.wait_for_selector("#page")
    assert film.locator("aside").bounding_box()["width"] == pytest.approx(before + 124, abs=1)
    expect(film.locator("#page-name")).to_have_text("0.html")
