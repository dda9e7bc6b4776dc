"""PAGES(…), ::column, and pages held in memory."""

import csv
import datetime
import gzip
import json
import pickle
import threading
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dql
from dql.interactive.confined import ConfinedSession

STALE = '<meta charset="windows-1251"><h1>Café</h1><a href="b">b</a>'
ROWS = [
    {"url": "https://e.com/a", "html": STALE, "depth": 1},
    {"url": "https://e.com/none", "html": None, "depth": 2},
    {"url": "https://e.com/a", "html": '<h1 class="x">Two,\n"lines"</h1>', "depth": None},
    {"url": None, "html": "<h1>Bare</h1>", "depth": 10},
    {"url": "https://e.com/pom.xml", "html": "<H1>Still<br>HTML</H1>", "depth": 5},
]
TITLES = ["Café", 'Two, "lines"', "Bare", "Still HTML"]


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pq.write_table(pa.Table.from_pylist(ROWS), "t.parquet")
    Path("t.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    with open("t.csv", "w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, ROWS[0])
        writer.writeheader()
        writer.writerows(ROWS)
    for name in ("t.parquet", "t.jsonl", "t.csv"):
        Path(name + ".gz").write_bytes(gzip.compress(Path(name).read_bytes()))


def causes(result):
    return {error.doc: error.cause for error in result.errors}


def refusal(text, **parameters):
    with pytest.raises(dql.Error) as caught:
        dql.query(text, **parameters)
    return "\n".join([caught.value.message, *caught.value.hints])


@pytest.mark.parametrize("options", [{}, {"jobs": 2}, {"engine": "lxml"}, {"encoding": "koi8-r"}], ids=str)
@pytest.mark.parametrize("name", ["t.parquet", "t.jsonl", "t.csv", "t.parquet.gz", "t.jsonl.gz", "t.csv.gz"])
def test_each_row_of_a_file_is_a_document(name, options):
    result = dql.query(
        f"SELECT doc, {{h1}}, {{a}}::url(href), ::column(DEPTH) + 1 FROM PAGES({name}, HTML, url)", **options
    )
    assert result.rows == [
        (f"{name}#https://e.com/a", TITLES[0], "https://e.com/b", 2),
        (f"{name}#https://e.com/a (2)", TITLES[1], None, None),
        (f"{name}#4", TITLES[2], None, 11),
        (f"{name}#https://e.com/pom.xml", TITLES[3], None, 6),
    ]
    assert causes(result) == {f"{name}#https://e.com/none": "its html is NULL (row 2)"}
    assert result.notes == []


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
def test_a_data_frame(make):
    result = dql.query("SELECT doc, {h1}, ::column(depth) FROM PAGES($t, html)", t=make(ROWS))
    assert result.rows == list(zip(["$t#1", "$t#3", "$t#4", "$t#5"], TITLES, [1, None, 10, 5], strict=True))
    assert list(causes(result)) == ["$t#2"]
    assert "PAGES($t, html" in refusal("SELECT {h1} FROM $t", t=make(ROWS))


def test_a_pandas_column_may_mix_text_and_bytes_and_the_index_may_be_the_address():
    frame = pd.DataFrame({"url": [*"abc"], "html": [STALE, STALE.replace("é", "ж").encode("cp1251"), 7]})
    result = dql.query("SELECT doc, {h1} FROM PAGES($t, html, url)", t=frame.set_index("url"))
    assert result.rows == [("$t#a", "Café"), ("$t#b", "Cafж")]
    assert causes(result) == {"$t#c": "it is of type int, not text or bytes"}


def test_bytes_are_decoded_as_files_are():
    page = STALE.replace("é", "ж").encode("cp1251")
    pq.write_table(pa.table({"body": [page, gzip.compress(page)]}), "b.parquet", compression="zstd")
    assert dql.query("SELECT doc, {h1} FROM PAGES(b.parquet, body)").rows == [
        (f"b.parquet#{n}", "Cafж") for n in (1, 2)
    ]


