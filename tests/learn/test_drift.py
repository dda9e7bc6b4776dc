import json
import re
import zlib

import pytest

import dql
from benchmarks.drift import redesigned, seeded
from tests.support import commands

WARES = ["Anchor", "Boathook", "Compass", "Dinghy", "Ensign", "Fender", "Grapnel", "Halyard"]
PRICE = '<span class="price">£{n}4.50</span>'
OFFER = '<p class="offer"><b>Offer:</b> <em class="saving">save {n}%</em></p>'
TAGS = '<ul class="tags"><li>{name} gear</li><li>deck {n}</li><li>sale</li></ul>'


def page(n, offer=True):
    return f"""<!doctype html><title>{WARES[n]} | Shop</title><body>
    <nav><ul class="menu"><li>Home</li><li>Basket</li></ul></nav>
    <main><h1 class="name">{WARES[n]}</h1>
    <div id="buy"><b>Price:</b> {PRICE} <span class="postage">£{n}.10</span></div>
    {OFFER if offer else ""}
    <dl><dt>Weight</dt><dd>{n} kg</dd><dt>Length</dt><dd>{n}0 cm</dd></dl>{TAGS}</main>
    <aside id="more"><h2>See also</h2></aside><footer>A small shop</footer>"""


def filled(markup, n=7):
    return markup.replace("{n}", str(n)).replace("{name}", WARES[n])


@pytest.fixture
def shop(site):
    """Six old pages, of which two have no offer. Call it with the new pages."""
    site({f"old/{n}.html": filled(page(n, offer=n % 3), n) for n in range(6)})
    return lambda **pages: site({f"new/{name}.html": filled(markup) for name, markup in pages.items()})


def edited(*changes):
    markup = page(7)
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in markup
        markup = markup.replace(old, new)
    return markup


@pytest.mark.parametrize("old", ["old", "old/1.html"])
@pytest.mark.parametrize(
    ("selector", "changes", "texts"),
    [
        (".price", ('"price"', '"price-now"'), ["£74.50"]),
        (".price", ('"price"', '"zq"'), ["£74.50"]),
        ("#buy .price", ('"buy"', '"till"'), ["£74.50"]),
        ("#buy > .price", (PRICE, f"<span>{PRICE}</span>"), ["£74.50"]),
        ("#buy .price", (PRICE, "", "</h2>", "</h2>" + PRICE), ["£74.50"]),
        (".saving", ('"saving"', '"cut"'), ["save 7%"]),
        ("dt:contains('Weight') + dd", ("Weight", "Net weight"), ["7 kg"]),
        (".tags li", ('"tags"', '"topics"'), ["Halyard gear", "deck 7", "sale"]),
        (
            ".tags > li",
            ("<li>{name}", "<div><li>{name}", "sale</li>", "sale</li></div>"),
            ["Halyard gear", "deck 7", "sale"],
        ),
        (".price > :text-node", ('"price"', '"zq"'), ["£74.50"]),
    ],
)
def test_a_repair_selects_just_what_moved(shop, old, selector, changes, texts):
    folder = shop(a=edited(*changes))
    [(_, doc, verdict, repair, reason, _)] = dql.drift(old, "new", selector)
    assert (doc, verdict) == ("new/a.html", "moved"), reason
    found = list(dql.parse((folder / doc).read_text()).select(repair))
    assert [node.text for node in found] == texts
    assert found[0].tag == dql.parse(filled(page(7))).first(selector).tag
    assert "Halyard" not in repair


@pytest.mark.parametrize("old", ["old", "old/1.html"])
@pytest.mark.parametrize(
    ("selector", "changes"),
    [
        (".price", (PRICE, "")),
        (".price", (PRICE, '<span class="gone">Sold out</span>')),
        ("dt:contains('Weight') + dd", ("<dt>Weight</dt><dd>7 kg</dd>", "")),
        ("dt:contains('Weight') + dd", ("Weight", "Draught")),
        (".tags li", (TAGS, "")),
    ],
)
def test_a_neighbour_or_stand_in_is_no_repair(shop, old, selector, changes):
    shop(a=edited(*changes))
    assert [row[2:4] for row in dql.drift(old, "new", selector)] == [("lost", None)]


