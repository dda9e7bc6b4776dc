"""`dql diff`."""

from __future__ import annotations

import os
import sys
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

import dql
from dql.cli.arguments import naming_arguments
from dql.cli.destination import Destination
from dql.cli.findings import findings_options, show_findings
from dql.cli.options import given, reading_options
from dql.util.text import clipped, printable

if TYPE_CHECKING:
    from dql.api.diff import Fill


@click.command()
@click.argument("arguments", metavar="[QUERY.dql] OLD NEW", nargs=-1)
@click.option("-q", "--query", "statements", metavar="SELECT", multiple=True, help="The select, in place of a file.")
@click.option(
    "--key",
    "keys",
    metavar="COLUMN...",
    multiple=True,
    help="Pair rows by these columns. [default: doc, and the row's place in it]",
)
@findings_options
@reading_options
def diff(
    arguments: tuple[str, ...],
    statements: tuple[str, ...],
    keys: tuple[str, ...],
    format_: str | None,
    output: str | None,
    exact: bool,
    **options: Any,
) -> int:
    """Run one select on OLD and on NEW, and list the rows and values that differ. Each is a file, a folder, an archive
    or a quoted glob. OLD may also be a result that was saved with -o.

    \b
      dql diff prices.dql yesterday/ today/ --key sku
      dql diff prices.dql expected.jsonl fixtures/

    Exit status: 0 no differences; 1 some; 2 an error, an unreadable document or nothing to compare.
    """
    given_in_order: list[Any] = [None, *arguments] if statements else list(arguments)
    if len(given_in_order) < 3:
        raise click.UsageError("give QUERY.dql OLD NEW, or -q SELECT OLD NEW")
    script, old, new, *more_keys = given_in_order  # Click gives an option only one word.
    if more_keys and not keys:
        raise click.UsageError(
            f"{more_keys[0]} is one argument too many; quote a glob, and give -q or a script, not both"
        )

    def find(checks: str, **common: Any) -> dql.Diff:
        text = checks or "\n;".join(statements)
        with naming_arguments({"OLD": [old], "NEW": [new]}):
            return dql.diff(text, old, new, [*keys, *more_keys], **common, **given(options))

    found = show_findings(find, Destination(output, format_), exact, script, [os.path.expanduser(old)])
    _show_fill_rates(found)
    counts = Counter(change for change, *_ in found)
    print(", ".join(f"{counts[each]:,} {each}" for each in ("added", "removed", "changed")), file=sys.stderr)
    return 2 if found.errors else int(len(found) > 0)


def _show_fill_rates(found: dql.Diff) -> None:
    lines = [(printable(clipped(column, 40)), _rate(old), _rate(new)) for column, old, new in found.fill_rates]
    for column, old, new in lines:
        widths = [max(len(line[n]) for line in lines) for n in (0, 1)]
        print(f"{column:{widths[0]}}  filled {old:{widths[1]}} -> {new}", file=sys.stderr)


def _rate(fill: Fill | None) -> str:
    from dql.output.chart import percent

    if fill is None:
        return "no such column"
    return f"{percent(fill.filled / fill.total)} ({fill.filled:,} of {fill.total:,})" if fill.total else "no rows"
