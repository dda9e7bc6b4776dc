"""`dql index`."""

from __future__ import annotations

import sys
from typing import Any

import click

from dql.cli import messages
from dql.cli.options import documents_argument, open_session, reading_options
from dql.util.text import plural


@click.command()
@documents_argument
@click.option("--drop", is_flag=True, help="Remove the index of these documents.")
@reading_options
def index(drop: bool, **options: Any) -> int:
    """Build or refresh the index. Queries and checks then use it unasked, for these documents or any subset."""
    with open_session(options) as session:
        if drop:
            print(f"removed {session.drop_index() / 1e6:,.1f} MB", file=sys.stderr)
            return 0
        indexed = session.index()
    for error in indexed.errors:
        messages.error(error)
    if others := indexed.left_out - len(indexed.errors):
        messages.note(f"{plural(others, 'source')} will still be parsed, as archives, XML, URLs and pipes always are")
    size = f"{indexed.size / 1e6:,.1f} MB"
    print(
        f"{plural(indexed.documents, 'document')} in the index, {indexed.parsed:,} parsed now, {size}", file=sys.stderr
    )
    return 2 if indexed.errors else 0
