"""The chart, the rows and the outlines agree with the query, and each row leads to its node."""

import pytest

import dql
from dql.workbench.page_rows import outlines, stays_in_page
from dql.workbench.spread import spread
from dql.workbench.table import table
from dql.workbench.typed import Typed

PAGES = {
    "a.html": """<meta name=author content=Ann><h1>Same</h1>
        <ul id=a><li id=a1><b>5</b><li id=a2>none<li id=a3><b>30</b></ul><ul id=aa><li id=a4><b>7</b></ul>""",
    "b.html": """<script type=application/ld+json>{"@type": "Book", "name": "Knots"}</script><h1>Same</h1>
        <ul id=b><li id=b1><b>40</b><li id=b2><b>5</b></ul>""",
    "c.html": "<h1>Own</h1><p class=by></p>",
}


@pytest.fixture
def session(site):
    site(PAGES)
    with dql.ConfinedSession(["."], jobs=1) as opened:
        yield opened


def rows(session, text, doc=None, start=0):
    return table(session, Typed(text).select, start, doc)


def cells(session, text, doc=None):
    return [row["cells"] for row in rows(session, text, doc)["rows"]]


def target(session, text, place):
    """As the front end finds it: a node's id or text, or else the page's name."""
    if place is None or place[1] is None:
        return place and place[0]
    [mark] = [each for each in outlines(session, Typed(text), place[0]) if each["ordinal"] == place[1]]
    node = session.sanitized(place[0]).node(mark["values"][place[2]] if place[2:] else mark["node"])
    return node.attrs.get("id") or node.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SELECT UNNEST(ALL {li})", "a1 a2 a3 a4 b1 b2"),
        ("SELECT {h1}, UNNEST(ALL {li}@id) AS x ORDER BY x DESC LIMIT 3", "b2 b1 a4"),
        ("SELECT ALL {b}, UNNEST(ALL {li}) WHERE ul", "a1 a2 a3 a4 b1 b2"),
        ("SELECT UNNEST(ALL {li} {b})", "5 a2 30 7 40 5"),
        ("SELECT UNNEST(ALL {li} (id, {b} AS n)).n WHERE ul", "a1 a2 a3 a4 b1 b2"),
        ("SELECT UNNEST(ALL {li}) AS x WHERE ul AND x <> '5'", "a2 a3 a4 b1"),
        ("SELECT UNNEST(string_split(UNNEST(ALL {#a3, #b1}), '0'))", "a3 a3 b1 b1"),
        ("SELECT UNNEST(list_reverse(ALL {li})) LIMIT 1", "a.html"),
        ("SELECT UNNEST(list_reverse(ALL {li})) WHERE ul LIMIT 4", "a a a aa"),
        ("SELECT MAX({b}::number) WHERE li", "a3 b1 c.html"),
        ("SELECT MIN(text) AS text WHERE b", "5 5 c.html"),
        ("SELECT MAX({b}) FILTER (WHERE {b} < 10) WHERE li", "a4 b2 c.html"),
        ("SELECT arg_max(id, {b}::number), MAX({b}) WHERE li", "a3 b1 c.html"),
        ("SELECT arg_max(NULLIF(id, 'a3'), {b}::number) WHERE li", "a4 b1 c.html"),
        ("SELECT first(id ORDER BY id DESC) WHERE li", "a4 b2 c.html"),
        ("SELECT MAX(UNNEST(ALL {b}::number))", "30 40 c.html"),
        ("SELECT MAX({b}) WHERE li GROUP BY ()", "b1"),
        ("SELECT MAX({b}), MIN({b}) WHERE li", "a.html b.html c.html"),
        ("SELECT MAX({b}), COUNT(*) WHERE li", "a.html b.html c.html"),
        ("SELECT SUM({b}) WHERE li", "a.html b.html c.html"),
        ("SELECT COUNT(*) WHERE ul", "a.html b c.html"),
        ("SELECT COUNT(*) WHERE ul GROUP BY ()", "-"),
        ("SELECT {b} AS n, COUNT(*) WHERE li GROUP BY n", "- a2 a3 a4 b1"),
        ("SELECT CLOSEST {ul}@id AS list, COUNT(*) WHERE li GROUP BY list", "a.html a4 b.html"),
        ("SELECT DISTINCT {b} WHERE li", "- a2 a3 a4 b1"),
        ("SELECT DISTINCT doc WHERE li", "a.html b.html"),
        ("SELECT DISTINCT UNNEST(ALL {b}) ORDER BY 1", "- 7 30 40"),
        ("SELECT id WHERE li ORDER BY {b} DESC LIMIT 2", "b1 a3"),
        ("SELECT id WHERE li QUALIFY rank() OVER (ORDER BY {b} DESC) = 2", "a3"),
        ("SELECT upper({h1})", "Same Same Own"),
        ("SELECT list_max(ALL {b})", "a.html b.html c.html"),
        ("SELECT COALESCE(::meta('author'), {h1})", "a.html b.html c.html"),
    ],
)
def test_a_row_leads_to_its_node_or_just_its_page(session, text, expected):
    found = rows(session, text)["rows"]
    assert [target(session, text, row["place"]) or "-" for row in found] == expected.split()
    assert len(found) == len(session.query(text))


