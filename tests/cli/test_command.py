import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.commands import DQL, children_of, dql, environment, eventually, is_running, on_terminal

COUNT = "SELECT COUNT(*) FROM feed WHERE b"
COUNTED = '{"doc":"feed/a.html","count":1}\n{"doc":"feed/b.html","count":0}\n'


@pytest.fixture(autouse=True)
def root(site):
    return site({"feed/a.html": "<b>é\x1b]0;x\x07</b>", "feed/b.html": ""})


@pytest.fixture
def slow_query(site):
    """Seconds of work from little disk."""
    root = site({"big/0.html": "<div><p>some <b>words</b></p></div>" * 20_000})
    for n in range(1, 400):
        (root / f"big/{n}.html").hardlink_to(root / "big/0.html")
    return "SELECT text, ::path FROM big WHERE p"


def test_a_pipe_gets_jsonl_and_nothing_else():
    done = dql("-q", COUNT)
    assert (done.returncode, done.stdout, done.stderr) == (0, COUNTED, "")


def test_a_terminal_gets_a_table_and_the_spread():
    shown, status = on_terminal(f'dql -q "{COUNT}"', NO_COLOR="1")
    assert (status, shown.splitlines()[3], shown.splitlines()[-1]) == (
        0,
        "│ feed/a.html │     1 │",
        "0 matches: 1 document, 1: 1",
    )
    assert "\x1b[1m" in on_terminal(f'dql -q "{COUNT}"')[0]


@pytest.mark.parametrize("format_", ["table", "tree", "raw", "csv", "jsonl", "markdown"])
def test_no_format_lets_a_page_drive_the_terminal(format_):
    shown, _ = on_terminal(f'dql -f {format_} -q "SELECT text FROM feed WHERE b"', NO_COLOR="1")
    assert "é" in shown
    assert not {"\x1b", "\x07"} & set(shown)


def test_a_script_reads_from_its_own_folder(site):
    script = "USE ../feed;\nCREATE TABLE t AS SELECT doc;\nSELECT $n WITH {b};\nSQL SELECT max(doc) FROM t;"
    site({"checks/s.dql": script})
    assert dql("checks/s.dql", "--param", "n=a=b", "-f", "raw").stdout == "a=b\n../feed/b.html\n"
    assert dql("checks/s.dql", "--param", "n=", "-f", "raw", "--from", "feed/a*").stdout == "\nfeed/a.html\n"


def test_standard_input_is_a_script_or_a_page():
    assert dql(stdin=COUNT).stdout == COUNTED
    assert (
        dql("-f", "raw", "-q", "SELECT doc, text FROM -; SELECT tag FROM - WHERE i", stdin="<i>é", LC_ALL="C").stdout
        == "-\té\ni\n"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-q", "SELECT * WHERE #42nd"], "error: an id that starts with a digit"),
        (["missing.dql"], "cannot read the script missing.dql"),
        (["SELECT 1"], "try: dql -q"),
        (["-q", COUNT, "--format", "xml"], "'xml' is not one of"),
        (["-q", COUNT, "--param", "x"], "write x=VALUE"),
        (["-q", COUNT, "-o", "out.xlsx"], "add --format"),
        (["-q", COUNT, "-o", "no/out.csv"], "cannot write no/out.csv"),
        (["-q", COUNT, "--db", "no/x.duckdb"], "no/x.duckdb"),
        (["-q", f"{COUNT}; {COUNT}", "-o", "out.parquet"], "one result"),
    ],
)
def test_mistakes_exit_with_2(arguments, message):
    done = dql(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_an_unreadable_document_exits_with_2_after_the_others_answer(root):
    (root / "feed/gone.html").symlink_to("nowhere")
    done = dql("-q", COUNT)
    assert (done.returncode, done.stdout) == (2, COUNTED)
    assert done.stderr == "error: cannot read feed/gone.html: no such file or directory\n"


def test_a_file_is_written_whole_or_not_at_all(root):
    assert dql("-q", COUNT, "-o", "out.csv").stdout == ""
    (root / "out.csv").chmod(0o600)
    assert dql("-q", f"{COUNT}; SELECT text + 1 FROM feed", "-o", "out.csv").returncode == 2
    assert (root / "out.csv").read_text() == "doc,count\nfeed/a.html,1\nfeed/b.html,0\n"
    dql("-q", COUNT, "-o", "out.csv", "-f", "raw")
    assert ((root / "out.csv").read_text(), (root / "out.csv").stat().st_mode & 0o777) == ("1\n0\n", 0o600)
    assert sorted(os.listdir(root)) == ["feed", "out.csv"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["-q", COUNT, "-f", "raw", "-o", "feed/a.html"],
        ["-q", "SELECT doc FROM [feed, c.dql]", "-f", "raw", "-o", "link"],
        ["-q", "SELECT doc FROM kept.txt", "-o", "kept.txt"],
        ["c.dql", "-f", "csv", "-o", "./c.dql"],
        ["-q", COUNT, "--db", "kept.txt", "-o", "kept.txt"],
        ["-q", COUNT, "--plugin", "own.py", "-f", "raw", "-o", "own.py"],
        ["check", "c.dql", "--report", "feed/b.html"],
        ["check", "--junit", "c.dql", "d.dql"],
        ["engines", "feed", "-s", "b", "-f", "csv", "-o", "feed/a.html"],
        ["drift", "feed", "feed", "--checks", "c.dql", "-f", "csv", "-o", "c.dql"],
    ],
)
def test_no_output_replaces_an_input(site, root, arguments):
    check = "ASSERT COUNT(*) < 9 FROM feed WHERE b; SELECT doc FROM feed"
    site({"c.dql": check, "d.dql": check, "kept.txt": "<p>", "own.py": "import dql"})
    (root / "link").symlink_to("feed/a.html")
    before = {path: path.read_bytes() for path in root.rglob("*.*")}
    done = dql(*arguments)
    assert done.returncode == 2
    assert "would destroy it" in done.stderr or "names a script" in done.stderr
    assert {path: path.read_bytes() for path in before} == before