def test_xml_round_it():
    table = pa.table({"x": ['<?xml version="1.0" encoding="latin1"?><A><Link>é</Link></A>']})
    assert dql.query("SELECT {Link} FROM XML(PAGES($t, x))", t=table).rows == [("$t#1", "é")]


def test_columns_keep_their_types():
    values = {
        "day": datetime.date(2024, 3, 5),
        "seen": datetime.datetime(2024, 3, 5, 1, 2, 3, 4),
        "price": Decimal("12345678901234567890.123"),
        "prices": [Decimal("12345678901234567890.123")],
        "took": datetime.timedelta(days=1, seconds=3),
        "raw": b"\0\xff",
        "meta": {"tags": ["a", None], "two words": 1.5},
        "ok": False,
    }
    pq.write_table(pa.Table.from_pylist([{"html": "<p>"} | values, {"html": "<p>"}]), "v.parquet")
    items = ", ".join(f"::column({name})" for name in values)
    result = dql.query(f"SELECT {items} FROM PAGES(v.parquet, html)", jobs=2)
    assert [row[1:] for row in result] == [tuple(values.values()), (None,) * len(values)]


def test_types_that_only_parquet_or_duckdb_have():
    values = "INTERVAL 1 DAY AS i, '00000000-0000-0000-0000-000000000001'::UUID AS u, '{\"a\": 1}'::JSON AS j"
    dql.query(f"SQL COPY (SELECT '<p>' AS html, {values}) TO 'd.parquet'")
    result = dql.query("SELECT ::column(i), ::column(u), ::column(j) FROM PAGES(d.parquet, html)")
    assert result.types[1:] == ["INTERVAL", "UUID", "JSON"]
    assert result[0][1] == datetime.timedelta(days=1)


def test_a_json_key_has_the_type_of_all_its_values():
    rows = [{"html": "<p>", "n": 1}] * 50 + [{"html": "<p>", "n": 1.5, "late": ["a"]}]
    Path("n.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = dql.query("SELECT ::column(n), ::column(late) FROM PAGES(n.jsonl, html)")
    assert (result.types[1:], result[0][1:], result[-1][1:]) == (["DOUBLE", "VARCHAR[]"], (1, None), (1.5, ["a"]))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.jsonl", '{"html": "<p>1"}\n\n{"html": "<p\n{"html": "<p>3"}', "line 3 is no JSON"),
        ("b.jsonl", '{"html": "<p>1"}\n[2]\n{"html": "<p>3"}', "line 2 is no JSON object"),
        ("b.jsonl", '{"html": "<p>1"}\n{"html": 2}\n{"html": "<p>3"}', "it is of type int"),
        ("b.jsonl", '{"html": "<p>1"}\n{"html": "%s"}\n{"html": "<p>3"}' % ("x" * 200), "it is larger"),
        ("b.jsonl", '{"html": "<p>1"}\n{"html": "%s"}\n{"html": "<p>3"}' % ("x" * 3_000_000), "it is larger"),
        ("b.csv", "n,html\n1,<p>1\n2,<p>2,more\n3,<p>3\n", "line 3 has 3 cells, not 2"),
        ("b.csv", 'n;html\n1;<p>1\n2;"<p>2\n3;"<p>3</p>"\n', "the quotes are broken in line 3"),
        (
            "b.csv",
            'n,html\n1,<p>1\n2,"<p id="a">\n<b>x,y</b>\n</p>"\n3,"<p>3</p>"\n',
            "the quotes are broken in lines 3",
        ),
        ("b.csv", 'n,html\n1,<p>1\n2,"<p id="a">"\n3,<p>3\n', "the quotes are broken in line 3"),
        ("b.csv", 'html\n"<p>1"\n\n<p>3\n', "its html is NULL"),
    ],
    ids=range(10),
)
def test_a_bad_row_keeps_its_place(name, content, cause):
    Path(name).write_text(content)
    result = dql.query(f"SELECT doc, {{p}} FROM PAGES({name}, html)", max_document_size=100)
    assert result.rows == [(f"{name}#1", "1"), (f"{name}#3", "3")]
    assert [(error.doc, error.cause[: len(cause)]) for error in result.errors] == [(f"{name}#2", cause)]


