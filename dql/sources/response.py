"""What a server said of a body, and what that makes it."""

from __future__ import annotations

from datetime import datetime
from email.message import Message
from typing import NamedTuple
from urllib.parse import urlsplit

from dql.language.errors import clipped
from dql.sources.document import Document, Unreadable
from dql.sources.files import names_a_document

# Servers send these for any file that they do not know, so the name decides.
_VAGUE = frozenset(["", "text/plain", "application/octet-stream", "binary/octet-stream"])


class Response(NamedTuple):
    url: str  # After redirects, and without credentials.
    status: int
    fetched: datetime  # In UTC, with no time zone attached.
    content_type: str = ""
    cookies: tuple[str, ...] = ()  # For the browser that renders it; never saved.

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @property
    def is_xml(self) -> bool:
        return self.media_type.endswith(("/xml", "+xml")) and not self.media_type.startswith("image/")

    @property
    def path(self) -> str:
        return urlsplit(self.url).path

    def require_document(self) -> None:
        vouched = self.media_type in _VAGUE and names_a_document(self.path.rpartition("/")[2])
        if not (self.media_type == "text/html" or self.is_xml or vouched):
            raise Unreadable(f"it is {clipped(self.media_type) or 'another kind of file'}, not HTML or XML")

    def describe(self, document: Document) -> Document:
        header = Message()
        header["Content-Type"] = self.content_type
        return document._replace(
            url=self.url,
            kind=document.kind or ("xml" if self.is_xml else None),
            charset=header.get_content_charset(),
            status=self.status,
            fetched=self.fetched,
        )
