import json
import os
from pathlib import Path

import pytest

import dql
from dql.output.formats import format_of
from dql.output.writer import Writer
from tests.support.archives import response, zipped

FORMATS = ["parquet", "jsonl", "json", "csv", "tsv"]
ITEMS = "SELECT {b} AS name, {i} AS price WHERE li"


def shop(*items):
    return "".join(
        f"<li><b href=x>{name}</b>" + (f"<i>{price}</i>" if price is not None else "") for name, price in items
    )


def save(query, documents, path, exact=False):
    with dql.connect(documents=documents) as session, open(path, "w", encoding="utf-8", newline="") as file:
        for stream in session.stream(query):
            Writer(file, format_of(path), exact).write(stream)
    return path


@pytest.fixture
def crawls(site):
    return site(
        {
            "old/a.html": shop(("rope", "1"), ("oar", "2")),
            "old/sub/b.html": shop(("net", "3")),
            "new/a.html": shop(("rope", "1"), ("oar", "5")),
            "new/sub/b.html": shop(("net", "3")),
        }
    )


OAR = [("changed", '["a.html",2]', "price", "2", "5")]


def test_rows_are_added_removed_and_changed(site):
    site({"a.html": shop(("rope", "1"), ("oar", "2")), "b.html": shop(("net", "3"), ("oar", None))})
    found = dql.diff(ITEMS, "a.html", "b.html", "name")
    assert found.columns == ["change", "key", "column", "old", "new"]
    assert found.rows == [
        ("removed", "rope", None, '{"doc":"b.html","name":"rope","price":"1"}', None),
        ("added", "net", None, None, '{"doc":"b.html","name":"net","price":"3"}'),
        ("changed", "oar", "price", "2", None),
    ]
    assert found.fill_rates == [("name", (2, 2), (2, 2)), ("price", (2, 2), (1, 2))]
    assert not found.is_same


@pytest.mark.parametrize("old", ["old", "./old/", "old/**/*.html", "ABSOLUTE", "[old/a.html, old/sub]", "old.zip"])
@pytest.mark.parametrize("saved", [False, True])
def test_doc_is_the_path_below_its_set(crawls, old, saved):
    pages = {name: Path("old", name).read_bytes() for name in ("a.html", "sub/b.html")}
    Path("old.zip").write_bytes(zipped(pages))
    old = str(crawls / "old") if old == "ABSOLUTE" else old
    assert dql.diff(ITEMS, save(ITEMS, old, "s.csv") if saved else old, "new").rows == OAR


def test_responses_are_paired_by_address(site):
    page = response(shop(("rope", "1")).encode(), "http://a.example/x")
    site({"old/1.warc": page, "new/2.warc": page, "other.warc": page.replace(b"a.example", b"b.example")})
    for old in ("old", "old/1.warc", save(ITEMS, "old", "s.jsonl")):
        assert dql.diff(ITEMS, old, "new").is_same
        assert [row[:2] for row in dql.diff(ITEMS, old, "other.warc")] == [
            ("removed", '["http://a.example/x",1]'),
            ("added", '["http://b.example/x",1]'),
        ]


def test_a_page_that_moved_differs(site):
    site({"pages/blog/a.html": shop(("rope", "1")), "now/a.html": shop(("rope", "1"))})
    assert [row[0] for row in dql.diff(ITEMS, "pages", "now")] == ["removed", "added"]
    save(ITEMS, "pages", "s.json")
    os.rename("pages/blog/a.html", "pages/a.html")
    assert [row[:2] for row in dql.diff(ITEMS, "s.json", "pages")] == [
        ("removed", '["blog/a.html",1]'),
        ("added", '["a.html",1]'),
    ]


def test_a_snapshot_whose_rows_all_come_from_one_subfolder(crawls):
    query = ITEMS + " AND {b} = 'net'"
    assert dql.diff(query, save(query, "old", "s.json"), "new").is_same


