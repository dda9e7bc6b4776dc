"""WARC. warcio parses the headers; its iterator is not used, as it takes a record cut short for a whole one."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from warcio.limitreader import LimitReader
from warcio.statusandheaders import StatusAndHeadersParser

from dql.sources.archives.capture import Capture, WantsBody, address
from dql.sources.compression import GZIP_MAGIC, PIECE, seek_to, unpacking
from dql.sources.document import CUT_SHORT, Document, Limits, Unreadable, cause_of, too_large
from dql.sources.responses import Response, by_name, moment

_VERSION = re.compile(rb"WARC/\d+\.\d+\r?\n\Z")
_CHUNK = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,15})[ \t]*(?:;[^\n]*)?\r?\n")
_LENGTH = re.compile(r"[0-9]{1,18}")
_CAPTURES = ("response", "resource", "revisit")
_LONGEST_HEADERS = 1 << 20
_parse_headers = StatusAndHeadersParser([], verify=False).parse


def read_warc(
    file: io.BufferedReader[Any], limits: Limits, gzipped: bool, wants_body: WantsBody
) -> Iterator[Capture | Document | str]:
    while True:
        records = _Records(unpacking(file, "gzip") if gzipped else file, limits, wants_body)
        try:
            yield from records
            return
        except (OSError, EOFError) as error:
            yield records.damage(cause_of(error))
        if not (gzipped and _seek_gzipped_record(file)):
            return


def _seek_gzipped_record(file: io.BufferedReader[Any]) -> bool:
    while seek_to(file, GZIP_MAGIC):
        start = file.tell()
        with suppress(OSError, EOFError):
            if unpacking(file, "gzip").read(5) == b"WARC/":
                file.seek(start)
                return True
        file.seek(start + 1)
    return False


class _Records:
    def __init__(self, stream: io.BufferedReader[Any], limits: Limits, wants_body: WantsBody) -> None:
        self._stream, self._limits, self._wants_body = stream, limits, wants_body
        self._url = ""  # Of the response being read.
        self._ahead = b""  # A line read too soon.

    def damage(self, cause: str) -> Document:
        return Document(self._url, problem=cause)

    def __iter__(self) -> Iterator[Capture | Document | str]:
        while line := self._next_line():
            try:
                if not _VERSION.match(line):
                    self._ahead = line
                    raise Unreadable("it holds something that is no WARC record")
                if entry := self._record(line):
                    yield entry
            except Unreadable as problem:
                yield self.damage(str(problem))
                self._url = ""
                while (line := self._next_line()) and not (found := _VERSION.search(line)):
                    pass
                self._ahead = found[0] if line and found else b""
            self._url = ""

    def _next_line(self) -> bytes:
        line, self._ahead = self._ahead or self._stream.readline(PIECE), b""
        while line.isspace():
            line = self._stream.readline(PIECE)
        return line

    def _record(self, version: bytes) -> Capture | Document | str | None:
        fields = by_name(_parse_headers(LimitReader(self._stream, _LONGEST_HEADERS), version).headers)
        kind = fields.get("warc-type", "").lower()
        if kind in _CAPTURES:
            self._url = address(fields.get("warc-target-uri", ""))
        if not (kind and _LENGTH.fullmatch(fields.get("content-length", ""))):
            raise Unreadable("a record has no type or no length" if self._stream.peek(1) else CUT_SHORT)
        start = self._stream.tell() if self._stream.seekable() else None
        block = LimitReader(self._stream, int(fields["content-length"]))
        entry: Capture | Document | str | None = None
        if kind in _CAPTURES:
            entry = self._capture(fields, block)
        elif kind not in ("warcinfo", "request", "metadata", "continuation"):
            entry = "other type"
        while block.read(PIECE):
            pass
        if block.limit or not self._ends_here():
            if start is not None:  # Its length may have taken in the records that follow.
                self._stream.seek(start)
                self._ahead = b""
            raise Unreadable(CUT_SHORT if block.limit else "its record is not of the length that it states")
        return entry

    def _ends_here(self) -> bool:
        for _ in range(2):
            if (line := self._stream.readline(PIECE)) != b"\r\n":
                # Some writers end a record otherwise, which is no harm if another starts next.
                self._ahead = line
                self._ahead = self._next_line()
                return not self._ahead or bool(_VERSION.match(self._ahead))
        return True

    def _capture(self, fields: dict[str, str], block: LimitReader) -> Capture | Document | str:
        kind = fields["warc-type"].lower()
        response = Response(self._url, fields.get("content-type", ""), None, moment(fields.get("warc-date", "")))
        headers: dict[str, str] = {}
        is_http = kind != "resource" and self._url.lower().startswith(("http:", "https:"))
        if kind == "revisit" and not block.limit:  # It may leave the headers to its original too.
            response = response._replace(content_type="")
        elif is_http or response.media_type == "application/http":
            if not block.limit:
                return "no body"
            http = _parse_headers(LimitReader(block, _LONGEST_HEADERS))
            if not (status := re.match(r"[0-9]{3}\b", http.statusline)):
                return response.document(problem="its record holds no HTTP response")
            headers = by_name(http.headers)
            response = response._replace(
                content_type=headers.get("content-type", ""),
                status=int(status[0]),
                content_encoding=f"{headers.get('content-encoding', '')},{headers.get('transfer-encoding', '')}",
            )
        if wanted := fields.get("warc-resource-type"):
            response = response._replace(asked_for_page=wanted.lower() == "document")
        if requested := fields.get("dql-requested-uri"):
            response = response._replace(requested=unquote(requested))
        capture = Capture(fields, headers, response)
        if capture.is_revisit or not self._wants_body(capture):
            return capture
        if "warc-truncated" in fields:
            return capture._replace(problem=f"the crawler cut it short ({fields['warc-truncated']})")
        if "warc-segment-number" in fields:
            return capture._replace(problem="it is split over several records")
        if block.limit > self._limits.size:
            return capture._replace(problem=too_large(self._limits))
        body = _whole_body(block.read(), headers)
        return capture._replace(problem=CUT_SHORT) if body is None else Capture(fields, headers, response, body)


def _whole_body(body: bytes, headers: dict[str, str]) -> bytes | None:
    """Without its chunks' framing. None if some of it is missing."""
    if "chunked" not in headers.get("transfer-encoding", "").lower():
        stated = headers.get("content-length", "")
        return None if body and _LENGTH.fullmatch(stated) and len(body) < int(stated) else body
    if not _CHUNK.match(body):  # Some crawlers join the chunks and keep the header.
        return body
    joined, at = bytearray(), 0
    while chunk := _CHUNK.match(body, at):
        if not (size := int(chunk[1], 16)):
            return bytes(joined)
        at = chunk.end() + size
        joined += body[chunk.end() : at]
    return None
