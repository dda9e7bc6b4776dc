"""Tells URLs from paths."""

from __future__ import annotations

import re

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)


def is_url(text: str) -> bool:
    return bool(_SCHEME.match(text))


def is_http(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def without_fragment(url: str) -> str:
    """What a server is asked for."""
    return url.partition("#")[0]
