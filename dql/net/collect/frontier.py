"""The URLs that a run has still to visit: each once, in the order of finding."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ada_url import URL

from dql.net.http import follow, parse
from dql.sources.document import Unreadable
from dql.sources.urls import without_fragment
from dql.util.credentials import public

_ROUTE = re.compile(r"#[/!].")


class Visit(NamedTuple):
    address: str  # With any credentials.
    name: str  # As it is shown and saved.
    key: str
    is_given: bool
    sitemap_depth: int = 0  # 0 for a page, 1 for a sitemap that was given.


class Frontier:
    """With `has_routes`, a fragment such as `#/cart` names a page of its own, as it does once scripts run."""

    def __init__(self, addresses: Iterable[str], are_sitemaps: bool, has_routes: bool) -> None:
        self._has_routes = has_routes
        self.pages: deque[Visit] = deque()
        self.sitemaps: deque[Visit] = deque()
        self.given: list[URL] = []
        self.elsewhere: set[str] = set()  # What was found on other hosts.
        self._seen: set[str] = set()
        for address in addresses:
            with suppress(Unreadable):  # Its visit reports that.
                self.given.append(parse(address))
            self._add(address, True, int(are_sitemaps))
        self.hosts = {url.host: url for url in reversed(self.given)}

    def __len__(self) -> int:
        return len(self.pages) + len(self.sitemaps)

    def key(self, address: str) -> str:
        """Equal for two spellings of one page's address."""
        with suppress(Unreadable):
            address = parse(address).href
        return self._name(address)

    def add_found(self, base: str, links: Iterable[str], sitemap_depth: int = 0) -> None:
        for link in links:
            with suppress(Unreadable):  # Such as mailto: and javascript:.
                url = follow(parse(base), link)
                if url.host in self.hosts:
                    self._add(follow(self.hosts[url.host], url.href).href, False, sitemap_depth)
                else:
                    self.elsewhere.add(self._name(url.href))

    def _add(self, address: str, is_given: bool, sitemap_depth: int) -> None:
        if (key := self.key(address)) not in self._seen:
            self._seen.add(key)
            visit = Visit(address, self._name(address), key, is_given, sitemap_depth)
            (self.sitemaps if sitemap_depth else self.pages).append(visit)

    def _name(self, address: str) -> str:
        name = public(address)
        return name if self._has_routes and is_route(name) else without_fragment(name)


def is_route(address: str) -> bool:
    return bool(_ROUTE.match(address, len(without_fragment(address))))
