import pytest

import dql
from dql.learn.candidates import candidates
from dql.learn.features.names import column_name, is_generated

PAGE = """<title>T</title><div id=x81723 class='css-1q2w3e4 md:flex'><h1 class=name>Oar</h1>
<table><tr><th>It's "net" (kg):<td>2<tr><th>Price:<td><b>9</b> or <b>8</b></table>
<limit><o:p data-k='a"]b'>odd</o:p></limit><ul><li>a<li>b<br>c</ul></div>"""


@pytest.fixture
def page(site):
    site({"a.html": PAGE})
    with dql.connect() as session:
        return session._runner("a.html").load(["a.html"])[0]


def test_every_candidate_picks_its_node_in_a_query(page):
    nodes = [node for node in page.order.nodes[1:] if page.text(node)]
    with dql.connect(documents="a.html") as session:
        for node in nodes:
            found = list(candidates(page, node))
            [(_, *texts)] = session.query("SELECT " + ", ".join(f"{{{each.selector}}}" for each in found)).rows
            assert set(texts) == {page.text(node)}


@pytest.mark.parametrize(("query", "best"), [("h1", ".name"), ("tr + tr td", "th:contains('Price:') + td")])
def test_names_and_labels_come_first(page, query, best):
    assert next(candidates(page, page.tree.select_first(query, page.tree.document))).selector == best


def test_generated_names():
    assert all(map(is_generated, ["css-1q2w3e4", "post-81723", "Button_root__3xK9z", "ember42"]))
    assert not any(map(is_generated, ["price", "productTitle", "col-md-6", "h2", "main_address"]))


def test_column_names():
    assert [*map(column_name, ["List Price:", "listPrice", "From", "3 in", "…"])] == [
        "list_price",
        "list_price",
        "from_value",
        "value_3_in",
        "value",
    ]
    assert column_name("Price", {"price"}) == "price_2"
