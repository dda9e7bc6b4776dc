"""The ways in which a learnt query reads a value, and the chance matches that it must not take."""

import json
from datetime import date

import pytest

import dql

DISHES = ["Kelp soup", "Cod pie", "Salt buns", "Eel stew"]


def learn(site, pages, examples, engine="browser", how=dql.learn_fields):
    site({f"{n}.html": page for n, page in enumerate(pages)})
    with dql.connect(engine=engine) as session:
        learnt = how(".", {"0.html": examples}, session=session)
    return learnt, [row[1:] if len(row) > 2 else row[1] for row in dql.query(learnt.script).rows]


def linked(**recipe):
    return f'<script type="application/ld+json">{json.dumps({"@type": "Recipe", **recipe})}</script>'


@pytest.mark.parametrize("engine", ["browser", "lxml"])
def test_structured_data_is_read(site, engine):
    times = ["PT10M", "PT1H30M", "PT45M", "PT2H"]
    pages = [
        linked(author={"name": f"Cook {n}"}, cookTime=times[n], recipeIngredient=["Salt", f"{n + 2} eggs"][: 2 - n % 2])
        + '<svg><path d="M 10 20"/></svg><meta property="og:image:height" content="1080">'
        for n in range(4)
    ]
    examples = {"author": "Cook 0", "cook_time": "10", "ingredients": ["Salt", "2 eggs"]}
    learnt, rows = learn(site, pages, examples, engine)
    assert rows[1:3] == [("Cook 1", 90, ["Salt"]), ("Cook 2", 45, ["Salt", "4 eggs"])]
    assert learnt.script.count("::schema('Recipe')") == 3


@pytest.mark.parametrize(
    "script",
    ['<script id=state type="application/json">{}</script>', "<script>start(); track({});</script>"],
    ids=["json", "code"],
)
def test_script_data_is_read(site, script):
    states = [{"item": {"sku": f"K-{n}77", "tags": [f"Sea {n}", "Salt air"]}} for n in range(4)]
    _, rows = learn(
        site, [script.format(json.dumps(each)) for each in states], {"sku": "K-077", "tags": ["Sea 0", "Salt air"]}
    )
    assert rows[3] == ("K-377", ["Sea 3", "Salt air"])


def test_an_amount_in_words_is_a_number_and_a_code_stays_text(site):
    prices = ["12.50", "1,031.90", "7.00", "3.50 to $4.50"]
    pages = [
        f"<p class=cost>Now ${each}</p><p class=code>Item 00{n}7 in stock</p>" for n, each in enumerate(prices[:3])
    ]
    learnt, rows = learn(site, pages, {"price": "12.50", "code": "0007"})
    assert rows == [(12.5, "0007"), (1031.9, "0017"), (7, "0027")]
    ranged = dql.query(learnt.query, pages={"range": f"<p class=cost>Now ${prices[3]}</p>"})
    assert ranged.rows == [("range", None, None)]


def test_a_date_may_be_given_in_the_standard_form(site):
    _, rows = learn(site, [f"<p class=when>Posted {n + 3} March 2024</p>" for n in range(3)], {"day": "2024-03-03"})
    assert rows == [date(2024, 3, n + 3) for n in range(3)]


def test_a_value_that_all_pages_share_is_not_given_up_for_a_chance_match(site):
    pages = [f"<p class=servings>4</p><p class=comments>{4 + n}</p>" for n in range(4)]
    assert learn(site, pages, {"servings": "4"})[1] == ["4"] * 4


def test_the_names_of_fields_tell_equal_values_apart(site):
    pages = [f"<p class=prep-time>{10 + n}</p><p class=cook-time>{10 + 5 * n}</p>" for n in range(3)]
    assert learn(site, pages, {"cook_time": "10", "prep_time": "10"})[1][2] == ("20", "12")


def test_typography_need_not_match(site):
    assert (
        learn(site, [f"<h1>Ann’s {each}</h1>" for each in DISHES], {"title": "Ann's Kelp soup"})[1][1]
        == "Ann’s Cod pie"
    )


def test_a_list_goes_past_the_end_of_a_group(site):
    def group(*items):
        return f"<div class=group><ul>{''.join(f'<li class=part>{each}' for each in items)}</ul></div>"

    pages = [group("Salt", "Kelp") + group("Rum"), group("Cod") + group("Milk", "Peas") + group("Dill")]
    assert learn(site, pages, {"parts": ["Salt", "Kelp"]})[1][1] == ["Cod", "Milk", "Peas", "Dill"]


