import pytest

import dql
from benchmarks.learning import accuracy, score

GOODS = [
    ("Brass cleat", "12.50", "Hull & Sons", ["deck", "brass"]),
    ("Ash oar", "48.00", None, ["rowing"]),
    ("Tin of tar", "7.25", "Pitch Ltd", ["paint", "hull", "black"]),
    ("Storm lamp", "1,031.90", "Wick's", ["light", "oil"]),
]
NAMES, PRICES, MAKERS, TAGS = map(list, zip(*GOODS, strict=True))


def product(number, name, price, maker, tags):
    made = f"<tr><td>Maker:<td>{maker}" if maker else ""
    return f"""<title>Shop</title><nav><a>Ash oar</a> <a>Brass cleat</a></nav>{"<div>Sale!</div>" * (number % 2)}
    <div class=item id=item-90{number}><h2 class=css-a{number}b2c3>{name}</h2><img src=/img/{number}.png>
    <p>Now only ${price}, it's (nearly) free</p><table>{made}<tr><td>Port:<td>Quay {"ABCD"[number]}</table>
    <ul>{"".join(f"<li>{tag}" for tag in tags)}</ul><p class=words>{" | ".join(tags).upper()}</p>
    <b>Code</b> K{number}7<br>In stock</div><footer>Bye</footer>"""


@pytest.fixture
def shop(site):
    return site({f"shop/{n}.html": product(n, *each) for n, each in enumerate(GOODS)})


def column(learnt, number=1):
    return [row[number] for row in dql.query(learnt.script).rows]


@pytest.mark.parametrize("engine", ["browser", "lxml"])
@pytest.mark.parametrize(
    "expected",
    [
        NAMES,
        MAKERS,
        TAGS,
        [[tag.upper() for tag in tags] for tags in TAGS],
        [f"/img/{n}.png" for n in range(4)],
        [f"K{n}7" for n in range(4)],
    ],
    ids=["not the menu", "optional", "list", "split", "attribute", "text node"],
)
def test_one_example_gives_the_rest(shop, expected, engine):
    with dql.connect(engine=engine) as session:
        learnt = dql.learn_fields("shop", {"0.html": {"order": expected[0]}}, session=session)
    assert column(learnt) == expected
    assert learnt.fields[0].found == sum(map(bool, expected))


def test_the_page_that_lacks_a_field_is_next_until_it_is_labelled(shop):
    examples = {"0.html": {"maker": MAKERS[0]}}
    assert dql.learn_fields("shop", examples).label_next == [("shop/1.html", "no maker")]
    assert dql.learn_fields("shop", examples | {"1.html": {"maker": None}}).label_next == []


def test_null_rules_out_a_selector(site):
    site({"a.html": "<div class=new><p class=x>Red</p></div>", "b.html": "<div class=old><p class=x>Blue</p></div>"})
    assert column(dql.learn_fields(".", {"a.html": {"x": "Red"}})) == ["Red", "Blue"]
    assert column(dql.learn_fields(".", {"a.html": {"x": "Red"}, "b.html": {"x": None}})) == ["Red", None]


def test_two_layouts_fall_back_on_each_other(site):
    layouts = ["<p>Hi<h1 class=old>{}</h1>", "<p>Hi<div><span id=new>{}</span></div>"]
    site({f"{n}.html": layouts[n % 2].format(name) for n, name in enumerate(NAMES)})
    learnt = dql.learn_fields(".", {"0.html": {"name": NAMES[0]}, "1.html": {"name": NAMES[1]}})
    assert learnt.fields[0].expression.startswith("COALESCE(")
    assert column(learnt) == NAMES


def test_a_list_may_be_begun_or_scattered(shop):
    begun = dql.learn_fields("shop", {"2.html": {"tags": TAGS[2][:2]}})
    assert (column(begun), begun.notes) == (TAGS, ["tags has more items than the example on shop/2.html"])
    assert column(dql.learn_fields("shop", {"0.html": {"both": ["K07", "Quay A"]}}))[1] == ["K17", "Quay B"]


def test_what_is_judged_is_what_the_script_gives(site):
    names = ["Alice", "Bob", "Carol", "Dan"]
    site(
        {
            f"p/{n}.html": f"<img alt='By&nbsp;{name}'><span class=“price”>{n}.50</span><b class=sku>K{n}</b>"
            for n, name in enumerate(names)
        }
    )
    learnt = dql.learn_fields("p", {"0.html": {"who": "Alice", "price": "0.50"}})
    assert [row[1:] for row in dql.query(learnt.script)] == [(name, f"{n}.50") for n, name in enumerate(names)]
    assert dql.query(dql.untemplate("p").script()).rows and dql.connect().check(dql.suggest("p").script)


def test_page_text_stays_inside_its_string(site):
    label = "it's '); --\\ }:"
    site({f"my pages/{n}.html": f"<p><b>x</b>y<p><b>{label}</b>{name}" for n, name in enumerate(NAMES)})
    learnt = dql.learn_fields("my pages", {"0.html": {'a "b"': NAMES[0]}})
    assert "it''s" in learnt.script
    assert column(learnt) == NAMES


