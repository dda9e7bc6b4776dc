"""Repairs when the design and the content are both new."""

import json

import pytest

import dql
from benchmarks.halves import DEVELOPMENT, half_of
from benchmarks.repairs import trial
from dql.learn.drift import findings

DISHES = {
    "Pea soup": ("Ann Reed", ["500 g peas", "1 onion, chopped", "2 pints of stock", "1 sprig of mint"]),
    "Plum tart": ("Bo Lindqvist", ["8 ripe plums", "200 g flour", "100 g butter", "2 eggs, beaten", "50 g sugar"]),
    "Baked leeks": ("Cy Okafor", ["4 large leeks", "150 ml cream", "60 g hard cheese"]),
}


def head(dish):
    author, items = DISHES[dish]
    data = {"@type": "Recipe", "name": dish, "author": {"@type": "Person", "name": author}, "recipeIngredient": items}
    return (
        f'<!doctype html><title>{dish} | Larder</title><script type="application/ld+json">{json.dumps(data)}</script>'
    )


def before(dish):
    author, items = DISHES[dish]
    return f"""{head(dish)}<div id="top"><a href="/">Larder</a></div><div class="sheet"><h1 class="fn">{dish}</h1>
    <p class="who">{author}</p><h3>Ingredients</h3><ul class="needs"><li>{"<li>".join(items)}</ul>
    <h3>Method</h3><ol class="how"><li>Wash and trim everything.<li>Cook it gently for an hour.</ol></div>"""


def after(dish):
    author, items = DISHES[dish]
    slug = dish.lower().replace(" ", "-")
    groups = "".join(
        f"<h4>Part {n}</h4><ul>" + "".join(f'<li class="k2">{each}</li>' for each in group) + "</ul>"
        for n, group in enumerate([items[:2], items[2:]])
    )
    return f"""{head(dish)}<nav><ul><li>Home<li>Soups<li>Puddings</ul></nav><main><header><h1 id="{slug}">{dish}</h1>
    <span class="k0">Serves four</span><span id="{slug}-cook" class="k1">{author}</span></header>
    <section><h2>Ingredients</h2>{groups}</section>
    <section><h2>Method</h2><ol><li>Heat the oven first.<li>Bake until it is brown.</ol></section></main>
    <aside><h1>Also try</h1><span class="k3">Dee Marsh</span></aside>"""


def texts(markup, selector):
    return [node.text for node in dql.parse(markup).select(selector)]


@pytest.mark.parametrize(
    ("selector", "wanted"),
    [("h1.fn", ["Baked leeks"]), (".who", ["Cy Okafor"]), (".needs li", DISHES["Baked leeks"][1])],
)
def test_a_repair_from_one_page_holds_on_the_next(site, selector, wanted):
    site({"old.html": before("Pea soup"), "new.html": after("Plum tart")})
    [(_, _, verdict, repair, reason, confidence)] = dql.drift("old.html", "new.html", selector)
    assert verdict == "moved", reason
    assert texts(after("Baked leeks"), repair) == wanted
    assert 0.5 <= confidence <= 1


def test_a_field_that_is_only_in_the_data_is_lost(site):
    site({"old.html": before("Pea soup"), "new.html": after("Plum tart").replace(">Bo Lindqvist<", "><")})
    assert [(*row[2:4], row[5]) for row in dql.drift("old.html", "new.html", ".who")] == [("lost", None, None)]


def test_all_new_pages_get_one_repair(site):
    new = {
        "new/a.html": after("Plum tart").replace('"k1"', '"guest k1"').replace("guest", "aa"),
        "new/b.html": after("Baked leeks"),
    }
    site({"old.html": before("Pea soup")} | new)
    [repair] = {row[3] for row in dql.drift("old.html", "new", ".who")}
    assert [texts(each, repair) for each in new.values()] == [["Bo Lindqvist"], ["Cy Okafor"]]


def test_a_page_without_the_field_does_not_stop_the_repair(site):
    bare = after("Pea soup").replace('<span id="pea-soup-cook" class="k1">Ann Reed</span>', "")
    site({"old.html": before("Pea soup"), "new/a.html": after("Plum tart"), "new/b.html": after("Baked leeks")})
    site({"new/c.html": bare, "code.py": "def parse(soup):\n    return soup.find('p', class_='who').text\n"})
    [row] = dql.audit("code.py", "new", against="old.html")
    assert row[6:8] == ("moved", 'class_="k1"')
    assert row[9] >= 0.5
    assert [row[2] for row in dql.drift("old.html", "new", ".who")] == ["moved", "moved", "lost"]


@pytest.mark.parametrize(("low", "is_said"), [(0, False), (1.01, True)])
def test_a_low_confidence_is_said(site, monkeypatch, low, is_said):
    monkeypatch.setattr(findings, "LOW", low)
    site({"old.html": before("Pea soup"), "new.html": after("Plum tart")})
    [row] = dql.drift("old.html", "new.html", ".who")
    assert ("the confidence is low" in row[4]) == is_said


def test_floor_on_real_redesigns(data):
    cases = json.loads((data / "modern/redesigns.json").read_text())
    broken = [case for case in cases if half_of(case["site"]) == DEVELOPMENT and case["kind"] == "gone"]
    outcomes = [trial(case).outcome for case in broken[::6]]
    assert outcomes.count("right") >= 0.7 * len(outcomes)
