"""`dql.fetch`: requests the URLs that a target lacks, and saves them in order."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import IO, TYPE_CHECKING, NamedTuple

from dql.collect.folder import Folder
from dql.collect.manners import PacedClient, RobotsClient
from dql.collect.pages import get_page
from dql.collect.target import Target
from dql.language.errors import DocumentError, Error, os_cause
from dql.sources.background import Background, looking_ahead
from dql.sources.document import Limits, Unreadable, check_limits
from dql.sources.http import Client
from dql.sources.responses import Response
from dql.sources.urls import is_url, public

if TYPE_CHECKING:
    from dql.collect.render import Renderer


class Fetched(NamedTuple):
    """What became of each URL."""

    saved: list[str]
    skipped: list[str]  # The target had these.
    errors: list[DocumentError]
    total: int


def fetch(
    urls: str | Iterable[str],
    output: str | os.PathLike[str],
    *,
    delay: float = 1,
    ignore_robots: bool = False,
    again: bool = False,
    render: bool = False,
    click: str | None = None,
    max_clicks: int = 50,
    timeout: float = Limits().seconds,
    max_document_size: int = Limits().size,
    on_progress: Callable[[Fetched], None] | None = None,
) -> Fetched:
    """Save pages to a folder, or to a WARC if `output` ends in .warc or .warc.gz.

    The options are those of `dql fetch`. `on_progress` is called at the start and after each URL.
    """
    limits, path = Limits(max_document_size, timeout), os.fspath(output)
    check_limits(limits)
    if not (0 <= delay < 1e15 and max_clicks >= 0):
        raise Error("the delay and the number of clicks must be 0 or more")
    if click is not None and not render:
        raise Error("clicking needs a browser", None, "add --render")
    given: dict[str, str] = {}
    for url in [urls] if isinstance(urls, str) else urls:
        given.setdefault(public(url), url)
    if not given:
        raise Error("there are no URLs to fetch")
    client = (PacedClient if ignore_robots else RobotsClient)(limits, delay)
    renderer = _renderer(client, click, max_clicks) if render else None
    report = on_progress or (lambda _: None)
    with closing(_Requests(client, renderer)) as requests:
        requests.open()
        with closing(_target(path)) as target:
            had = set() if again else target.has
            fetched = Fetched([], [name for name in given if name in had], [], len(given))
            report(fetched)
            started = ((name, requests.start(requests.get(url))) for name, url in given.items() if name not in had)
            for name, pending in looking_ahead(started):
                try:
                    response, body = pending.result()
                    with body, _writing(path):
                        target.save(response._replace(requested=name), body.read())
                    fetched.saved.append(name)
                except Unreadable as problem:
                    fetched.errors.append(DocumentError(name, str(problem)))
                report(fetched)
    return fetched


class _Requests(Background):
    def __init__(self, client: Client, renderer: Renderer | None) -> None:
        super().__init__(self._close_all)
        self._client = client
        self._renderer = renderer

    def open(self) -> None:
        if self._renderer:
            self.start(self._renderer.open()).result()

    async def get(self, url: str) -> tuple[Response, IO[bytes]]:
        with ExitStack() as on_failure:
            body = on_failure.enter_context(tempfile.TemporaryFile())
            if self._renderer:
                response = await self._renderer.get(url, body)
            else:
                response = await get_page(self._client, url, body)
            on_failure.pop_all()
        return response, body

    async def _close_all(self) -> None:
        await self._client.close()
        if self._renderer:
            await self._renderer.close()


def _renderer(client: Client, click: str | None, max_clicks: int) -> Renderer:
    try:
        from dql.collect.render import Renderer
    except ImportError:
        raise Error("rendering needs Playwright", None, "install DQL's render extra: pip install '.[render]'") from None
    return Renderer(client, click, max_clicks)


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"cannot write {path}: {os_cause(error)}") from None


def _target(path: str) -> Target:
    if path in ("", "-") or "\0" in path or is_url(path) or re.search(r"(?i)(?<!\.warc)\.(gz|zst|zip|wacz|tar)$", path):
        raise Error("pages are saved to a local folder, or to a file that ends in .warc or .warc.gz")
    with _writing(path):
        if not path.lower().endswith((".warc", ".warc.gz")):
            return Folder(path)
        from dql.collect.warc import Warc

        return Warc(path)
