"""`dql untemplate`."""

from __future__ import annotations

import sys
from functools import partial
from typing import Any

import click

import dql
from dql.cli.options import documents_argument, reading_options
from dql.cli.unlabelled import read_with, report
from dql.util.text import plural


@click.command()
@documents_argument
@click.option("-o", "--output", metavar="DIR", help="Write each type's query and skeleton here; no file is replaced.")
@click.option(
    "--format", "-f", "format_", type=click.Choice(["text", "json"]), help="What to print. [default: text, a script]"
)
@click.option("--most", type=click.IntRange(1), metavar="N", help="The most columns for a type. [default: 25]")
@click.option("--all", "all_", is_flag=True, help="Give a column for every part that varies.")
@reading_options
def untemplate(output: str | None, format_: str | None, all_: bool, **options: Any) -> int:
    """Sort pages into types, and give each type's template and a query for its arguments.

    Exit status: 0 fine, 2 an error, an unreadable document, or no two pages of one type.
    """
    if all_ and options["most"]:
        raise click.UsageError("give --most or --all, not both")
    found = read_with(partial(dql.untemplate, most=None) if all_ else dql.untemplate, options)
    if found.templates and output is not None:
        print(f"wrote {plural(len(found.save(output)), 'file')}", file=sys.stderr)
    if format_ == "json":
        print(found.json())
    elif found.templates and (format_ or output is None):
        sys.stdout.write(found.script())
    hint = "it takes two or more pages that share a template and differ"
    return report(found, None if found.templates else dql.Error("found nothing to learn from", None, hint))
