"""Runs a page's scripts in Chromium, and gives the DOM that they leave."""

from __future__ import annotations

import asyncio
import os
import shutil
import time
from contextlib import suppress
from typing import IO
from urllib.parse import unquote

from ada_url import URL
from playwright import async_api as playwright

from dql.collect.pages import get_page
from dql.language.errors import Error, clipped
from dql.sources.document import Unreadable, too_large
from dql.sources.http import Client, follow, parse, too_slow
from dql.sources.responses import Response

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_TABS = 3
_MOST_MOVES = 5
_QUIET, _LONGEST_SETTLING = 0.5, 10  # Seconds.


class Renderer:
    """The page itself comes through `client`, so that its rules and limits hold; the browser asks for the rest."""

    def __init__(self, client: Client, click: str | None, max_clicks: int) -> None:
        self._client = client
        self._click = click
        self._max_clicks = max_clicks
        self._tabs = asyncio.Semaphore(_TABS)
        self._driver: playwright.Playwright | None = None

    async def open(self) -> None:
        self._driver = await playwright.async_playwright().start()
        program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root.
        try:
            self._browser = await self._driver.chromium.launch(executable_path=program, chromium_sandbox=not as_root)
        except playwright.Error as error:
            hint = "put chromium on the PATH, or run: playwright install chromium"
            raise Error(f"cannot start Chromium: {_cause(error)}", None, hint) from None
        if self._click:
            try:
                async with await self._browser.new_page() as blank:
                    await blank.locator(self._click).count()
            except playwright.Error:
                raise Error(f"cannot click {self._click}: it is no valid selector") from None

    async def close(self) -> None:
        if self._driver:
            await self._driver.stop()

    async def get(self, address: str, body: IO[bytes]) -> Response:
        url = parse(address)
        for _ in range(_MOST_MOVES):
            response = await get_page(self._client, url.href, body)
            if response.is_xml and "xhtml" not in response.media_type:
                return response  # A browser would give its own viewer's markup.
            url = follow(url, response.url)
            try:
                async with self._tabs:
                    tab = _Tab(response, body.read())
                    markup = await self._render(tab, url)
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
            body.seek(0)
            return response._replace(content_type="text/html; charset=utf-8")
        raise Unreadable("its scripts keep leaving for another page")

    async def _render(self, tab: _Tab, url: URL) -> str:
        seconds = self._client.limits.seconds
        credentials = playwright.HttpCredentials(
            username=unquote(url.username), password=unquote(url.password), origin=url.origin
        )
        context = await self._browser.new_context(
            http_credentials=credentials if url.username or url.password else None,
            accept_downloads=False,
            service_workers="block",
        )
        try:
            context.set_default_timeout(0)  # Its own would not cover a script that never returns.
            async with asyncio.timeout(seconds):
                await tab.load(await context.new_page(), min(_LONGEST_SETTLING, seconds / 2))
            for _ in range(self._max_clicks if self._click and not tab.leaving_for else 0):
                button = tab.page.locator(str(self._click)).filter(visible=True).first
                async with asyncio.timeout(seconds):
                    if not await button.count() or await button.is_disabled():
                        break
                async with self._client.turn(url), asyncio.timeout(seconds):
                    await button.dispatch_event("click")  # A cookie banner would catch the mouse.
                    await tab.settle()
                if tab.leaving_for:
                    raise Unreadable(f"{self._click} leads to another page; give that page's URL too")
            return await asyncio.wait_for(tab.page.content(), seconds)
        finally:
            with suppress(playwright.Error, TimeoutError):
                await asyncio.wait_for(context.close(), _LONGEST_SETTLING)


class _Tab:
    """Shows one response, and stays on it."""

    def __init__(self, response: Response, markup: bytes) -> None:
        self._response = response if response.is_xml else response.relabelled("text/html")
        self._markup = markup
        self._shown = False
        self._requests: set[playwright.Request] = set()
        self._last_activity = 0.0
        self.leaving_for: str | None = None

    async def load(self, page: playwright.Page, longest_settling: float) -> None:
        self.page, self._longest_settling = page, longest_settling
        page.on("request", lambda request: self._requests.add(request))
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        await page.route("**/*", self._route)
        await page.goto(self._response.url, wait_until="commit")
        await self.settle()
        if not self.leaving_for:
            await page.wait_for_function("document.readyState != 'loading'")

    async def settle(self) -> None:
        """Waits for the network to fall quiet. On some pages it never does."""
        began = self._last_activity = time.monotonic()
        while self._requests or time.monotonic() - self._last_activity < _QUIET:
            if time.monotonic() - began > self._longest_settling:
                return
            await asyncio.sleep(0.05)

    def _ended(self, request: playwright.Request) -> None:
        self._requests.discard(request)
        self._last_activity = time.monotonic()

    async def _route(self, route: playwright.Route) -> None:
        request = route.request
        with suppress(playwright.Error):  # The tab may have closed.
            if request.resource_type in ("image", "media", "font"):
                await route.abort()
            elif not (request.is_navigation_request() and request.frame == self.page.main_frame):
                await route.continue_()
            elif self._shown:
                self.leaving_for = request.url
                await route.fulfill(status=204)
            else:
                self._shown = True
                headers = {"Content-Type": self._response.content_type, "Set-Cookie": "\n".join(self._response.cookies)}
                await route.fulfill(headers=headers, body=self._markup)


def _cause(error: playwright.Error) -> str:
    return clipped(error.message.partition("\n")[0], 200)
