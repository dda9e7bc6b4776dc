"""One GET, with its redirects and retries, inside one deadline."""

from __future__ import annotations

import asyncio
import os
import re
import socket
import ssl
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from string import punctuation
from typing import IO
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass

import aiohttp
import yarl
from ada_url import URL, join_url

from dql.net.cookies import Jar
from dql.net.identity import AGENT, Identity, trusted_origins
from dql.sources.compression import PIECE, unpacking
from dql.sources.document import Limits, Unreadable, cause_of, too_large
from dql.sources.responses import PARTIAL, Response, codings_listed, status_line
from dql.sources.urls import is_http, without_fragment
from dql.util.credentials import public
from dql.util.text import clipped

_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate, br, zstd",
}
_AT_ONCE_A_HOST = 4
_MOST_CODINGS = 4
MOST_REDIRECTS = 10
_LONGEST_HEADER, _MOST_HEADERS = 256 << 10, 2000  # Chromium takes 256 KiB of headers in all.
_PAUSES = (0.25, 1.0)  # Before each retry, unless the server asks for more.
REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (408, 429, 500, 502, 503, 504)
_ERROR_BODY_WAIT = 5  # Seconds. The status is the answer, with or without it.

# Sees a response before its body and raises Unreadable to refuse it. True frees it from the size limit.
Admit = Callable[[Response], bool | None]