def test_a_column_named_doc_that_holds_page_text_is_compared_whole(site):
    site({"a.html": "<p>x/1", "b.html": "<p>y/1"})
    query = "SELECT {p} AS doc"
    assert dql.diff(query, save(query, "a.html", "s.csv"), "b.html").rows == [("changed", "[1]", "doc", "x/1", "y/1")]


TYPED = r"""
WITH t AS (SELECT {p}@title AS text, {p}@data-n::number AS n, ALL {u} AS list, {script}::json AS json, {dd} AS label,
                  CAST({time}@datetime AS TIMESTAMPTZ) AS moment, CAST({q} AS INTERVAL) AS took, EXISTS {s} AS flag
           WHERE section)
SELECT *, CAST(moment AS DATE) AS date, MAP {'k': label} AS map,
       {'a': n, 'b': [text]} AS record, n / 3 AS third, CAST(n AS FLOAT) / 7 AS small, n / 0 AS endless,
       CAST(length(text) AS HUGEINT) << 70 AS huge, CAST(n AS DECIMAL(38, 20)) AS exact, encode(text) AS bytes,
       NULL AS nothing, text AS "=odd ""name"
FROM t
"""
TEXTS = ["007", "=1+1", "'=1+1", "-5", "", " ", "NULL", 'a,"b"\n\tc', "NaN", "é\u2028😀", "@x", "true", "[1]"]


def section(text, n="-1.1", tag="x", data='{"b": [1e20, null], "a": "é"}', label="1", day="01", took="1 hour", flag=""):
    title = text.replace('"', "&quot;")
    return (
        f'<section><p title="{title}" data-n="{n}"></p><u>{tag}</u><script type="application/json">{data}</script>'
        f'<dl><dt>k<dd>{label}</dl><time datetime="2024-05-{day}T10:00:00Z"></time><q>{took}</q>{flag}</section>'
    )


@pytest.mark.parametrize("format_", FORMATS)
def test_a_snapshot_of_unchanged_pages_shows_nothing(site, format_):
    page = "<meta charset=utf-8>" + "".join(map(section, TEXTS)) + "<section></section>"
    site({"then/a.html": page, "now/a.html": page})
    for exact in (False, True):
        path = Path(save(TYPED, "then", f"s[1].{format_}", exact))
        assert dql.diff(TYPED, path, "now").rows == []
        if format_ != "parquet":
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
            assert dql.diff(TYPED, path, "now").rows == []


@pytest.mark.parametrize("format_", [*FORMATS, None])
def test_no_change_is_hidden(site, format_):
    changes = [
        ("text", section("007"), section("7")),
        ("text", section("1.0"), section("1")),
        ("text", section("a"), section("a ")),
        ("text", section("'a"), section("a")),
        ("text", section("=1"), section("=2")),
        ("n", section("", n="0.3"), section("", n="0.30000000000000004")),
        ("list", section("", tag="1"), section("", tag="01")),
        ("json", section("", data='"1"'), section("", data="1")),
        ("json", section("", data="[9007199254740993]"), section("", data="[9007199254740992]")),
        ("json", section("", data="[1, 2]"), section("", data="[2, 1]")),
        ("map", section(""), section("", label="2")),
        ("date", section(""), section("", day="02")),
        ("took", section(""), section("", took="1 hour 1 second")),
        ("flag", section(""), section("", flag="<s></s>")),
    ]
    site({"a.html": "".join(each[1] for each in changes), "b.html": "".join(each[2] for each in changes)})
    old = save(TYPED, "a.html", f"s.{format_}") if format_ else "a.html"
    found = {(json.loads(key)[1], column) for _, key, column, _, _ in dql.diff(TYPED, old, "b.html")}
    assert found >= {(place, column) for place, (column, _, _) in enumerate(changes, 1)}


@pytest.mark.parametrize("format_", FORMATS)
def test_a_blank_is_not_null_where_the_format_can_tell(site, format_):
    site({"a.html": shop(("rope", "")), "b.html": shop(("rope", None))})
    found = dql.diff(ITEMS, save(ITEMS, "a.html", f"s.{format_}"), "b.html", "name")
    assert found.rows == ([] if format_ in ("csv", "tsv") else [("changed", "rope", "price", "", None)])


