"""What 0.1.0 stored still opens."""

import shutil
from pathlib import Path

import pytest

import dql


@pytest.fixture(autouse=True)
def stored(data, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(data / "stored-0.1.0", tmp_path / "stored", copy_function=shutil.copyfile))
    Path().chmod(0o755)


def test_a_database_keeps_its_rows_and_knows_what_is_missing():
    with dql.connect("tables.duckdb") as session:
        assert session.query("SQL SELECT count(*) FROM posts").rows == [(8,)]
        report = session.check("ASSERT count(*) = 8 FROM TABLE posts; ASSERT count(*) > 0 FROM TABLE partial")
    assert [outcome.status for outcome in report] == ["pass", "error"]


def test_scripts_run():
    with dql.connect() as session:
        assert [outcome.status for outcome in session.check(Path("suggested.dql"))] == ["pass"] * 4
        titles = session.query("SELECT text FROM saved WHERE .permalink").rows
        assert session.query(Path("learnt.dql").read_text()).rows == titles != []
        assert len(session.query(Path("untemplated.dql").read_text())) == 3


def test_a_fetched_folder_and_a_warc_hold_the_same_responses():
    query = "SELECT ::doc-url, ::status, {h1}, ::fetched IS NULL FROM $crawl ORDER BY 1"
    folder, warc = ([row[1:] for row in dql.query(query, crawl=each).rows] for each in ("saved", "saved.warc.gz"))
    assert folder == warc
    assert [(status, is_undated) for _, status, _, is_undated in folder] == [(200, False)] * 3
