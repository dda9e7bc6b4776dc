"""Saves pages as the response records of a WARC, each gzipped by itself if the name says so."""

from __future__ import annotations

import gzip
import io
import mmap
import os
import re
import zlib
from collections.abc import Callable
from functools import partial
from http.client import responses
from typing import Any
from urllib.parse import quote, unquote

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from dql.language.errors import Error
from dql.net.collect.target import Snapshot, Target
from dql.sources.document import read_up_to
from dql.sources.responses import Response, timestamp

_REQUESTED = "DQL-Requested-URI"
_SOFTWARE = b"software: dql"
_END = b"\r\n\r\n"
_PLAIN_START, _GZIP_START = b"WARC/1.1\r\n", b"\x1f\x8b\x08\x00\x00\x00\x00\x00"
_BLOCK = 1 << 16


class Warc(Target):
    def __init__(self, path: str) -> None:
        self._gzipped = path.lower().endswith(".gz")
        super().__init__(os.path.realpath(path))

    def save(self, response: Response, body: bytes) -> None:
        # The body is decoded, so the server's other headers would misdescribe it; they can hold secrets too.
        headers = []
        as_crawled = response._replace(requested=None)  # As other programs read it: by the type alone.
        if not response.reason_to_pass(body) and as_crawled.reason_to_pass(body) == "other type":
            headers.append(("DQL-Served-Content-Type", response.content_type))
            response = response.relabelled("application/xml" if response.is_xml else "text/html")
        if response.content_type:
            headers.append(("Content-Type", response.content_type))
        status = f"{response.status} {responses.get(response.status or 0, 'Unknown')}"
        fields = {"WARC-Date": timestamp(response.fetched), _REQUESTED: quote(response.requested or "", safe=":/?&=")}
        if response.reason_to_pass(body) == "other type":
            fields["WARC-Truncated"] = "unspecified"  # Only its status was kept.
        http_headers = StatusAndHeaders(status, [*headers, ("Content-Length", str(len(body)))], "HTTP/1.1")
        self._append(self._record(response.url, "response", body, http_headers=http_headers, warc_headers_dict=fields))

    def _record(self, url: str, kind: str, body: bytes, **details: Any) -> bytes:
        written = io.BytesIO()
        writer = WARCWriter(written, gzip=False, warc_version="1.1")
        writer.write_record(writer.create_warc_record(url, kind, io.BytesIO(body), len(body), **details))
        return gzip.compress(written.getvalue(), 6, mtime=0) if self._gzipped else written.getvalue()

    def _resume(self, path: str) -> None:
        opening = self._record("", "warcinfo", _SOFTWARE + b"\r\n")
        if not self._file.seek(0, os.SEEK_END):
            return self._append(opening)
        read, start = (_gzipped_record, _GZIP_START) if self._gzipped else (_plain_record, _PLAIN_START)
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            first = read(data, 0)
            if not (first and _SOFTWARE in first[0]):
                raise Error(f"cannot add to {path}: dql fetch did not write it", None, "choose another name")
            end = 0
            while record := read(data, end):
                if _field(record[0], _REQUESTED):
                    self.snapshots.append(_snapshot(record[0], partial(self._body, end, record[1])))
                end = record[1]
            if data.find(start, end + 1) >= 0:
                hint = "it is left as it is; choose another name"
                raise Error(f"cannot add to {path}: it is damaged at byte {end:,}, before its last record", None, hint)
        self._file.truncate(end)
        return None

    def _body(self, start: int, end: int) -> bytes:
        self._file.seek(start)
        record = read_up_to(self._file, end - start)
        return (gzip.decompress(record) if self._gzipped else record).split(_END, 2)[-1].removesuffix(_END)


def _snapshot(head: bytes, read: Callable[[], bytes]) -> Snapshot:
    http = head.partition(_END)[2]
    status = re.match(rb"HTTP/1.1 ([0-9]{3})", http)
    response = Response(
        _field(head, "WARC-Target-URI"),
        _field(http, "Content-Type"),
        int(status[1]) if status else 0,
        requested=unquote(_field(head, _REQUESTED)),
    )
    return Snapshot(response, response.reason_to_pass(b"" if _field(http, "Content-Length") == "0" else None), read)


# warcio reads on through damage, and so cannot say where the last whole record ends. These two give a
# whole record's first bytes and its end, or else None.


def _plain_record(data: mmap.mmap, start: int) -> tuple[bytes, int] | None:
    head = data[start : start + _BLOCK]
    length = _length(head)
    end = start + length
    return (head[:length], end) if length and data[end - len(_END) : end] == _END else None


def _gzipped_record(data: mmap.mmap, start: int) -> tuple[bytes, int] | None:
    member = zlib.decompressobj(wbits=31)
    head, length, end = b"", 0, start
    while not member.eof:
        if not (block := data[end : end + _BLOCK]):
            return None
        try:
            unpacked = member.decompress(block)
        except zlib.error:
            return None
        head, length, end = head or unpacked[:_BLOCK], length + len(unpacked), end + len(block)
    return (head, end - len(member.unused_data)) if length and length == _length(head) else None


def _length(head: bytes) -> int:
    """Of the whole record, by its own account; 0 if it gives none."""
    declared = _field(head, "Content-Length")
    if not (head.startswith(_PLAIN_START) and _END in head and re.fullmatch("[0-9]{1,18}", declared)):
        return 0
    return head.index(_END) + int(declared) + 2 * len(_END)


def _field(head: bytes, name: str) -> str:
    found = re.search(rf"\r\n{name}: ([ -~]*)".encode(), head.partition(_END)[0])
    return found[1].decode() if found else ""