@pytest.mark.parametrize(
    ("text", "is_local", "expected"),
    [
        ("SELECT id WHERE li ORDER BY id DESC", True, ["b2", "b1"]),
        ("SELECT id WHERE li LIMIT 5", False, ["b1"]),
        ("SELECT id WHERE li LIMIT 2", False, []),
        ("SELECT id WHERE li OFFSET 5", False, ["b2"]),
        ("SELECT row_number() OVER () WHERE li", False, ["5", "6"]),
        ("SELECT row_number() OVER (PARTITION BY doc) WHERE li", True, ["1", "2"]),
        ("SELECT tag AS doc, COUNT(*) OVER (PARTITION BY doc) WHERE li", False, ["6", "6"]),
        ("SELECT COUNT(*) WHERE li", True, ["2"]),
        ("SELECT doc, SUM(COUNT(*)) OVER () WHERE li GROUP BY doc", False, ["6"]),
        ("SELECT DISTINCT text WHERE b", False, ["40"]),
        ("SELECT COUNT(*) WHERE li GROUP BY ()", False, []),
    ],
)
def test_a_pages_rows_are_those_of_the_whole_result(session, text, is_local, expected):
    assert stays_in_page(Typed(text).select) == is_local
    found = rows(session, text, "b.html")
    assert [row["cells"][-1] for row in found["rows"]] == expected
    assert all(row in rows(session, text)["rows"] for row in found["rows"])
    assert any("belong to none" in note for note in found["notes"]) == ("DISTINCT" in text or "BY ()" in text)


def test_a_page_keeps_the_columns_of_the_others(session):
    text = "SELECT ::attrs.* WHERE ul, p"
    assert rows(session, text, "b.html")["columns"] == ["doc", "id", "class"]


def test_a_pages_rows_come_a_hundred_at_a_time(site):
    site(dict.fromkeys(("a.html", "b.html"), "<i></i>" * 150))
    with dql.ConfinedSession(["."], jobs=1) as session:
        first, second = (rows(session, "SELECT row_number() OVER () WHERE i", "b.html", n) for n in (0, 100))
        with pytest.raises(dql.Error, match="has no document"):
            rows(session, "SELECT 1 LIMIT 1", "other.html")
    assert [int(row["cells"][1]) for row in first["rows"] + second["rows"]] == list(range(151, 301))
    assert (first["next"], second["next"], second["rows"][0]["place"]) == (100, None, ["b.html", 100])


@pytest.mark.parametrize(
    ("text", "ordinals"),
    [
        ("SELECT text WHERE b QUALIFY row_number() OVER (PARTITION BY text) = 1", [0]),
        ("SELECT text WHERE b QUALIFY row_number() OVER (PARTITION BY doc ORDER BY text) = 1 LIMIT 1", [1]),
        ("SELECT text WHERE b GROUP BY ALL HAVING COUNT(*) > 1", [1]),
        ("SELECT COUNT(*) WHERE b HAVING count > 2", []),
        ("SELECT COUNT(*) WHERE b QUALIFY rank() OVER (ORDER BY COUNT(*)) = 2", [0, 1]),
        ("SELECT UNNEST(ALL {li}) AS x WHERE ul AND x <> ''", [0]),
    ],
)
def test_outlines_are_of_the_matches_that_are_kept(session, text, ordinals):
    assert [mark["ordinal"] for mark in outlines(session, Typed(text), "b.html")] == ordinals


