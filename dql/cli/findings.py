"""Runs a command whose answer is one table, and writes that as a query's."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, redirect_stdout
from typing import TypeVar

import click

import dql
from dql.cli import messages
from dql.cli.options import Command, _with, parameter_option, plugin_option
from dql.cli.progress import ProgressBar
from dql.cli.query import _default_format
from dql.output.formats import FORMATS

Findings = TypeVar("Findings", "dql.Differences", "dql.Drift")

_OPTIONS = [
    click.option("--format", "-f", "format_", type=click.Choice(FORMATS), metavar="FORMAT", help="As for a query."),
    click.option("-o", "--output", metavar="FILE", help="Write here; the extension picks the format."),
    click.option("--exact", is_flag=True, help="Leave out the guards for spreadsheets and terminals."),
    parameter_option,
    plugin_option,
]


def findings_options(command: Command) -> Command:
    return _with(_OPTIONS, command)


def show_findings(find: Callable[..., Findings], format_: str | None, output: str | None, exact: bool) -> Findings:
    """`find` takes `on_progress`."""
    from dql.output.files import whole_file
    from dql.output.writer import Writer

    format_ = format_ or _default_format(output, output is None and sys.stdout.isatty())
    with ExitStack() as stack:
        file = sys.stdout if output is None or output == "-" else stack.enter_context(whole_file(output))
        writer = Writer(file, format_, exact)
        with closing(ProgressBar()) as bar, redirect_stdout(sys.stderr):
            found = find(on_progress=bar if sys.stderr.isatty() else None)
        writer.write(stream := found.stream())
    for note in found.notes + stream.notes:
        messages.note(note)
    for error in found.errors:
        messages.error(error)
    return found
