"""Runs a page's scripts in Chromium, and gives the DOM that they leave."""

from __future__ import annotations

import asyncio
import os
import shutil
import time
from contextlib import suppress
from ipaddress import ip_address
from typing import IO
from urllib.parse import unquote

from ada_url import URL
from playwright import async_api as playwright

from dql.language.errors import Error
from dql.net.collect.frontier import is_route
from dql.net.collect.pages import get_page
from dql.net.collect.tab import Tab, for_browser, from_browser
from dql.net.cookies import Jar
from dql.net.http import Client, follow, parse, too_slow
from dql.sources.document import Unreadable, too_large
from dql.sources.responses import Response
from dql.util.credentials import public
from dql.util.text import clipped

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_TABS = 3
_MOST_MOVES = 5
_LONGEST_CLOSING = 10  # Seconds.


class Renderer:
    """The page itself comes through `client`, so that its rules and limits hold; the browser asks for the rest."""

    def __init__(
        self, client: Client, wait_for: str | None, click: str | None, max_clicks: int, no_sandbox: bool
    ) -> None:
        self._client = client
        self._wait_for = wait_for
        self._click = click
        self._max_clicks = max_clicks
        self._has_sandbox = not (no_sandbox or (hasattr(os, "geteuid") and os.geteuid() == 0))  # Root can have none.
        self._tabs = asyncio.Semaphore(_TABS)
        self._driver: playwright.Playwright | None = None

    async def open(self) -> None:
        self._driver = await playwright.async_playwright().start()
        program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
        try:
            self._browser = await self._driver.chromium.launch(
                executable_path=program, chromium_sandbox=self._has_sandbox
            )
        except playwright.Error as error:
            if self._has_sandbox and "sandbox" in error.message.lower():
                hint = "if you trust the pages, or this is a container, add --no-sandbox"
                raise Error("cannot start Chromium: its sandbox cannot run here", None, hint) from None
            hint = "put chromium on the PATH, or run: playwright install chromium"
            raise Error(f"cannot start Chromium: {_cause(error)}", None, hint) from None
        for verb, selector in (("click", self._click), ("wait for", self._wait_for)):
            if selector is not None:
                try:
                    async with await self._browser.new_page() as blank:
                        await blank.locator(selector).count()
                except playwright.Error:
                    raise Error(f"cannot {verb} {selector}: it is no valid selector") from None

    async def close(self) -> None:
        if self._driver:
            await self._driver.stop()

    async def get(self, address: str, body: IO[bytes]) -> Response:
        url, jar = parse(address), Jar()
        for _ in range(_MOST_MOVES):
            response = await get_page(self._client, url.href, body, jar)
            served = body.read()
            if response.reason_to_pass(served) or (response.is_xml and "xhtml" not in response.media_type):
                return response  # A browser would give markup of its own.
            url = follow(url, response.url + (url.hash if is_route(url.href) else ""))
            response = response._replace(url=public(url.href))
            try:
                async with self._tabs:
                    tab = Tab(self._client, url, response, served, self._wait_for)
                    markup = await self._render(tab, url, jar)
            except (TimeoutError, playwright.TimeoutError):
                raise too_slow(self._client.limits) from None
            except playwright.Error as error:
                raise Unreadable(f"the browser failed: {_cause(error)}") from None
            if tab.leaving_for:
                url = follow(url, tab.leaving_for)
                continue
            # A byte-order mark wins over whatever charset the markup still declares, in any reader.
            body.seek(0)
            body.truncate()
            if body.write(markup.encode("utf-8-sig", "replace")) > self._client.limits.size:
                raise Unreadable(too_large(self._client.limits))
            return response._replace(content_type="text/html; charset=utf-8")
        raise Unreadable("its scripts keep leaving for another page")

    async def _render(self, tab: Tab, url: URL, jar: Jar) -> str:
        seconds = self._client.limits.seconds
        credentials = playwright.HttpCredentials(
            username=unquote(url.username), password=unquote(url.password), origin=url.origin
        )
        context = await self._browser.new_context(
            http_credentials=credentials if url.username or url.password else None,
            user_agent=self._client.identity.user_agent,
            accept_downloads=False,
            service_workers="block",
        )
        try:
            context.set_default_timeout(0)  # Its own would not cover a script that never returns.
            if _is_local(url):  # Chromium takes a page that it was handed for a public one, and bars its local API.
                with suppress(playwright.Error):  # Older ones have no such bar.
                    await context.grant_permissions(["local-network-access"], origin=url.origin)
            for cookie in jar:
                with suppress(playwright.Error):  # A browser would have refused it from the server too.
                    await context.add_cookies([for_browser(cookie)])
            page = await asyncio.wait_for(context.new_page(), seconds)
            await asyncio.wait_for(tab.load(page), seconds)
            for _ in range(self._max_clicks if self._click and not tab.leaving_for else 0):
                button = tab.page.locator(str(self._click)).filter(visible=True).first
                async with asyncio.timeout(seconds):
                    if not await button.count() or await button.is_disabled():
                        break
                async with self._client.turn(url), asyncio.timeout(seconds):
                    await button.dispatch_event("click")  # A cookie banner would catch the mouse.
                    await tab.settle(time.monotonic())
                if tab.leaving_for:
                    raise Unreadable(f"{self._click} leads to another page; give that page's URL too")
            if tab.leaving_for:
                jar.update(map(from_browser, await context.cookies()))
                return ""
            return await asyncio.wait_for(tab.markup(), seconds)
        finally:
            tab.abandon()
            with suppress(playwright.Error, TimeoutError):
                await asyncio.wait_for(context.close(), _LONGEST_CLOSING)


def _is_local(url: URL) -> bool:
    with suppress(ValueError):
        return ip_address(url.hostname.strip("[]")).is_private
    return f".{url.hostname}".endswith(".localhost")


def _cause(error: playwright.Error) -> str:
    return clipped(error.message.partition("\n")[0], 200)
