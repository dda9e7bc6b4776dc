"""The shell as a user meets it."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import children_of, eventually, is_running
from tests.support.terminal import Terminal

CTRL_C, CTRL_D, CTRL_E, CTRL_R, CTRL_X, RIGHT = "\x03", "\x04", "\x05", "\x12", "\x18", "\x1b[C"
PLUGIN = """
import os, pathlib, time, dql

@dql.pseudo_class("stuck")
def stuck(node):
    pathlib.Path("started").touch()
    time.sleep(600)

@dql.pseudo_element("pid")
def pid(node) -> int:
    return os.getpid()
"""


@pytest.fixture
def terminal(site):
    folder = site({"p/a.html": "<h1 class='md:flex'>Alpha</h1>", "p/b.html": "<h1>Beta</h1>", "plugin.py": PLUGIN})
    opened = []

    def start(*arguments, **variables):
        opened.append(Terminal(*arguments, **{"DQL_HISTORY": str(folder / "history")} | variables))
        return opened[-1]

    yield start
    for each in opened:
        each.process.close(force=True)


def test_a_sitting(terminal):
    shell = terminal("--param", "word=Beta", PAGER="sed s/Beta/Paged/")
    assert "USE ./pages" in shell.enter("h1")
    shell.enter("USE p;")
    shell.wait_for("p │ 2 documents │ browser")
    assert "2 matches in 2 of 2 documents" in shell.enter("h1")
    shown = shell.enter("SELECT ';' AS mark, text -- ;\rWHERE h1 AND text = $word;")
    assert re.search(r"p/b.html │ ; +│ Beta", shown) and "Alpha" not in shown
    assert "Paged" in shell.enter(".more")
    assert "did you mean SELECT" in shell.enter("SELCT * FROM p;")
    assert "did you mean the command .help" in shell.enter(".hepl")
    assert "error: " in shell.enter("SQL SELECT error('no');")

    shell.type("h1.m")
    shell.wait_for("50% of documents")
    shell.type("\t")
    shell.wait_until(lambda: shell.typed == r"dql> h1.md\:flex")
    assert "1 match in 1 of 2" in shell.enter("\r")

    shell.enter(".python", ">>>")
    assert shell.enter("print(result.rows[0], len(session.query('SELECT 1')))", ">>>") == "('p/a.html', 1) 2"
    shell.enter("exit()")

    shell.type("SELECT (1)")
    shell.wait_until(lambda: shell.typed == "dql> SELECT (1)")
    line = shell.screen.buffer[shell.screen.cursor.y]
    assert line[5].fg == "blue"
    shell.wait_until(lambda: shell.lines and line[12].bg != "default")  # The opening bracket.
    shell.type(CTRL_C)
    shell.wait_for_prompt()
    shell.type(CTRL_D)
    assert shell.exit_status() == 0


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_cancels_only_the_query(terminal, jobs):
    shell = terminal("--from", "p", "--jobs", jobs)
    shell.enter(".plugin plugin.py")
    endless = "SQL COPY (SELECT 1) TO 'started'; SQL SELECT max(hash(range)) FROM range(1e15::BIGINT);"
    for query in ["h1:stuck", *[endless] * 4]:  # Which of its threads DuckDB gives the work to varies.
        row = shell.screen.cursor.y
        shell.type(query + "\r")
        shell.wait_until(lambda: shell.lines and Path("started").exists())
        shell.type(CTRL_C)
        shell.wait_for_prompt(row)
        assert "cancelled" in "".join(shell.lines[row:])
        Path("started").unlink(missing_ok=True)  # A cancelled COPY removes it.
        assert "2 matches" in shell.enter("h1")
    shell.type(".quit\r")
    assert shell.exit_status() == 0


def test_workers_last_until_the_shell_is_terminated(terminal):
    shell = terminal("--from", "p", "--jobs", "2", "--plugin", "plugin.py", "--format", "raw")
    first = shell.enter("SELECT ::pid;").split()[:2]
    workers = children_of(shell.process.pid)
    assert {*map(int, first + shell.enter("SELECT ::pid;").split()[:2])} <= set(workers)
    shell.process.kill(signal.SIGTERM)
    assert shell.exit_status() == 143
    eventually(lambda: not any(map(is_running, workers)))


def test_history_and_the_editor(terminal, tmp_path):
    variables = {"DQL_HISTORY": "", "XDG_STATE_HOME": str(tmp_path / "state"), "VISUAL": "sed -i s/41/42/"}
    shell = terminal(**variables)
    shell.enter("SQL SELECT 41 * 100;")
    shell.type(CTRL_D)
    assert shell.exit_status() == 0
    assert (tmp_path / "state/dql/history").stat().st_mode & 0o777 == 0o600

    shell = terminal(**variables)
    shell.type("SQL SELECT 4")
    shell.wait_for("SQL SELECT 41 * 100;")
    assert "4100" in shell.enter(RIGHT)
    shell.type(CTRL_R + "* 10")
    shell.wait_for("I-search backward: * 10")
    shell.type("\r" + CTRL_X + CTRL_E)
    shell.wait_for("4200")
    shell.wait_for_prompt()
    shell.type(".edit\r")
    shell.wait_until(lambda: shell.typed == "dql> SQL SELECT 42 * 100;")


def test_help_loads_no_shell():
    program = "import sys; from dql.cli.main import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert "dql.cli.query" in loaded and not {"prompt_toolkit", "dql.planner", "dql.repl"} & set(loaded)
