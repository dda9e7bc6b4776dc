"""What goes wrong round a command must cost neither an earlier result nor the verdict."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from tests.support.commands import DQL, dql, environment

CUT = b"\x1f\x8b\x08"


@pytest.fixture(autouse=True)
def pages(site):
    site({"good/a.html": "<h1>a</h1><table><tr><td>1</table>", "bad/a.html.gz": CUT, "bad/b.html.gz": CUT})
    site({"new/a.html": "<p>b", "out.csv": "earlier"})
    site({"noted/a.html": "<p>", "noted/a.pdf": "", "noted.dql": "ASSERT EXISTS {h2} FROM noted"})


@pytest.mark.parametrize(
    "arguments",
    [
        ["-q", "SELECT {h1} FROM bad"],
        ["-q", "SELECT {h1} FROM bad", "-j", "2"],
        ["-q", "SELECT {h1} FROM bad LIMIT 1", "-f", "parquet"],
        ["-q", "SELECT COUNT(*) FROM bad WHERE h1 GROUP BY ()"],
        ["-q", "SELECT COUNT(*) FROM bad WHERE h1", "-f", "tree"],
        ["-q", "SELECT {h1} FROM good; SELECT {h1} FROM bad"],
        ["engines", "bad", "-s", "h1"],
        ["drift", "good", "bad", "-s", "h1"],
    ],
    ids=" ".join,
)
def test_a_run_that_read_nothing_keeps_the_earlier_result(arguments):
    done = dql(*arguments, "-o", "out.csv")
    assert (done.returncode, Path("out.csv").read_text()) == (2, "earlier")
    assert "cannot read bad/b.html.gz" in done.stderr
    assert "no document could be read, so out.csv is left as it was" in done.stderr


@pytest.mark.parametrize("is_indexed", [False, True])
def test_one_readable_document_is_a_result_even_with_no_rows(is_indexed):
    if is_indexed:
        assert dql("index", "good").returncode == 0
    done = dql("-q", "SELECT text FROM [bad, good] WHERE h2", "-o", "out.csv")
    assert (done.returncode, Path("out.csv").read_text()) == (2, "doc,text\n")


def test_a_report_that_nothing_could_be_read_replaces_a_green_one(site):
    site({"junit.xml": "green", "any.dql": "ASSERT EXISTS {h1} FROM bad"})
    assert dql("check", "any.dql", "--junit", "junit.xml").returncode == 2
    assert 'errors="1"' in Path("junit.xml").read_text()


@pytest.mark.parametrize("size", [0, 1024, 8192])
def test_a_database_that_cannot_be_created_leaves_nothing(size):
    before = set(os.listdir())
    done = subprocess.run(
        [DQL, "--db", "work.duckdb", "-q", "SQL SELECT 1"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        capture_output=True,
        text=True,
        env=environment(PYTHONDONTWRITEBYTECODE="1", DQL_CACHE_DIR=os.devnull),
    )
    assert (done.returncode, done.stderr) == (2, "error: cannot create work.duckdb: file too large\n")
    assert set(os.listdir()) == before


def test_an_empty_file_becomes_a_database_and_any_other_is_left_alone():
    Path("empty").touch(0o600)
    Path("link").symlink_to("empty")
    assert dql("--db", "link", "-q", "CREATE TABLE t AS SELECT {h1} AS h1 FROM good").returncode == 0
    assert dql("--db", "empty", "-q", "SQL SELECT h1 FROM t").stdout == '{"h1":"a"}\n'
    assert Path("empty").stat().st_mode & 0o777 == 0o600
    assert (dql("--db", "out.csv", "-q", "SQL SELECT 1").returncode, Path("out.csv").read_text()) == (2, "earlier")


def test_the_log_of_a_deleted_database_is_not_replayed():
    dql("--db", "work.duckdb", "-q", "SQL PRAGMA disable_checkpoint_on_shutdown; SQL CREATE TABLE t AS SELECT 1")
    assert Path("work.duckdb.wal").stat().st_size
    Path("work.duckdb").unlink()
    done = dql("--db", "work.duckdb", "-q", "SQL SHOW TABLES")
    assert (done.returncode, done.stdout) == (0, "")


def in_shell(command, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(command, shell=True, text=True, env=environment(), timeout=120, **streams)


STATUSES = {
    "dql check noted.dql": 1,
    "dql -j 2 -q 'SELECT {h1} FROM noted; ASSERT EXISTS {h2} FROM good'": 1,
    "dql engines good -s tbody": 1,
    "dql drift good new -s h1": 1,
    "dql learn good bad --page a.html --field name=a": 2,
    "dql -q 'SELECT {h1} FROM good'": 0,
    "dql -q nonsense": 2,
    "dql --help": 0,
}


@pytest.mark.parametrize(("command", "status"), STATUSES.items())
def test_closed_streams_leave_the_exit_status_alone(command, status):
    done = in_shell(f"{command} >&-")
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
    assert in_shell(f"{command} <&- >&- 2>&-").returncode == status
    unread, pipe = os.pipe()
    os.close(unread)
    assert in_shell(command, stdout=pipe, stderr=pipe).returncode == status
    os.close(pipe)


def test_messages_for_a_closed_stream_do_not_land_in_the_results():
    done = in_shell("dql -q 'SELECT {h1} AS h1 FROM [good, bad]' -o out.csv >&- 2>&-")
    assert (done.returncode, Path("out.csv").read_text()) == (2, "doc,h1\ngood/a.html,a\n")


@pytest.mark.parametrize("command", ["dql", "dql -q 'ASSERT COUNT(*) = 0 FROM - WHERE .error'", "dql fetch -i - -o to"])
def test_closed_input_is_not_taken_for_empty(command):
    done = in_shell(f"{command} <&-")
    assert done.returncode == 2
    assert "bad file descriptor" in (done.stdout + done.stderr).lower()
