"""`dql suggest`."""

from __future__ import annotations

import sys
from typing import Any

import click

import dql
from dql.cli.options import documents_argument, reading_options
from dql.cli.unlabelled import read_with, report


@click.command()
@documents_argument
@click.option("--most", type=click.IntRange(1), metavar="N", help="About how many assertions to print. [default: 20]")
@reading_options
def suggest(**options: Any) -> int:
    """Print the most useful assertions that these pages support, as a script.

    Exit status: 0 fine, 2 an error, an unreadable document, or no data to assert.
    """
    found = read_with(dql.suggest, options)
    sys.stdout.write(found.script)
    hint = "give it pages that show their content, or more of them, so that it can see what varies"
    return report(found, None if found.assertions else dql.Error("found no data to assert", None, hint))
