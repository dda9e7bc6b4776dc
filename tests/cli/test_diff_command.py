import json

import pytest

from tests.support.archives import response
from tests.support.commands import dql

QUERY = "SELECT {b} AS name, {i} AS price WHERE li"


@pytest.fixture
def crawls(site):
    return site({"old/a.html": "<li><b>oar</b><i>2</i>", "new/a.html": "<li><b>oar</b><i> </i>", "q/items.dql": QUERY})


def test_differences_are_rows_and_fill_rates_go_to_standard_error(crawls):
    done = dql("diff", "q/items.dql", "old", "new", "--key", "doc", "name")
    row = {"change": "changed", "key": '["a.html","oar"]', "column": "price", "old": "2", "new": ""}
    assert (done.returncode, json.loads(done.stdout)) == (1, row)
    assert done.stderr.splitlines() == [
        "name   filled 100% (1 of 1) -> 100% (1 of 1)",
        "price  filled 100% (1 of 1) -> 0% (0 of 1)",
        "0 added, 0 removed, 1 changed",
    ]


def test_a_snapshot_passes_and_is_never_written_over(crawls):
    dql("q/items.dql", "--from", "old", "-o", "saved.csv")
    saved = (crawls / "saved.csv").read_text()
    done = dql("diff", "-q", QUERY + " AND {b} = $name", "--param", "name=oar", "saved.csv", "old")
    assert (done.returncode, done.stdout) == (0, "")
    done = dql("diff", "q/items.dql", "saved.csv", "new", "-o", "saved.csv")
    assert (done.returncode, (crawls / "saved.csv").read_text()) == (2, saved)


def test_an_error_response_is_status_2(site):
    site({"c.warc": response(b"<li><b>oar</b>") + response(b"<p>No", "http://a.example/b", status=503)})
    done = dql("diff", "-q", QUERY, "c.warc", "c.warc")
    assert done.returncode == 2
    assert "http://a.example/b: HTTP 503" in done.stderr


@pytest.mark.parametrize("arguments", [("old", "new"), ("-q", QUERY, "q/items.dql", "old", "new")])
def test_the_wrong_number_of_arguments(crawls, arguments):
    done = dql("diff", *arguments)
    assert done.returncode == 2
    assert "-q" in done.stderr
