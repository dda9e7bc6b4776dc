"""Tables, databases and Scrapy's DBM cache are never taken for one page."""

import dbm.dumb
import gzip
import pickle
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import pytest

import dql
from tests.support import commands
from tests.support.archives import response

FORMATS = {
    "a.csv": "a CSV file",
    "a.tsv": "a CSV file",
    "a.jsonl": "a JSON Lines file",
    "a.parquet": "a Parquet file",
    "a.duckdb": "a DuckDB database",
    "a.sqlite": "a SQLite database",
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    with duckdb.connect(folder / "a.duckdb") as database:
        database.execute(
            """CREATE TABLE t AS SELECT range AS id, '<!doctype html>\n<p id="a">' AS html FROM range(3)"""
        )
        for name, options in {"a.csv": "", "a.tsv": "(DELIMITER '\t')", "a.jsonl": "", "a.parquet": ""}.items():
            database.execute(f"COPY t TO '{folder / name}' {options}")
    with closing(sqlite3.connect(folder / "a.sqlite")) as database:
        database.execute("CREATE TABLE t AS SELECT '<p>' AS html")
    return {name: (folder / name).read_bytes() for name in FORMATS}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(("stored", "written"), [("{}", "{}"), ("{}", "*{suffix}"), ("{}.gz", "{}.gz"), ("x", "x")])
def test_a_table_that_is_asked_for_is_an_error(site, tables, name, stored, written):
    stored, written = stored.format(name), written.format(name, suffix=name[1:])
    site({stored: gzip.compress(tables[name]) if stored.endswith(".gz") else tables[name]})
    with pytest.raises(dql.QueryError, match=f"{stored} is {FORMATS[name]}, not a page"):
        dql.query(f"SELECT doc FROM {written}")
    assert dql.query(f"SELECT doc FROM HTML({written})").rows == [(stored,)]


@pytest.mark.parametrize("name", FORMATS)
def test_a_table_named_as_a_page_is_unreadable(site, tables, name):
    site({"a.html": tables[name], "b.html": "<p>"})
    result = dql.query("SELECT COUNT(*) FROM . WHERE p")
    assert result.rows == [("b.html", 1)]
    assert FORMATS[name] in result.errors[0].cause


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_standard_input(tables, name):
    command = [commands.DQL, "-q", "SELECT doc FROM -"]
    done = subprocess.run(command, input=gzip.compress(tables[name]), capture_output=True, env=commands.environment())
    assert (done.returncode, done.stdout) == (2, b"")
    assert f"standard input is {FORMATS[name]}" in done.stderr.decode()


@pytest.mark.parametrize(
    "content",
    ['html\r\n"<p>a\n"\r\n', "\ufeffurl;html\na;<p>\n", 'html,url\n"' + "<p>a,b\n" * 2000 + '",a\n', '[\n{"a": 1}]'],
)
def test_exports_with_no_extension(site, content):
    site({"x": content})
    with pytest.raises(dql.QueryError, match="not a page"):
        dql.query("SELECT doc FROM x")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x", "Hello, world\n<p>a"),
        ("x", "{{ title }}\n<p>a"),
        ("x", "---\ntitle: a, b\n---\n<p>a"),
        ("x.html", "Notice, line 3\n<html>" + " " * 5000 + "<p>a"),
        ("x.csv", "<!doctype html><p>a"),
        ("x.warc", response(b'{"a": "<p>a"}')),
    ],
)
def test_pages_that_only_resemble_one_are_read(site, name, content):
    site({name: content})
    assert [count for _, count in dql.query(f"SELECT COUNT(*) FROM {name} WHERE p")] == [1]


@pytest.mark.parametrize("written", ["dumb", "dumb/*", "dumb/shop.db.dat", "gnu", "berkeley", "sqlite"])
def test_a_dbm_cache_says_how_to_get_one_that_can_be_read(site, written):
    site(
        {
            "dumb/shop.db.dat": b"",
            "gnu/shop.db": b"\xcf\x9a\x57\x13" + bytes(99),
            "berkeley/shop.db.db": bytes(12) + b"\x61\x15\x06\0" + bytes(99),
            "sqlite/shop.db": b"",
        }
    )
    with dbm.dumb.open("dumb/shop.db", "n") as cache:
        cache["a" * 40 + "_data"] = pickle.dumps({"body": b"<p>"}, protocol=4)
    with closing(sqlite3.connect("sqlite/shop.db")) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS Dict (key BLOB UNIQUE NOT NULL, value BLOB NOT NULL)")
    with pytest.raises(dql.QueryError, match=r"(?s)is a DBM database.*FilesystemCacheStorage"):
        dql.query(f"SELECT doc FROM {written}")
