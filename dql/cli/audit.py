"""`dql audit`."""

from __future__ import annotations

import os
import sys
from contextlib import ExitStack, closing
from typing import Any

import click

import dql
from dql.api.files import files_below
from dql.cli import messages
from dql.cli.arguments import naming_arguments
from dql.cli.destination import Destination, output_file
from dql.cli.options import engine_option, given, plugin_option, scan_options
from dql.cli.progress import ProgressBar
from dql.output.formats import FORMATS

_REPORTS = ("text", "github")


@click.command()
@click.argument("code", metavar="CODE...", nargs=-1, required=True)
@click.option("--from", "documents", metavar="DOCS", multiple=True, required=True, help="The pages to judge it on.")
@click.option("--against", metavar="OLD_DOCS", multiple=True, help="Pages on which the scraper worked.")
@click.option("--write", metavar="FILE.dql", help="Also save what holds today as assertions.")
@click.option(
    "--format",
    "-f",
    "format_",
    type=click.Choice(_REPORTS + FORMATS),
    metavar="FORMAT",
    help="text, github, or any format of a query, such as json. [default: text]",
)
@click.option("-o", "--output", metavar="FILE", help="Write here; the extension picks the format.")
@click.option("--junit", metavar="FILE", help="Also write JUnit XML.")
@click.option("--report", metavar="FILE.html", help="Also write a page with every verdict.")
@plugin_option
@engine_option("that of each call's library")
@scan_options
def audit(code: tuple[str, ...], format_: str | None, output: str | None, **options: Any) -> int:
    """Judge the selectors in Python files or folders, without running them: which line broke, on how many records,
    why, and what to write there. Without --against it is a review of fill rates and dead selectors.

    Exit status: 0 nothing broke; 1 a selector moved, is lost, emptied or changed; 2 an error or an unreadable document.
    """
    is_text = not output or output.lower().endswith(".txt")
    destination = Destination(output, format_ or ("text" if is_text else None))
    paths = {name: path for name in ("junit", "report", "write") if (path := options.pop(name))}
    outputs = [*paths.values(), *destination.paths]
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise click.UsageError("each output needs a file of its own")
    if mistaken := [path for path in outputs if path.lower().endswith(".py")]:  # As from --write *.py.
        raise click.UsageError(f"{mistaken[0]} names Python code, which would be overwritten")
    inputs = list(map(str, files_below(code, ".py")))
    with ExitStack() as stack:
        file = stack.enter_context(destination.open(inputs))
        files = {name: stack.enter_context(output_file(path, inputs)) for name, path in paths.items()}
        named = {"--from": options["documents"], "--against": options["against"]}
        with closing(ProgressBar()) as bar, naming_arguments(named):
            options["on_progress"] = bar if sys.stderr.isatty() else None
            options["script_folder"] = os.path.dirname(paths["write"]) if "write" in paths else None
            found = dql.audit(code, outputs=outputs, **given(options))
        reports = {"junit": found.report.junit, "report": found.report.html}
        for name, each in files.items():
            each.write(reports[name]() if name in reports else found.script or "")
        messages.notes_and_errors(found.notes, found.errors)
        if destination.format == "text":
            found.report.write(file)
        elif destination.format == "github":
            file.write(found.report.github())
        else:
            from dql.output.writer import Writer

            Writer(file, destination.format, False).write(found.stream())
    return found.report.exit_status
