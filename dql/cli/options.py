"""The options that every command which reads documents shares."""

from __future__ import annotations

import re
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


def parse_size(_context: click.Context, _option: click.Parameter, given: str | None) -> int | None:
    if given is None:
        return None
    if not (found := re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?(?:([kmg])i?)?b?", given.lower())):
        raise click.BadParameter("write a number of bytes, or one such as 500K, 64M or 2G")
    return int(float(found[1]) * 1024 ** " kmg".index(found[2] or " "))


def _load_plugins(context: click.Context, _option: click.Parameter, paths: tuple[str, ...]) -> None:
    context.meta["plugins"] = paths
    with redirect_stdout(sys.stderr):
        for path in paths:
            dql.load_plugin(path)


documents_argument = click.argument("documents", metavar="DOCS...", nargs=-1, required=True)
parameter_option = click.option(
    "--param", "parameters", metavar="NAME=VALUE", multiple=True, callback=_parameters, help="Bind $NAME."
)
plugin_option = click.option(
    "--plugin",
    metavar="FILE.py",
    multiple=True,
    callback=_load_plugins,
    expose_value=False,
    help="Load your own pseudo-classes and values.",
)
page_cache_option = click.option(
    "--page-cache",
    metavar="N",
    callback=parse_size,
    help="Memory for keeping parsed pages between queries, as in 2G. [default: a quarter of all]",
)
_OPTIONS = [
    click.option("--from", "documents", metavar="DOCS", multiple=True, help="The default documents; wins over USE."),
    parameter_option,
    plugin_option,
    click.option("--db", metavar="FILE", help="Keep tables in this DuckDB file."),
    click.option(
        "--no-index", "use_index", flag_value=False, default=None, help="Parse every page, whatever the index knows."
    ),
]
_SCAN_OPTIONS = [
    click.option(
        "--jobs", "-j", type=int, metavar="N", help="Workers. [default: all cores, or none for a small input]"
    ),
    click.option("--cluster", metavar="ADDRESS", help="Scan on this Dask scheduler's workers."),
    click.option("--encoding", metavar="E", help="Decode pages as E, whatever they declare."),
    click.option(
        "--timeout", type=float, metavar="S", help="Seconds for each document, retries included. [default: 60]"
    ),
    click.option(
        "--max-document-size", metavar="N", callback=parse_size, help="Once unpacked, as in 500K or 2G. [default: 128M]"
    ),
]


def engine_option(default: str, rank: str = "") -> Callable[[Command], Command]:
    return click.option(
        "--engine",
        type=click.Choice(["browser", "lxml"], case_sensitive=False),
        help=f"Whose tree: a browser's, or a Scrapy spider's{rank}. [default: {default}]",
    )


def scan_options(command: Command) -> Command:
    return with_options(_SCAN_OPTIONS, command)


def reading_options(command: Command) -> Command:
    """Just those that say how documents are read."""
    return with_options([engine_option("browser", "; wins over USE"), *_SCAN_OPTIONS], command)


def session_options(command: Command) -> Command:
    return with_options(_OPTIONS, reading_options(command))


def with_options(options: list[Any], command: Command) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Without those that the user left out, so that the API's defaults hold."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


@contextmanager
def open_session(options: dict[str, Any], show_progress: bool = True) -> Iterator[Session]:
    """`options` are those above, less the parameters."""
    bar = ProgressBar()
    on_progress = bar if show_progress and sys.stderr.isatty() else None
    try:
        with dql.connect(**given(options), on_progress=on_progress) as session:
            yield session
    finally:
        bar.close()
