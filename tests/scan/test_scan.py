import os
import signal
from concurrent.futures import Executor, Future

import pytest

import dql
from dql.execution import staging
from dql.scan import dispatch
from dql.scan.job import WorkerDied
from dql.scan.pool import WorkerPool


@pytest.fixture
def pages(site):
    site({f"{n:03}.html": "".join(f"<p id={n}-{m}>{(n * 7 + m) % 13}" for m in range(n % 5)) for n in range(120)})


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT id FROM . WHERE p",
        "SELECT id FROM . WHERE p AND text > 6 LIMIT 40 OFFSET 30",
        "SELECT id FROM . WHERE p ORDER BY text",
        "SELECT COUNT(*), list(id) FROM . WHERE p",
        "SELECT text, list(id), first(id) FROM . WHERE p GROUP BY text",
        "SELECT COUNT(*) FROM . WHERE p GROUP BY ()",
        "SELECT DISTINCT text FROM . WHERE p",
    ],
)
def test_batching_never_changes_a_result(pages, monkeypatch, statement):
    whole = dql.query(statement).rows
    monkeypatch.setattr(staging, "_BATCH_ROWS", 20)
    monkeypatch.setattr(dispatch, "_LARGEST_BATCH", 10_000)
    assert whole
    assert dql.query(statement, jobs=3).rows == whole


def test_limit_stops_the_scan(pages):
    seen = []
    with dql.connect(on_progress=seen.append) as session:
        assert len(session.query("SELECT id FROM . WHERE p AND text > 3 LIMIT 3")) == 3
    assert seen[-1].documents < 10


def test_a_bad_statement_is_reported_before_any_page_is_read(pages):
    seen = []
    with dql.connect(on_progress=seen.append) as session, pytest.raises(dql.QueryError):
        session.query("SELECT id FROM . WHERE p; SELECT lowr(id) FROM .")
    assert seen == []


def test_a_dead_worker_fails_only_its_own_task():
    with WorkerPool(1) as pool:
        doomed, after = pool.submit(signal.raise_signal, signal.SIGKILL), pool.submit(os.getpid)
        with pytest.raises(WorkerDied):
            doomed.result()
        assert after.result() != os.getpid()


@pytest.mark.parametrize("size", [0, 100, (8 << 20) - 20, 9 << 20])
def test_messages_of_any_size_reach_a_worker_and_come_back(size):
    message = os.urandom(size)
    with WorkerPool(1) as pool:
        assert [pool.submit(bytes, each).result() for each in (message, b"next")] == [message, b"next"]


def test_workers_read_a_large_file_as_this_process_does(site):
    site({f"{n}.html": "<p>é" * 9_000 * n + "<b>end" for n in range(3)})
    statement = "SELECT COUNT {p}, {b} FROM ."
    expected = [(f"{n}.html", 9_000 * n, "end") for n in range(3)]
    assert dql.query(statement, jobs=2).rows == dql.query(statement, jobs=1).rows == expected


def test_a_document_that_crashes_its_worker_is_the_only_one_lost(pages, monkeypatch):
    class Crashing(Executor):
        def submit(self, function, documents):
            future = Future()
            if any(document.name == "007.html" for document in documents):
                future.set_exception(WorkerDied(-signal.SIGSEGV))
            else:
                future.set_result(function(documents))
            return future

    monkeypatch.setattr(dispatch, "InProcess", Crashing)
    result = dql.query("SELECT doc FROM .")
    assert result.rows == [(f"{n:03}.html",) for n in range(120) if n != 7]
    assert [str(error) for error in result.errors] == [
        "cannot read 007.html: it crashed its worker (segmentation fault)"
    ]


def test_explain(pages):
    plan = "\n".join(line for (line,) in dql.query("EXPLAIN SELECT COUNT(*) FROM . WITH {p} WHERE div>p", jobs=2))
    for part in (
        "120 documents",
        "on 2 workers",
        "keep documents with p",
        "match div > p",
        "one count a document",
        "FROM scan_documents",
    ):
        assert part in plan
