import json

import pytest

from dql.values.linked_data import LinkedData


def first(wanted, *blocks):
    data = LinkedData()
    for block in blocks:
        data.add(block)
    return next(data.objects(wanted), None)


def test_the_object_nearest_the_top_wins():
    deep = {"@type": "List", "item": {"@type": "Entry", "of": {"@type": "Boat", "n": 3}}}
    nested = {"@type": "Page", "about": [{"@type": "Boat", "n": 2}]}
    assert first("Boat", deep, nested, {"@graph": [{"@type": "Boat", "n": 1}]})["n"] == 1
    assert first("Boat", deep, nested)["n"] == 2


def test_a_context_holds_no_objects():
    assert first(None, {"@context": {"image": {"@id": "schema:image", "@type": "@id"}}}) is None


@pytest.mark.parametrize(
    ("author", "name"),
    [
        ({"@id": "#a"}, "Ada"),
        ({"@id": "#a", "@type": "Person"}, "Ada"),
        ({"@id": "#a", "url": "/ada"}, "Ada"),
        ({"@id": "#a", "@type": "WebPage"}, None),
        ({"@id": "#a", "url": "/someone-else"}, None),
        ({"@id": "#b"}, None),
    ],
)
def test_a_reference_is_filled_from_the_same_thing_only(author, name):
    person = {"@id": "#a", "@type": "Person", "name": "Ada", "url": "/ada"}
    assert first("Recipe", {"@type": "Recipe", "author": author}, person)["author"].get("name") == name


def test_what_is_disputed_is_not_filled_in():
    offers = [{"@id": "#o", "price": price, "currency": "EUR"} for price in (1, 2)]
    assert first("Boat", {"@type": "Boat", "offer": {"@id": "#o"}}, offers)["offer"] == {"@id": "#o", "currency": "EUR"}


def test_a_blank_node_holds_in_its_own_block():
    boat, owner = {"@type": "Boat", "owner": {"@id": "_:0"}}, {"@id": "_:0", "name": "Ada"}
    assert first("Boat", [boat, owner])["owner"] == owner
    assert first("Boat", boat, owner)["owner"] == {"@id": "_:0"}


def test_a_cycle_ends_in_a_reference():
    found = first("A", [{"@type": "A", "@id": "a", "to": {"@id": "b"}}, {"@id": "b", "to": {"@id": "a"}}])
    assert found["to"] == {"@id": "b", "to": {"@id": "a"}}


def test_filling_in_is_bounded_and_starts_near():
    graph = [{"@type": "A", "@id": str(n), "n": n, "to": [{"@id": str(n + 1)}] * 30} for n in range(30)]
    found = first("A", graph)
    assert [each["n"] for each in found["to"]] == [1] * 30
    assert len(json.dumps(found)) < 2_000_000
