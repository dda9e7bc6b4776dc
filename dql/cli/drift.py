"""`dql drift`."""

from __future__ import annotations

import sys
from collections import Counter
from functools import partial
from typing import Any

import click

import dql
from dql.cli.destination import Destination
from dql.cli.findings import findings_options, show_findings
from dql.cli.options import given, reading_options


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--selector", "-s", "selectors", metavar="S", multiple=True, help="Judge this; it can be repeated.")
@click.option("--checks", metavar="F.dql", help="Judge every selector that this script uses.")
@findings_options
@reading_options
def drift(checks: str | None, format_: str | None, output: str | None, exact: bool, **options: Any) -> int:
    """For each NEW page on which a selector matches nothing, say whether the element is optional, has moved or is
    lost, going by the OLD pages; and where it still matches, whether it is emptied or changed.
    OLD and NEW are each a file, a folder, an archive or a quoted glob.

    Exit status: 0 nothing, or only optional elements; 1 any other verdict; 2 an error or an unreadable document.
    """
    if not options["selectors"] and not checks:
        raise click.UsageError("give --selector S or --checks F.dql")
    destination = Destination(output, format_)
    found = show_findings(partial(dql.drift, **given(options)), destination, exact, checks)
    if destination.is_terminal:
        counts = Counter(row[found.columns.index("verdict")] for row in found)
        shown = ["optional", "moved", "lost", *(each for each in ("emptied", "changed") if counts[each])]
        print(", ".join(f"{counts[each]:,} {each}" for each in shown), file=sys.stderr)
    return 2 if found.errors else int(found.is_broken)
