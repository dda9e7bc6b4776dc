from contextlib import ExitStack, closing

import pytest

import dql
from dql.repl.commands import COMMANDS, run_command
from dql.repl.display import Display
from dql.repl.shell import Shell
from dql.repl.tokens import Scanner


@pytest.fixture
def shell(site, capsys, monkeypatch):
    """A shell with no terminal over some pages. It takes input, and returns what was printed."""
    monkeypatch.setenv("COLUMNS", "80")

    def start(pages, parameters=None, **options):
        site(pages)
        session = stack.enter_context(dql.connect(**options))
        running = Shell(session, parameters or {}, Display("table", False))
        stack.enter_context(closing(running.surveyor))

        def enter(text):
            capsys.readouterr()
            for kind, typed, _ in Scanner(text, COMMANDS).entries:
                if kind == "command":
                    run_command(running, typed)
                else:
                    (running.run if kind == "statement" else running.try_selector)(typed)
            return "".join(capsys.readouterr())

        return enter

    with ExitStack() as stack:
        yield start