class Failed(Unreadable):
    """`response` is the server's error response, if it gave one. Its body has then been written."""

    def __init__(self, cause: str, response: Response | None = None, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.response = response
        self.retry_after = retry_after  # None where trying again would not help.


class Client:
    def __init__(self, limits: Limits, identity: Identity | None = None) -> None:
        self.limits = limits
        self.identity = identity or Identity()
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE_A_HOST))
        self._paused_until: dict[str, float] = {}
        self._open_session: aiohttp.ClientSession | None = None

    @asynccontextmanager
    async def turn(self, url: URL) -> AsyncIterator[None]:
        """Held for each request. The wait for it is no fault of the server's, so the deadline stands still."""
        async with self._slots[url.hostname]:
            waited = None
            while (until := self._paused_until.get(url.host)) != waited:
                waited, left = until, (until or 0) - time.monotonic()
                if left >= self.limits.seconds:
                    raise Unreadable(f"its host answered {status_line(429)}, and {_long_wait(left)}")
                await asyncio.sleep(max(0, left))
            yield

    async def get(self, address: str, body: IO[bytes], admit: Admit, jar: Jar | None = None) -> Response:
        """Writes the decoded body, or raises Unreadable.

        Cookies last through one address's redirects, so that no page depends on which came before it.
        """
        url, jar = parse(address), jar or Jar()
        pauses, redirects = iter(_PAUSES), 0
        try:
            async with asyncio.timeout(self.limits.seconds) as deadline:
                while redirects <= MOST_REDIRECTS:
                    try:
                        async with _off_the_clock(self.turn(url), deadline), self._reply(url, jar) as reply:
                            if reply.status in REDIRECTS and "Location" in reply.headers:
                                url, redirects = follow(url, reply.headers["Location"]), redirects + 1
                                continue
                            response = _described(reply, url)._replace(requested=public(address))
                            await self._receive(reply, response, body, admit, _time_left(deadline))
                            return response
                    except Failed as failure:
                        await asyncio.sleep(_pause(failure, next(pauses, None), deadline))
        except TimeoutError:
            raise too_slow(self.limits) from None
        raise Unreadable(f"it redirects more than {MOST_REDIRECTS} times")

    @asynccontextmanager
    async def send(
        self, method: str, url: URL, headers: dict[str, str], data: bytes | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Just this one request, without waiting for a turn."""
        self._open_session = self._open_session or aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,  # Its own unpacking takes a stream cut short for a whole one.
            max_line_size=_LONGEST_HEADER,
            max_field_size=_LONGEST_HEADER,
            max_headers=_MOST_HEADERS,
        )
        with _failures():
            address = yarl.URL(without_fragment(public(url.href)), encoded=True)
            async with self._open_session.request(
                method, address, headers=headers, data=data, allow_redirects=False, proxy=_proxy(url)
            ) as reply:
                yield reply

    async def read(self, reply: aiohttp.ClientResponse, body: IO[bytes], is_limited: bool = True) -> None:
        """Replaces what `body` holds with the reply's body, decoded."""
        codings = codings_listed(",".join(reply.headers.getall("Content-Encoding", ())))
        # What is decoded on the way could swell without end, whatever it claims to be.
        limits = self.limits if is_limited or codings else self.limits._replace(size=sys.maxsize)
        _empty(body)
        with tempfile.TemporaryFile() if codings else nullcontext(body) as raw:
            with _failures():
                async for piece in reply.content.iter_chunked(PIECE):
                    _write(piece, raw, limits)
            if codings and raw.tell():
                await _unpack(raw, codings, body, limits)

    async def close(self) -> None:
        if self._open_session:
            await self._open_session.close()

    @asynccontextmanager
    async def _reply(self, url: URL, jar: Jar) -> AsyncIterator[aiohttp.ClientResponse]:
        usual = _HEADERS | {"User-Agent": self.identity.user_agent or AGENT}
        async with self.send("GET", url, self.identity.headers(url, usual, jar.header(url))) as reply:
            jar.take(url, reply.headers.getall("Set-Cookie", ()))
            if reply.status == 429 and (wait := _retry_after(reply)) > 0:
                self._paused_until[url.host] = max(time.monotonic() + wait, self._paused_until.get(url.host, 0))
            yield reply

    async def _receive(
        self, reply: aiohttp.ClientResponse, response: Response, body: IO[bytes], admit: Admit, seconds: float
    ) -> None:
        match response.reason_to_pass():
            case "partial response":
                raise Unreadable(PARTIAL)
            case "error":
                try:
                    await asyncio.wait_for(self.read(reply, body), min(_ERROR_BODY_WAIT, seconds / 2))
                except (Unreadable, TimeoutError):
                    _empty(body)
                wait = _retry_after(reply) if reply.status in _PASSING else None
                raise Failed(status_line(reply.status), response, wait)
        await self.read(reply, body, is_limited=not admit(response))


def _described(reply: aiohttp.ClientResponse, url: URL) -> Response:
    """With no content encoding, as the body is kept decoded."""
    content_type = re.sub("[^ -~]", "", reply.headers.get("Content-Type", ""))[:200]
    now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    return Response(without_fragment(public(url.href)), content_type, reply.status, now)


def _empty(body: IO[bytes]) -> None:
    body.seek(0)
    body.truncate()


def _write(piece: bytes, body: IO[bytes], limits: Limits) -> None:
    if body.tell() + len(piece) > limits.size:
        raise Unreadable(too_large(limits))
    body.write(piece)


async def _unpack(raw: IO[bytes], codings: tuple[str, ...], body: IO[bytes], limits: Limits) -> None:
    if len(codings) > _MOST_CODINGS:
        raise Unreadable("it is compressed too many times over")
    raw.seek(0)
    for coding in reversed(codings):
        raw = unpacking(raw, clipped(coding))
    while True:
        try:
            if not (piece := raw.read(16 * PIECE)):
                return
        except (OSError, EOFError) as error:
            raise Unreadable(cause_of(error)) from None
        _write(piece, body, limits)
        await asyncio.sleep(0)  # For the deadline, and the other requests.


def too_slow(limits: Limits) -> Unreadable:
    return Unreadable(f"it took longer than {limits.seconds:g} s (--timeout)")


def parse(address: str) -> URL:
    with suppress(ValueError):
        if is_http(address):
            return URL(address)
    raise Unreadable("it is no valid http or https URL")


def follow(url: URL, location: str) -> URL:
    """Where a redirect leads. Credentials go along only within the origin, or to its https twin."""
    try:
        target = parse(join_url(url.href, quote(location, safe=punctuation + " ", errors="surrogateescape")))
    except (ValueError, Unreadable):
        raise Unreadable(f"it redirects to {clipped(public(location))}, which is no http or https URL") from None
    trusted = target.origin in trusted_origins(url)
    target.username, target.password = (url.username, url.password) if trusted else ("", "")
    return target


def _proxy(url: URL) -> str | None:
    """aiohttp's own reading of the environment would also send the passwords in ~/.netrc."""
    proxy = getproxies().get(url.protocol.rstrip(":"))
    if not proxy or proxy_bypass(url.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _retry_after(reply: aiohttp.ClientResponse) -> float:
    header = reply.headers.get("Retry-After", "")
    with suppress(ValueError, OverflowError):
        if header.isdecimal():
            return float(header)
        moment = parsedate_to_datetime(header)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return 0


def _pause(failure: Failed, usual: float | None, deadline: asyncio.Timeout) -> float:
    """How long to wait before trying again. Raises the failure if there is to be no other try."""
    if failure.retry_after is None or usual is None:
        raise failure
    left = _time_left(deadline)
    if failure.retry_after >= max(left, usual):
        raise Failed(f"{failure}, and {_long_wait(failure.retry_after)}", failure.response)
    if usual >= left:
        raise failure
    return max(usual, failure.retry_after)


def _long_wait(seconds: float) -> str:
    return f"it asks for a wait of {seconds:,.0f} s, beyond --timeout"


def _time_left(deadline: asyncio.Timeout) -> float:
    return (deadline.when() or 0) - asyncio.get_running_loop().time()


@asynccontextmanager
async def _off_the_clock(turn: AbstractAsyncContextManager[None], deadline: asyncio.Timeout) -> AsyncIterator[None]:
    left = _time_left(deadline)
    deadline.reschedule(None)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(turn)
        deadline.reschedule(asyncio.get_running_loop().time() + left)
        yield


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except aiohttp.ClientConnectorCertificateError as error:
        reason = getattr(error.certificate_error, "verify_message", "it is invalid")
        raise Failed(f"its certificate is not trusted: {reason}") from None
    except aiohttp.ClientConnectorError as error:
        cause = error.os_error
        if isinstance(cause, ssl.SSLError):
            raise Failed("no secure connection could be made") from None
        if isinstance(cause, socket.gaierror):
            raise Failed("its host was not found") from None
        raise Failed(os.strerror(cause.errno).lower() if cause.errno else "no connection", retry_after=0) from None
    except (aiohttp.ClientPayloadError, aiohttp.http.HttpProcessingError):
        raise Failed("its body is cut short or corrupt", retry_after=0) from None
    except aiohttp.ClientConnectionError:
        raise Failed("the server closed the connection", retry_after=0) from None
    except aiohttp.ClientHttpProxyError as error:
        raise Failed(f"the proxy answered HTTP {error.status}") from None
    except ValueError:
        raise Failed("its address, or the proxy's, is not valid") from None
    except aiohttp.ClientError:
        raise Failed("the answer is no valid HTTP") from None