@pytest.mark.parametrize(
    ("text", "heading", "counts", "odd"),
    [
        ("ASSERT EXISTS {li}", "Matches", [4, 2, 0], "c"),
        ("ASSERT COUNT {ul} <= 1", "Matches", [2, 1, 0], "a"),
        ("ASSERT COUNT(*) <= 4 WHERE li", "Matches", [4, 2, 0], ""),
        ("ASSERT {h1} = 'Same'", "Failures", [0, 0, 1], "c"),
        ("ASSERT COUNT {li} = COUNT {b}", "Failures", [1, 0, 1], "ac"),
        ("ASSERT COUNT {li} = COUNT {b} ALLOW EMPTY", "Failures", [1, 0, 0], "a"),
        ("ASSERT ::schema('Book').name IS NOT NULL", "Failures", [1, 0, 1], "ac"),
        ("ASSERT text > 20 WHERE b", "Failures", [2, 1, 1], "abc"),
        ("ASSERT SUM(text) = 45 WHERE b ALLOW EMPTY", "Failures", [1, 0, 0], "a"),
        ("ASSERT geomean(text) > 12 WHERE b", "Failures", [1, 0, 1], "ac"),
        ("ASSERT COUNT(*) = 1 WHERE h1 GROUP BY text", "Failures", [1, 1, 0], "ab"),
        ("ASSERT EXISTS PAGE {meta} WHERE h1 GROUP BY text", "Failures", [1, 1, 1], "abc"),
        ("ASSERT COUNT(*) = 1 WHERE b GROUP BY doc, tag ALLOW EMPTY", "Failures", [3, 2, 0], "ab"),
        ("ASSERT COUNT(DISTINCT {h1}) = COUNT(*) GROUP BY ()", "Failures", [1, 1, 1], "abc"),
        ("ASSERT {b} = 5 WITH {ul}", "Failures", [0, 1], "b"),
        ("ASSERT EXISTS {li} WITHOUT {meta}", "Matches", [2, 0], "c"),
        ("SELECT ::meta('author'), ::schema('Book').name::texts[1], {h1}", "Values", [2, 2, 1], "c"),
        ("SELECT COALESCE({nope}, ::meta('author'), {.by}) AS by", "Values", [1, 0, 0], "a"),
        ("SELECT TRY({li}::number) AS n, n + 1, ALL {li}@title", "Values", [2, 2, 0], "c"),
        ("SELECT {li} AS n, n::number, regexp_extract({h1}, 'w')", "Values", [2, 2, 1], "c"),
    ],
)
def test_the_chart(session, text, heading, counts, odd):
    found = spread(session, Typed(text))
    documents = sorted(found["documents"], key=lambda each: each["doc"])
    assert (found["heading"], [each["count"] for each in documents]) == (heading, counts)
    assert "".join(each["doc"][0] for each in documents if each["isOdd"]) == odd
    assert sum(bar["failing"] for bar in found["bars"]) == len(odd) * text.startswith("ASSERT")


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("ASSERT {h1} = 'Same'", ["{h1}"], "c Own false, a Same true, b Same true"),
        ("ASSERT EXISTS {b}", ["{b}"], "c None false, a 5 true, b 40 true"),
        ("ASSERT COUNT(*) = 1 WHERE ul", ["COUNT(*)"], "a 2 false, c 0 false, b 1 true"),
        ("ASSERT len(id) = 1 WHERE ul", ["id"], "a aa false, a a true, b b true"),
        (
            "ASSERT COUNT(*) = 1 WHERE h1 GROUP BY text",
            ["text", "COUNT(*)"],
            "a Same 2 false, b Same 2 false, c Own 1 true",
        ),
        ("ASSERT ::schema('Book').name = 'Knots' WITH {script}", ["::schema('Book').name"], 'b "Knots" true'),
    ],
)
def test_an_assertions_rows(session, text, columns, expected):
    assert rows(session, text)["columns"] == ["doc", *columns, "holds"]
    assert ", ".join(" ".join([doc[0], *map(str, rest)]) for doc, *rest in cells(session, text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ASSERT text > 20 WHERE b", [(True, 0), (False, 0)]),
        ("ASSERT COUNT(*) = 1 WHERE b GROUP BY text", [(True, 0), (False, 0)]),
        ("ASSERT COUNT(*) = 1 WHERE b", [(False, 0), (False, 0)]),
        ("ASSERT COUNT {li} = 2 AND {h1} <> ''", [(True, 3)]),
    ],
)
def test_an_assertions_outlines(session, text, expected):
    assert [(mark["holds"], len(mark["values"])) for mark in outlines(session, Typed(text), "b.html")] == expected


@pytest.mark.parametrize(
    ("text", "message"), [("ASSERT {h1}", "true or false"), ("ASSERT COUNT(*) >= 0", "cannot fail")]
)
def test_an_assertion_that_is_refused_has_no_rows(session, text, message):
    with pytest.raises(dql.Error, match=message):
        rows(session, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SELECT ::label('Colour')", ["colour"]),
        ("SELECT ::label('Phone')::re('[0-9]+')", ["phone"]),
        ("SELECT {dl}::without(#ad)::label('Colour')", ["colour"]),
        ("SELECT ::label('Weight'), ::tag", []),
        ("SELECT TRY(::label('Size')), ::label('Colour')", ["colour"]),
        ("SELECT ::cell('Price')::number WHERE tr", ["p1", "p2"]),
        ("SELECT ALL {tr}::cell('Price')", ["p1", "p2"]),
        ("SELECT {dl}::without(#ad)", ["list"]),
    ],
)
def test_a_labelled_value_is_outlined_where_it_stands(site, text, expected):
    facts = "<dl id=list><dt id=ad>Size<dd>4<dt>Size<dd>5<dt>Colour<dd id=colour>Red<i hidden>x</i></dl>"
    facts += "<p id=phone><b>Phone:</b> 55"
    site({"a.html": f"{facts}<table><tr><th>Name<th>Price<tr><td>A<td id=p1>3<tr><td>B<td id=p2>4</table>"})
    with dql.ConfinedSession(["."], jobs=1) as session:
        numbers = [each for mark in outlines(session, Typed(text), "a.html") for each in mark["values"]]
        assert [session.sanitized("a.html").node(each).attrs.get("id") for each in numbers] == expected
