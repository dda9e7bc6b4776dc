"""A client that keeps to robots.txt and to the hosts given, and waits between requests to a host."""

from __future__ import annotations

import asyncio
import io
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from ada_url import URL
from protego import Protego

from dql.net.http import Client, Failed, follow
from dql.net.identity import AGENT, Identity
from dql.sources.document import Limits, Unreadable
from dql.sources.urls import without_fragment
from dql.util.credentials import public

_LARGEST_RULES = 4 << 20
_LONGEST_DELAY = 600


class Forbidden(Unreadable):
    """By robots.txt."""


class OtherHost(Unreadable):
    """It lies outside the crawl."""


class _Host:
    def __init__(self) -> None:
        self.busy = asyncio.Lock()
        self.last_request = float("-inf")


class PacedClient(Client):
    """One request at a time to each host, with `delay` seconds from the end of one to the start of the next.

    It asks no host but those in `scope`, unless that is empty.
    """

    def __init__(self, limits: Limits, identity: Identity, delay: float, scope: Collection[str] = ()) -> None:
        super().__init__(limits, identity)
        self._delay = delay
        self._scope = scope
        self._hosts: dict[str, _Host] = defaultdict(_Host)

    @asynccontextmanager
    async def turn(self, url: URL) -> AsyncIterator[None]:
        if self._scope and url.host not in self._scope:
            raise OtherHost(f"it leads to {public(url.href)}, on a host that was not given; give that URL")
        delay, host = await self._delay_for(url), self._hosts[url.hostname]
        async with host.busy, super().turn(url):
            await asyncio.sleep(max(0, host.last_request + delay - time.monotonic()))
            try:
                yield
            finally:
                host.last_request = time.monotonic()

    async def _delay_for(self, url: URL) -> float:
        return self._delay


class RobotsClient(PacedClient):
    def __init__(self, limits: Limits, identity: Identity, delay: float, scope: Collection[str] = ()) -> None:
        super().__init__(limits, identity, delay, scope)
        self._agent = identity.user_agent or AGENT
        self._rules_client = PacedClient(limits._replace(size=_LARGEST_RULES), identity, delay)
        self._rules_client._hosts, self._rules_client._paused_until = self._hosts, self._paused_until
        self._rules: dict[str, asyncio.Task[Protego]] = {}

    async def close(self) -> None:
        await self._rules_client.close()
        await super().close()

    async def _delay_for(self, url: URL) -> float:
        if url.origin not in self._rules:
            self._rules[url.origin] = asyncio.create_task(self._read_rules(url))
        rules = await asyncio.shield(self._rules[url.origin])
        address = without_fragment(public(url.href))
        if not rules.can_fetch(address, self._agent):
            raise Forbidden(f"robots.txt forbids {address} (--ignore-robots)")
        asked = rules.crawl_delay(self._agent) or 0
        if asked > max(_LONGEST_DELAY, self._delay):
            raise Unreadable(f"robots.txt asks for {asked:g} s between requests; give that --delay to accept")
        return max(self._delay, asked)

    async def _read_rules(self, url: URL) -> Protego:
        """As in RFC 9309, a site with no rules allows everything, and one that cannot be asked, nothing."""
        body = io.BytesIO()
        try:
            await self._rules_client.get(follow(url, "/robots.txt").href, body, lambda _: False)
        except Unreadable as problem:
            status = isinstance(problem, Failed) and problem.response and problem.response.status
            if not status or status == 429 or status >= 500:
                raise Unreadable(f"its robots.txt could not be read: {problem}") from None
            return Protego.parse("")
        return Protego.parse(body.getvalue().decode("utf-8-sig", "replace"))
