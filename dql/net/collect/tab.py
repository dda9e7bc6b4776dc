"""A browser's tab that shows one response, stays on it, and says when it is ready."""

from __future__ import annotations

import asyncio
import io
import time
from contextlib import suppress
from importlib.resources import files
from typing import Any

from ada_url import URL
from playwright import async_api as playwright

from dql.net.collect.traffic import Looks, Traffic
from dql.net.cookies import Cookie, Jar
from dql.net.http import MOST_REDIRECTS, REDIRECTS, Client, follow, parse
from dql.sources.document import Unreadable
from dql.sources.responses import Response

_QUIET, _LONGEST_SETTLING = 0.5, 10  # Seconds.
_PATIENCE = 0.8  # The share of --timeout for which missing data is awaited. The rest is for saying so.
_LOOKS, _FLATTENED = (files(__package__).joinpath(name).read_text("utf-8") for name in ("looks.js", "flattened.js"))
_OF_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding")


class Tab:
    def __init__(self, client: Client, url: URL, response: Response, markup: bytes, wait_for: str | None) -> None:
        self._client = client
        self._url = url
        self._response = response if response.is_xml else response.relabelled("text/html")
        self._markup = markup
        self._wait_for = wait_for
        self._shown = False
        self._traffic = Traffic(url)
        self._relays: set[asyncio.Task[Any]] = set()
        self.leaving_for: str | None = None

    async def load(self, page: playwright.Page) -> None:
        self.page = page
        self._traffic.watch(page)
        began = time.monotonic()
        await page.route("**/*", self._route)
        await page.goto(self._response.url, wait_until="commit")
        await self.settle(began, self._wait_for)
        if not self.leaving_for:
            await page.wait_for_function("document.readyState != 'loading'")

    async def settle(self, began: float, wait_for: str | None = None) -> None:
        """Waits for the network to fall quiet, which on some pages it never does. Raises if the page lacks its data."""
        seconds, traffic = self._client.limits.seconds, self._traffic
        traffic.last_activity = time.monotonic()
        lack: str | None
        while not self.leaving_for:
            await asyncio.sleep(0.05)
            now = time.monotonic()
            is_late = now - began > min(_LONGEST_SETTLING, seconds / 2)
            if not is_late and (traffic.is_busy or now - traffic.last_activity < _QUIET):
                continue
            if wait_for:
                if await self.page.locator(wait_for).count():
                    return traffic.forget()
                lack, may_come = f"nothing matches {wait_for} (--wait-for)", True
            else:
                looks = Looks(*await self.page.evaluate(_LOOKS))
                lack, may_come = traffic.lack(looks)
                if not lack and (is_late or not looks.is_waiting):
                    return traffic.forget()
            if lack and (now - began > seconds * _PATIENCE if may_come else is_late or not looks.is_waiting):
                raise Unreadable(lack)
            await asyncio.sleep(0.2)
        return None

    async def markup(self) -> str:
        return await self.page.evaluate(_FLATTENED) or await self.page.content()

    def abandon(self) -> None:
        for relay in self._relays:
            relay.cancel()

    async def _route(self, route: playwright.Route) -> None:
        request = route.request
        with suppress(playwright.Error):  # The tab may have closed.
            if request.resource_type in ("image", "media", "font"):
                await route.abort()
            elif request.is_navigation_request() and request.frame == self.page.main_frame:
                await self._navigate(route)
            elif self._needs_secrets(request):
                self._relays.add(relay := asyncio.create_task(self._relay(route)))
                relay.add_done_callback(self._relays.discard)
            else:
                await route.continue_()

    async def _navigate(self, route: playwright.Route) -> None:
        if self._shown:
            self.leaving_for = route.request.url
            await route.fulfill(status=204)
        else:
            self._shown = True
            await route.fulfill(headers={"Content-Type": self._response.content_type}, body=self._markup)

    def _needs_secrets(self, request: playwright.Request) -> bool:
        """Another origin's frame does not get to use them either."""
        frame = request.frame.parent_frame if request.is_navigation_request() else request.frame
        with suppress(Unreadable):
            return all(
                self._client.identity.has_secrets_for(parse(url)) for url in (request.url, (frame and frame.url) or "")
            )
        return False

    async def _relay(self, route: playwright.Route) -> None:
        """Chromium would carry an added header along any redirect, and a cookie to any port, so it gets neither."""
        with suppress(playwright.Error):
            try:
                status, headers, body = await self._send(route.request)
            except Unreadable:
                return await route.abort()
            await route.fulfill(status=status, headers=headers, body=body)
        return None

    async def _send(self, request: playwright.Request) -> tuple[int, dict[str, str], bytes]:
        """Follows redirects for as long as they may have the secrets. The browser follows any other."""
        identity, url = self._client.identity, follow(self._url, request.url)
        method, data = request.method, request.post_data_buffer
        asked = {name: value for name, value in (await request.all_headers()).items() if name != "content-length"}
        jar = Jar(map(from_browser, await self.page.context.cookies()))
        set_cookies: list[str] = []
        for _ in range(MOST_REDIRECTS):
            async with self._client.send(method, url, identity.headers(url, asked, jar.header(url)), data) as reply:
                jar.take(url, reply.headers.getall("Set-Cookie", ()))
                set_cookies += reply.headers.getall("Set-Cookie", ())
                headers = {name.lower(): ", ".join(reply.headers.getall(name)) for name in reply.headers}
                if reply.status in REDIRECTS and "location" in headers:
                    url = follow(url, headers["location"])
                    if identity.has_secrets_for(url):
                        method, data = (method, data) if reply.status in (307, 308) else ("GET", None)
                        continue
                    headers["location"] = url.href
                await self._client.read(reply, body := io.BytesIO())
            headers["set-cookie"] = "\n".join(set_cookies)
            kept = {name: value for name, value in headers.items() if value and name not in _OF_THE_TRANSFER}
            return reply.status, kept, body.getvalue()
        raise Unreadable("too many redirects")


def for_browser(cookie: Cookie) -> Any:
    name, value, domain, path, secure, http_only, _ = cookie
    return {"name": name, "value": value, "domain": domain, "path": path, "secure": secure, "httpOnly": http_only}


def from_browser(cookie: playwright.Cookie) -> Cookie:
    return Cookie(
        cookie["name"], cookie["value"], cookie["domain"], cookie["path"], cookie["secure"], cookie["httpOnly"]
    )
