"""What a server said of a body that was asked for, and what that makes it."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from dql.language.errors import clipped
from dql.sources.document import Document, Unreadable
from dql.sources.responses import Response
from dql.sources.signatures import looks_like_markup, names_an_asset

# Servers send these for any file that they do not know.
_VAGUE = frozenset(["", "text/plain", "application/octet-stream", "binary/octet-stream"])


class Served(NamedTuple):
    url: str  # After redirects, and without credentials.
    status: int
    fetched: datetime  # In UTC, with no time zone attached.
    content_type: str = ""
    cookies: tuple[str, ...] = ()  # For the browser that renders it; never saved.

    @property
    def as_crawled(self) -> Response:
        return Response(self.url, self.content_type, self.status, self.fetched)

    @property
    def media_type(self) -> str:
        return self.as_crawled.media_type

    @property
    def is_xml(self) -> bool:
        return self.media_type.endswith(("/xml", "+xml")) and not self.media_type.startswith("image/")

    @property
    def is_markup(self) -> bool:
        return self.media_type == "text/html" or self.is_xml

    @property
    def file_name(self) -> str:
        return urlsplit(self.url).path.rpartition("/")[2]

    def relabelled(self, media_type: str) -> Served:
        _, semicolon, parameters = self.content_type.partition(";")
        return self._replace(content_type=media_type + semicolon + parameters)

    def require_document(self, head: bytes | None = None) -> None:
        """Ask without the body's first bytes first, to save reading it."""
        plausible = not names_an_asset(self.file_name) and (not head or looks_like_markup(head))
        if not (self.is_markup or (self.media_type in _VAGUE and plausible)):
            raise Unreadable(f"it is {clipped(self.media_type) or 'another kind of file'}, not HTML or XML")

    def describe(self, document: Document) -> Document:
        return document._replace(
            url=self.url,
            kind=document.kind or ("xml" if self.is_xml else None),
            charset=self.as_crawled.document().charset,
            status=self.status,
            fetched=self.fetched,
        )
