"""Whether a download is an archive, or a compressed page."""

from __future__ import annotations

from dql.sources.response import Response

_COMPRESSED = frozenset(f"application/{name}" for name in "gzip x-gzip x-bzip2 x-xz zstd".split())


def archive_name(given: str, response: Response | None = None) -> str | None:
    return None


def is_packed(response: Response) -> bool:
    return response.media_type in _COMPRESSED