def test_an_absence_is_optional_only_in_the_way_that_old_pages_showed(shop):
    shop(a=page(7, offer=False), b=edited('<em class="saving">save {n}%</em>', ""), c="<h1>Are you human?", d=page(7))
    rows = dql.drift("old", "new", ".saving").rows
    assert [row[1:3] for row in rows] == [("new/a.html", "optional"), ("new/b.html", "lost"), ("new/c.html", "lost")]
    assert "2 of 6 old pages lacked it" in rows[0][4]
    assert "'Offer:'" in rows[1][4]
    assert "block page" in rows[2][4]


def test_two_equal_claims_give_no_repair(shop):
    shop(
        a=edited(
            "<b>Price:</b> " + PRICE,
            '<b>Price:</b> <span class="x">£1.00</span><b>Price:</b> <span class="y">£2.00</span>',
        )
    )
    [(_, _, verdict, repair, reason, _)] = dql.drift("old", "new", ".price")
    assert (verdict, repair) == ("lost", None)
    assert "span.x" in reason and "span.y" in reason


def test_a_rare_kind_of_old_page_is_in_the_sample(site):
    site({f"old/{n}.html": filled(page(n % 7, offer=n != 150), n % 7) for n in range(300)})
    site({"new.html": filled(page(7, offer=False))})
    [row] = dql.drift("old", "new.html", ".saving")
    assert row[2] == "optional"
    assert "1 of 300 old pages lacked it, such as old/150.html" in row[4]


def test_exit_status_and_output(shop):
    folder = shop(a=page(7, offer=False), b=edited('"price"', '"cost"'))
    assert commands.dql("drift", "old", "new", "-s", ".saving").returncode == 0
    assert commands.dql("drift", "old", "new", "-s", ".price", "-o", "out.csv").returncode == 1
    assert (
        (folder / "out.csv")
        .read_text()
        .startswith('selector,doc,verdict,repair,reason,confidence\n.price,new/b.html,moved,".price, .cost",')
    )
    (folder / "new/c.html.gz").write_bytes(b"\x1f\x8b broken")
    done = commands.dql("drift", "old", "new", "-s", ".price")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (2, "moved")
    assert "c.html.gz" in done.stderr


