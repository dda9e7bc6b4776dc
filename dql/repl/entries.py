"""Runs what the shell is given, typed or piped: statements, dot-commands and bare selectors."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import closing

import dql
from dql.language.mistakes import is_misspelt_statement
from dql.output import messages
from dql.repl.commands import COMMANDS, run_command
from dql.repl.display import Display
from dql.repl.shell import Shell
from dql.repl.tokens import Input, Scanner
from dql.util.text import nearest


def run_entry(shell: Shell, entry: Input) -> None:
    word = entry.text.split()[0]
    if entry.kind == "command":
        return run_command(shell, entry.text)
    if entry.kind == "statement" or is_misspelt_statement(word, entry.text):
        return shell.run(entry.text)
    command = nearest(word, COMMANDS, 0.75) if word[0] == "." or word in ("help", "quit") else None
    hints = [f"did you mean the command {command}?"] if command else []
    if word in ("exit", ".exit"):
        hints = [".quit or Ctrl-D leaves"]
    if not shell.explorer.scope.documents:
        raise dql.Error("a selector needs documents to match", None, *hints, "choose some first: USE ./pages;")
    shell.try_selector(entry.text)
    if hints and not any(shell.counts or ()):
        messages.note(hints[0])
    return None


def _entries(piped: str) -> list[Input]:
    return Scanner(re.sub(r"\r\n?", "\n", piped.removeprefix("\ufeff")), COMMANDS).entries


def has_commands(text: str) -> bool:
    return any(entry.kind == "command" for entry in _entries(text))


def run_piped(text: str, session: dql.Session, parameters: Mapping[str, str], mode: str, exact: bool) -> int:
    """Returns the exit status that a script would have. As in a script, the first error ends it."""
    shell = Shell(session, parameters, Display(mode, exact))
    with closing(shell.surveyor):
        for entry in _entries(text):
            if shell.exit_status is None:
                run_entry(shell, entry)
    return shell.worst_status
