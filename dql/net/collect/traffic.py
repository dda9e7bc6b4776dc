"""Tells from a page's requests, and from how it looks, whether it lacks its data."""

from __future__ import annotations

import re
import time
from typing import NamedTuple

from ada_url import URL, HostType
from playwright import async_api as playwright

from dql.sources.responses import status_line
from dql.sources.urls import is_http
from dql.util.credentials import public
from dql.util.text import clipped

_KINDS = ("fetch", "xhr", "script")
_WORD = r"(?<![a-z0-9])(?:{})(?![a-z0-9])"
_TELEMETRY = re.compile(
    _WORD.format(
        "ads?|adserver|adsystem|adverts?|pagead|doubleclick|googletagmanager|gtag|gtm|analytics|beacon|collect"
        "|telemetry|metrics|track|tracker|tracking|pixel|rum|sentry|insights|matomo|event$|logs?$|ping$|stats$"
    )
)
_LONG_POLL = re.compile(_WORD.format(r"(?:long)?poll(?:ing)?|comet|socket\.io|sockjs|signalr|subscribe|stream|sse"))
_WAY_OUT = "if it is whole without that, give --wait-for"


class Looks(NamedTuple):
    is_waiting: bool  # It shows "Loading…", or a spinner.
    is_blank: bool
    is_hollow: bool  # It has an empty list, table or main part.


class Traffic:
    def __init__(self, url: URL) -> None:
        self._url = url
        self._pending: set[playwright.Request] = set()
        self._statuses: dict[playwright.Request, int] = {}
        self._failed: dict[tuple[str, bytes | None], tuple[playwright.Request, int]] = {}
        self._has_data = False
        self.last_activity = 0.0

    def watch(self, page: playwright.Page) -> None:
        self._frame = page.main_frame
        page.on("request", lambda request: self._pending.add(request))
        page.on("response", self._answered)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)

    @property
    def is_busy(self) -> bool:
        return bool(self._pending)

    def forget(self) -> None:
        """The page is whole in spite of what has failed or still hangs, so a click need not wait for that."""
        self._pending.clear()
        self._failed.clear()

    def lack(self, looks: Looks) -> tuple[str | None, bool]:
        """What the page lacks, if anything, and whether that may still come."""
        is_unfinished = looks.is_waiting or looks.is_blank
        for request in filter(self._may_matter, self._pending):
            is_first = looks.is_hollow and not self._has_data and self._is_own_data(request)
            if (is_unfinished or is_first) and not _LONG_POLL.search(_place(request)):
                return f"{_named(request)} had not ended within --timeout; {_WAY_OUT}", True
        for request, status in self._failed.values():
            # A site's own data matters whatever the page shows, but a 401 only says that no one is signed in.
            is_own = self._is_own_data(request) and status != 401 and not _LONG_POLL.search(_place(request))
            if is_own or is_unfinished:
                outcome = f"got {status_line(status)}" if status >= 400 else "failed"
                return f"{_named(request)} {outcome}; {_WAY_OUT}", False
        return None, False

    def _answered(self, response: playwright.Response) -> None:
        self._statuses[response.request] = response.status

    def _ended(self, request: playwright.Request) -> None:
        status = self._statuses.pop(request, 0)
        self._pending.discard(request)
        self.last_activity = time.monotonic()
        if not self._may_matter(request):
            return
        key = (request.url, request.post_data_buffer)
        if status >= 400 or request.failure not in (None, "net::ERR_ABORTED"):  # The page itself aborts some.
            self._failed[key] = (request, status)
        elif status:
            self._failed.pop(key, None)  # It tried again.
            self._has_data |= self._is_own_data(request) and status < 300

    def _may_matter(self, request: playwright.Request) -> bool:
        if not (request.resource_type in _KINDS and is_http(request.url) and request.frame == self._frame):
            return False
        url = URL(request.url)
        return not _TELEMETRY.search(_place(request) if self._is_own(url) else url.hostname + _place(request))

    def _is_own_data(self, request: playwright.Request) -> bool:
        first = request
        while first.redirected_from:
            first = first.redirected_from
        return request.resource_type != "script" and self._is_own(URL(first.url))

    def _is_own(self, url: URL) -> bool:
        if url.host_type != HostType.DEFAULT or "." not in url.hostname:
            return bool(url.host == self._url.host)
        return f".{url.hostname}".endswith("." + self._url.hostname.removeprefix("www."))


def _place(request: playwright.Request) -> str:
    return str(URL(request.url).pathname).lower()


def _named(request: playwright.Request) -> str:
    """Without its query, which may hold a token."""
    return f"its request for {clipped(public(request.url).partition('?')[0], 200)}"
