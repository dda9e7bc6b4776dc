"""Building a scraper by clicking, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.films import FILMS
from tests.support.workbench import column, saved, use_tool, workbench

TITLES, DIRECTORS, WRITERS, CASTS, _, _ = map(list, zip(*FILMS, strict=True))
WRITER = ".credit + .credit a"
CORNER = {"x": 4, "y": 4}


@pytest.fixture
def record(film):
    use_tool(film, "Record")
    return film


def correct(tab, selector, field=0):
    tab.get_by_role("button", name="Correct").nth(field).click()
    saved(tab).locator(selector).click(position=CORNER)


def turn_page(tab, name):
    tab.locator("#documents").get_by_text(name).click()
    expect(tab.locator("#page-name")).to_have_text(name)


@pytest.mark.parametrize(
    ("selector", "kind", "values"),
    [
        (".phone", None, [f"555-010{n}" for n in range(4)]),
        (".phone", "text", [f"Phone: 555-010{n}" for n in range(4)]),
        (".poster", None, [f"/posters/{n}.png" for n in range(4)]),
        (".studio", None, [f"Studio {letter}" for letter in "ABCD"]),
        ("h1", "@title", TITLES),
        (WRITER, None, WRITERS),
        ("p + .credit a", None, DIRECTORS),
        (WRITER, "@href", [f"/w{n}" for n in range(4)]),
        (".credit + .credit b", None, WRITERS),
        (".released", "date", ["2021-05-03", "2019-06-14", "2020-07-01", "2018-03-30"]),
        (".takings", "number", ["1250.5", "980.0", "47.0", "12000.0"]),
        (".cast tr:nth-child(3) a", "all of these", ['["' + '","'.join(cast) + '"]' for cast in CASTS]),
    ],
)
def test_a_click_gives_the_value_that_was_meant(record, selector, kind, values):
    saved(record).locator(selector).click(position=CORNER)
    if kind:
        offer = record.locator(f".offers [value='{kind}']")
        expect(offer.locator(".samples li")).to_have_count(3)
        offer.click()
    expect(column(record)).to_have_text(values)


def test_a_correction_to_the_same_value_is_learnt_again(record):
    saved(record).locator(WRITER).click()
    expect(record.locator(".lesson")).to_contain_text("4 of 4")
    with record.expect_response("**/api/record"):
        correct(record, WRITER)
    expect(record.locator(".lesson")).to_contain_text("4 of 4")


def test_a_date_keeps_its_order_through_a_correction(tab, tmp_path):
    for number, day in enumerate(["11-23-2010", "12-6-2010", "May 3, 2011"]):
        (tmp_path / f"{number}.html").write_text(f"<p class=day>{day}</p>")
    with workbench(tmp_path, ".") as running:
        use_tool(running.open_in(tab), "Record")
        saved(tab).locator(".day").click(position=CORNER)
        tab.locator(".offers [value='date, month first']").click()
        for count, name in enumerate(["1.html", "2.html"], 2):
            turn_page(tab, name)
            correct(tab, ".day")
            expect(tab.locator(".examples > *").locator("visible=true")).to_have_count(count)
            expect(column(tab)).to_have_text(["2010-11-23", "2010-12-06", "2011-05-03"])


def test_a_contradiction_is_named_and_an_example_can_be_seen_and_withdrawn(record):
    saved(record).locator(WRITER).click()
    expect(column(record)).to_have_text(WRITERS)
    turn_page(record, "1.html")
    correct(record, ".takings")
    expect(record.locator(".field .problem")).to_contain_text("contradict each other")
    expect(record.locator(".field .problem")).to_contain_text("1.html has 'Pia Sound', not '$980'")
    expect(column(record)).to_have_text(WRITERS)
    record.locator(".examples .example").first.click()
    expect(saved(record).locator(".credit + .credit [data-dql-chosen]")).to_have_text("Ida Marsh")
    record.get_by_label("Withdraw").first.click()
    expect(column(record)).to_have_text([each[-1] for each in FILMS])
    expect(record.locator(".field .problem")).to_have_count(0)


def test_a_correction_takes_what_the_field_takes_and_esc_cancels_one(record):
    saved(record).locator(".poster").click()
    expect(column(record).first).to_have_text("/posters/0.png")
    correct(record, ".phone")
    expect(record.locator(".field .problem")).to_have_text("that element has no @src")
    record.keyboard.press("Escape")
    expect(record.locator(".field .problem")).to_have_count(0)
    saved(record).locator(".phone").click()
    expect(record.locator("#rows th")).to_have_text(["doc", "image", "phone"])


def test_records_are_picked_in_any_item(record):
    record.check("#repeats")
    saved(record).locator(".cast").get_by_text("Una Cove").click()
    expect(column(record)).to_have_text([name for cast in CASTS for name in cast])
    saved(record).get_by_text("Part 2").click()
    expect(column(record, 2)).to_have_text([f"Part {n}" for cast in CASTS for n in range(len(cast))])
    expect(column(record)).to_have_text([name for cast in CASTS for name in cast])


def test_essence_goes_by_the_ticked_nodes(film):
    use_tool(film, "Essence")
    for name in CASTS[0][:2]:  # The blurb has these two as well, in less text.
        saved(film).locator(".cast").get_by_text(name).click()
    expect(saved(film).locator(".cast > [data-dql-subtree]")).to_be_visible()
    expect(column(film).nth(1)).to_have_text("Una Cove Part 0 Sam Shoal Part 1")


def test_essence_is_refined_on_a_second_page(film):
    use_tool(film, "Essence")
    saved(film).locator(".blurb").click()
    expect(column(film).last).to_have_text("With Al Spit and Kit Bay.")
    turn_page(film, "1.html")
    saved(film).locator(".blurb").click()
    saved(film).locator(".takings").click()
    expect(column(film).last).to_contain_text("$12,000")
    expect(column(film).last).not_to_contain_text("All about films")
    film.get_by_label("Withdraw").last.click()
    expect(column(film).last).to_have_text("With Al Spit and Kit Bay.")


def test_selectors_show_samples_and_offer_the_whole_list(film):
    saved(film).locator(".cast tr:nth-child(3) a").click()
    expect(film.locator("#ranking h2")).to_have_text(["This one", "All of these (3)"])
    expect(film.locator("#ranking .card").first.locator(".samples li")).to_have_text(["Lu Skerry", *["nothing"] * 2])
    whole = film.locator("#ranking h2:last-of-type + .card")
    expect(whole.locator(".samples li").first).to_have_text("Una Cove, Sam Shoal")
    whole.click()
    expect(saved(film).locator("[data-dql-match]")).to_have_text(CASTS[0])


def test_a_value_that_is_not_on_the_page_is_refused_beside_its_field(tab, site):
    folder = site({f"{n}.html": f"<h1>Item {n}</h1><p class=price>${n}9</p>" for n in range(3)})
    with workbench(folder, ".") as running:
        use_tool(running.open_in(tab), "Record")
        for count, selector in enumerate(["h1", ".price"], 2):
            saved(tab).locator(selector).click()
            expect(tab.locator("#rows th")).to_have_count(count)
        tab.get_by_label("Value on this page").last.fill("$77")
        tab.keyboard.press("Enter")
        expect(tab.locator(".field").last.locator(".problem")).to_contain_text("'$77' is not on 0.html")
        expect(tab.locator(".field").first.locator(".problem")).to_have_count(0)
        expect(column(tab, 2)).to_have_text(["$09", "$19", "$29"])
