"""`dql fetch`."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from typing import Any, TextIO

import click

import dql
from dql.cli import messages
from dql.cli.options import given, parse_size
from dql.cli.progress import new_bar
from dql.language.errors import plural


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1)
@click.option(
    "--input",
    "-i",
    "lists",
    metavar="FILE",
    multiple=True,
    type=click.File(encoding="utf-8-sig", errors="surrogateescape"),
    help="Also the URLs in this file, one a line; - is standard input.",
)
@click.option("-o", "--output", metavar="DIR_OR_WARC", required=True, help="A folder, NAME.warc or NAME.warc.gz.")
@click.option("--delay", type=float, metavar="S", help="Seconds between requests to a host. [default: 1]")
@click.option("--ignore-robots", is_flag=True, help="Do not ask robots.txt.")
@click.option("--again", is_flag=True, help="Save a new snapshot of pages that are already there.")
@click.option("--render", is_flag=True, help="Save the DOM after scripts have run in Chromium.")
@click.option("--click", metavar="SELECTOR", help="With --render, press this until it goes.")
@click.option("--max-clicks", type=int, metavar="N", help="On each page. [default: 50]")
@click.option("--timeout", type=float, metavar="S", help="Seconds for each page, retries included. [default: 60]")
@click.option("--max-document-size", metavar="N", callback=parse_size, help="As in 500K or 2G. [default: 128M]")
def fetch(urls: tuple[str, ...], lists: tuple[TextIO, ...], output: str, **options: Any) -> int:
    """Save pages, to be queried later. Run it again to resume.

    Exit status: 0 every page is there, 2 an error or a page that could not be fetched, 130 interrupted.
    """
    lines = [line.strip() for file in lists for line in file]
    listed = [line for line in lines if line and not line.startswith("#")]
    with ExitStack() as stack:
        fetched = dql.fetch([*urls, *listed], output, **given(options), on_progress=_Display(stack))
    counts = [f"saved {plural(len(fetched.saved), 'page')} to {output}"]
    if fetched.skipped:
        counts.append(f"{len(fetched.skipped):,} already there (--again for new snapshots)")
    if fetched.errors:
        counts.append(f"{len(fetched.errors):,} failed")
    messages.note("; ".join(counts))
    return 2 if fetched.errors else 0


class _Display:
    """Failures as they happen, above a bar if there is a terminal."""

    def __init__(self, stack: ExitStack) -> None:
        from rich.progress import MofNCompleteColumn

        self._said = 0
        self._bar = new_bar(MofNCompleteColumn())
        self._task = self._bar.add_task("fetching")
        stack.callback(self._hide)

    def __call__(self, fetched: dql.Fetched) -> None:
        for error in fetched.errors[self._said :]:
            self._hide()
            messages.error(dql.Error(f"cannot fetch {error.doc}: {error.cause}"))
        self._said = len(fetched.errors)
        done = len(fetched.saved) + len(fetched.skipped) + len(fetched.errors)
        self._bar.update(self._task, completed=done, total=fetched.total)
        if sys.stderr.isatty():
            self._bar.start()

    def _hide(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