def test_checks_and_plugins_on_workers(shop):
    folder = shop(a=edited('"price"', '"cost"'), b=page(6))
    (folder / "own.py").write_text("import dql\ndql.pseudo_class('dear')(lambda node: '£' in node.text)")
    (folder / "c.dql").write_text("ASSERT EXISTS {.price:dear} WHERE main; ASSERT COUNT(*) = 0 WHERE .error")
    done = commands.dql("drift", "old", "new", "--checks", "c.dql", "--plugin", "own.py", "-j", "2", "-f", "json")
    assert [(row["selector"], row["repair"]) for row in json.loads(done.stdout)] == [("main {.price:dear}", ".cost")]
    assert ".error is not judged" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["old", "new", "-s", ".nowhere", "-s", "h1"], ".nowhere matches on no old page"),
        (["old", "new"], "give --selector"),
        (["old", "new", "-s", "p:nope"], "no pseudo-class"),
        (["old", "missing", "-s", "h1"], "missing"),
    ],
)
def test_mistakes(shop, arguments, message):
    shop(a=page(7))
    done = commands.dql("drift", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_page_text_stays_text_on_a_terminal(shop):
    shop(a=edited(PRICE, '<span class="cost">\x1b]0;x\x07£74.50</span>'))
    shown, status = commands.on_terminal("dql drift old new -s .price", width=400, NO_COLOR="1")
    assert (status, "\x1b]" in shown) == (1, False)
    assert "0 optional, 1 moved, 0 lost" in shown


def test_floor_on_real_pages(data):
    trials = list(seeded(data / "swde" / "auto-aol"))
    trials += [trial for name in ("wired.jp", "www.eonline.com") for trial in redesigned(data / "redesigns" / name)]
    assert len(trials) > 15
    assert sum(trial.outcome == "right" for trial in trials) >= 0.9 * len(trials)


def rehashed(markup):
    return re.sub(r'class="(\w+)"', lambda found: f'class="x{zlib.crc32(found[1].encode()):x}"', markup)


@pytest.mark.parametrize(("selector", "text"), [(".name", "Halyard"), (".postage", "£7.10"), (".saving", "save 7%")])
def test_a_page_with_every_class_renamed_is_repaired(shop, selector, text):
    folder = shop(a=rehashed(page(7)))
    [(_, doc, verdict, repair, reason, _)] = dql.drift("old", "new", selector)
    assert verdict == "moved", reason
    assert [node.text for node in dql.parse((folder / doc).read_text()).select(repair)] == [text]


def test_a_changed_tag_is_repaired(shop):
    folder = shop(a=edited('<h1 class="name">Halyard</h1>', "<div>Halyard</div>"))
    [(_, doc, _, repair, *_)] = dql.drift("old", "new", "h1.name")
    assert [node.html for node in dql.parse((folder / doc).read_text()).select(repair)] == ["<div>Halyard</div>"]


def test_a_new_label_is_pointed_out(shop):
    shop(a=edited("Weight", "Draught"))
    [(*_, reason, _)] = dql.drift("old", "new", "dt:contains('Weight') + dd")
    assert "dd '7 kg' stands in its place under the new label 'Draught'" in reason


def test_an_error_page_in_the_frame_gets_no_repair(shop):
    shop(a=re.sub("(?s)<main>.*</main>", "<main><h1>Not found</h1></main>", page(7)))
    assert [row[2:4] for row in dql.drift("old", "new", "h1.name")] == [("lost", None)]


def test_the_next_label_is_no_repair_for_an_emptied_value(site):
    def table(colour, n):
        rows = [("Colour:", colour and f"<font>{colour}</font>"), ("Maker:", f"<font>Firm {n}</font>")]
        return "<table>" + "".join(f"<tr><td><font>{label}</font><td>{value}" for label, value in rows)

    site({f"old/{n}.html": table(f"Shade {n}", n) for n in range(4)} | {"new.html": table("", 9)})
    assert [row[2:4] for row in dql.drift("old", "new.html", "td:contains('Colour') + td > font")] == [("lost", None)]


@pytest.mark.parametrize("engine", ["browser", "lxml"])
@pytest.mark.parametrize(
    ("selector", "changes", "repair"),
    [
        (".price::text", ('"price"', '"cost"'), ".cost::text"),
        ("CSS('.price::text')", ('"price"', '"cost"'), "CSS('.cost::text')"),
        (".price::attr(class)", ('"price"', '"cost"'), ".cost::attr(class)"),
        ("#buy ::text", ('"buy"', '"order"'), "#order ::text"),
        (".tags li::text", ('"tags"', '"labels"'), ".labels li::text"),
        ('//span[@class="price"]/text()', ('"price"', '"cost"'), '//*[@class="cost"]/text()'),
        (
            'normalize-space(//*[@class="price"])',
            ('"price"', '"cost big"'),
            'normalize-space(//*[contains(@class, "big")])',
        ),
        (".price::text", ("£{n}4.50", "<bdi>£{n}4.50</bdi>"), ".price ::text"),
        (".price::text", ('"price">£{n}4.50', '"cost"> <bdi>£{n}4.50</bdi>'), "#buy bdi::text"),
    ],
)
def test_a_spiders_selector_is_repaired_in_its_own_terms(shop, engine, selector, changes, repair):
    shop(a=edited(*changes))
    assert [row[:4] for row in dql.drift("old", "new", selector, engine=engine)] == [
        (selector, "new/a.html", "moved", repair)
    ]


def test_a_scripts_spider_selectors_are_judged(shop):
    shop(a=edited('"price"', '"cost"', OFFER, ""))
    checks = "ASSERT EXISTS CSS('.price::text') WHERE CSS('main'); SELECT text WHERE XPATH('//em/text()')"
    assert [(row[0], *row[2:4]) for row in dql.drift("old", "new", checks=checks)] == [
        ("CSS('main') CSS('.price::text')", "moved", "CSS('.cost::text')"),
        ("XPATH('//em/text()')", "optional", None),
    ]


def test_a_renamed_attribute_is_the_repair(shop):
    shop(a=edited('<aside id="more">', '<aside data-id="more">'))
    assert [row[2:4] for row in dql.drift("old", "new", "aside::attr(id)")] == [("emptied", "aside::attr(data-id)")]


def test_an_element_that_lost_its_attribute_has_no_repair(shop):
    shop(a=edited('<aside id="more">', '<aside data-id="4711">'))
    [(_, _, verdict, repair, reason, _)] = dql.drift("old", "new", "aside::attr(id)")
    assert (verdict, repair) == ("lost", None)
    assert "aside has no id, but has data-id" in reason
