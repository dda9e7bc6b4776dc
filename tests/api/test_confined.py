import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

import dql
from dql.interactive.confined import Cancelled


@pytest.fixture
def session(site):
    site({"pages/a.html": "<p>a", "pages/b.html": "<p>b", "secret.html": "<p>secret"})
    with dql.ConfinedSession("pages") as confined:
        yield confined


def test_other_documents_are_refused(session):
    with pytest.raises(dql.Error, match="only the corpus"):
        session.query("SELECT {p}; SELECT {p} FROM $other", other="secret.html")
    with pytest.raises(dql.Error, match="only the corpus"):
        dql.page_strings("secret.html", "secret.html", session=session)


@pytest.mark.parametrize("sql", ["FROM read_text('secret.html')", "SET threads = 1"])
def test_duckdb_itself_is_locked(session, sql):
    with pytest.raises(duckdb.Error, match=r"disabled|locked"):
        session._workspace.database.connection.execute(sql)


def test_newer_work_cancels_sql(session):
    began = threading.Event()

    def endless():
        with session.superseding():
            began.set()
            session._workspace.database.fetch("SELECT sum(hash(range)) FROM range(10_000_000_000_000)")

    with ThreadPoolExecutor() as threads:
        older = threads.submit(endless)
        assert began.wait(60)
        with session.superseding():
            assert session.query("SELECT COUNT(*) WHERE p GROUP BY ()").rows == [(2,)]
        assert isinstance(older.exception(60), Cancelled)
