"""`dql check`."""

from __future__ import annotations

import os
import re
import sys
from contextlib import ExitStack, redirect_stdout
from typing import Any

import click

import dql
from dql.cli import messages
from dql.cli.destination import output_file
from dql.cli.options import open_session, session_options


@click.command()
@click.argument("targets", metavar="FILES_OR_FOLDERS_OR_MODULE:VIEW...", nargs=-1, required=True)
@click.option(
    "--format", "-f", "format_", type=click.Choice(["text", "json", "github"]), default="text", help="[default: text]"
)
@click.option("--junit", metavar="FILE", help="Also write JUnit XML.")
@click.option(
    "--report", metavar="FILE.html", help="Also write a page with every verdict and the source of each failure."
)
@click.option(
    "--diagnose",
    type=click.IntRange(0),
    metavar="N",
    help="Look into N failures of each assertion. [default: 10; 100 for json and reports]",
)
@session_options
def check(
    targets: tuple[str, ...], format_: str, junit: str | None, report: str | None, diagnose: int | None, **options: Any
) -> int:
    """Run the assertions in .dql files, or those that a Python View implies.

    Exit status: 0 all passed or warned, 1 one failed, 2 an error or an unreadable document.
    """
    options["outputs"] = outputs = list(filter(None, (junit, report)))
    if mistaken := [path for path in outputs if path.lower().endswith(".dql")]:  # As from --report *.dql.
        raise click.UsageError(f"{mistaken[0]} names a script; --junit and --report take the file to write")
    if junit and junit == report:
        raise click.UsageError("--junit and --report need a file each")
    parameters = options.pop("parameters")
    if diagnose is None and (report or format_ == "json"):
        diagnose = 100
    with ExitStack() as stack:
        inputs = [*targets, options["db"]]
        junit_file, report_file = (path and stack.enter_context(output_file(path, inputs)) for path in (junit, report))
        with redirect_stdout(sys.stderr), open_session(options) as session:
            scripts = [_view(target) if _names_a_view(target) else target for target in targets]
            found = session.check_files(scripts, parameters, diagnose=diagnose, for_report=bool(report))
        if junit_file:
            junit_file.write(found.junit())
        if report_file:
            report_file.write(found.html())
    messages.notes_and_errors(dict.fromkeys(found.notes), found.errors)
    if format_ == "text":
        found.write(sys.stdout)
    else:
        sys.stdout.write(found.json() if format_ == "json" else found.github())
    return found.exit_status


def _names_a_view(target: str) -> bool:
    return bool(re.fullmatch(r"[\w.]+:[\w.]+", target)) and not os.path.exists(target)


def _view(target: str) -> Any:
    from pkgutil import resolve_name

    module, _, name = target.partition(":")
    sys.path.insert(0, os.getcwd())
    try:
        view = resolve_name(f"{module.removesuffix('.py')}:{name}")
    except dql.Error:
        raise
    except Exception as error:
        hint = "the module is imported from the working folder"
        raise dql.Error(f"cannot import {target}: {type(error).__name__}: {error}", None, hint) from None
    if not (isinstance(view, type) and issubclass(view, dql.View)):
        raise dql.Error(f"{target} is no dql.View")
    return view
