"""The parsed pages that a process keeps from one of a session's scans to the next."""

from __future__ import annotations

import os
import time
from collections.abc import Hashable
from typing import NamedTuple

from dql.dom.page import Page, ReadOptions
from dql.dom.tree import Tree
from dql.sources.document import Document
from dql.sources.measure import signature, tick_after

# What a tree takes, with the markup and text that it keeps. Measured on both engines, and rounded up.
_PER_BYTE, _PER_TAG = 5, 210


class _Entry(NamedTuple):
    tree: Tree
    reading: object  # All else that decides what the tree is.
    stamp: int | None  # The file's signature, if any later change must alter it.
    markup: bytes
    size: int
    owner: Hashable


class PageCache:
    def __init__(self) -> None:
        self.entries: dict[Hashable, _Entry] = {}
        self.size = 0

    def drop(self, key: Hashable) -> None:
        if entry := self.entries.pop(key, None):
            self.size -= entry.size


_OF_WORKER = PageCache()


class Terms(NamedTuple):
    """How one scan may use a cache."""

    budget: int  # In bytes, for each process.
    owner: Hashable  # The set of documents that is scanned.
    in_use: frozenset[Hashable]  # The sets whose pages must not make way for it.
    cache: PageCache | None = None  # If not the worker's own.


class Keeper:
    """Serves one batch. For each document, ask `unchanged`, then `same`, and then offer the page to `keep`.

    A full cache takes no more, as each scan of a larger set would otherwise push out what the next one needs.
    """

    def __init__(self, terms: Terms, options: ReadOptions, kept: list[str]) -> None:
        self._terms, self._options, self._kept = terms, options, kept
        self._cache = terms.cache or _OF_WORKER
        self._stamp: int | None = None  # Of the current document, from before it was read.
        self._has_made_room = False

    def unchanged(self, document: Document) -> Page | None:
        """The page, if its file need not even be read."""
        self._stamp, entry = _stamp(document), self._entry(document)
        return self._page(entry, document) if entry and entry.stamp is not None and entry.stamp == self._stamp else None

    def same(self, document: Document, markup: bytes) -> Page | None:
        """The page, if it was parsed from these bytes."""
        entry = self._entry(document)
        if entry and entry.markup == markup:
            self._cache.entries[self._key(document)] = entry._replace(stamp=self._stamp)
            return self._page(entry, document)
        self._cache.drop(self._key(document))
        return None

    def keep(self, page: Page, markup: bytes) -> None:
        size = _PER_BYTE * len(markup)
        if self._has_room(size) and self._has_room(size := size + _PER_TAG * (markup.count(b"<") + 10)):
            entry = _Entry(page.tree, self._reading(page.document), self._stamp, markup, size, self._terms.owner)
            self._cache.entries[self._key(page.document)] = entry
            self._cache.size += size
            self._kept.append(page.document.name)

    def _has_room(self, size: int) -> bool:
        cache, terms = self._cache, self._terms
        if cache.size + size > terms.budget and not self._has_made_room:
            self._has_made_room = True
            for key in [key for key, entry in cache.entries.items() if entry.owner not in terms.in_use]:
                cache.drop(key)
        return cache.size + size <= terms.budget

    def _page(self, entry: _Entry, document: Document) -> Page:
        if entry.owner != self._terms.owner:
            self._cache.entries[self._key(document)] = entry._replace(owner=self._terms.owner)
        self._kept.append(document.name)
        return Page(entry.tree, document)

    def _entry(self, document: Document) -> _Entry | None:
        entry = self._cache.entries.get(self._key(document))
        return entry if entry and entry.reading == self._reading(document) else None

    def _key(self, document: Document) -> Hashable:
        return document.name, self._options.engine

    def _reading(self, document: Document) -> object:
        return document._replace(data=None, row=None, place=0, size=0, share=None), self._options


def _stamp(document: Document) -> int | None:
    """None unless it is a file that changed so long ago that another change would show."""
    if document.path is None or document.problem:
        return None
    try:
        status = os.stat(document.path)
    except OSError:
        return None
    # A device states no size, and may give other bytes each time.
    return signature(status, 0) if status.st_size and time.time() > tick_after(status.st_ctime_ns) else None
