import json
from pathlib import Path

import pytest

import dql
from tests.support import bookshop
from tests.support.commands import dql as run
from tests.support.shop import LOGIN, framed, product, products, recipes


def rows(template):
    result = dql.query(template.query, documents=template.pages)
    return [dict(zip(result.columns, row, strict=True)) for row in result.rows]


def test_columns_are_the_arguments_and_nothing_else(site):
    site(products(6))
    (template,) = dql.untemplate(".").templates
    assert template.columns == ["heading", "price", "has_sale", "colour", "weight", "review"]
    first, second, *_ = rows(template)
    assert (first["heading"], first["price"], first["has_sale"]) == ("Lamp A", "$10.50", True)
    assert (first["colour"], first["weight"]) == (None, "1 kg")
    assert (second["colour"], second["weight"], second["has_sale"]) == ("Shade B", "2 kg", False)
    assert second["review"] == [{"author": f"Reader 1.{n}", "words": f"Opinion 1.{n}"} for n in range(2)]


def test_the_skeleton_shows_constants_holes_options_and_records(site):
    site(products(6))
    skeleton = " ".join(dql.untemplate(".").templates[0].skeleton.split())
    assert '<h1>{{heading}}</h1> <span class="price">{{price}}</span>' in skeleton
    assert "{% optional %} <tr> <th>Colour</th> <td>{{colour}}</td> </tr> {% end %}" in skeleton
    assert '{% for each of review %} <li class="review"> <span class="author">{{author}}</span>' in skeleton
    assert "Lamp" not in skeleton


def test_types_in_one_frame_come_apart_and_strays_spoil_nothing(site):
    strays = {"empty.html": "", "gone.html": framed("Not found", "<h1>Not found</h1><p>Sorry.</p>")}
    strays |= {f"login{n}.html": LOGIN for n in range(2)}
    site(products(8) | recipes(6) | strays)
    found = dql.untemplate(".")
    assert [each.pages for each in found.templates] == [sorted(products(8)), sorted(recipes(6))]
    assert found.strays == sorted(strays)
    assert found.templates[0].query == dql.untemplate("p*.html").templates[0].query


def test_pages_beyond_the_sample_are_placed_by_workers(site):
    site(products(300) | recipes(40))
    assert [len(each.pages) for each in dql.untemplate(".", jobs=2).templates] == [300, 40]


@pytest.mark.parametrize("engine", ["browser", "lxml"])
def test_saved_queries_run_from_their_folder_on_their_own_pages(site, engine):
    site({f"my pages/{name}": page for name, page in (products(5) | recipes(4) | {"x.html": LOGIN}).items()})
    assert run("untemplate", "my pages", "-o", "out/new", "--engine", engine).returncode == 0
    docs = [json.loads(line)["doc"] for line in run("out/new/type-2.dql").stdout.splitlines()]
    assert [Path(doc).name for doc in docs] == sorted(recipes(4))
    assert Path("out/new/strays.txt").read_text() == "my pages/x.html\n"


def test_saving_replaces_nothing(site):
    site(products(4) | {"out/type-1.skeleton.txt": "mine"})
    done = run("untemplate", "p*.html", "-o", "out")
    assert (done.returncode, "exists already" in done.stderr) == (2, True)
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {"type-1.skeleton.txt": "mine"}
    assert "cannot write p000.html" in run("untemplate", "p*.html", "-o", "p000.html").stderr


@pytest.mark.parametrize("command", ["untemplate", "suggest"])
def test_page_text_and_names_stay_text(site, command):
    odd = product(0).replace("Weight", "It's }; --").replace("All lamps", "\x1b[2J\u202e {{x}}")
    odd = odd.replace('class="price"', 'class="a}\'b c\x9b"')
    site({f"{n}\nSELECT 1;.html": odd.replace("1 kg", f"{n} kg").replace("$10", f"${n}") for n in range(4)})
    script = run(command, ".").stdout
    assert "'It''s }; --'" in script
    assert script.replace("\n", "").isprintable() and "{{x}}" not in script
    assert run("-q", script).returncode == 0


def test_too_little_to_learn_from_is_an_error(site):
    site(products(1))
    done = run("untemplate", ".")
    assert (done.returncode, done.stdout) == (2, "")
    assert "two or more pages" in done.stderr