@pytest.mark.parametrize("name", ["t.parquet", "t.jsonl.gz", "t.csv.gz"])
def test_a_damaged_file_leaves_the_others_of_a_glob(name):
    Path("part").mkdir()
    Path("part/_SUCCESS").touch()
    Path(f"part/a{name}").write_bytes(Path(name).read_bytes()[:40])
    Path(f"part/b[1]{name}").write_bytes(Path(name).read_bytes())
    for source in ("part", f"part/*{name}"):
        result = dql.query(f"SELECT {{h1}}, ::column(url) FROM PAGES({source}, html)")
        assert [title for _, title, _ in result] == TITLES
        assert list(causes(result)) == [f"part/a{name}", f"part/b[1]{name}#2"]


@pytest.mark.parametrize("name", ["t.parquet", "t.jsonl", "t.csv.gz"])
def test_mistakes_show_the_columns(name):
    assert f"FROM PAGES({name}, html, url)" in refusal(f"SELECT {{h1}} FROM {name}")
    for rest in (f"{{h1}} FROM PAGES({name}, body)", f"::column(x) FROM PAGES({name}, html)"):
        assert "its columns are url, html, depth" in refusal(f"SELECT {rest}")


def test_other_mistakes():
    Path("a.html").write_text("<p>")
    assert "BIGINT, not text or bytes" in refusal("SELECT {p} FROM PAGES(t.parquet, depth)")
    assert "needs documents from PAGES" in refusal("SELECT ::column(a) FROM a.html")
    assert "write FROM a.html" in refusal("SELECT {p} FROM PAGES(a.html, html)")
    assert "PAGES(TABLE crawl" in refusal("SELECT {p} FROM PAGES(crawl, html)")
    assert "there is no table crawl" in refusal("SELECT {p} FROM PAGES(TABLE crawl, html)")
    assert "read twice" in refusal("SELECT {p} FROM [PAGES(t.csv, html), PAGES(t.csv, url)]")
    assert "BIGINT in t.parquet" in refusal("SELECT ::column(depth) FROM PAGES([t.parquet, t.csv], html)")


@pytest.mark.parametrize("making", ["CREATE TABLE", "CREATE TEMP TABLE", "CREATE VIEW", "BEGIN; SQL CREATE TABLE"])
def test_a_table_of_the_session(making):
    with dql.connect() as session:
        session.query(f"SQL {making} t AS SELECT '<p>' || range AS html, range AS n FROM range(5000)")
        result = session.query("SELECT doc, {p}, ::column(n) FROM PAGES(TABLE t, html)")
    assert result.rows == [(f"t#{n + 1}", str(n), n) for n in range(5000)]


def test_a_changed_table_is_read_afresh():
    with dql.connect() as session:
        session.query("SQL CREATE TABLE t AS SELECT '<p>' AS html")
        session.query("USE PAGES(TABLE t, html); ASSERT EXISTS {p}")
        session.query("SQL INSERT INTO t VALUES ('<b>')")
        with pytest.raises(AssertionError, match="t#2"):
            session.query("ASSERT EXISTS {p}")


def test_an_incomplete_table_keeps_an_assertion_from_passing():
    with dql.connect() as session:
        session.query("CREATE TABLE t AS SELECT {h1}::html AS html FROM PAGES(t.parquet, html)")
        [outcome] = session.check("ASSERT EXISTS {h1} FROM PAGES(TABLE t, html)")
        assert (outcome.status, [each.doc for each in outcome.unreadable]) == ("error", ["t.parquet#2"])
        mark = 'dql got no page for: {"errors": [["c.warc#/x", "HTTP 503"]], "documents": 4}'
        session.query("SQL DROP TABLE t; SQL CREATE TABLE t AS SELECT '<h1>' AS html")
        session.query(f"SQL COMMENT ON TABLE t IS '{mark}'")
        for ending, status in (("", "fail"), ("SKIP ERRORS", "pass")):
            [outcome] = session.check(f"ASSERT EXISTS {{h1}} FROM PAGES(TABLE t, html) {ending}")
            assert outcome.status == status


