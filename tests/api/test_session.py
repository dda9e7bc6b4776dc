import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

import dql


@pytest.fixture(autouse=True)
def pages(site):
    return site({"a.html": "<a href=x>&lt;b&gt;1</a><a>2</a>", "b.html": "<p>"})


def test_result_outlives_its_session_in_every_form():
    result = dql.query("SELECT sum(line) AS n, list(href) AS links FROM $pages WHERE a", pages="./*")
    assert result.columns == ["doc", "n", "links"]
    assert result.rows == list(result) == [("a.html", 2, ["x", None]), ("b.html", None, None)]
    assert type(result[0][1]) is int
    assert result.arrow().column("links").to_pylist() == [["x", None], None]
    assert result.pl()["doc"].to_list() == result.df()["doc"].tolist() == ["a.html", "b.html"]


def test_an_empty_result_keeps_its_columns():
    result = dql.query("SELECT href FROM . WHERE video")
    assert (result.rows, list(result.df()), result.pl().columns) == ([], ["doc", "href"], ["doc", "href"])


def test_notebooks_get_a_table_in_which_text_stays_text():
    result = dql.query('SELECT text AS "<i>" FROM . WHERE a')
    assert "<th>&lt;i&gt;</th>" in result._repr_html_()
    assert "<td>&lt;b&gt;1</td>" in result._repr_html_()
    assert "│ a.html │ <b>1 │" in repr(result)


def test_a_session_keeps_defaults_and_the_last_result():
    with dql.connect() as session:
        assert session.query("USE a.html").columns == []
        session.query("SELECT text WHERE a")
        assert session.query("SQL SELECT count(*) FROM _").rows == [(2,)]
    with pytest.raises(dql.Error, match="closed"):
        session.query("SELECT text")


def test_db_keeps_tables_and_nothing_else():
    dql.query("CREATE TABLE t AS SELECT text FROM . WHERE a ORDER BY text", db="work.duckdb")
    with dql.connect(db="work.duckdb") as session:
        with pytest.raises(dql.DataError):
            session.query("CREATE OR REPLACE TABLE t AS SELECT text + 1 FROM . WHERE a")
        assert session.query("SQL SHOW TABLES").rows == [("t",)]
        assert session.query("SQL SELECT text FROM t").rows == [("2",), ("<b>1",)]


def test_a_file_that_is_no_database_is_left_alone(pages):
    with pytest.raises(dql.Error, match="not a valid DuckDB"):
        dql.query("SELECT 1 FROM .", db="b.html")
    assert (pages / "b.html").read_text() == "<p>"


def test_threads_may_share_a_session_or_have_their_own():
    def count(run, n):
        return run("SELECT COUNT(*) + $n FROM a.html WHERE a", n=n).rows[0][1]

    with dql.connect(jobs=2) as session, ThreadPoolExecutor(4) as threads:
        assert list(threads.map(count, [session.query, dql.query] * 6, range(12))) == list(range(2, 14))


def test_a_script_needs_no_main_guard(site):
    site({"script.py": "import dql\nprint('once', dql.query('SELECT COUNT {a} FROM *.html', jobs=2).rows)"})
    done = subprocess.run([sys.executable, "-W", "error", "script.py"], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("once [('a.html', 2), ('b.html', 0)]\n", "")


@pytest.mark.parametrize("options", [{"jobs": 0}, {"engine": "gecko"}, {"encoding": "utf-9"}])
def test_bad_options_are_refused(options):
    with pytest.raises(dql.Error, match=str(*options.values())):
        dql.connect(**options)


def test_errors_survive_pickling():
    with pytest.raises(dql.QueryError) as raised:
        dql.query("SELECT * WHERE #1")
    for error in (raised.value, dql.DocumentError("a.html", "gone")):
        assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_every_type_comes_back_as_duckdb_gives_it():
    statement = "SELECT *, {'BIT': [bit], 'a BIT)': uhugeint} AS nested FROM test_all_types()"
    expected = duckdb.connect().execute(f"SET TimeZone = 'UTC'; {statement}").fetchall()
    assert repr(dql.query(f"SQL {statement}").rows) == repr(expected)


def test_a_stream_that_was_passed_is_not_taken_for_an_empty_one(site):
    site({"a.html": "<b>1</b>"})
    with dql.connect() as session:
        [stream] = session.stream("SELECT text FROM a.html WHERE b")
        with pytest.raises(dql.Error, match="passed"):
            list(stream)


def test_closing_a_session_ends_its_streams(site):
    site({"a.html": "<b>1</b>"})
    with dql.connect() as session:
        streams = session.stream("SELECT text FROM a.html WHERE b")
        assert next(iter(next(streams))) == ("a.html", "1")
    assert list(streams) == []


@pytest.mark.parametrize("name", ["engine", "engin"])
def test_an_option_is_not_taken_for_an_unused_parameter(name):
    with dql.connect() as session:
        assert session.query(f"SQL SELECT ${name}", unused=1, **{name: "lxml"}).rows == [("lxml",)]
        with pytest.raises(dql.Error, match=r"connect\(engine="):
            session.query("SQL SELECT 1", **{name: "lxml"})


def test_a_data_file_is_no_database(site):
    site({"a.csv": "a,b\n1,2\n"})
    with pytest.raises(dql.Error, match="no DuckDB database"):
        dql.query("SQL CREATE TABLE t AS SELECT 1", db="a.csv")


def test_a_table_that_lacks_a_document_cannot_pass_later(site):
    site({"p/a.html": "<h1>A", "p/b.html.gz": b"\x1f\x8b\x08"})
    dql.query("CREATE TABLE t AS SELECT {h1} FROM p", db="kept.duckdb")
    with dql.connect("kept.duckdb") as session:
        [outcome] = session.check("ASSERT text = 'A' FROM TABLE t")
        assert (outcome.status, [error.doc for error in outcome.unreadable]) == ("error", ["p/b.html.gz"])
        session.query("CREATE OR REPLACE TABLE t AS SELECT {h1} FROM p/a.html")
        assert session.check("ASSERT text = 'A' FROM TABLE t")


def test_other_documents_are_read_as_use_reads_its_own(site):
    site({name: f'<rss version="2.0"><channel><item><title>{name}</title></item></channel></rss>' for name in "ab"})
    assert dql.query("USE FEED(a); SELECT title WHERE item", documents="b").rows == [("b", "b")]


def test_reports_say_what_was_passed_over(site):
    site({"p/a.html": "<h1>A", "p/a.css": ""})
    with dql.connect() as session:
        report = session.check("ASSERT EXISTS {h1} FROM p")
    assert "passed over 1 file" in report.json()
    assert "passed over 1 file" in report.html()


def test_query_reports_progress(site):
    site({"a.html": "<h1>A"})
    seen = []
    dql.query("SELECT {h1} FROM a.html", on_progress=seen.append)
    assert seen
