"""That no work is lost, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.workbench import column, saved, use_tool


@pytest.fixture
def record(film):
    """With the fields phone and released."""
    use_tool(film, "Record")
    for count, selector in enumerate([".phone", ".released"], 2):
        saved(film).locator(selector).click()
        expect(film.locator("#rows th")).to_have_count(count)
    return film


def expect_columns(tab, *names):
    expect(tab.locator("#rows:not([inert]) th")).to_have_text(["doc", *names])


def rename(tab, number, name):
    tab.locator(".field-name").nth(number).fill(name)
    tab.keyboard.press("Enter")


def test_reload_back_and_a_new_tab_keep_the_work(record, film_site):
    record.click("#next-page")
    expect(record.locator("#page-name")).to_have_text("1.html")
    record.locator(".field-name").first.fill("half_typed")
    record.reload()
    expect(record.locator("#page-name")).to_have_text("1.html")
    expect_columns(record, "half_typed", "released")
    expect(record.locator(".examples .example")).to_have_count(2)
    record.go_back()
    expect(saved(record).locator(".phone")).to_have_text("Phone: 555-0100")
    record.goto("about:blank")
    record.go_back()
    expect_columns(record, "half_typed", "released")
    with record.expect_response("**/api/keep"):
        record.click("#undo")
    other = record.context.new_page()
    other.goto(film_site.address)
    expect_columns(other, "phone", "released")


def test_two_tabs_follow_each_other(record, film_site):
    with record.expect_response("**/api/keep"):
        rename(record, 0, "one")
    other = record.context.new_page()
    other.goto(film_site.address)
    expect_columns(other, "one", "released")
    rename(other, 1, "two")
    expect_columns(record, "one", "two")
    record.click("#undo")
    expect_columns(other, "one", "released")


def test_each_tool_keeps_its_query(record):
    use_tool(record, "Selector")
    record.fill("#query", "h1")
    expect(record.locator("#status")).to_contain_text("4 matches")
    use_tool(record, "Record")
    expect_columns(record, "phone", "released")
    use_tool(record, "Selector")
    expect(record.locator("#query")).to_have_value("h1")


def test_hand_edits_outlive_changes_to_the_fields(record):
    edited = record.input_value("#query").replace("{.released}", "upper({.released})")
    record.fill("#query", f"{edited}, 1 AS one ORDER BY phone DESC -- newest first")
    rename(record, 0, "number")
    saved(record).locator(".takings").click()
    expect_columns(record, "number", "released", "one", "takings")
    expect(column(record, 2).first).to_have_text("30 MARCH 2018")
    expect(record.locator("#query")).to_have_value(re.compile("ORDER BY number DESC -- newest first$"))
    record.fill("#query", "SELECT {h1} AS number")
    expect(record.locator(".field").first).to_contain_text("Changed by hand")


def test_fields_wait_for_a_query_that_is_being_edited(record):
    whole = record.input_value("#query")
    record.fill("#query", f"{whole}, upper(")
    saved(record).locator(".takings").click()
    expect(record.locator("#record-problem")).to_contain_text("until the query is mended")
    record.fill("#query", f"{whole}, upper('a') AS a")
    expect_columns(record, "phone", "released", "a", "takings")


def test_a_double_click_acts_once_and_steps_are_undone_and_redone(record):
    record.get_by_role("button", name="Remove").first.dblclick()
    expect_columns(record, "released")
    saved(record).locator(".takings").dblclick()
    expect_columns(record, "released", "takings")
    for names in (["released"], ["phone", "released"]):
        record.keyboard.press("Control+z")
        expect_columns(record, *names)
    expect(record.locator(".field-name").first).to_have_value("phone")
    record.keyboard.press("Control+Shift+z")
    expect_columns(record, "released")
    record.click("#redo")
    expect_columns(record, "released", "takings")
    expect(record.locator("#redo")).to_be_disabled()


@pytest.mark.parametrize(
    ("name", "message"), [("PHONE", "another field"), ("", "needs a name"), ("doc", "page's name")]
)
def test_a_bad_name_is_refused_beside_its_field(record, name, message):
    rename(record, 1, name)
    expect(record.locator(".field").last.locator(".problem")).to_contain_text(message)
    expect_columns(record, "phone", "released")
    rename(record, 1, "release day")
    expect_columns(record, "phone", "release day")
    expect(record.locator(".field .problem")).to_have_count(0)
