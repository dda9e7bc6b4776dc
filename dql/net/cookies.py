"""Cookies as RFC 6265 has them. Values stay as the server wrote them; the usual jars quote or drop some."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

from ada_url import URL, HostType

from dql.language.errors import Error
from dql.util.text import os_cause

_NETSCAPE_LINE = re.compile(
    r"(?i)(#HttpOnly_)?\.?(\S+)\t(TRUE|FALSE)\t([^\t]*)\t(TRUE|FALSE)\t(-?[0-9]{0,20})(?:\.[0-9]+)?"
    r"\t([^\0-\x1f]*)(?:\t([^\0-\x1f]*))?"
)


class Cookie(NamedTuple):
    name: str
    value: str
    domain: str  # With a dot in front if it holds for subdomains too.
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    expires: float | None = None

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires <= time.time()

    def is_for(self, url: URL) -> bool:
        in_path = url.pathname == self.path or url.pathname.startswith(self.path.removesuffix("/") + "/")
        is_safe = not self.secure or url.protocol == "https:"
        return _covers(self.domain, url) and in_path and is_safe and not self.has_expired


class Jar:
    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._cookies: dict[tuple[str, str, str], Cookie] = {}
        self.update(cookies)

    def __iter__(self) -> Iterator[Cookie]:
        return (cookie for cookie in self._cookies.values() if not cookie.has_expired)

    def update(self, cookies: Iterable[Cookie]) -> None:
        self._cookies |= {(cookie.domain, cookie.path, cookie.name): cookie for cookie in cookies}

    def take(self, url: URL, headers: Iterable[str]) -> None:
        """A response's Set-Cookie headers."""
        self.update(filter(None, (_parsed(header, url) for header in headers)))

    def header(self, url: URL) -> str:
        cookies = sorted((cookie for cookie in self if cookie.is_for(url)), key=lambda cookie: -len(cookie.path))
        return "; ".join(f"{cookie.name}={cookie.value}" if cookie.name else cookie.value for cookie in cookies)


def read_cookies(path: str) -> list[Cookie]:
    """The Netscape format, which curl, wget and browser extensions write. No message quotes it."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            lines = file.read().split("\n")
    except OSError as error:
        raise Error(f"cannot read {path}: {os_cause(error)}") from None
    cookies = []
    for number, line in enumerate(lines, 1):
        if not line.strip() or (line.startswith("#") and not line.startswith("#HttpOnly_")):
            continue
        if not (found := _NETSCAPE_LINE.fullmatch(line)):
            hint = "a line is seven fields between tabs, in UTF-8, as `curl --cookie-jar` writes them"
            raise Error(f"line {number} of {path} is no cookie in the Netscape format", None, hint)
        http_only, host, subdomains, below, secure, expires, name, value = found.groups("")
        domain = "." * (subdomains.upper() == "TRUE") + re.sub(r":[0-9]+$", "", host.lower())  # wget adds the port.
        seconds = int(expires) if expires.isdecimal() else 0  # A session's cookie has 0, -1 or nothing.
        cookies.append(Cookie(name, value, domain, below, secure.upper() == "TRUE", bool(http_only), seconds or None))
    return cookies


def _parsed(header: str, url: URL) -> Cookie | None:
    pair, *rest = header.split(";")
    name, value = pair.split("=", 1) if "=" in pair else ("", pair)
    attributes = {key.strip().lower(): text.strip() for key, _, text in (each.partition("=") for each in rest)}
    domain = attributes.get("domain", "").lstrip(".").lower()
    if domain and not (domain == url.hostname or ("." in domain and _covers("." + domain, url))):
        return None
    path = attributes.get("path", "")
    return Cookie(
        name.strip(),
        value.strip(),
        "." + domain if "." in domain and url.host_type == HostType.DEFAULT else url.hostname,
        path if path.startswith("/") else url.pathname.rpartition("/")[0] or "/",
        "secure" in attributes,
        "httponly" in attributes,
        _expiry(attributes),
    )


def _expiry(attributes: dict[str, str]) -> float | None:
    with suppress(KeyError, ValueError, OverflowError):
        return time.time() + int(attributes["max-age"])
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(attributes.get("expires", "")):
            return mktime_tz(date)
    return None


def _covers(domain: str, url: URL) -> bool:
    is_below = domain.startswith(".") and url.host_type == HostType.DEFAULT and url.hostname.endswith(domain)
    return bool(is_below or url.hostname == domain.removeprefix("."))