def test_a_list_has_items_of_two_kinds_and_leaves_out_a_third(site):
    pages = [
        f"<div class=story><p>Open {n}.</p><p class=advert>Buy rope</p><h3>Part {n}</h3><p>Mid {n}.</p>"
        f"<p>Shut {n}.</p></div><footer><h3>About</h3><p>Us</p></footer>"
        for n in range(3)
    ]
    assert learn(site, pages, {"text": ["Open 0.", "Part 0", "Mid 0.", "Shut 0."]})[1][2] == [
        "Open 2.",
        "Part 2",
        "Mid 2.",
        "Shut 2.",
    ]


def test_a_child_that_is_no_part_of_an_item_is_cut(site):
    pages = [
        "".join(f"<li><b class=box>{'ABC'[k] * (n + 1)}</b> <i>{k + n}</i> eggs" for k in range(3)) for n in range(2)
    ]
    assert learn(site, pages, {"parts": ["0 eggs", "1 eggs", "2 eggs"]})[1][1] == ["1 eggs", "2 eggs", "3 eggs"]


def test_a_list_in_one_text_may_have_several_separators(site):
    pages = ["<p class=by>Ann Lee, Bo Quill and Cy Marsh", "<p class=by>Di Reed and Ed Sands"]
    assert learn(site, pages, {"by": ["Ann Lee", "Bo Quill", "Cy Marsh"]})[1][1] == ["Di Reed", "Ed Sands"]


@pytest.mark.parametrize(("node", "expected"), [("p:nth(1) a", "Maker 2"), ("p:nth(2) a", "Writer 2")])
def test_the_node_says_which_of_two_equal_texts_is_meant(site, node, expected):
    credits = [("Ann Lee", "Ann Lee"), *((f"Maker {n}", f"Writer {n}") for n in (1, 2))]
    pages = [linked(director=a) + f"<p><b>Director:</b> <a>{a}</a><p><b>Writer:</b> <a>{b}</a>" for a, b in credits]
    assert learn(site, pages, {"it": {"node": node}})[1][2] == expected


def test_a_node_may_come_with_an_attribute_or_a_part_of_its_text(site):
    pages = [f"<li><a href=/{n}>Boat {n}x</a><li><a href=/{n}{n}>Boat {n}y</a>" for n in range(2)]
    examples = {"link": {"node": "a:last", "attribute": "href"}, "code": {"node": "a:last", "text": "0y"}}
    assert learn(site, pages, examples, how=dql.learn_records)[1][2:] == [("/1", "1x"), ("/11", "1y")]


def test_two_places_that_disagree_lower_the_confidence_and_name_the_page(site):
    pages = [f"<p class=a>{DISHES[n]}</p><p class=b>{DISHES[-n]}</p>" for n in range(2)]
    learnt, _ = learn(site, pages, {"it": DISHES[0]})
    assert learnt.fields[0].confidence < 0.7
    assert [each.reason for each in learnt.label_next] == ["it could be read otherwise"]


def test_a_refused_field_is_null_and_the_rest_are_learnt(site):
    learnt, rows = learn(site, [f"<h1>{each}</h1>" for each in DISHES], {"name": DISHES[0], "cook": "Ann"})
    assert (rows[1], list(learnt.refused), learnt.fields[1].confidence) == ((DISHES[1], None), ["cook"], 0)


def test_cells_are_read_by_heading_where_a_row_span_shifts_them(site):
    table = (
        "<table><tr><th>Day<th>Time<th>Height<tr><td rowspan=2>Mon<td>05:10<td>4.1"
        "<tr><td>17:40<td>4.3<tr><td rowspan=2>Tue<td>06:00<td>3.9<tr><td>18:30<td>4.0</table>"
    )
    _, rows = learn(site, [table], {"day": "Mon", "time": "05:10", "height": "4.1"}, how=dql.learn_records)
    assert rows == [("Mon", "05:10", "4.1"), ("Mon", "17:40", "4.3"), ("Tue", "06:00", "3.9"), ("Tue", "18:30", "4.0")]


def test_a_list_in_free_text_is_the_section_under_its_heading(site):
    def section(heading, *items):
        return f"<h2>{heading}</h2><ul>{''.join(f'<li>{each}' for each in items)}</ul>"

    pages = [
        section("Why", "Quick")
        + section("Ingredients", "Salt", "Kelp")
        + "<h3>Sauce</h3><ul><li>Rum</ul>"
        + section("Tips", "Stir"),
        section("Story", "Old")
        + section("Why", "Warm")
        + section("Ingredients", "Cod", "Peas")
        + section("Notes", "Cool"),
    ]
    assert learn(site, pages, {"parts": ["Salt", "Kelp", "Rum"]})[1][1] == ["Cod", "Peas"]


def test_headings_that_other_pages_have_among_the_items_are_left_out(site):
    pages = ["<ul class=parts><li>Salt<li>Kelp</ul>", "<ul class=parts><li><b>For the pie</b><li>Cod<li>Peas</ul>"]
    assert learn(site, pages, {"parts": ["Salt", "Kelp"]})[1][1] == ["Cod", "Peas"]