def test_an_unreadable_page_is_reported_and_the_rest_learnt(site):
    site(products(4) | {"bad.html.gz": b"\x1f\x8b broken"})
    done = run("untemplate", ".", "--format", "json")
    found = json.loads(done.stdout)
    assert (done.returncode, [each["doc"] for each in found["errors"]]) == (2, ["bad.html.gz"])
    assert found["templates"][0]["pages"] == sorted(products(4))


def test_very_deep_pages(site):
    site({f"{n}.html": "<div>" * 2000 + f"<p>value {n}" for n in range(3)})
    (template,) = dql.untemplate(".").templates
    assert "value 2" in rows(template)[2].values()


def test_real_sites_come_apart_and_give_their_fields(data):
    sites = ["job-careerbuilder", "movie-yahoo"]
    found = dql.untemplate([data / "swde" / each for each in sites])
    assert [{Path(page).parent.name for page in each.pages} for each in found.templates] == [{each} for each in sites]
    truth = json.loads((data / "swde" / "job-careerbuilder.json").read_text())
    table = rows(found.templates[0])
    for field in ("title", "company", "location"):
        right = [sum(row[name] in truth[Path(row["doc"]).name][field] for row in table) for name in table[0]]
        assert max(right) >= 8, field


def only_column(site, pages):
    site({f"{n}.html": page for n, page in enumerate(pages)})
    (template,) = dql.untemplate(".").templates
    return [value for row in rows(template) for name, value in row.items() if name != "doc"]


BOATS = [[(f"Tern {'ABCDEF'[page]}{'uvwxyz'[n]}", f"{page}{n}7") for n in range(2 + page % 3)] for page in range(6)]


def test_a_record_may_span_siblings(site):
    def record(name, berth):
        return f"<h3 class=boat>{name}</h3><p>Berth: <b>{berth}</b></p><hr>"

    found = only_column(site, ["<div>" + "".join(record(*boat) for boat in boats) for boats in BOATS])
    assert found == [[{"boat": name, "berth": berth} for name, berth in boats] for boats in BOATS]


@pytest.mark.parametrize("cell", ["th", "td"])
def test_a_table_s_headings_name_its_columns_and_are_no_record(site, cell):
    heading = f"<table><tr><{cell}>Boat<{cell}>Berth<{cell}>Paid"
    pages = [heading + "".join(f"<tr><td>{name}<td>{berth}<td>" for name, berth in boats) for boats in BOATS]
    assert only_column(site, pages) == [[{"boat": name, "berth": berth} for name, berth in boats] for boats in BOATS]


def test_lines_and_icons_are_labels(site):
    def page(n):
        lines = [f"Writer: Ann {n}", f"Editor: Bo {n}"][:: 1 if n % 2 else -1]
        facts = [("coins", f"£{n}0"), ("clock", f"{n} days")][n % 3 == 0 :]
        shown = "".join(
            f"<div class=flex><i class='icon icon-{name}'></i><span>{text}</span></div>" for name, text in facts
        )
        return f"<p>{'<br>'.join(lines)}</p><section>{shown}</section>"

    site({f"{n}.html": page(n) for n in range(8)})
    assert rows(dql.untemplate(".").templates[0])[3] == {
        "doc": "3.html",
        "writer": "Ann 3",
        "editor": "Bo 3",
        "coins": None,
        "clock": "3 days",
    }


def test_types_in_a_large_frame_come_apart(site):
    frame = "".join(f"<div class=menu-{name}><b class=label-{name}>{name}</b></div>" for name in "abcdefghijklmnopqrst")
    kinds = {"post": ("author", "story"), "ware": ("price", "stock")}
    site(
        {
            f"{kind}{n}.html": f"{frame}<h1>Page {n}</h1><div class={kind}><i class={a}>A{n}</i><i class={b}>B{n}</i>"
            for kind, (a, b) in kinds.items()
            for n in range(5)
        }
    )
    assert [each.columns for each in dql.untemplate(".").templates] == [["heading", *names] for names in kinds.values()]


def test_a_grid_s_rows_are_no_records(site):
    def grid(boats):
        cards = [f"<div class=card><b class=boat>{name}</b><i class=berth>{berth}</i></div>" for name, berth in boats]
        return "".join(f"<div class=line>{''.join(cards[n : n + 3])}</div>" for n in range(0, len(cards), 3))

    fleets = [[boat for boats in BOATS[n:] for boat in boats] for n in range(5)]
    expected = [[{"boat": name, "berth": berth} for name, berth in boats] for boats in fleets]
    assert only_column(site, map(grid, fleets)) == expected


