"""Who a client says that it is, and which origins may hear its secrets."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote_to_bytes

from ada_url import URL

from dql.language.errors import Error
from dql.net.cookies import Cookie, Jar

AGENT = "dql"
_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_UNSENDABLE = re.compile("[\0-\x08\n-\x1f\x7f\ud800-\udfff]")


class Identity:
    """`headers` and `cookies` go to the origins of `urls` alone. The user agent is no secret."""

    def __init__(
        self,
        urls: Iterable[URL] = (),
        user_agent: str | None = None,
        headers: Mapping[str, str] | None = None,
        cookies: Iterable[Cookie] = (),
    ) -> None:
        self.user_agent = user_agent
        self._origins = {origin for url in urls for origin in trusted_origins(url)}
        self._headers = {name.title(): value for name, value in (headers or {}).items()}
        self._cookies = Jar(cookies)
        self._has_secrets = bool(self._headers or list(self._cookies))
        for name, value in [*self._headers.items(), ("User-Agent", user_agent or "")]:
            if not _NAME.fullmatch(name):
                raise Error("a header's name is one word, such as Accept-Language")
            if _UNSENDABLE.search(value):
                raise Error(f"the {name} header holds a line break or another control character")

    def has_secrets_for(self, url: URL) -> bool:
        return self._has_secrets and url.origin in self._origins

    def headers(self, url: URL, usual: Mapping[str, str], cookies: str) -> dict[str, str]:
        """`cookies` are those that the server has set, which replace the user's of the same name."""
        headers = {name.title(): value for name, value in usual.items()}
        headers.pop("Cookie", None)
        own = ""
        if self.has_secrets_for(url):
            headers |= self._headers
            own = f"{headers.pop('Cookie', '')};{self._cookies.header(url)}"
        replaced = {pair.partition("=")[0] for pair in _pairs(cookies)}
        if pairs := [pair for pair in _pairs(own) if pair.partition("=")[0] not in replaced] + _pairs(cookies):
            headers["Cookie"] = "; ".join(pairs)
        if url.username or url.password:
            credentials = unquote_to_bytes(f"{url.username}:{url.password}")
            headers["Authorization"] = "Basic " + base64.b64encode(credentials).decode()
        return headers


def trusted_origins(url: URL) -> tuple[str, str]:
    """Its own, and its https twin."""
    return url.origin, f"https://{url.host}"


def _pairs(header: str) -> list[str]:
    return [pair for each in header.split(";") if (pair := each.strip()) and not _UNSENDABLE.search(pair)]
