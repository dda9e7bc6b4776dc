"""A client that keeps to robots.txt, and waits between requests to a host."""

from __future__ import annotations

import asyncio
import io
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ada_url import URL
from protego import Protego

from dql.sources.document import Limits, Unreadable
from dql.sources.http import Client, Failed, follow
from dql.sources.urls import public

_AGENT = "dql"
_LARGEST_RULES = 4 << 20
_LONGEST_DELAY = 600


class _Host:
    def __init__(self) -> None:
        self.busy = asyncio.Lock()
        self.last_request = float("-inf")


class PacedClient(Client):
    """One request at a time to each host, with `delay` seconds from the end of one to the start of the next."""

    def __init__(self, limits: Limits, delay: float, hosts: dict[str, _Host] | None = None) -> None:
        super().__init__(limits)
        self._delay = delay
        self._hosts = defaultdict(_Host) if hosts is None else hosts

    @asynccontextmanager
    async def turn(self, url: URL) -> AsyncIterator[None]:
        delay, host = await self._delay_for(url), self._hosts[url.hostname]
        async with host.busy:
            await asyncio.sleep(max(0, host.last_request + delay - time.monotonic()))
            try:
                yield
            finally:
                host.last_request = time.monotonic()

    async def _delay_for(self, url: URL) -> float:
        return self._delay


class RobotsClient(PacedClient):
    def __init__(self, limits: Limits, delay: float) -> None:
        super().__init__(limits, delay)
        self._rules_client = PacedClient(limits._replace(size=_LARGEST_RULES), delay, self._hosts)
        self._rules: dict[str, asyncio.Task[Protego]] = {}

    async def close(self) -> None:
        await self._rules_client.close()
        await super().close()

    async def _delay_for(self, url: URL) -> float:
        if url.origin not in self._rules:
            self._rules[url.origin] = asyncio.create_task(self._read_rules(url))
        rules = await asyncio.shield(self._rules[url.origin])
        address = public(url.href).partition("#")[0]
        if not rules.can_fetch(address, _AGENT):
            raise Unreadable(f"robots.txt forbids {address} (--ignore-robots)")
        asked = rules.crawl_delay(_AGENT) or 0
        if asked > max(_LONGEST_DELAY, self._delay):
            raise Unreadable(f"robots.txt asks for {asked:g} s between requests; give that --delay to accept")
        return max(self._delay, asked)

    async def _read_rules(self, url: URL) -> Protego:
        """As in RFC 9309, a site with no rules allows everything, and one that cannot be asked, nothing."""
        body = io.BytesIO()
        try:
            await self._rules_client.get(follow(url, "/robots.txt").href, body, lambda _: False)
        except Unreadable as problem:
            status = isinstance(problem, Failed) and problem.status
            if not status or status == 429 or status >= 500:
                raise Unreadable(f"its robots.txt could not be read: {problem}") from None
            return Protego.parse("")
        return Protego.parse(body.getvalue().decode("utf-8-sig", "replace"))
