"""`dql engines`."""

from __future__ import annotations

import sys
from contextlib import ExitStack, closing, redirect_stdout
from typing import Any

import click

import dql
from dql.cli import messages
from dql.cli.options import _parameters, plugin_option
from dql.cli.progress import ProgressBar
from dql.cli.query import _default_format
from dql.language.errors import plural
from dql.output.formats import FORMATS


@click.command()
@click.argument("documents", metavar="DOCS...", nargs=-1, required=True)
@click.option("--selector", "-s", "selectors", metavar="S", multiple=True, help="Compare this; it can be repeated.")
@click.option("--checks", metavar="F.dql", help="Compare every selector that this script uses.")
@click.option("--format", "-f", "format_", type=click.Choice(FORMATS), metavar="FORMAT", help="As for a query.")
@click.option("-o", "--output", metavar="FILE", help="Write here; the extension picks the format.")
@click.option("--exact", is_flag=True, help="Leave out the guards for spreadsheets and terminals.")
@click.option("--param", "parameters", metavar="NAME=VALUE", multiple=True, callback=_parameters, help="Bind $NAME.")
@plugin_option
@click.option("--jobs", "-j", type=int, metavar="N", help="Workers, as for a query.")
@click.option("--encoding", metavar="E", help="Decode pages as E.")
def engines(checks: str | None, format_: str | None, output: str | None, exact: bool, **options: Any) -> int:
    """List the pages on which a selector gives different matches in a browser and in lxml, and why.

    Exit status: 0 no differences, 1 some, 2 an error or an unreadable document.
    """
    from dql.output.files import whole_file
    from dql.output.writer import Writer

    if not options["selectors"] and not checks:
        raise click.UsageError("give --selector S or --checks F.dql")
    script = dql.read_script(checks) if checks else ""
    on_terminal = output is None and sys.stdout.isatty()
    format_ = format_ or _default_format(output, on_terminal)
    with ExitStack() as stack:
        file = sys.stdout if output is None or output == "-" else stack.enter_context(whole_file(output))
        writer = Writer(file, format_, exact)
        with closing(ProgressBar()) as bar, redirect_stdout(sys.stderr):
            on_progress = bar if sys.stderr.isatty() else None
            found = dql.compare_engines(checks=script, path=checks, on_progress=on_progress, **options)
        writer.write(stream := found.stream())
    for note in found.notes + stream.notes:
        messages.note(note)
    for error in found.errors:
        messages.error(error)
    if on_terminal:
        print(plural(len(found), "difference"), file=sys.stderr)
    return 2 if found.errors else int(len(found) > 0)
