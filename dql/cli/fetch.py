"""`dql fetch`."""

from __future__ import annotations

import sys
from collections import Counter
from contextlib import ExitStack
from typing import IO, Any

import click

import dql
from dql.cli import messages
from dql.cli.options import given, parse_size
from dql.cli.progress import new_bar
from dql.util.text import plural


def _headers(_context: click.Context, _option: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for line in lines:
        name, colon, value = line.partition(":")
        if not colon:
            raise click.BadParameter("write 'Name: value'")  # Not the line itself, which may be a secret.
        name, value = name.strip().title(), value.strip()
        headers[name] = headers[name] + ("; " if name == "Cookie" else ", ") + value if name in headers else value
    return headers


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1)
@click.option(
    "--input",
    "-i",
    "lists",
    metavar="FILE",
    multiple=True,
    type=click.File("rb"),
    help="Also the URLs in this file, one a line; - is standard input.",
)
@click.option("-o", "--output", metavar="DIR_OR_WARC", required=True, help="A folder, NAME.warc or NAME.warc.gz.")
@click.option("--follow", metavar="SELECTOR", multiple=True, help="Also fetch these links, on the hosts given.")
@click.option("--sitemap", is_flag=True, help="The URLs are sitemaps; fetch the pages that they list.")
@click.option("--max-pages", type=int, metavar="N", help="Stop at this many pages. [default: 1000 in a crawl]")
@click.option("--keep-errors", is_flag=True, help="Save error responses too, so that checks fail on them.")
@click.option(
    "--header",
    "-H",
    "headers",
    metavar="'NAME: VALUE'",
    multiple=True,
    callback=_headers,
    help="For the origins given.",
)
@click.option("--cookies", metavar="FILE", help="In the Netscape format, for the origins given.")
@click.option("--user-agent", metavar="TEXT", help="[default: dql]")
@click.option("--delay", type=float, metavar="S", help="Seconds between requests to a host. [default: 1]")
@click.option("--ignore-robots", is_flag=True, help="Do not ask robots.txt.")
@click.option("--again", is_flag=True, help="Save a new snapshot of pages that are already there.")
@click.option("--render", is_flag=True, help="Save the DOM after scripts have run in Chromium.")
@click.option("--wait-for", metavar="SELECTOR", help="With --render, a page is ready once it has this.")
@click.option("--click", metavar="SELECTOR", help="With --render, press this until it goes.")
@click.option("--max-clicks", type=int, metavar="N", help="On each page. [default: 50]")
@click.option("--no-sandbox", is_flag=True, help="With --render, where Chromium's sandbox cannot run.")
@click.option("--timeout", type=float, metavar="S", help="Seconds for each page, retries included. [default: 60]")
@click.option("--max-document-size", metavar="N", callback=parse_size, help="As in 500K or 2G. [default: 128M]")
def fetch(
    urls: tuple[str, ...], lists: tuple[IO[bytes], ...], output: str, follow: tuple[str, ...], **options: Any
) -> int:
    """Save pages, to be queried later. Run it again to resume.

    Exit status: 0 every page is there, 2 an error or a page that could not be fetched, 130 interrupted.
    """
    listed = [url for file in lists for url in _listed(file)]
    options["follow"] = ", ".join(follow) if follow else None
    with ExitStack() as stack:
        fetched = dql.fetch([*urls, *listed], output, **given(options), on_progress=_Display(stack))
    counts = [f"saved {plural(len(fetched.saved), 'page')} to {output}"]
    if fetched.skipped:
        counts.append(f"{len(fetched.skipped):,} already there (--again for new snapshots)")
    if fetched.kept:
        counts.append(f"kept the status of {plural(len(fetched.kept), 'URL')} that gave no page")
    if fetched.errors:
        counts.append(f"{len(fetched.errors):,} failed")
    messages.note("; ".join(counts))
    if reasons := Counter(fetched.passed_over.values()):
        each = ", ".join(f"{number:,} {reason}" for reason, number in reasons.most_common())
        messages.note(f"passed over {plural(reasons.total(), 'link')} ({each})")
    has_found = fetched.total > len({*urls, *listed}) or fetched.passed_over or fetched.unvisited
    if follow and not (has_found or options["sitemap"]) and (fetched.saved or fetched.skipped):
        messages.note(f"--follow found no link to another page; try {options['follow']} on what was saved")
    if fetched.unvisited:
        pages, left = len(fetched.saved) + len(fetched.skipped), len(fetched.unvisited)
        messages.note(f"stopped at {plural(pages, 'page')} with {plural(left, 'URL')} left; raise --max-pages to go on")
    return 2 if fetched.errors else 0


def _listed(file: IO[bytes]) -> list[str]:
    from w3lib.encoding import html_to_unicode

    lines = [line.strip() for line in html_to_unicode(None, file.read())[1].splitlines()]
    for number, line in enumerate(lines, 1):
        if "\0" in line or ("\ufffd" in line and not line.startswith("#")):
            message = f"line {number} of {file.name} is neither UTF-8 nor UTF-16 with a byte-order mark"
            raise dql.Error(message, None, "save the list as UTF-8")
    return [line for line in lines if line and not line.startswith("#")]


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
        self._bar.update(self._task, completed=fetched.done, total=fetched.total)
        if sys.stderr.isatty():
            self._bar.start()

    def _hide(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
