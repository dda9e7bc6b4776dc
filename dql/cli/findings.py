"""Runs a command whose answer is one table, and writes that as a query's."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextlib import closing, redirect_stdout
from typing import TypeVar

import click

import dql
from dql.api.files import read_script
from dql.cli import messages
from dql.cli.destination import Destination
from dql.cli.options import Command, parameter_option, plugin_option, with_options
from dql.cli.progress import ProgressBar
from dql.output.formats import FORMATS

Findings = TypeVar("Findings", bound="dql.Result")

_OPTIONS = [
    click.option("--format", "-f", "format_", type=click.Choice(FORMATS), metavar="FORMAT", help="As for a query."),
    click.option("-o", "--output", metavar="FILE", help="Write here; the extension picks the format."),
    click.option("--exact", is_flag=True, help="Leave out the guards for spreadsheets and terminals."),
    parameter_option,
    plugin_option,
]


def findings_options(command: Command) -> Command:
    return with_options(_OPTIONS, command)


def show_findings(
    find: Callable[..., Findings], destination: Destination, exact: bool, checks: str | None, inputs: Iterable[str] = ()
) -> Findings:
    """`find` takes what `dql.drift` and `dql.compare_engines` have in common. It also reads the files `inputs`."""
    from dql.output.writer import Writer

    script = read_script(checks) if checks else ""
    with destination.open([checks, *inputs]) as file:
        writer = Writer(file, destination.format, exact)
        with closing(ProgressBar()) as bar, redirect_stdout(sys.stderr):
            on_progress = bar if sys.stderr.isatty() else None
            found = find(checks=script, path=checks, outputs=destination.paths, on_progress=on_progress)
        writer.write(stream := found.stream())
        messages.notes_and_errors(found.notes + stream.notes, found.errors)
        if found.errors and not (found.documents_read or len(found)):
            destination.keep_earlier()
    return found