def test_an_exact_csv_keeps_its_apostrophes(site):
    site({"a.html": shop(("rope", "=1")), "b.html": shop(("rope", "'=1"))})
    found = dql.diff(ITEMS, save(ITEMS, "a.html", "s.csv", exact=True), "b.html", "name")
    assert found.rows == [("changed", "rope", "price", "=1", "'=1")]


def test_json_is_compared_by_value(site):
    site({"a.html": "<p>12</p>", "s.json": '[\n {"r": {"b": 1.20e1, "a": null},\n "n": 12, "t": 12}]'})
    query = "WITH t AS (SELECT {p}::number AS n, {p} AS t) SELECT n, t, {'a': NULL, 'b': n} AS r FROM t"
    assert dql.diff(query, "s.json", "a.html").rows == [("changed", "[1]", "t", "12", '"12"')]


@pytest.mark.parametrize("format_", FORMATS)
def test_columns_come_and_go(crawls, format_):
    found = dql.diff("SELECT {b} AS name, {i} AS cost WHERE li", save(ITEMS, "old", f"s.{format_}"), "old")
    assert found.rows == [("added", None, "cost", None, None), ("removed", None, "price", None, None)]
    assert found.fill_rates[1:] == [("cost", None, (3, 3)), ("price", (3, 3), None)]


@pytest.mark.parametrize("format_", FORMATS)
def test_one_empty_side_differs_and_two_are_an_error(crawls, site, format_):
    site({"blocked/a.html": "<h1>Denied"})
    empty = save(ITEMS, "blocked", f"empty.{format_}")
    assert [row[0] for row in dql.diff(ITEMS, empty, "new")] == ["added"] * 3
    assert [row[0] for row in dql.diff(ITEMS, save(ITEMS, "old", f"s.{format_}"), "blocked")] == ["removed"] * 3
    with pytest.raises(dql.Error, match="neither side has any rows"):
        dql.diff(ITEMS, empty, "blocked")


@pytest.mark.parametrize(
    "query", ["SELECT {.no}", "SELECT COUNT(*) WHERE .no", "SELECT ALL {.no}", "SELECT * WHERE .no"]
)
def test_a_selector_that_matches_on_neither_side_is_no_pass(crawls, query):
    with pytest.raises(dql.Error, match="nothing to compare"):
        dql.diff(query, "old", "new")


def test_a_script_keeps_how_its_documents_are_read(site):
    site({"a.html": "<r><link>x</link></r>", "b.html": "<r><link>y</link></r>"})
    for query in ("USE XML(missing); SELECT {link} AS url", "SELECT {link} AS url FROM XML(missing)"):
        assert dql.diff(query, "a.html", "b.html", "doc").rows == [("changed", "b.html", "url", "x", "y")]


def test_keys(site):
    site({"a.html": shop(("rope", None), ("oar", "2")), "b.html": shop(("oar", "2"), ("net", None))})
    assert dql.diff(ITEMS, "a.html", "b.html", "PRICE").rows == [("changed", None, "name", "rope", "net")]
    for key in (["name", "price"], "name,price"):
        assert [row[1] for row in dql.diff(ITEMS, "a.html", "b.html", key)] == ['["rope",null]', '["net",null]']
    with pytest.raises(dql.Error, match="did you mean price"):
        dql.diff(ITEMS, "a.html", "b.html", "prize")


@pytest.mark.parametrize(("price", "shown"), [("1", "1"), (None, "NULL")])
def test_a_key_that_repeats_is_shown(site, price, shown):
    site({"a.html": shop(("rope", "1")), "b.html": shop(("rope", price), ("oar", price))})
    with pytest.raises(dql.Error, match=rf"(?s)repeats in b\.html: 2 rows have price = {shown}.*rope.*oar"):
        dql.diff(ITEMS, "a.html", "b.html", "price")


