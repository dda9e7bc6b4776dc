"""Every dot-command, once: this registry drives running, help and completion."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import NamedTuple

import click

import dql
from dql.api.files import read_script
from dql.api.reference import ReferenceEntry, reference_entries
from dql.interactive.finding import find
from dql.interactive.origin import Origin
from dql.language.syntax import ENGINES
from dql.output.screen import clip
from dql.repl.assertion import append_assertion
from dql.repl.display import MODES
from dql.repl.outline import write_outline
from dql.repl.pick import pick
from dql.repl.shell import Shell
from dql.repl.source import write_source
from dql.util.text import printable

_OUTLINE_BRANCHES, _PAGED_BRANCHES = 30, 5000
_PRIMER = """\
A statement ends with ; and may take several lines:
  USE ./pages;
  SELECT {h2} AS title, {a}@href WHERE article ORDER BY title LIMIT 5;
After USE, a selector alone shows how it matches across the corpus, as does a spider's h1::text
or //h1/text(). Write {select} or {.show} for one that looks like a statement or a command.
"""
_KEYS = "Tab completes, Ctrl-R searches the history, Ctrl-X Ctrl-E opens $EDITOR, Ctrl-C cancels, Ctrl-D leaves."

Action = Callable[[Shell, str], None]


class Command(NamedTuple):
    usage: str  # An argument in square brackets is optional.
    summary: str
    takes: str | Sequence[str]  # "path", "selector", "number", "word", "text", or the words to choose from.
    action: Action


COMMANDS: dict[str, Command] = {}


def run_command(shell: Shell, line: str) -> None:
    name, argument = re.split(r"\s+|$", line.rstrip("; \t"), maxsplit=1)
    usage, _, takes, action = COMMANDS[name]
    if takes in ("path", "text"):
        argument = re.sub(r"""^(['"])(.*)\1$""", r"\2", argument)
    if takes == "path":
        argument = os.path.expanduser(argument)
    if not isinstance(takes, str):
        argument = argument.lower()
        fits = argument in takes
    else:
        fits = takes != "number" or bool(re.fullmatch("[0-9]{1,15}", argument))
    if not (fits if argument else usage == name or "[" in usage):
        choices = [f"choose from {', '.join(takes)}"] if takes and not isinstance(takes, str) else []
        raise dql.Error(f"write {usage}", None, *choices, f"for the selector, try: {{{line}}}")
    action(shell, argument)


def _command(usage: str, summary: str, takes: str | Sequence[str] = ()) -> Callable[[Action], Action]:
    def register(action: Action) -> Action:
        COMMANDS[usage.split()[0]] = Command(usage, summary, takes, action)
        return action

    return register


@_command(".show [N]", "The source round row N's node, or round the first match.", "number")
def _show(shell: Shell, row: str) -> None:
    [seen] = _origin(shell).excerpts([int(row) if row else shell.first_matching_row])
    write_source(seen, shell.display.screen)


@_command(".outline [SELECTOR]", "The corpus's merged structure, with each branch's share of documents.", "selector")
def _outline(shell: Shell, selector: str) -> None:
    roots = shell.surveyor.fresh().outline(re.sub(r"^\{(.*)\}$", r"\1", selector) or None)
    if not roots:
        raise dql.Error(f"nothing matches {selector}" if selector else "no document could be read")
    shell.display.whole = lambda screen: write_outline(roots, screen, _PAGED_BRANCHES)
    if write_outline(roots, shell.display.screen, _OUTLINE_BRANCHES):
        shell.display.say("+N counts branches left out; see .outline SELECTOR, or .more")


@_command(".find TEXT", "Where that stands, in text, attributes and scripts, and values that give it.", "text")
def _find(shell: Shell, text: str) -> None:
    finds = find(shell.explorer, text)
    shell.display.finds(finds)
    shell.report_unreadable(finds.errors)


@_command(".assert [FILE]", "Append the last query's usual count to a checks file, as an ASSERT.", "path")
def _assert(shell: Shell, path: str) -> None:
    path = path or shell.checks_file
    for line in append_assertion(_origin(shell), path).splitlines():
        shell.display.screen.print(printable(line))
    shell.checks_file = path
    shell.display.say(f"appended to {path}")


@_command(".pick [PAGE]", "Tick strings in a page's content, and get a query for the content of every page.", "path")
def _pick(shell: Shell, page: str) -> None:
    pick(shell, page)


@_command(".more", "All of the last result or outline, in $PAGER.")
def _more(shell: Shell, _: str) -> None:
    shell.display.page()


@_command(".mode [MODE]", "How results are shown: table, vertical, tree, csv, json and more.", MODES)
def _mode(shell: Shell, mode: str) -> None:
    shell.display.mode = mode or shell.display.mode
    shell.display.say(f"mode: {shell.display.mode}")


@_command(".maxrows [N]", "How many rows are shown at once; 0 for all.", "number")
def _maxrows(shell: Shell, rows: str) -> None:
    shell.display.most_rows = int(rows or shell.display.most_rows)
    shell.display.say(f"rows shown: {shell.display.most_rows or 'all'}")


@_command(".once FILE", "Write the next result there, whole; the extension picks the format.", "path")
def _once(shell: Shell, path: str) -> None:
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        raise dql.Error(f"cannot write {path}", None, "name a file in a folder that exists")
    shell.next_file = path


@_command(".read FILE", "Run a script.", "path")
def _read(shell: Shell, path: str) -> None:
    shell.run(read_script(path), path)


@_command(".edit", "Edit the last query in $EDITOR.")
def _edit(shell: Shell, _: str) -> None:
    shell.draft = (click.edit(shell.last_typed, extension=".dql", require_save=False) or "").strip()


@_command(".open FILE", "Keep tables in that DuckDB file. Those in memory are dropped.", "path")
def _open(shell: Shell, path: str) -> None:
    shell.explorer.open(path)
    shell.display.say(f"tables are kept in {path}")


@_command(".tables", "The tables and their columns. The last result is _.")
def _tables(shell: Shell, _: str) -> None:
    screen, tables = shell.display.screen, shell.explorer.tables()
    for name, columns in tables:
        listed = clip(printable(", ".join(columns)), max(20, screen.width - len(name) - 3))
        screen.print(f"{screen.styled(printable(name), 'bold')} ({listed})")
    if not tables:
        shell.display.say("no tables; CREATE TABLE name AS SELECT … makes one")


@_command(".engine [browser|lxml]", "Whose tree to query. Like --engine, it wins over USE.", ENGINES)
def _engine(shell: Shell, engine: str) -> None:
    if engine:
        shell.explorer.choose_engine(engine)
    shell.display.say(f"engine: {shell.explorer.scope.engine}")


@_command(".plugin FILE", "Load, or load again, your own pseudo-classes and values.", "path")
def _plugin(shell: Shell, path: str) -> None:
    before = set(reference_entries())
    dql.load_plugin(path)
    added = ", ".join(entry.usage for entry in reference_entries() if entry not in before)
    shell.display.say(f"loaded {path}" + f": {added}" * bool(added))


@_command(".python", "A Python prompt, with the session and the last result.")
def _python(shell: Shell, _: str) -> None:
    shell.console.visit(dql=dql, session=shell.session, result=shell.result)


@_command(".timer [on|off]", "Print each statement's time.", ("on", "off"))
def _timer(shell: Shell, state: str) -> None:
    shell.is_timed = state == "on" if state else not shell.is_timed
    shell.display.say(f"timer: {'on' if shell.is_timed else 'off'}")


@_command(".help [WORD]", "This list, or the commands, pseudo-classes and values that mention WORD.", "word")
def _help(shell: Shell, word: str) -> None:
    screen = shell.display.screen
    entries: list[Command | ReferenceEntry] = [*COMMANDS.values(), *(reference_entries() if word else ())]
    entries = [each for each in entries if word.lower() in f"{each.usage} {each.summary}".lower()]
    if not entries:
        raise dql.Error(f"nothing mentions {word}")
    margin = max(len(each.usage) for each in entries) + 2
    if not word:
        screen.print(_PRIMER)
    for each in entries:
        summary = ("\n" + " " * margin).join(textwrap.wrap(each.summary, max(20, screen.width - margin)))
        screen.print(screen.styled(each.usage.ljust(margin), "bold") + summary)
    if not word:
        screen.print("\n" + textwrap.fill(_KEYS, screen.width, break_on_hyphens=False))


@_command(".quit", "Leave.")
def _quit(shell: Shell, _: str) -> None:
    shell.exit_status = 0


def _origin(shell: Shell) -> Origin:
    if not shell.origin:
        raise dql.Error("this needs a result from pages", None, "run a selector or a SELECT first")
    return shell.origin