def test_a_failure_is_diagnosed():
    table = pa.table({"html": ['<p class="price">1', '<p class="prices">2'], "n": [1, 2]})
    with pytest.raises(AssertionError, match=r"(?s)\$t#2.*\.prices"):
        dql.query("ASSERT {.price} = ::column(n) FROM PAGES($t, html)", t=table)


def test_limit_leaves_no_reader_behind():
    pq.write_table(pa.table({"html": ["<p>" + "x" * 1000] * 50_000}), "many.parquet")
    before = threading.active_count()
    result = dql.query("SELECT doc FROM PAGES(many.parquet, html) LIMIT 1", jobs=1)
    assert (result.rows, result.documents_read, threading.active_count()) == ([("many.parquet#1",)], 1, before)


@pytest.mark.parametrize("name", ["t.parquet", "t.csv"])
def test_a_confined_session_serves_it(name):
    with ConfinedSession(f"PAGES({name}, html)") as session:
        assert [title for _, title, _ in session.query("SELECT {h1}, ::column(url)")] == TITLES
        assert session.sanitized(f"{name}#4")
        with pytest.raises(dql.Error, match="only the corpus"):
            session.query("SELECT {h1} FROM PAGES(t.jsonl, html)")


@pytest.mark.parametrize("name", ["t.parquet", "t.jsonl", "t.csv"])
def test_a_file_can_be_sent_to_another_machine(name):
    with dql.connect() as session:
        [table] = session._corpus(f"PAGES({name}, html, url)").containers
    [sent] = pickle.loads(pickle.dumps(table.portable()))
    assert list(sent.documents(Counter())) == list(table.documents(Counter()))


def test_a_mapping_of_text_bytes_and_nodes():
    page = dql.parse("<!doctype html><h1>Node</h1><table><tr><td><h1>Row</h1>", url="https://e.com/n")
    row = page.select("tr")[0]
    pages = {"https://e.com/a": STALE, "b": b"<meta charset=latin1><h1>\xe9", "c": page, "d": row, "e": None}
    select = "SELECT doc, {h1}, ::doc-url, COUNT {td}"
    for result in (
        dql.query(f"{select} FROM $pages", pages=pages),
        dql.query(select, pages=pages, jobs=2),
        dql.query(select, documents=pages),
    ):
        assert result.rows == [
            ("https://e.com/a", "Café", "https://e.com/a", 0),
            ("b", "é", None, 0),
            ("c", "Node", "https://e.com/n", 1),
            ("d", "Row", "https://e.com/n", 1),
        ]
        assert list(causes(result)) == ["e"]


def test_mappings_with_the_same_names_are_judged_apart():
    with dql.connect() as session:
        script = "ASSERT EXISTS {p} FROM $old; ASSERT EXISTS {p} FROM $new"
        report = session.check(script, old={"a": "<p>"}, new={"a": "<b>"})
    assert [each.status for each in report] == ["pass", "fail"]


def test_the_other_functions_take_both():
    old = {f"p{n}": f'<h1>Shop</h1><div><p class="price">${n}.50</p><i>Item {n}</i></div>' for n in range(8)}
    new = {name: page.replace("price", "cost") for name, page in old.items()}
    pd.DataFrame({"url": old.keys(), "html": old.values()}).to_parquet("old.parquet")
    for documents, first in ((old, "p1"), ("PAGES(old.parquet, html, url)", "old.parquet#p1")):
        assert dql.query(dql.suggest(documents).script, pages=old).errors == []
        assert dql.drift(documents, new, ".price").is_broken
        assert dql.compare_engines(documents, "p").rows == []
        assert len(dql.query(dql.untemplate(documents).script(), pages=old)) == 8
        learnt = dql.learn_fields(documents, {first: {"price": "$1.50"}})
        assert dql.query(learnt.query, documents=documents).rows[7][-1] == "$7.50"
