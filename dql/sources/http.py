"""One GET, with its redirects and retries, inside one deadline."""

from __future__ import annotations

import asyncio
import base64
import os
import re
import socket
import ssl
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import responses
from string import punctuation
from typing import IO
from urllib.parse import quote, unquote_to_bytes
from urllib.request import getproxies, proxy_bypass

import aiohttp
import yarl
from ada_url import URL, join_url

from dql.language.errors import clipped
from dql.sources.document import Limits, Unreadable, too_large
from dql.sources.responses import Response
from dql.sources.urls import is_http, public

_HEADERS = {
    "User-Agent": "dql",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
}
_AT_ONCE_A_HOST = 4
_MOST_REDIRECTS = 10
_PAUSES = (0.25, 1.0)  # Before each retry, unless the server asks for more.
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (408, 429, 500, 502, 503, 504)

# Sees a response before its body and raises Unreadable to refuse it. True frees it from the size limit.
Admit = Callable[[Response], bool | None]


class Failed(Unreadable):
    def __init__(self, cause: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.status = status
        self.retry_after = retry_after  # None where trying again would not help.


class Client:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE_A_HOST))
        self._connections: aiohttp.TCPConnector | None = None

    def turn(self, url: URL) -> AbstractAsyncContextManager[None]:
        """Held for each request. The wait for it is no fault of the server's, so the deadline stands still."""
        return self._slots[url.hostname]

    async def get(self, address: str, body: IO[bytes], admit: Admit) -> Response:
        """Writes the decoded body, or raises Unreadable."""
        url = parse(address)
        pauses, redirects = iter(_PAUSES), 0
        try:
            async with asyncio.timeout(self.limits.seconds) as deadline, self._session() as session:
                while redirects <= _MOST_REDIRECTS:
                    try:
                        async with _off_the_clock(self.turn(url), deadline):
                            with _failures():
                                answer = await self._request(session, url, public(address), body, admit)
                    except Failed as failure:
                        await asyncio.sleep(_pause(failure, next(pauses, None), deadline))
                        continue
                    if isinstance(answer, Response):
                        return answer
                    url, redirects = answer, redirects + 1
        except TimeoutError:
            raise too_slow(self.limits) from None
        raise Unreadable(f"it redirects more than {_MOST_REDIRECTS} times")

    async def close(self) -> None:
        if self._connections:
            await self._connections.close()

    def _session(self) -> aiohttp.ClientSession:
        """Cookies last through one address's redirects, so that no page depends on which came before it."""
        self._connections = self._connections or aiohttp.TCPConnector()
        return aiohttp.ClientSession(
            connector=self._connections, connector_owner=False, headers=_HEADERS, timeout=aiohttp.ClientTimeout()
        )

    async def _request(
        self, session: aiohttp.ClientSession, url: URL, requested: str, body: IO[bytes], admit: Admit
    ) -> Response | URL:
        address = public(url.href)
        async with session.get(
            yarl.URL(address, encoded=True), allow_redirects=False, headers=_authorization(url), proxy=_proxy(url)
        ) as reply:
            if reply.status in _REDIRECTS and "Location" in reply.headers:
                return follow(url, reply.headers["Location"])
            if not 200 <= reply.status < 300:
                wait = _retry_after(reply.headers.get("Retry-After", "")) if reply.status in _PASSING else None
                raise Failed(f"HTTP {reply.status} {responses.get(reply.status, '')}".strip(), reply.status, wait)
            response = Response(
                address,
                re.sub("[^ -~]", "", reply.headers.get("Content-Type", ""))[:200],
                reply.status,
                datetime.now(UTC).replace(tzinfo=None, microsecond=0),
                requested=requested,
                cookies=tuple(reply.headers.getall("Set-Cookie", ())),
            )
            # What is decoded on the way could swell without end, whatever it claims to be.
            unlimited = admit(response) and "Content-Encoding" not in reply.headers
            body.seek(0)
            body.truncate()
            async for chunk in reply.content.iter_chunked(1 << 16):
                if not unlimited and body.tell() + len(chunk) > self.limits.size:
                    raise Unreadable(too_large(self.limits))
                body.write(chunk)
            return response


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
    trusted = target.host == url.host and target.protocol in (url.protocol, "https:")
    target.username, target.password = (url.username, url.password) if trusted else ("", "")
    return target


def _authorization(url: URL) -> dict[str, str]:
    if not (url.username or url.password):
        return {}
    return {"Authorization": "Basic " + base64.b64encode(unquote_to_bytes(f"{url.username}:{url.password}")).decode()}


def _proxy(url: URL) -> str | None:
    """aiohttp's own reading of the environment would also send the passwords in ~/.netrc."""
    proxy = getproxies().get(url.protocol.rstrip(":"))
    return proxy if proxy and not proxy_bypass(url.host) else None


def _retry_after(header: str) -> float:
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
        raise Unreadable(f"{failure}, and it asks for a wait of {failure.retry_after:,.0f} s, beyond --timeout")
    if usual >= left:
        raise failure
    return max(usual, failure.retry_after)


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