def test_a_wrapper_on_some_pages_loses_no_value(site):
    def page(n):
        price = f"<span class=box>{'<i>Offer</i>' * (n % 2)}<span class=w><span class=price>£{n}5</span></span></span>"
        return "<div class=buy>" + (f"<span class=special>{price}</span>" if n % 2 else price)

    assert {f"£{n}5" for n in range(8)} <= set(only_column(site, map(page, range(8))))


def test_an_optional_box_makes_no_type(site):
    frame = "<nav class=menu><a>Home</a></nav><p class=name>Boat {0}</p>"
    box = "<aside class=seen><b class=last>Oar {0}</b><i class=when>Day {0}</i><u class=cost>£{0}</u></aside>"
    site({f"{n}.html": (frame + box * (n % 2)).format(n) for n in range(10)})
    assert len(dql.untemplate(".").templates) == 1


def untemplated(site, pages, **options):
    site({f"{n:02}.html": page for n, page in enumerate(pages)})
    (template,) = dql.untemplate(".", **options).templates
    return template


def test_a_listing_gives_records_with_the_whole_title_and_the_rating(site):
    template = untemplated(site, map(bookshop.listing, range(3)))
    assert template.query.split()[1:3] == ["ALL", "{.product_pod}"]
    found = [(each["title"], each["price"], each["star_rating"]) for each in rows(template)[1]["product_pod"]]
    assert found == [tuple(bookshop.book(n).values()) for n in range(12, 24)]


def test_a_detail_page_opens_with_its_subject_and_reads_by_label(site):
    template = untemplated(site, map(bookshop.detail, range(2)))
    site({"new.html": bookshop.detail(7).replace("<tr>", "<tr><th>Weight</th><td>1 kg</td></tr><tr>", 1)})
    result = dql.query(template.query, documents="new.html")
    row = dict(zip(result.columns, result.rows[0], strict=True))
    assert template.columns[0] == "heading" and "::label('Tax')" in template.query
    assert (row["heading"], row["price"], row["star_rating"]) == tuple(bookshop.book(7).values())
    assert (row["tax"], row["number_of_reviews"]) == ("£3.00", "2")


def test_a_table_is_read_by_heading_in_any_order(site):
    def page(boats, step=1):
        lines = [("Boat", "Berth", "Paid"), *((name, berth, f"£{berth}0") for name, berth in boats)]
        return "<table>" + "".join("<tr><td class=c>" + "<td class=c>".join(line[::step]) for line in lines)

    template = untemplated(site, map(page, BOATS))
    site({"new.html": page([("Auk", "9")], -1)})
    assert dql.query(template.query, documents="new.html").rows[0][1] == [{"boat": "Auk", "berth": "9", "paid": "£90"}]


def test_headings_that_change_are_the_keys_of_a_map(site):
    pages = [f"<table><tr><th>{n}01<th>{n}02<tr><td>a{n}<td>b{n}<tr><td>c{n}<td>d{n}" for n in range(3)]
    assert only_column(site, pages)[1] == [{"101": "a1", "102": "b1"}, {"101": "c1", "102": "d1"}]


def test_structured_data_names_a_column_or_is_one(site):
    def page(n):
        data = {"@type": "Product", "brand": {"name": f"Maker {n}"}, "gtin13": f"50{n}", "color": [f"a{n}", f"b{n}"]}
        return f"""<meta property="og:image" content="/{n}.jpg"><script type="application/ld+json">{json.dumps(data)}
        </script><h1>Oar {"AB"[n]}</h1><p class="strap">Maker {n}</p>"""

    template = untemplated(site, map(page, range(2)))
    expected = {"heading": "Oar B", "brand": "Maker 1", "gtin": "501", "color": ["a1", "b1"], "image": "/1.jpg"}
    assert rows(template)[1] == {"doc": "01.html"} | expected
    assert "{.strap} AS brand" in template.query


