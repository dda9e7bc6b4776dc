"""`dql ui`."""

from __future__ import annotations

import threading
from contextlib import closing
from typing import Any, NoReturn

import click

from dql.cli.options import documents_argument, given, page_cache_option, plugin_option, reading_options
from dql.language.errors import Error


@click.command()
@documents_argument
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any that is free]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@plugin_option
@reading_options
@page_cache_option
def ui(documents: tuple[str, ...], port: int, no_browser: bool, **options: Any) -> NoReturn:
    """Open the workbench on these documents: see matches on the page, and pick by clicking. Ctrl-C stops it."""
    import webbrowser

    try:
        import dql.interactive.inlining  # noqa: F401  # Or a missing library would show only at the first page.
        from dql.workbench.server import serving
    except ModuleNotFoundError as error:
        hint = "install DQL's ui extra: pip install '.[ui]'"
        raise Error(f"the workbench needs {error.name}", None, hint) from None
    from dql.workbench.bench import Bench

    with closing(Bench(documents, given(options))) as bench, serving(bench, port) as (address, single_use):
        print(address, flush=True)
        click.echo("The workbench is at that address. Ctrl-C stops it.", err=True)
        if not no_browser:
            webbrowser.open(single_use)
        while True:
            threading.Event().wait(60)  # With no timeout, Windows would not feel Ctrl-C.