def test_a_select_with_no_doc(crawls):
    total = "SELECT sum({i}::number) AS total WHERE li GROUP BY ()"
    assert dql.diff(total, "old", "new").rows == [("changed", "[1]", "total", "6.0", "9.0")]
    names = "SELECT DISTINCT {b} AS name WHERE li"
    with pytest.raises(dql.Error, match="no default key"):
        dql.diff(names, "old", "new")
    assert dql.diff(names, "old", "new", "name").is_same


@pytest.mark.parametrize(
    "query",
    [
        "USE ./missing; " + ITEMS,
        "USE ./missing BASE 'https://a.example/'; SELECT {b}::url(href) AS url, {i} AS price WHERE li",
        "SELECT {i} AS price FROM ./missing WHERE li",
        "SELECT doc AS page, {i} AS price WHERE li",
        "WITH t AS (SELECT {i} AS price FROM ./missing WHERE li) SELECT * FROM t",
        "(SELECT {i} AS price FROM ./x WHERE li:first-child) UNION ALL (SELECT {i} FROM x/ WHERE li + li)",
        "CREATE TABLE t AS SELECT {i} AS price FROM ./missing WHERE li; SELECT * FROM TABLE t",
        "SQL CREATE MACRO same(x) AS x; SELECT same({i}) AS price WHERE li",
    ],
)
def test_old_and_new_replace_the_documents_that_a_script_names(crawls, query):
    assert dql.diff(query, "old", "new").rows == OAR


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "no select"),
        (f"{ITEMS}; {ITEMS}", "one select"),
        ("ASSERT EXISTS {li}", "one select"),
        ("(SELECT {b} FROM ./old) UNION ALL (SELECT {b} FROM ./new)", "second set"),
        ("SELECT * FROM TABLE t", "reads no documents"),
    ],
)
def test_scripts_that_cannot_be_compared(crawls, query, message):
    with pytest.raises(dql.Error, match=message):
        dql.diff(query, "old", "new")


@pytest.mark.parametrize("query", [ITEMS, f"WITH t AS ({ITEMS}) SELECT * FROM t"])
def test_what_could_not_be_read_keeps_it_from_passing(site, query):
    page = response(shop(("rope", "1")).encode())
    site({"good.warc": page, "blocked.warc": page + response(b"<p>No", "http://a.example/b", status=403)})
    site({"cut/a.warc": page, "cut/b.html.gz": b"\x1f\x8b\x08"})
    for bad, doc in (("blocked.warc", "blocked.warc#http://a.example/b"), ("cut", "cut/b.html.gz")):
        for sides in (("good.warc", bad), (bad, "good.warc")):
            found = dql.diff(query, *sides)
            assert (found.rows, [error.doc for error in found.errors], found.is_same) == ([], [doc], False)
    with pytest.raises(dql.DocumentError, match="cut short"):
        dql.diff(query, "good.warc", "cut/b.html.gz")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.csv", b"", "no heading"),
        ("s.csv", b"doc,name\na.html\n", "line 2 has 1 cell"),
        ("s.csv", b'doc,name\na.html,"ro', "unexpected end"),
        ("s.csv", b"doc;name\na.html;rope\n", "none of the select's columns"),
        ("s.csv", b"doc,name\na.html,\xa3\n", "not UTF-8"),
        ("s.csv", b"name\nrope\noar\n", "s.csv has no doc"),
        ("s.jsonl", b'{"name":"a"}\n{"name', "line 2 is not JSON"),
        ("s.jsonl", b'{"name":"a","name":"b"}', "row 1"),
        ("s.jsonl", b'{"name":"\\ud800"}', "not UTF-8"),
        ("s.json", b'{"name":"a"}', "no list"),
        ("s.json", b"[1]", "row 1"),
        ("s.parquet", b"PAR1", "damaged"),
        ("s.md", b"| name |", "cannot be read back"),
        ("s.csv", None, "no such file"),
    ],
)
def test_a_bad_snapshot_is_an_error(crawls, site, name, content, message):
    site({} if content is None else {name: content})
    with pytest.raises(dql.Error, match=f"(?i){message}"):
        dql.diff(ITEMS, name, "new")
