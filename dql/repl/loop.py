"""Read, run, print, and survive whatever goes wrong."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Mapping
from contextlib import closing, suppress

import click

import dql
from dql.api.reference import ReferenceEntry, reference_entries
from dql.interactive.explorer import functions
from dql.output import messages
from dql.output.screen import clip_middle
from dql.repl.commands import COMMANDS
from dql.repl.completion import Knowledge, Usage
from dql.repl.display import Display
from dql.repl.entries import run_entry
from dql.repl.prompt import list_folder, make_prompt
from dql.repl.shell import Shell
from dql.repl.tokens import Scanner
from dql.util.credentials import masked
from dql.util.interruption import interrupt
from dql.util.text import printable


def interact(session: dql.Session, parameters: Mapping[str, str], mode: str, exact: bool) -> int:
    """Returns the exit status. It takes over the process's signals."""
    shell = Shell(session, parameters, Display(mode, exact))
    with closing(shell.surveyor):
        _Loop(shell).run()
    return shell.exit_status or 0


class _Loop:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._tables = dict(shell.explorer.tables())  # A --db that cannot be opened stops the shell here.
        self._functions: list[ReferenceEntry] = []
        self._was_interrupted = False
        self._prompt = make_prompt(self._knowledge, self._toolbar)

    def run(self) -> None:
        shell = self._shell
        threading.Thread(target=lambda: self._functions.extend(functions())).start()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._interrupt)
        first_step = "Type a selector" if shell.explorer.scope.documents else "Start with USE ./pages;"
        shell.display.say(f"DQL {dql.__version__}. {first_step} or see .help. Ctrl-D leaves.")
        while shell.exit_status is None:
            try:
                self._catch_up()
                draft, shell.draft = shell.draft, ""
                self._run(self._prompt.prompt(default=draft))
            except KeyboardInterrupt:
                continue
            except EOFError:
                return
            except RuntimeError:
                if not self._was_interrupted:  # DuckDB's form of a second Ctrl-C, between statements.
                    raise

    def _catch_up(self) -> None:
        sys.stdout.flush()
        with suppress(dql.Error):  # The next statement reports it better.
            self._tables = dict(self._shell.explorer.tables())
            self._shell.surveyor.follow()

    def _run(self, text: str) -> None:
        self._was_interrupted = False
        entries = Scanner(text, COMMANDS).entries
        if any(entry.kind != "command" for entry in entries):
            self._shell.last_typed = text
        try:
            for entry in entries:
                if self._shell.exit_status is None:
                    run_entry(self._shell, entry)
                    self._catch_up()
        except (KeyboardInterrupt, SystemExit, Exception) as error:
            if self._was_interrupted:  # A compiled library may pass that on as an error of its own.
                print("\rcancelled", file=sys.stderr)
            elif isinstance(error, dql.Error):
                messages.error(error)
            else:
                is_worded = isinstance(error, click.ClickException)
                messages.error(dql.Error(str(error) if is_worded else f"{type(error).__name__}: {error}"))

    def _interrupt(self, number: int, _: object) -> None:
        self._was_interrupted = True
        interrupt()
        if number == signal.SIGTERM:
            self._shell.exit_status = 128 + number
            sys.exit(128 + number)
        raise KeyboardInterrupt

    def _knowledge(self) -> Knowledge:
        shell = self._shell
        commands = {name: Usage(command.summary, command.takes) for name, command in COMMANDS.items()}
        return Knowledge(
            shell.surveyor.names,
            reference_entries(),
            self._functions,
            self._tables,
            list(shell.parameters),
            commands,
            list_folder,
        )

    def _toolbar(self) -> str:
        shell, scope = self._shell, self._shell.explorer.scope
        parts = [shell.surveyor.status, scope.engine, "" if shell.seconds is None else f"{shell.seconds:.2f} s"]
        if shell.next_file:
            parts.append(f"next result to {shell.next_file}")
        rest = printable("".join(f" │ {part}" for part in parts if part))
        corpus = ", ".join(masked(each.text) for each in scope.documents.locations) if scope.documents else "no corpus"
        corpus += f" at {scope.url}" if scope.url else ""
        return " " + clip_middle(printable(corpus), max(12, shell.display.screen.width - len(rest) - 2)) + rest
