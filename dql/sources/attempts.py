"""Which pages a crawl asked for and never got."""

from __future__ import annotations

from datetime import datetime
from hashlib import blake2b

from dql.sources.document import Document


class Attempts:
    """Takes responses in the set's order. A failure stands unless its address answered later on."""

    def __init__(self) -> None:
        self._failed: dict[bytes, Document] = {}
        self._answered: dict[bytes, datetime | None] = {}  # By digest, which takes less memory than a URL.

    def add(self, response: Document) -> None:
        if response.error:
            self._fail(_key(response), response._replace(data=None))
            return
        self._answer(_key(response), response.fetched)
        if response.requested and response.requested != response.url:
            self._answer(_key(response._replace(requested=None)), response.fetched)

    def merge(self, later: Attempts) -> None:
        for key, fetched in later._answered.items():
            self._answer(key, fetched)
        for key, response in later._failed.items():
            self._fail(key, response)

    @property
    def failed(self) -> list[Document]:
        """The last response for each such page, without its body."""
        return [response for response in self._failed.values() if response.skipped != "other type"]

    def stands(self, response: Document) -> bool:
        return self._failed.get(_key(response)) == response._replace(data=None)

    def _fail(self, key: bytes, response: Document) -> None:
        if not _is_earlier(response.fetched, self._answered.get(key)):
            self._failed[key] = response

    def _answer(self, key: bytes, fetched: datetime | None) -> None:
        if not _is_earlier(fetched, self._answered.get(key)):
            self._answered[key] = fetched
        if key in self._failed and not _is_earlier(fetched, self._failed[key].fetched):
            del self._failed[key]


def _key(response: Document) -> bytes:
    address = response.requested or response.url or response.name
    return blake2b(address.encode(errors="replace"), digest_size=12).digest()


def _is_earlier(one: datetime | None, other: datetime | None) -> bool:
    """Files are in order of name, which need not be that of time."""
    return bool(one and other and one < other)
