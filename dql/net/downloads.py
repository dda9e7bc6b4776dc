"""What one run has downloaded: each address is requested once, and its body kept in a temporary file."""

from __future__ import annotations

import asyncio
import os
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from typing import IO, Any, NamedTuple, TypeVar

from dql.net import buckets
from dql.net.background import Background
from dql.net.buckets import Listing, Stored
from dql.net.http import Client, Failed, parse, too_slow
from dql.sources.compression import codings_named
from dql.sources.document import Limits, Unreadable, too_large
from dql.sources.responses import OtherType, Response
from dql.sources.signatures import is_archive
from dql.util.text import os_cause

T = TypeVar("T")

_AT_ONCE_A_STORE = 8
_ARCHIVE_TYPES = {"multipart/related"} | {
    f"application/{name}" for name in "warc wacz zip x-zip-compressed x-tar x-gtar har+json x-mimearchive".split()
}
_COMPRESSED_TYPES = {f"application/{name}" for name in "gzip x-gzip x-bzip2 x-xz zstd".split()}


class Download(NamedTuple):
    path: str
    size: int
    file_name: str
    response: Response | None = None
    failure: str | None = None  # Where that is an error response.


class Connection:
    """Starts its downloads at first use, so that it can be sent to a worker before."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits

    @cached_property
    def downloads(self) -> Downloads:
        downloads = Downloads(self.limits)
        self._close = weakref.finalize(self, downloads.close)
        return downloads

    def close(self) -> None:
        if vars(self).pop("downloads", None):
            self._close()


class Downloads:
    """The futures raise Unreadable."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._folder = tempfile.TemporaryDirectory(prefix="dql-", ignore_cleanup_errors=True)
        self._client = Client(limits)
        self._background = Background(self._client.close)
        self._started: dict[Hashable, Future[Any]] = {}
        self._slots: dict[int, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE_A_STORE))

    def page(self, url: str, any_type: bool) -> Future[Download]:
        earlier = self._started.get(url)
        if any_type and earlier and earlier.done() and isinstance(earlier.exception(), OtherType):
            del self._started[url]
        return self._once(url, lambda: self._spooled(lambda body: self._get(url, any_type, body)))

    def listing(self, url: str) -> Future[Listing]:
        return self._once(("listing", url), lambda: self._list(url))

    def stored(self, stored: Stored) -> Future[Download]:
        return self._once(stored.name, lambda: self._spooled(lambda body: self._copy(stored, body)))

    def close(self) -> None:
        self._background.close()
        self._folder.cleanup()

    def _once(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> Future[T]:
        if key not in self._started:
            self._started[key] = self._background.start(work())
        return self._started[key]

    async def _spooled(self, fill: Callable[[IO[bytes]], Coroutine[Any, Any, Download]]) -> Download:
        try:
            with tempfile.NamedTemporaryFile(dir=self._folder.name, delete=False) as body:
                try:
                    return await fill(body)
                except Unreadable:
                    with suppress(OSError):
                        os.unlink(body.name)
                    raise
        except TimeoutError:
            raise too_slow(self._limits) from None
        except OSError as error:
            raise Unreadable(os_cause(error)) from None

    async def _get(self, url: str, any_type: bool, body: IO[bytes]) -> Download:
        def admit(response: Response) -> bool:
            if response.is_markup:
                return False
            if response.media_type in _ARCHIVE_TYPES or is_archive(_file_name(url, response), b""):
                return True
            if not (any_type or response.media_type in _COMPRESSED_TYPES or codings_named(response.file_name)):
                response.require_document()
            return False

        try:
            response = await self._client.get(url, body, admit)
        except Failed as failure:
            if not failure.response:
                raise
            return Download(body.name, body.tell(), "", failure.response, str(failure))
        return Download(body.name, body.tell(), _file_name(url, response), response)

    async def _list(self, url: str) -> Listing:
        try:
            return await asyncio.wait_for(asyncio.to_thread(buckets.list_objects, url), self._limits.seconds)
        except TimeoutError:
            raise too_slow(self._limits) from None

    async def _copy(self, stored: Stored, body: IO[bytes]) -> Download:
        archive = is_archive(stored.file_name, b"")
        if archive or stored.size <= self._limits.size:
            async with self._slots[id(stored.store)], asyncio.timeout(self._limits.seconds):
                response, blocks = await asyncio.to_thread(buckets.opened, stored)
                while archive or body.tell() <= self._limits.size:
                    if not (block := await asyncio.to_thread(next, blocks, b"")):
                        return Download(body.name, body.tell(), stored.file_name, response)
                    body.write(block)
        raise Unreadable(too_large(self._limits))


def _file_name(url: str, response: Response) -> str:
    """An archive's link often redirects to a store that names it by a digest."""
    given = response._replace(url=parse(url).href).file_name
    return given if is_archive(given, b"") else response.file_name