def test_a_closed_pipe_ends_the_run_quietly(slow_query):
    command = ["bash", "-o", "pipefail", "-c", f'dql -q "{slow_query}" | head -1']
    done = subprocess.run(command, capture_output=True, text=True, env=environment(), timeout=60)
    assert (done.returncode, done.stdout.count("\n"), done.stderr) == (0, 1, "")


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_an_interruption_leaves_no_workers_and_no_file(root, slow_query, how, status):
    process = subprocess.Popen([DQL, "-j", "2", "-q", slow_query, "-o", "out.csv"], stderr=subprocess.PIPE)
    eventually(lambda: len(children_of(process.pid)) == 2)
    workers = children_of(process.pid)
    process.send_signal(how)
    assert (process.communicate(timeout=30)[1], process.returncode) == (b"", status)
    eventually(lambda: not any(map(is_running, workers)))
    assert sorted(os.listdir(root)) == ["big", "feed"]


def test_a_long_scan_shows_progress_on_a_terminal(slow_query):
    shown, status = on_terminal(f'timeout --foreground --preserve-status -s INT 4 dql -q "{slow_query}" -o out.csv')
    assert (status, " documents" in shown) == (130, True)


def test_help_loads_no_engine():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "dql", "--help"], capture_output=True, text=True)
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "Usage: dql" in done.stdout
    assert "click" in loaded
    assert not loaded & {"duckdb", "lark", "turbohtml", "lxml", "rich", "arro3", "prompt_toolkit"}


ENDLESS = "SQL SELECT 1 AS started; SQL SELECT sum(hash(a.range * b.range)) FROM range(1000000) a, range(1000000) b"


@pytest.mark.parametrize("attempt", range(4))
def test_ctrl_c_ends_sql_that_is_running(attempt):
    process = subprocess.Popen([DQL, "-q", ENDLESS], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    try:
        process.stdout.readline()
        time.sleep(0.1 * attempt)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 130)
    finally:
        process.kill()


@pytest.mark.parametrize(
    ("statements", "message"),
    [("USE feed", "no statement gave rows"), (f"{COUNT}; {COUNT}", "a JSON file holds one result")],
)
def test_an_output_file_survives_statements_that_cannot_fill_it(root, statements, message):
    (root / "kept.json").write_text("[1]")
    done = dql("-q", statements, "-o", "kept.json")
    assert (done.returncode, message in done.stderr, (root / "kept.json").read_text()) == (2, True, "[1]")


def test_standard_input_is_not_both_the_script_and_a_page():
    done = dql(stdin="SELECT COUNT(*) FROM - WHERE b")
    assert (done.returncode, done.stdout, "standard input held the statements" in done.stderr) == (2, "", True)


def test_a_plugin_that_exits_is_an_error(root):
    (root / "quits.py").write_text("raise SystemExit(0)")
    done = dql("--plugin", "quits.py", "-q", COUNT)
    assert (done.returncode, "cannot load the plugin" in done.stderr) == (2, True)
