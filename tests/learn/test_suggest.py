import json
import re
from types import SimpleNamespace

import pytest

import dql
from dql.language.printer import unparse
from dql.language.syntax import operation
from dql.learn.suggest.claims import Claim, Presence
from dql.learn.suggest.evidence import Test as Tried
from dql.learn.suggest.shapes import shape_of
from dql.learn.suggest.writing import written
from tests.support import commands
from tests.support.shop import LOGIN, framed, product, products, recipe, recipes


def failures(script, documents):
    with dql.connect(documents=documents) as session:
        return [each.name for each in session.check(script) if each.status != "pass"]


@pytest.mark.parametrize(
    ("old", "new", "failing"),
    [
        ("", "", None),
        ('"price"', '"cost"', "one price, which"),
        ('class="product"', 'class="item"', None),
        ('class="menu"', 'class="links"', None),
        ("<h1>Lamp U</h1>", "<h1></h1>", "one heading"),
        ("$30.50", "Call us", "one price, which is an amount of money"),
        ("$30.50", "<b>$30.50</b>", "one price"),
        ("$30.50", "21 kg", "one price"),
        ("<h1>Lamp U</h1>", "<h1>On sale</h1>", "one heading, which is one line, and shares a word"),
        ("<tr><th>Weight</th><td>21 kg</td></tr>", "", "one weight"),
        ("<tr>", "<tr><th>Colour</th><td></td></tr><tr>", "colour, if any"),
        (">Reader 20.1<", "><", "each review has one author"),
        ('"review"', '"opinion"', "each review has one"),
        (product(20), LOGIN, "pages are of a known type"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_new_pages_pass_unless_they_changed(site, old, new, failing):
    count = 12 if "review" in str(failing) else 8  # It takes more pages to show that all have reviews.
    site({f"old/{name}": page for name, page in (products(count) | recipes(6)).items()})
    site({"new/a.html": product(20).replace(old, new), "new/b.html": product(21), "new/c.html": recipe(9)})
    failed = failures(dql.suggest("old").script, "new")
    assert any(name.startswith(failing) for name in failed) if failing else failed == []


def test_all_hold_on_pages_beyond_the_sample_and_beside_strays(site):
    odd = {"p150.html": product(150).replace("$160.50", "Free"), "p151.html": product(151).replace("Weight", "Size")}
    site(products(300) | odd | recipes(5) | {"login.html": LOGIN})
    found = dql.suggest(".")
    assert failures(found.script, ".") == []
    assert "'one price, which" in found.script and "'weight, if any" in found.script
    assert found.strays == ["login.html"]


def listing(first):
    books = "".join(
        f"""<li class="col-sm-3"><article class="book"><h3><a href="/books/{n}.html">Volume {n} of the tides</a></h3>
        <div class="row"><p class="price">£{n}.99</p><p class="stock">In stock</p></div></article></li>"""
        for n in range(first, first + 20)
    )
    return framed("All books", f'<div class="col-sm-8"><h1>All books</h1><ol class="row">{books}</ol></div>')


@pytest.mark.parametrize("pages", [1, 2, 5])
def test_each_record_is_judged(site, pages):
    site({f"old/{n}.html": listing(20 * n) for n in range(pages)})
    edits = {
        "same": ("col-sm", "col-md"),
        "blanked": ("£[0-9.]+", ""),
        "renamed": ('"price">£507', '"cost">£507'),
        "swapped": ('(£507.99)(</p><p class="stock">)(In stock)', r"\3\2\1"),
        "untitled": ("Volume 507 of the tides", ""),
        "unlinked": ("/books/507.html", "#"),
        "blocked": ("(?s).+", LOGIN),
    }
    site({f"{name}.html": re.sub(*edit, listing(500)) for name, edit in edits.items()})
    script = dql.suggest("old").script
    assert not re.search(r"\.row|\.col-|\.menu|\.legal", script)
    assert [name for name in edits if not failures(script, f"{name}.html")] == ["same"]


def test_one_page_does_not_make_a_minor_field_required(site):
    def page(name, course):
        data = '<script type="application/ld+json">{"@type": "Recipe", "recipeCategory": "Soup"}</script>'
        return framed(name, f'<h1 class="title">{name}</h1><h2 id="about-the-dish">About the dish</h2>{data}{course}')

    course = '<div><span class="course-label">Course</span> <span class="course">Soup</span></div>'
    site({"old.html": page("Leek soup", course), "without.html": page("Rye bread", "")})
    site({"renamed.html": page("Pea soup", course.replace('"course"', '"kind"'))})
    site({"swapped.html": page("Pea soup", course.replace(">Soup<", ">Course<"))})
    script = dql.suggest("old.html").script
    assert failures(script, "without.html") == []
    for name in ("renamed.html", "swapped.html"):
        assert [each.partition(", if any")[0] for each in failures(script, name)] == ["course"]


def dish(name, course="Soup", cuisine="Welsh", price="4.50", lines=("2 kg leeks", "1 l stock", "- - salt")):
    def item(line):
        parts = zip(("amount", "unit", "name"), line.split(), strict=True)
        return " ".join(f'<span class="{part}">{text}</span>' for part, text in parts if text != "-")

    stated = {"@type": "Recipe", "name": name, "recipeCategory": course, "recipeCuisine": cuisine}
    stated |= {"recipeIngredient": [line.replace("- ", "") for line in lines], "offers": {"price": price}}
    items = "".join(f'<li class="ingredient">{item(line)}</li>' for line in lines)
    return framed(
        name,
        f"""<script type="application/ld+json">{json.dumps(stated)}</script><h1>{name}</h1>
        <span class="course">{course}</span> <span class="cuisine">{cuisine}</span>
        <span class="price">£{price}</span> <span class="postage">£1.00</span><ul>{items}</ul>""",
    )


@pytest.mark.parametrize(
    ("old", "new", "failing"),
    [
        ("", "", None),
        ('"cuisine">Thai', '"cuisine">Main', "cuisine"),
        ('"cuisine"', '"origin"', "cuisine"),
        (">£12.00", ">£1.00", "price"),
        ('"unit">g', '"measure">g', "no ingredient has text outside"),
        ('"ingredient"><span class="amount">9', '"extra"><span class="amount">9', "each item of Recipe.recipeIngr"),
    ],
)
def test_changes_that_keep_the_form_of_values(site, old, new, failing):
    page = dish("Green curry", "Main", "Thai", "12.00", ["9 g basil", "1 tin milk", "- - lime", "2 - chillies"])
    kinds = [("Soup", "Welsh"), ("Side", "Irish"), ("Snack", "Greek")]
    site({f"old/{n}.html": dish(f"Dish {n}", *kinds[n % 3], f"{n + 2}.25") for n in range(6)})
    site({"new.html": page.replace(old, new)})
    failed = failures(dql.suggest("old").script, "new.html")
    assert any(failing in name for name in failed) if failing else failed == []


@pytest.mark.parametrize("most", [1, 20])
def test_a_block_page_with_a_heading_fails(site, most):
    site({"old.html": dish("Leek soup"), "blocked.html": "<title>Access denied</title><h1>Access denied</h1>"})
    assert failures(dql.suggest("old.html", most=most).script, "blocked.html")


def test_pages_with_no_data_are_an_error(site):
    site({"a.html": LOGIN})
    done = commands.dql("suggest", "a.html")
    assert (done.returncode, done.stdout, "found no data" in done.stderr) == (2, "", True)


def test_most_limits_the_number(site):
    site(products(8))
    assert len(dql.suggest(".", most=3).assertions) == 3
    with pytest.raises(dql.Error, match="above 0"):
        dql.suggest(".", most=0)


def test_shapes():
    assert shape_of({f"{n} May 2020" for n in range(5)}) == "[0-9][0-9.,]* [A-Za-z]+ [0-9][0-9.,]*"
    assert shape_of({str(9780000000000 + n) for n in range(20)}) == "[0-9]{13}"
    assert shape_of({"one", "two", "three", "four", "five"}) is None
    assert shape_of({"$1", "$2", "$3", "$4", "£5"}) is None


@pytest.mark.parametrize("reads", ["text", "own-text", "href"])
def test_a_claim_beside_a_companion_reads_what_was_tried(reads):
    subject = SimpleNamespace(path=".more a", companion=".more")
    form = SimpleNamespace(wording="is there", test=lambda value: operation("IS NULL", value, negated=True))
    claim = Claim(subject, Tried(reads, form), Presence.WITH_COMPANION, False)
    ending = {"text": "} IS", "own-text": "}::own-text IS", "href": "}@href IS"}[reads]
    assert "{.more a" + ending in unparse(written(claim, "link", False))