def test_a_list_is_not_cut_short_at_a_group_s_end(site):
    def page(groups):
        items = ("".join(f"<li class=ingredient>{name} and {berth}" for name, berth in boats) for boats in groups)
        return "".join(f"<div class=group><ul>{each}</ul></div>" for each in items)

    groups = [BOATS[:1], BOATS[1:4]]
    template = untemplated(site, map(page, groups))
    assert rows(template)[1]["ingredient"] == [f"{name} and {berth}" for boats in groups[1] for name, berth in boats]


def test_a_record_s_fourth_and_fifth_siblings_are_read(site):
    def record(name, berth):
        lines = f"<p class=berth>{berth}</p><p class=fee>£{berth[::-1]}</p>"
        return f"<h3>{name}</h3>{lines}<i>{name[5:]}{berth}</i><b>{name[::-1]}</b>"

    found = only_column(site, ["<div>" + "".join(record(*boat) for boat in boats) for boats in BOATS])
    assert list(found[0][0].values()) == ["Tern Au", "007", "£700", "Au007", "uA nreT"]


def test_no_selector_leans_on_what_two_pages_share_by_chance(site):
    pages = [f"<div><span>Home side</span><span>3 - 1</span><span>{name}</span></div>" for name in ("Ann", "Bo")]
    template = untemplated(site, pages)
    site({"new.html": pages[0].replace("3 - 1", "0 - 0").replace("Home side", "Visitors")})
    assert dql.query(template.query, documents="new.html").rows == [("new.html", "Ann")]


def test_a_label_that_is_ambiguous_beyond_the_sample_stops_no_query(site, monkeypatch):
    monkeypatch.setattr("dql.learn.templates.discovery.some", lambda names, most: names[:4])
    pages = [f"<dl><dt>Berth<dd>{n}<dt>Boat<dd>Tern {'ABCDEF'[n]}" + "<dt>Berth<dd>9" * (n == 5) for n in range(6)]
    assert [row["berth"] for row in rows(untemplated(site, pages))] == ["0", "1", "2", "3", "4", None]


def facts(n):
    names = [first + second for first in "abcde" for second in "uvwxyzst"]
    return f"<h1>Boat {n}</h1>" + "".join(f"<p>Fact {name}: <b>{name * (n + 1)}{n}</b></p>" for name in names)


def test_the_number_of_columns_is_limited_unless_all_are_asked_for(site):
    assert len(untemplated(site, map(facts, range(3))).columns) == 25
    assert "--all gives" in run("untemplate", ".").stdout
    for options, count in ((["--most", "3"], 3), (["--all"], 41)):
        [template] = json.loads(run("untemplate", ".", "-f", "json", *options).stdout)["templates"]
        assert (len(template["columns"]), template["columns"][0], template["has_more"]) == (
            count,
            "heading",
            count < 41,
        )
    assert run("untemplate", ".", "--all", "--most", "3").returncode == 2
    with pytest.raises(dql.Error, match="most must be"):
        dql.untemplate(".", most=0)


def test_a_column_that_is_seldom_there_is_said_to_be_unsure(site):
    metas = [f'<meta name="prize" content="Cup {n}">' * (n < 2) for n in range(8)]
    template = untemplated(site, [f"{meta}<h1>Boat {'ABCDEFGH'[n]}</h1>" for n, meta in enumerate(metas)])
    assert template.confidence["prize"] < 0.9 < template.confidence["heading"]
    assert "-- Low confidence, so check these on other pages: prize (" in dql.untemplate(".").script()


def test_pages_may_differ_in_a_picture_alone(site):
    assert only_column(site, [f"<h1>Gallery</h1><img src=/{n}.jpg>" for n in range(2)]) == ["/0.jpg", "/1.jpg"]


def test_pages_with_no_markup_in_common_are_one_type_if_they_state_one_kind_of_subject(site):
    stated = '<script type="application/ld+json">{{"@type": "Recipe", "name": "{}", "recipeYield": "{}"}}</script>'
    layouts = [
        "<div class=a><div class=b><p class=c>Soup</p></div></div>",
        "<main id=x><ul class=y><li class=z>Pie</ul>",
    ]
    site({"a.html": stated.format("Kelp soup", 4) + layouts[0], "b.html": stated.format("Cod pie", 6) + layouts[1]})
    rows = dql.query(dql.untemplate(".").script()).rows
    assert ({"Kelp soup", "4"} <= set(rows[0]), {"Cod pie", "6"} <= set(rows[1])) == (True, True)
