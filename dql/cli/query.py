"""`dql -q …` and `dql script.dql`."""

from __future__ import annotations

import re
import sys
from contextlib import ExitStack, closing, redirect_stdout
from typing import Any, TextIO

import click

import dql
from dql.cli import messages
from dql.cli.destination import Destination
from dql.cli.options import open_session, page_cache_option, session_options
from dql.cli.streams import until_pipe_closes
from dql.output.formats import FORMATS

# Each is the function of that name in the module of that name.
COMMANDS = {
    "check": "Run assertions, for CI.",
    "audit": "Judge the selectors in a scraper's source, and repair those that broke.",
    "learn": "Write a query from values that you see on a page.",
    "ui": "Open the workbench: see matches on the page, and pick by clicking.",
    "suggest": "Print the assertions that pages support.",
    "untemplate": "Sort pages into types, each with a template and a query.",
    "drift": "Tell optional elements from moved or lost ones, and repair selectors.",
    "diff": "Compare a query's rows between two crawls, or with a saved result.",
    "engines": "Find where a browser and lxml give different matches.",
    "fetch": "Save pages from the web to a folder or a WARC.",
    "index": "Summarise pages once, so that later counts need no parsing.",
    "fmt": "Rewrite scripts in one layout.",
    "reference": "List the pseudo-classes and values.",
}


@click.command(epilog="\b\nOther commands:\n" + "\n".join(f"  dql {name:10} {text}" for name, text in COMMANDS.items()))
@click.argument("script", required=False)
@click.option("-q", "--query", "statements", metavar="STATEMENTS", multiple=True, help="Run these statements.")
@click.option(
    "--format",
    "-f",
    "format_",
    type=click.Choice(FORMATS),
    metavar="FORMAT",
    help=f"One of {', '.join(FORMATS)}. [default: table on a terminal, else jsonl]",
)
@click.option("-o", "--output", metavar="FILE", help="Write here, whole or not at all; the extension picks the format.")
@click.option("--exact", is_flag=True, help="Do not guard spreadsheets and terminals against a page's text.")
@session_options
@page_cache_option
@click.version_option(dql.__version__, message="dql %(version)s")
def query(
    script: str | None,
    statements: tuple[str, ...],
    format_: str | None,
    output: str | None,
    exact: bool,
    **options: Any,
) -> int:
    """Ask all your saved pages at once.

    \b
      dql -q "SELECT COUNT(*) FROM ./feed/* WHERE #load-more-btn"
      dql -q "SELECT {h2} AS title, {a}@href FROM ./feed WHERE article" -o posts.csv
      dql script.dql

    With neither SCRIPT nor -q, a shell opens, or the statements are read from a pipe.

    Exit status: 0 fine, 1 an assertion failed, 2 an error or an unreadable document, 130 interrupted.
    """
    if script is None and not statements and sys.stdin.isatty():
        return _repl(format_ or "table", output, exact, options)
    from dql.execution.results import Judgement
    from dql.language.parser import parse
    from dql.language.syntax import Assert
    from dql.output.writer import Writer

    text = _statements(script, statements)
    if script is None and not statements and _has_commands(text):
        return _repl(format_ or "table", output, exact, options, text)
    destination = Destination(output, format_)
    format_, on_terminal, options["outputs"] = destination.format, destination.is_terminal, destination.paths
    parameters = options.pop("parameters")
    status, path = 0, None if script == "-" else script
    with ExitStack() as stack:
        # Assertions must still be judged when no one reads the rows.
        if not any(isinstance(each, Assert) for each in parse(text, path or "query").statements):
            stack.enter_context(until_pipe_closes())
        file = stack.enter_context(destination.open([script, options["db"]]))
        writer = Writer(file, format_, exact, is_named_file=file is not sys.stdout)
        stack.enter_context(redirect_stdout(sys.stderr))  # What a plugin prints is no result.
        # Rows that stream onto the terminal would tear the bar.
        session = stack.enter_context(open_session(options, not on_terminal or format_ in ("table", "tree")))
        is_watched = on_terminal or sys.stderr.isatty()  # An empty file needs its reason as an empty table does.
        streams = session.stream(text, parameters, path=path, tree=format_ == "tree", keep_last=False, hints=is_watched)
        said: set[str] = set()
        for stream in stack.enter_context(closing(streams)):
            summary = writer.write(stream)
            if isinstance(stream, Judgement):
                status = max(status, _show_outcome(stream.outcome, format_, None if destination.path else file))
            for note in stream.notes:
                if note not in said:
                    messages.note(note)
                    said.add(note)
            for error in stream.errors:
                messages.error(error)
                status = 2
            if stream.columns and stream.log.read_nothing:
                destination.keep_earlier()
            if summary and on_terminal:
                print(summary, file=sys.stderr)
        if destination.path and not writer.written:
            raise dql.Error(f"no statement gave rows to write, so {output} is left as it was")
    return status


def _repl(format_: str, output: str | None, exact: bool, options: dict[str, Any], piped: str | None = None) -> int:
    if output or format_ == "parquet":
        raise click.UsageError("to write a file, give statements with -q or a script, or use .once in the shell")
    parameters = options.pop("parameters")
    with open_session(options) as session:
        if piped is not None:
            from dql.repl.entries import run_piped

            return run_piped(piped, session, parameters, format_, exact)
        from dql.repl.loop import interact

        return interact(session, parameters, format_, exact)


def _has_commands(text: str) -> bool:
    """The shell is slow to load, so it is asked only about text that may hold one."""
    if not re.search(r"(?:^|[;\r\n])[ \t\ufeff]*\.[a-z]", text):
        return False
    from dql.repl.entries import has_commands

    return has_commands(text)


def _statements(script: str | None, statements: tuple[str, ...]) -> str:
    if statements and script:
        raise click.UsageError(f"give -q or a script, not both; to read pages from {script}, put --from before it")
    if statements:
        return "\n;".join(statements)
    from dql.api.files import read_script

    return read_script("-" if script is None else script)


def _show_outcome(outcome: dql.Outcome, format_: str, file: TextIO | None) -> int:
    """`file` is where results go, unless that is a file of data, which verdicts would spoil."""
    report = dql.Report([outcome])
    if file and format_ in ("table", "tree"):
        report.write(file, with_tally=False)
        return report.exit_status
    if file and format_ in ("json", "jsonl"):
        file.write(report.jsonl())
    if outcome.status != "pass":
        report.write(sys.stderr, with_tally=False)
    return report.exit_status
