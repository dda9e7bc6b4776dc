"""Where a page lacks a field, the learnt query gives NULL and not a neighbour's value."""

from datetime import date

import pytest

import dql

PAGES = range(12)


def unless_missing(number, markup):
    return markup * (number % 3 != 1)


def related(number, inside):
    return f"<aside><div class=card><a href=/{number}>Other {number}</a>{inside}</div></aside>"


def icon(name, text):
    return f"<div class='flex gap-1'><svg class='h-4 icon icon-{name}'></svg><span>{text}</span></div>"


# For page n with the value v: the markup, and the value.
LAYOUTS = {
    "named paragraph": lambda n, v: f"<main>{unless_missing(n, f'<p class=lead>{v}</p>')}<p>Body {n}0</p></main>",
    "label with no colon": lambda n, v: (
        f"<dl>{unless_missing(n, f'<dt>Next test<dd class=wide>{v}')}<dt>First sold<dd class=wide>Sold {n}1</dl>"
    ),
    "label in the line": lambda n, v: f"<p><b>Book</b><br>{unless_missing(n, f'Code: {v}<br>')}Shelf: Row {n}2</p>",
    "related box": lambda n, v: (
        f"<div class=item><h2>Item</h2>{unless_missing(n, f'<i class=count>{v}</i>')}</div>"
        + related(n, f"<i class=count>Lot {n}3</i>")
    ),
    "icon": lambda n, v: (
        f"<div><h1>Job</h1><div>{unless_missing(n, icon('coins', v))}{icon('clock', f'Day {n}4')}</div></div>"
        + related(n, icon("coins", f"Lot {n}5"))
    ),
    "struck out": lambda n, v: f"<p class=price>{unless_missing(n, f'<del><b>{v}</b></del>')}<b>Lot {n}6</b></p>",
    "utility classes": lambda n, v: (
        f"<div class=flex>{unless_missing(n, f'<span class=faint>{v}</span>')}"
        f"<span class='bold {'red' if n % 3 != 1 else 'black'}'>Lot {n}7</span></div>"
    ),
}


def learnt_column(site, pages, example):
    site({f"{n:02}.html": page for n, page in enumerate(pages)})
    return [value for _, value in dql.query(dql.learn_fields(".", {"00.html": {"it": example}}).script).rows]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_missing_field_is_null(site, layout):
    values = [f"Lot {n}9" for n in PAGES]
    pages = [LAYOUTS[layout](n, values[n]) for n in PAGES]
    assert learnt_column(site, pages, values[0]) == [unless_missing(n, values[n]) or None for n in PAGES]


def test_the_price_to_pay_is_found_with_or_without_an_old_one(site):
    prices = [f"${n}.50" for n in PAGES]
    sale = "<p class=price><del><b>$99.00</b></del> <ins><b>{}</b></ins></p>"
    pages = [(unless_missing(n, sale) or "<p class=price><b>{}</b></p>").format(prices[n]) for n in PAGES]
    assert learnt_column(site, pages, prices[0]) == prices


def test_a_value_that_some_pages_wrap_is_the_same_field(site):
    prices = [f"${n}.50" for n in PAGES]
    wrapped = "<span class=advertised>{}</span><br><span class=small>See the basket</span>"
    pages = [f"<p>Price: <span>{unless_missing(n, '{}') or wrapped}</span>".format(prices[n]) for n in PAGES]
    assert learnt_column(site, pages, prices[0]) == prices


def test_one_word_stands_for_several(site):
    towns = ["Ely", "Newton by the Sea", "Rye", "St Just in Penwith"]
    assert learnt_column(site, [f"<p class=town>10{n}42 {town}" for n, town in enumerate(towns)], "Ely") == towns


@pytest.mark.parametrize("attribute", ["datetime", "@click"])
def test_a_date_is_cut_from_its_time(site, attribute):
    dates = [f"2024-03-1{n}" for n in range(4)]
    pages = [f"<time {attribute}='{day}T0{n}:00Z'>Today</time>" for n, day in enumerate(dates)]
    assert learnt_column(site, pages, dates[0]) == list(map(date.fromisoformat, dates))


def test_fields_that_read_alike_get_a_note(site):
    site({f"{n}.html": f"<p class=a>{n + 11}</p><p class=b>{2 * n + 11}</p>" for n in range(4)})
    learnt = dql.learn_fields(".", {"0.html": {"beds": "11", "baths": "11"}})
    assert "baths reads the same as beds; label a page on which they differ" in learnt.notes


@pytest.mark.parametrize("heading", ["<th>Boat<th>Berth", "<tr class=top><td>Boat<td>Berth", "<td>Boat<td>Berth"])
def test_headings_and_banners_are_no_records(site, heading):
    boats = {page: [(f"Tern {'ABCD'[page]}{'xyz'[n]}", f"{page}{n}7") for n in range(3)] for page in range(4)}
    banner = "<tr><td colspan=2>Moor with us"
    rows = {page: "".join(f"<tr><td>{name}<td>{berth}" for name, berth in found) for page, found in boats.items()}
    site({f"{page}.html": f"<table>{heading}{rows[page]}{banner}</table>" for page in boats})
    learnt = dql.learn_records(".", {"0.html": {"boat": "Tern Ax", "berth": "007"}})
    assert [row[1:] for row in dql.query(learnt.script).rows] == [boat for found in boats.values() for boat in found]
