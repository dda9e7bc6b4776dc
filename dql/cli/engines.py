"""`dql engines`."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

import click

import dql
from dql.cli.destination import Destination
from dql.cli.findings import findings_options, show_findings
from dql.cli.options import documents_argument, given, scan_options
from dql.util.text import plural


@click.command()
@documents_argument
@click.option("--selector", "-s", "selectors", metavar="S", multiple=True, help="Compare this; it can be repeated.")
@click.option("--checks", metavar="F.dql", help="Compare every selector that this script uses.")
@findings_options
@scan_options
def engines(checks: str | None, format_: str | None, output: str | None, exact: bool, **options: Any) -> int:
    """List the pages on which a selector gives different matches in a browser and in lxml, and why.

    Exit status: 0 no differences, 1 some, 2 an error or an unreadable document.
    """
    if not options["selectors"] and not checks:
        raise click.UsageError("give --selector S or --checks F.dql")
    destination = Destination(output, format_)
    found = show_findings(partial(dql.compare_engines, **given(options)), destination, exact, checks)
    if destination.is_terminal:
        print(plural(len(found), "difference"), file=sys.stderr)
    return 2 if found.errors else int(len(found) > 0)
