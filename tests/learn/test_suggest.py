import pytest

import dql
from dql.learn.templates.shapes import shape_of
from tests.support.shop import LOGIN, product, products, recipe, recipes


def failures(script, documents):
    with dql.connect(documents=documents) as session:
        return [each.name for each in session.check(script) if each.status != "pass"]


@pytest.mark.parametrize(
    ("old", "new", "failing"),
    [
        ("", "", None),
        ('"price"', '"cost"', "one price"),
        ('"product"', '"item"', "one .product"),
        ("<h1>Lamp U</h1>", "<h1></h1>", "one heading"),
        ("$30.50", "Call us", "the form of price"),
        ("<tr><th>Weight</th><td>21 kg</td></tr>", "", "one weight"),
        ("<tr>", "<tr><th>Colour</th><td>Red</td></tr><tr>", "at most one colour"),
        ('"review"', '"opinion"', "review 1 to 15 times"),
        (product(20), LOGIN, "pages are of a known type"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_new_pages_pass_unless_they_changed(site, old, new, failing):
    site({f"old/{name}": page for name, page in (products(8) | recipes(6)).items()})
    site({"new/a.html": product(20).replace(old, new), "new/b.html": product(21), "new/c.html": recipe(9)})
    failed = failures(dql.suggest("old").script, "new")
    assert failing in failed if failing else failed == []


def test_all_hold_on_pages_beyond_the_sample_and_beside_strays(site):
    odd = {"p150.html": product(150).replace("$160.50", "Free"), "p151.html": product(151).replace("Weight", "Size")}
    site(products(300) | odd | recipes(5) | {"login.html": LOGIN})
    found = dql.suggest(".")
    assert failures(found.script, ".") == []
    assert "'one price'" in found.script and "'at most one weight'" in found.script
    assert found.strays == ["login.html"]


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
