"""Scrapy's filesystem HTTP cache: a folder for each response. Its pickles could run code, so they are never opened."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Hashable, Iterator
from datetime import UTC, datetime

from dql.sources.archives.revisits import without_body
from dql.sources.compression import unpacking
from dql.sources.container import Container, named
from dql.sources.document import DAMAGE, Document, Limits, Unreadable, cause_of, read_whole
from dql.sources.responses import Response, by_name


class ScrapyCache(Container):
    """One spider's responses, as far as a walk found them."""

    def __init__(self, name: str, limits: Limits, kind: str | None) -> None:
        self.name, self.size = name, 0
        self._limits, self._kind = limits, kind
        self._folders: dict[str, int] = {}

    def add(self, path: str, size: int) -> None:
        folder = os.path.dirname(path)
        self._folders[folder] = self._folders.get(folder, 0) + size
        self.size += size

    @property
    def identity(self) -> Hashable:
        return self.name, self._kind, tuple(self._folders)

    def portable(self) -> list[Container]:
        return [self]

    def documents(self, passed_over: Counter[str]) -> Iterator[Document]:
        return named(map(self._entry, self._folders), self.name, self._kind, passed_over)

    def _entry(self, folder: str) -> Document | str:
        name = os.path.basename(folder)
        try:
            meta = self._read(folder, "meta", gzipped=False)
            # With HTTPCACHE_GZIP every file is gzipped, over any encoding that the body came in.
            if gzipped := meta.startswith(b"\x1f\x8b"):
                meta = self._read(folder, "meta", gzipped)
            response = _response(meta, self._read(folder, "response_headers", gzipped))
            name = response.url
            if response.status == 304:
                found = without_body(response, "the cache holds only a 304 for it")
            else:
                found = response.entry(
                    self._read(folder, "response_body", gzipped) if response.has_use_for_body else b""
                )
        except DAMAGE as error:
            found = Document(name, problem=cause_of(error))
        return found if isinstance(found, str) else found._replace(share=self._folders[folder])

    def _read(self, folder: str, name: str, gzipped: bool) -> bytes:
        with open(os.path.join(folder, name), "rb") as file:
            return read_whole(unpacking(file, "gzip") if gzipped else file, self._limits)


def _response(meta: bytes, raw_headers: bytes) -> Response:
    from ast import literal_eval

    lines = (line.decode("latin-1").partition(":") for line in raw_headers.splitlines())
    headers = by_name((name, value) for name, _, value in lines)
    try:
        facts = literal_eval(meta.decode())
        return Response(
            str(facts.get("response_url") or facts["url"]),
            headers.get("content-type", ""),
            int(facts["status"]),
            datetime.fromtimestamp(facts["timestamp"], UTC).replace(tzinfo=None),
            headers.get("content-encoding", ""),
        )
    except (SyntaxError, ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError, MemoryError):
        raise Unreadable("its meta file is corrupt") from None
