"""Which responses are documents, and what their headers say of them: live, saved or in an archive."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus
from typing import NamedTuple

from dql.sources.document import EMPTY_BODY, Document, Limits, Unreadable, read
from dql.sources.signatures import HEAD, looks_like_markup, names_an_asset
from dql.util.text import clipped

PARTIAL = "it is only a part of the page (HTTP 206)"
_XML_TYPES = {"text/xml", "application/xml", *(f"application/{each}+xml" for each in ("xhtml", "rss", "atom", "rdf"))}
# Servers send these for any file that they do not know.
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream")
_CHARSET = re.compile(r";\s*charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
_NO_CODINGS = ("identity", "none", "chunked", "utf-8", "utf8")  # Some servers put the charset there.
_ODD_STATUSES = {204: "no body", 205: "no body", 206: "partial response", 304: "revisit"}
LONGEST_BLANK = 256  # Bytes that are worth reading early, to see whether they hold anything.
_REFUSALS = (403, 429, 503)  # A gateway sends these in any type, whatever was asked for.
# What crawlers and browsers ask for by themselves, under names that no extension gives away.
_PROBE = re.compile(r"/(?:favicon|sitemap(?:_index)?\.xml|browserconfig\.xml|crossdomain\.xml|\.well-known/.*)")


class Response(NamedTuple):
    url: str
    content_type: str
    status: int | None = None  # A resource has none.
    fetched: datetime | None = None
    content_encoding: str = ""
    asked_for_page: bool | None = None  # What the request says, where a browser recorded it.
    requested: str | None = None  # The URL before redirects, where the user named it in FROM or to `dql fetch`.

    @property
    def media_type(self) -> str:
        return re.split("[;,]", self.content_type)[0].strip().lower()

    @property
    def is_xml(self) -> bool:
        """A crawl picks up many kinds of XML that no one wanted; a named URL is wanted."""
        if self.requested:
            return self.media_type.endswith(("/xml", "+xml")) and not self.media_type.startswith("image/")
        return self.media_type in _XML_TYPES

    @property
    def is_markup(self) -> bool:
        return self.media_type == "text/html" or self.is_xml

    @property
    def is_vague(self) -> bool:
        return self.media_type in _VAGUE_TYPES

    @property
    def path(self) -> str:
        return re.sub(r"^[^/]*//[^/]*", "", re.split("[?#]", self.url)[0])

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def codings(self) -> tuple[str, ...]:
        return codings_listed(self.content_encoding)

    @property
    def is_for_page(self) -> bool:
        """Servers send their errors as HTML, so the address says more about what was wanted than the type does."""
        if self.requested:
            return True
        if self.asked_for_page is not None or self.status is None:
            return bool(self.asked_for_page)
        if names_an_asset(self.file_name) or _PROBE.fullmatch(self.path):
            return False
        if self.is_markup:
            return True
        if self._is_2xx:
            return self.status == 200 and self.media_type in ("", "text/plain")
        return self.media_type in ("", "text/plain") or (self.status in _REFUSALS and "json" in self.media_type)

    @property
    def _is_2xx(self) -> bool:
        return self.status in range(200, 300)

    @property
    def has_use_for_body(self) -> bool:
        """Ask before reading it."""
        reason = self.reason_to_pass()
        return reason is None or (reason == "error" and self.is_for_page)

    def reason_to_pass(self, body: bytes | None = None) -> str | None:
        """Why it is no document."""
        if self.requested and self.status not in (None, 206) and (self.status in _ODD_STATUSES or not self._is_2xx):
            return "error"  # Nothing else will stand in for it, as the target of a crawl's redirect does.
        if self.status in _ODD_STATUSES:
            return _ODD_STATUSES[self.status]
        if self.status is not None and self.status // 100 != 2:
            return "redirect" if self.status // 100 == 3 else "error"
        if not self.may_be_markup():
            return "other type"
        if body is not None and self._is_blank(body):
            return "no body"
        return None if self.may_be_markup(body) else "other type"

    def may_be_markup(self, body: bytes | None = None) -> bool:
        """Where the type says nothing, the name and the first bytes decide."""
        if self.is_markup:
            return True
        is_vague = self.is_vague and not names_an_asset(self.file_name)
        if not (is_vague if self.requested else not self.media_type):
            return False
        return not body or bool(self.codings) or looks_like_markup(body[:HEAD])

    def require_document(self, head: bytes | None = None) -> None:
        if not self.may_be_markup(head):
            raise OtherType(self)

    def relabelled(self, media_type: str) -> Response:
        _, semicolon, parameters = self.content_type.partition(";")
        return self._replace(content_type=media_type + semicolon + parameters)

    def _is_blank(self, body: bytes) -> bool:
        if self.codings and 0 < len(body) <= LONGEST_BLANK:
            with suppress(Unreadable):
                body = read(self.document(body), limits=Limits(size=LONGEST_BLANK))
        return not body or body.isspace()

    def document(self, body: bytes = b"", problem: str | None = None) -> Document:
        return self.describe(Document(self.url, len(body), data=body, problem=problem))

    def describe(self, document: Document) -> Document:
        """The document that holds its body, with what the headers say."""
        charset = _CHARSET.search(self.content_type)
        return document._replace(
            url=self.url or None,
            kind=document.kind or ("xml" if self.is_xml and "xhtml" not in self.media_type else None),
            media_type=self.media_type,
            charset=charset[1] if charset else None,
            status=self.status,
            requested=self.requested,
            fetched=self.fetched,
            codings=document.codings + self.codings,
        )

    def entry(self, body: bytes = b"") -> Document | str:
        """The document, or the reason that it is none. What bears on whether a page was had keeps its address."""
        if not (reason := self.reason_to_pass(body)):
            return self.document(body)
        if reason in ("redirect", "revisit"):
            return self.document()._replace(skipped=reason)
        if self.requested or (reason in ("error", "no body") and self.is_for_page):
            return self.as_no_page(self.document(body), reason)
        return reason

    def as_no_page(self, document: Document, reason: str) -> Document:
        """Marks the document that it has described, for that reason to pass."""
        if reason == "partial response":
            return document._replace(problem=PARTIAL)
        causes = {"error": status_line(self.status or 0), "no body": EMPTY_BODY, "other type": str(OtherType(self))}
        document = document._replace(skipped=reason, error=causes[reason])
        return document if document.size and reason == "error" else document._replace(kind="html", codings=())

    def damaged(self, cause: str) -> Document | str:
        """An error response is one with or without its body."""
        return self.entry() if self.reason_to_pass() else self.document(problem=cause)


class OtherType(Unreadable):
    def __init__(self, response: Response) -> None:
        super().__init__(f"it is {clipped(response.media_type) or 'another kind of file'}, not HTML or XML")
        self.response = response


def codings_listed(header: str) -> tuple[str, ...]:
    listed = re.findall(r"[\w-]+", header.lower())
    return tuple(each.removeprefix("x-") for each in listed if each not in _NO_CODINGS)


def status_line(status: int) -> str:
    with suppress(ValueError):
        return f"HTTP {status} {HTTPStatus(status).phrase}"
    return f"HTTP {status}" if status > 0 else "the request got no response"


def by_name(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name.lower(): value.strip() for name, value in headers}


def moment(text: str) -> datetime | None:
    """An ISO 8601 time in UTC, or None if it is no such thing."""
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return None


def timestamp(time: datetime | None) -> str:
    return f"{time.isoformat()}Z" if time else ""
