"""An archive as a container: picks its reader, names its documents, and turns damage into one of them."""

from __future__ import annotations

import io
import os
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from functools import cache, partial
from typing import Any

from dql.sources.archives import attachments
from dql.sources.archives.capture import Capture, WantsBody
from dql.sources.archives.crawl import Crawl
from dql.sources.archives.member import Beside, Member
from dql.sources.archives.revisits import digest_of
from dql.sources.asset import LARGEST, REDIRECTS, Held, Keep, may_be_asset, type_shown
from dql.sources.compression import coding_shown, codings_named, unpacking
from dql.sources.container import Container, named
from dql.sources.document import DAMAGE, Document, Limits, Unreadable, cause_of, read_whole, too_large
from dql.sources.files import display_name
from dql.sources.responses import Response
from dql.sources.screening import is_cache_file, is_hidden_folder, reason_to_pass
from dql.sources.signatures import HEAD, archive_format, coding_of, format_shown
from dql.sources.urls import is_url

Entries = Iterator[Document | str]
_ENOUGH = "enough"
_DEEPEST = 3  # Archives within archives. A zip can hold itself.


class Archive(Container):
    """`address` gives a zip or tar member's URL from its path. `kind` is forced on every document."""

    def __init__(
        self,
        name: str,
        size: int,
        opener: Callable[[], io.BufferedReader[Any]],
        limits: Limits,
        kind: str | None = None,
        address: Callable[[str], str] | None = None,
        path: str | None = None,
    ) -> None:
        self.name, self.size = name, size
        self.path = path  # Where it is a file among the user's own, so that a HAR may have attachments beside it.
        self._crawl: Crawl | None = None
        self._number = 0  # Among the crawl's archives.
        self._wants_body: WantsBody = _has_use_for_body
        self._take: Callable[[Capture], Document | str] | None = None  # In place of making documents.
        self._keep: Keep | None = None  # Likewise.
        self._opener, self._limits, self._kind, self._address = opener, limits, kind, address

    @classmethod
    def at(
        cls, path: str, name: str, limits: Limits, kind: str | None = None, address: Callable[[str], str] | None = None
    ) -> Archive:
        """The archive in a local file, to be shown as `name`."""
        size = os.path.getsize(path) if os.path.exists(path) else 0
        return cls(name, size, partial(_opened, path), limits, kind, address, None if is_url(name) else path)

    @staticmethod
    def join(archives: list[Archive]) -> None:
        """Lets the revisits of each find their originals in all."""
        crawl = Crawl([copy(each)._walk for each in archives], all(each.portable() for each in archives))
        for number, archive in enumerate(archives):
            archive._crawl, archive._number = crawl, number

    @property
    def identity(self) -> Hashable:
        return self.name, self._kind, self._address and self._address("")

    def portable(self) -> list[Container]:
        # A pipe's copy is this process's own, and any archive of its crawl may need it.
        return [self] if isinstance(self._opener, partial) and (not self._crawl or self._crawl.is_portable) else []

    def documents(self, passed_over: Counter[str]) -> Iterator[Document]:
        try:
            with self._opener() as file:
                done = 0
                entries = self._entries(self.name, file, 0, self._beside)
                for document in named(entries, self.name, self._kind, passed_over):
                    share = max(0, file.tell() - done)
                    done += share
                    yield document._replace(share=share)
        except OSError as error:
            yield Document(self.name, problem=cause_of(error))

    def assets(self, keep: Keep) -> None:
        """Gives `keep` all that may be an asset or lead to one. Damage is for `documents`."""
        walker = copy(self)
        walker._keep, walker._wants_body, walker._take = keep, _may_be_asset, partial(_keep_capture, keep)
        with suppress(OSError), self._opener() as file:
            deque(walker._entries(self.name, file, 0, self._beside), 0)

    @property
    def _beside(self) -> Beside | None:
        return partial(attachments.open_beside, self.path) if self.path else None

    def _walk(self, wants_body: WantsBody, visit: Callable[[Capture], bool]) -> None:
        """Shows `visit` the captures of every WARC in it, until that returns False. Damage is for `documents`."""
        walker = copy(self)
        walker._wants_body, walker._take = wants_body, lambda capture: "" if visit(capture) else _ENOUGH
        with suppress(OSError), self._opener() as file:
            if archive_format(self.name, file.peek(HEAD)) not in ("HAR", "MHTML"):
                any(entry == _ENOUGH for entry in walker._entries(self.name, file, 0))

    def _entry(self, capture: Capture) -> Document | str:
        if not capture.is_revisit:
            return capture.entry()
        self._crawl = self._crawl or Crawl([copy(self)._walk], is_portable=True)
        return self._crawl.resolve(capture, self._number)

    def _entries(self, name: str, file: io.BufferedReader[Any], depth: int, beside: Beside | None = None) -> Entries:
        try:
            yield from self._read(name, file, depth, beside)
        except DAMAGE as error:
            yield Document("", problem=cause_of(error))

    def _read(self, name: str, file: io.BufferedReader[Any], depth: int, beside: Beside | None) -> Entries:
        if not (head := file.peek(HEAD)):
            raise Unreadable("it is empty")
        coding = coding_of(name, head)
        stream = unpacking(file, coding) if coding else file
        match form := archive_format(name, head) or format_shown(stream.peek(HEAD)[:HEAD]):
            case "WARC":
                from dql.sources.archives.warc import read_warc

                if gzipped := coding == "gzip" and file.seekable():  # It can then find its way past a damaged record.
                    file.seek(0)
                records = read_warc(file if gzipped else stream, self._limits, gzipped, self._wants_body)
                take = self._take or self._entry
                return (take(each) if isinstance(each, Capture) else each for each in records)
            case "HAR":
                from dql.sources.archives.har import read_har

                return read_har(stream, self._limits, beside, self._keep)
            case "MHTML":
                from dql.sources.archives.mhtml import read_mhtml

                return read_mhtml(read_whole(stream, self._limits), self._keep)
            case "tar":
                from dql.sources.archives.tar import tar_members

                return self._members(tar_members(stream), depth)
            case "zip":
                from dql.sources.archives.zip import zip_members

                # A zip is read from its end, which only a file at hand allows.
                at_hand = stream if depth == 0 and not coding else io.BytesIO(read_whole(stream, self._limits))
                return self._members(zip_members(at_hand), depth)
        raise Unreadable(f"{form or 'such'} archives cannot be read; unpack it first")

    def _members(self, members: Iterable[Member | Document | str], depth: int) -> Entries:
        for member in members:
            if not isinstance(member, Member):
                yield member
                continue
            try:
                if self._keep:
                    self._keep_member(member, depth, self._keep)
                else:
                    yield from self._member(member, depth)
            except DAMAGE as error:
                yield Document(display_name(member.path), problem=cause_of(error))

    def _keep_member(self, member: Member, depth: int, keep: Keep) -> None:
        path = "/" + display_name(member.path).lstrip("/")
        if any(map(is_hidden_folder, filter(None, path.split("/")))):
            return

        def keep_inner(held: Held) -> None:
            """An inner archive is as a folder to its files."""
            url = held.response.url
            keep(held._replace(response=held.response._replace(url=path + url)) if url.startswith("/") else held)

        name, head = path.rpartition("/")[2], (stream := member.open()).peek(HEAD)
        if archive_format(name, head):
            if depth < _DEEPEST:
                inner = copy(self)
                inner._keep = keep_inner
                deque(inner._entries(name, stream, depth + 1, member.beside), 0)
        elif member.size <= LARGEST and (type_shown(head[:HEAD], name) or coding_shown(head)):
            keep(Held(Response(path, ""), read_whole(stream, Limits(size=LARGEST))))

    def _member(self, member: Member, depth: int) -> Entries:
        name = display_name(member.path)
        parts = name.split("/")
        member = member._replace(open=cache(member.open))  # A tar gives its bytes only once.
        if reason := reason_to_pass(name, lambda: b"" if is_cache_file(name) else member.open().peek(HEAD)):
            yield reason
        elif is_cache_file(name):
            problem = "a Scrapy cache is read from a folder; unpack it first"
            yield Document(name, problem=problem) if parts[-1] == "response_body" else "other type"
        elif archive_format(parts[-1], (stream := member.open()).peek(HEAD)):
            if depth >= _DEEPEST:
                raise Unreadable("it lies too many archives deep")
            for entry in self._entries(parts[-1], stream, depth + 1, member.beside):
                if isinstance(entry, Document) and not (member.transparent and entry.name):
                    entry = entry._replace(name=f"{name}#{entry.name}" if entry.name else name)
                yield entry
        elif member.size > self._limits.size:
            raise Unreadable(too_large(self._limits))
        else:
            data = read_whole(stream, self._limits)
            url = self._address(member.path) if self._address else None
            yield Document(name, len(data), data=data, url=url, codings=codings_named(parts[-1]))


def _has_use_for_body(capture: Capture) -> bool:
    return capture.response.has_use_for_body


def _may_be_asset(capture: Capture) -> bool:
    return may_be_asset(capture.response) and int(capture.fields["content-length"]) <= 2 * LARGEST  # With its framing.


def _keep_capture(keep: Keep, capture: Capture) -> str:
    response = capture.response
    if response.status in REDIRECTS and (location := capture.headers.get("location")):
        keep(Held(response, location=location))
    elif capture.body or (capture.is_revisit and may_be_asset(response)):
        keep(Held(response, capture.body, digest=digest_of(capture)))
    return ""


def _opened(path: str) -> io.BufferedReader[Any]:
    return open(path, "rb")
