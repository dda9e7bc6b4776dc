"""A crawl's requests, which go on in the background while it saves and parses."""

from __future__ import annotations

import tempfile
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple

from dql.net.background import Background
from dql.net.collect.pages import get_page
from dql.net.http import Client, Failed
from dql.sources.responses import OtherType, Response

if TYPE_CHECKING:
    from dql.net.collect.render import Renderer


class Answer(NamedTuple):
    response: Response
    body: IO[bytes]
    failure: str | None = None  # Why the response is not what was asked for.


class Requests(Background):
    """The futures raise Unreadable where there is no response to speak of."""

    def __init__(self, client: Client, renderer: Renderer | None) -> None:
        super().__init__(self._close_all)
        self.limits = client.limits
        self._client = client
        self._renderer = renderer

    def open(self) -> None:
        if self._renderer:
            self.start(self._renderer.open()).result()

    def page(self, url: str) -> Future[Answer]:
        get = self._renderer.get if self._renderer else partial(get_page, self._client)
        return self.start(_answer(partial(get, url)))

    def file(self, url: str) -> Future[Answer]:
        """Of any type, and never rendered."""
        return self.start(_answer(lambda body: self._client.get(url, body, lambda _: False)))

    async def _close_all(self) -> None:
        await self._client.close()
        if self._renderer:
            await self._renderer.close()


async def _answer(get: Callable[[IO[bytes]], Awaitable[Response]]) -> Answer:
    with ExitStack() as on_failure:
        body = on_failure.enter_context(tempfile.TemporaryFile())
        try:
            answer = Answer(await get(body), body)
        except (Failed, OtherType) as failure:
            if not failure.response:
                raise
            answer = Answer(failure.response, body, str(failure))
        on_failure.pop_all()
    return answer
