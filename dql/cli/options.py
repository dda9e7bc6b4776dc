"""The options that every command which reads documents shares."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any, TypeVar

import click

import dql
from dql.cli.progress import ProgressBar

if TYPE_CHECKING:
    from dql import Session

Command = TypeVar("Command", bound=Callable[..., Any])


def _parameters(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if malformed := [each for each in given if "=" not in each]:
        raise click.BadParameter(f"write {malformed[0]}=VALUE")
    return {name.removeprefix("$"): value for name, _, value in (each.partition("=") for each in given)}


def _load_plugins(_context: click.Context, _option: click.Parameter, paths: tuple[str, ...]) -> None:
    with redirect_stdout(sys.stderr):
        for path in paths:
            dql.load_plugin(path)


plugin_option = click.option(
    "--plugin",
    metavar="FILE.py",
    multiple=True,
    callback=_load_plugins,
    expose_value=False,
    help="Load your own pseudo-classes and values.",
)
_OPTIONS = [
    click.option("--from", "documents", metavar="DOCS", multiple=True, help="The default documents; wins over USE."),
    click.option(
        "--param", "parameters", metavar="NAME=VALUE", multiple=True, callback=_parameters, help="Bind $NAME."
    ),
    plugin_option,
    click.option("--db", metavar="FILE", help="Keep tables in this DuckDB file."),
    click.option(
        "--engine",
        type=click.Choice(["browser", "lxml"], case_sensitive=False),
        help="Whose tree: a browser's, or a Scrapy spider's; wins over USE. [default: browser]",
    ),
    click.option(
        "--jobs", "-j", type=int, metavar="N", help="Workers. [default: all cores, or none for a small input]"
    ),
    click.option("--encoding", metavar="E", help="Decode pages as E, whatever they declare."),
]


def session_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@contextmanager
def open_session(options: dict[str, Any], show_progress: bool = True) -> Iterator[Session]:
    """`options` are those above, less the parameters."""
    bar = ProgressBar()
    on_progress = bar if show_progress and sys.stderr.isatty() else None
    try:
        with dql.connect(**options | {"documents": options["documents"] or None}, on_progress=on_progress) as session:
            yield session
    finally:
        bar.close()
