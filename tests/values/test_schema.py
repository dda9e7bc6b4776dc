import re
from pathlib import Path

import pytest

import dql
from benchmarks import recipes

MICRODATA = """
<base href="https://example.org/"><p id="extra" itemprop="recipeYield">4 &amp;amp; more</p>
<div itemscope itemtype="http://schema.org/Recipe" itemref="extra missing">
  <h1 itemprop="name headline"> Fish <b>pie</b></h1><img itemprop="image" src="pie.jpg">
  <p itemprop="author" itemscope itemtype="https://schema.org/Person"><a itemprop="name" href="/ada">Ada</a></p>
  <time itemprop="cookTime" datetime="PT1H">an hour</time><span itemprop="prepTime" content="PT5M">five</span>
  <ul><li itemprop="recipeIngredient">Cod<li itemprop="recipeIngredient">Milk</ul>
  <ol itemprop="recipeInstructions"><li>Poach.<li>Bake.</ol>
  <aside itemscope itemtype="https://schema.org/Product"><b itemprop="name">Dish</b></aside>
</div>
"""
RDFA = """
<base href="https://example.org/">
<div vocab="https://schema.org/" typeof="schema:Recipe">
  <h1 property="schema:name headline"> Fish <b>pie</b></h1><img property="image" src="pie.jpg">
  <p property="author" typeof="Person"><a property="name" href="/ada">Ada</a></p>
  <time property="cookTime" datetime="PT1H">an hour</time><span property="prepTime" content="PT5M">five</span>
  <ul><li property="recipeIngredient">Cod<li property="recipeIngredient">Milk</ul>
  <ol property="recipeInstructions"><li>Poach.<li>Bake.</ol><p property="recipeYield">4 &amp;amp; more</p>
  <aside typeof="Product"><b property="name">Dish</b></aside>
</div>
"""


@pytest.mark.parametrize("engine", ["browser", "lxml"])
@pytest.mark.parametrize("markup", [MICRODATA, RDFA], ids=["microdata", "RDFa"])
def test_items_have_the_shape_of_json_ld(markup, engine):
    page = dql.parse(markup, engine=engine)
    assert page.value("::schema('Recipe')") == {
        "@type": "Recipe",
        "name": "Fish pie",
        "headline": "Fish pie",
        "image": "https://example.org/pie.jpg",
        "author": {"@type": "Person", "name": "Ada"},
        "cookTime": "PT1H",
        "prepTime": "PT5M",
        "recipeIngredient": ["Cod", "Milk"],
        "recipeInstructions": "Poach.\nBake.",
        "recipeYield": "4 &amp; more",
    }
    assert [each["@type"] for each in page.value("ALL ::schema")] == ["Recipe", "Product", "Person"]


def test_a_cycle_ends():
    item = "<p id={0} itemprop=knows itemscope itemtype={0} itemref={1}></p>"
    page = dql.parse(item.format("A", "B") + item.format("B", "A"))
    assert page.value("::schema") == {"@type": "A", "knows": {"@type": "B"}}


def test_an_item_too_deep_is_left_out_with_a_note(tmp_path):
    (page := tmp_path / "a.html").write_text("<p itemscope itemtype=A></p>" + "<div itemprop='a b' itemscope>" * 50)
    result = dql.query("SELECT COUNT ::schema FROM $page", page=page)
    assert result.rows[0][-1] == 1
    assert "too deep" in result.notes[0]


def test_the_manual_shows_the_query_that_is_measured():
    manual = (Path(__file__).parents[2] / "docs" / "json.md").read_text("utf-8")
    assert re.sub(r"FROM .*", "", recipes.QUERY).strip() in manual