@pytest.mark.parametrize(
    "item",
    ["<li class={2}><a href=#>{0}</a><span>{1}</span></li>", "<dt class={2}>{0}</dt><dd><i>{1}</i></dd>"],
    ids=["nested", "siblings"],
)
def test_records(site, item):
    def listing(goods):
        items = "".join(item.format(name, price, ["odd", "even"][n % 2]) for n, (name, price, *_) in enumerate(goods))
        return f"<nav><ul><li><a>Home</a><li><a>Help</a></ul></nav><div class=goods>{items}</div>"

    site({"a.html": listing(GOODS[:3]), "b.html": listing(GOODS[3:])})
    learnt = dql.learn_records(".", {"a.html": {"name": NAMES[1], "price": PRICES[1]}})
    assert (column(learnt), column(learnt, 2)) == (NAMES, PRICES)


def test_essence_leaves_the_frame_behind(shop):
    strings = ["Brass cleat", "In stock"]
    assert dql.smallest_subtree("shop", "0.html", strings).path == "#item-900"
    for name, text in zip(NAMES, column(dql.learn_essence("shop", "0.html", strings)), strict=True):
        assert text.startswith(name)
        assert text.endswith("In stock")


def test_a_listed_string_leads_to_selectors_that_hold_everywhere(shop):
    with dql.connect(documents="shop") as session:
        strings = dql.page_strings(None, "0.html", session=session)
        assert [each.text for each in strings[:2]] == ["Ash oar", "Brass cleat"]
        path = next(each.path for each in strings if each.text == "Quay A")
        best = dql.rank_selectors(None, "0.html", path, session=session)[0]
        assert session.query(f"SELECT {{{best.selector}}}").rows[1] == ("shop/1.html", "Quay B")
        assert best[1:] == (4, 4, 4, ["Quay B", "Quay C", "Quay D"])
        assert dql.rank_selectors(None, "0.html", "img", session=session)[0].found == 4


def test_coverage_counts_pages_beyond_the_sample(site):
    site({f"{n:02}.html": f"<h1>Boat {n}</h1>" * (n % 10 < 9) for n in range(70)})
    with dql.connect(jobs=2) as session:
        assert dql.learn_fields(".", {"00.html": {"name": "Boat 0"}}, session=session).fields[0][2:4] == (63, 70)


@pytest.mark.parametrize("name", ["auto-aol", "movie-yahoo", "job-dice"])
def test_real_sites(data, name):
    assert accuracy(score(data / "swde" / name)) >= 0.9


def test_examples_that_contradict_each_other_are_named(site):
    site({f"{n}.html": f"<h1>Item {n}</h1><p class=price>${n}9" for n in range(4)})
    learnt = dql.learn_fields(".", {"0.html": {"name": "Item 0"}, "1.html": {"name": "$19"}})
    assert "where 0.html has 'Item 0', 1.html has 'Item 1', not '$19'" in learnt.contradictions["name"]
    assert learnt.fields[0].confidence == 0


@pytest.mark.parametrize("second", ["<p class=price>$19</p><p class=sale>$15", "<main><b>$15</b></main>"])
def test_a_second_layout_is_no_contradiction(site, second):
    site({"0.html": "<p class=price>$09", "1.html": second, "2.html": second.replace("$1", "$2")})
    learnt = dql.learn_fields(".", {"0.html": {"price": "$09"}, "1.html": {"price": "$15"}})
    assert (learnt.contradictions, column(learnt)) == ({}, ["$09", "$15", "$25"])


def test_a_list_goes_by_its_nodes_where_its_text_is_there_twice(site):
    page = "<p><b>By</b> <a href=/p/1>{}</a><p><b>With</b> <a href=/p/2>{}</a>"
    site({"0.html": page.format("Ida Marsh", "Ida Marsh"), "1.html": page.format("Otto Quay", "Pia Sound")})
    assert column(dql.learn_fields(".", {"0.html": {"cast": [{"node": "p + p a"}]}})) == [["Ida Marsh"], ["Pia Sound"]]


def test_a_node_may_be_converted(site):
    site({f"{n}.html": f"<base href=https://shop.example/a/><a href={n}>£1,{n}00.50</a>" for n in range(2)})
    number, url = {"node": "a", "convert": "number"}, {"node": "a", "attribute": "href", "convert": "url"}
    assert column(dql.learn_fields(".", {"0.html": {"n": number}})) == [1000.5, 1100.5]
    assert column(dql.learn_fields(".", {"0.html": {"n": url}})) == [f"https://shop.example/a/{n}" for n in range(2)]
    with pytest.raises(dql.Error, match="for an attribute, url"):
        dql.learn_fields(".", {"0.html": {"n": number | {"convert": "url"}}})


def test_essence_prefers_a_wrapper_that_every_page_has(site):
    story = "<nav>Home</nav><div class=story>{}</div><footer>End</footer>"
    pages = {f"{n}.html": story.format(f"<p>Story {n} begins.<p>It ends.") for n in range(1, 6)}
    site(
        pages | {"0.html": story.format("<section class=gallery><h2>From here</h2><h3>to here</h3></section><p>Also.")}
    )
    learnt = dql.learn_essence(".", "0.html", ["From here", "to here"])
    assert (learnt.fields[0].expression, learnt.fields[0].coverage) == ("{.story}", 1)
