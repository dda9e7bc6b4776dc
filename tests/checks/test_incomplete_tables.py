import pytest

import dql
from tests.support.archives import response

DERIVED = [
    "SQL CREATE TABLE d AS FROM t",
    'SQL CREATE TABLE x AS SELECT * FROM main."T"; SQL CREATE VIEW v AS FROM x; SQL CREATE VIEW d AS FROM v',
    "SQL CREATE TABLE d AS FROM whole; SQL COMMENT ON TABLE d IS 'mine'; SQL INSERT INTO main.d FROM t",
    "SQL CREATE TABLE d AS FROM whole; SQL DELETE FROM d WHERE doc NOT IN (SELECT doc FROM t)",
    "SQL CREATE OR REPLACE TABLE t AS FROM t; SQL ALTER TABLE t RENAME TO d",
    "SQL CREATE MACRO m() AS TABLE FROM t; SQL CREATE TABLE d AS FROM m()",
    "SQL FROM query_table('t'); SQL CREATE TABLE d AS FROM _",
    "SQL COMMENT ON TABLE t IS 'mine'; SQL ALTER TABLE t RENAME TO d",
    "SQL BEGIN; SQL CREATE TABLE d AS FROM t; SQL COMMIT",
]


def run(script):
    with dql.connect("w.duckdb") as session:
        return session.check(script).assertions if "ASSERT" in script else session.query(script)


@pytest.fixture
def root(site):
    root = site(
        {"p/a.html": "<h1>A</h1>", "c.warc": response(b"<h1>A</h1>") + response(b"no", "http://b/", status=403)}
    )
    (root / "p/gone.html").symlink_to("nowhere")
    run("CREATE TABLE whole AS SELECT {h1} FROM p/a.html; CREATE TABLE t AS SELECT {h1} FROM p")
    return root


@pytest.mark.parametrize("derivation", DERIVED)
def test_what_is_made_from_an_incomplete_table_is_incomplete_in_later_runs(root, derivation):
    run(derivation)
    derived, whole = run("ASSERT text = 'A' FROM TABLE d; ASSERT text = 'A' FROM TABLE whole")
    assert (derived.status, [error.doc for error in derived.unreadable]) == ("error", ["p/gone.html"])
    assert whole.status == "pass"


def test_a_comment_of_the_users_own_stays(root):
    run(DERIVED[2])
    assert run("SQL SELECT comment FROM duckdb_tables() WHERE table_name = 'd'")[0][0].startswith("mine\n")


def test_a_table_made_again_from_whole_data_passes(root):
    run(DERIVED[0] + "; SQL CREATE OR REPLACE TABLE d AS FROM whole")
    assert run("ASSERT text = 'A' FROM TABLE d")[0].status == "pass"


def test_a_table_from_a_blocked_crawl_fails(root):
    run("CREATE TABLE c AS SELECT {h1} FROM c.warc; SQL CREATE TABLE d AS FROM c")
    outcomes = run("; ".join(f"ASSERT text = 'A' FROM TABLE d {rule}" for rule in ("", "AT LEAST 50%", "SKIP ERRORS")))
    assert [each.status for each in outcomes] == ["fail", "pass", "pass"]
    assert [(each.doc, each.cause) for each in outcomes[0].failures] == [("c.warc#http://b/", "HTTP 403 Forbidden")]


@pytest.mark.parametrize("select", ["{h1} FROM p", "COUNT(*) FROM p WHERE h1 GROUP BY ()"])
def test_a_run_that_reads_nothing_leaves_the_table_alone(root, select):
    (root / "p/a.html").unlink()
    with pytest.raises(dql.Error, match="the table whole is left as it was"):
        run(f"CREATE OR REPLACE TABLE whole AS SELECT {select}")
    assert run("SQL FROM whole").rows == [("p/a.html", "A")]


def test_a_broken_transaction_can_be_rolled_back(root):
    with dql.connect("w.duckdb") as session:
        with pytest.raises(dql.Error):
            session.query("SQL BEGIN; SQL DELETE FROM whole; SQL SELECT error('no')")
        assert session.query("SQL ROLLBACK; SQL SELECT count(*) FROM whole").rows == [(1,)]
