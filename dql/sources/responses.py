"""Which of a crawl's responses are documents, and what their headers say of them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from dql.sources.document import Document
from dql.sources.signatures import HEAD, looks_like_markup

_XML_TYPES = {"text/xml", "application/xml", *(f"application/{each}+xml" for each in ("xhtml", "rss", "atom", "rdf"))}
_CHARSET = re.compile(r";\s*charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
_ODD_STATUSES = {204: "no body", 205: "no body", 206: "partial response", 304: "revisit"}


class Response(NamedTuple):
    url: str
    content_type: str
    status: int | None = None  # A resource has none.
    fetched: datetime | None = None
    content_encoding: str = ""

    @property
    def media_type(self) -> str:
        return re.split("[;,]", self.content_type)[0].strip().lower()

    @property
    def codings(self) -> tuple[str, ...]:
        listed = re.findall(r"[\w-]+", self.content_encoding.lower())
        return tuple(each.removeprefix("x-") for each in listed if each not in ("identity", "none", "chunked"))

    def reason_to_pass(self, body: bytes | None = None) -> str | None:
        """Why it is no document. Ask without the body first, to save reading it."""
        if self.status in _ODD_STATUSES:
            return _ODD_STATUSES[self.status]
        if self.status is not None and self.status // 100 != 2:
            return "redirect" if self.status // 100 == 3 else "error"
        if self.media_type not in ("", "text/html") and self.media_type not in _XML_TYPES:
            return "other type"
        if body == b"":
            return "no body"
        if body and not (self.media_type or self.codings or looks_like_markup(body[:HEAD])):
            return "other type"
        return None

    def document(self, body: bytes = b"", problem: str | None = None) -> Document:
        charset = _CHARSET.search(self.content_type)
        return Document(
            self.url,
            len(body),
            data=body,
            url=self.url or None,
            kind="xml" if self.media_type in _XML_TYPES else None,
            problem=problem,
            charset=charset[1] if charset else None,
            status=self.status,
            fetched=self.fetched,
            codings=self.codings,
        )

    def entry(self, body: bytes) -> Document | str:
        """The document, or the reason that it is none."""
        return self.reason_to_pass(body) or self.document(body)


def by_name(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name.lower(): value.strip() for name, value in headers}


def moment(text: str) -> datetime | None:
    """An ISO 8601 time in UTC, or None if it is no such thing."""
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return None
