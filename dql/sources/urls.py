"""Tells URLs from paths, and keeps their credentials out of sight."""

from __future__ import annotations

import re

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
# The second form is a password with a bare / ? or # in it: no valid URL, but still a secret.
_CREDENTIALS = re.compile(r"^((?:[^/?#:]*:[/\\]{2,})?+)(?:[^/?#]*@|[^/?#:@\[]*:(?![0-9]*[/?#]).*@)", re.DOTALL)


def is_url(text: str) -> bool:
    return bool(_SCHEME.match(text))


def is_http(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def public(url: str) -> str:
    """The URL as given, less its user and password, fit to be shown or saved."""
    return _CREDENTIALS.sub(r"\1", url, count=1).encode(errors="backslashreplace").decode()
