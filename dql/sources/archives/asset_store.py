"""An archive's assets by address. A packed archive can only be read from its start, so one reading copies them out."""

from __future__ import annotations

import os
import sqlite3
import threading
import weakref
from collections import OrderedDict
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from ada_url import join_url

from dql.sources.archives.archive import Archive
from dql.sources.asset import Asset, Held, asset_of
from dql.sources.measure import signature

NOWHERE = "http://corpus.invalid"  # Stands for the site of what has no address.
_MOST_COPIED = 2 << 30  # Bytes, from one archive.
_KEPT = 32
_TABLES = """
CREATE TABLE held (key BLOB, time REAL, digest TEXT, location TEXT, media_type TEXT, charset TEXT, data BLOB);
CREATE INDEX by_key ON held (key);
CREATE INDEX by_digest ON held (digest) WHERE data IS NOT NULL;
"""

_stores: OrderedDict[str, tuple[int, AssetStore]] = OrderedDict()
_lock = threading.Lock()


class Lead(NamedTuple):
    """In place of an asset: where a redirect goes, or the digest of a revisit's original."""

    location: str | None
    digest: str


class AssetStore:
    def __init__(self, archive: Archive) -> None:
        self._copied = 0
        self._db = sqlite3.connect("", check_same_thread=False)  # With no name, it goes when the process does.
        weakref.finalize(self, self._db.close)
        self._db.executescript(_TABLES)
        with suppress(sqlite3.Error), self._db:  # With a full disk, the page is still worth showing.
            archive.assets(self._keep)

    def at(self, url: str, time: datetime | None) -> Asset | Lead | None:
        """Of several captures, the nearest to that time. `url` may be a file's path, from a /."""
        order = "location IS NOT NULL, abs(time - ?), data IS NULL, rowid DESC"
        return self._first(url, f"key = ? ORDER BY {order}", _key(url), _seconds(time))

    def original(self, url: str, digest: str) -> Asset | Lead | None:
        """Failing the digest, any capture of that address."""
        whole = "data IS NOT NULL AND"
        found = self._first(url, f"{whole} digest = ?", digest) if digest else None
        return found or self._first(url, f"{whole} key = ? ORDER BY time DESC", _key(url))

    def _first(self, url: str, condition: str, *values: object) -> Asset | Lead | None:
        query = f"SELECT location, digest, media_type, data, charset FROM held WHERE {condition} LIMIT 1"
        with _lock:
            row = self._db.execute(query, values).fetchone()
        return row and (Asset(url, *row[2:]) if row[2] else Lead(*row[:2]))

    def _keep(self, held: Held) -> None:
        response, content = held.response, tuple[object, ...]((None, None, None))
        is_file = response.url.startswith("/")
        if held.body:
            name = response.url.rpartition("/")[2] if is_file else response.file_name
            if self._copied > _MOST_COPIED or not (asset := asset_of(response, held.body, name)):
                return
            self._copied += len(asset.data)
            content = asset.media_type, asset.charset, asset.data
        if url := response.url if is_file else joined(NOWHERE, response.url):
            row = _key(url), _seconds(response.fetched), held.digest, held.location and joined(url, held.location)
            self._db.execute("INSERT INTO held VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, *content))


def store_of(archive: Archive) -> AssetStore | None:
    """It is read again only once it has changed."""
    try:
        path = archive.path or ""
        now = signature(os.stat(path), 0)
    except OSError:
        return None
    with _lock:
        known = _stores.pop(path, None)
        _stores[path] = known = known if known and known[0] == now else (now, AssetStore(archive))
        if len(_stores) > _KEPT:
            _stores.popitem(last=False)
    return known[1]


def joined(base: str, reference: str) -> str | None:
    """As a browser spells it, less its fragment."""
    with suppress(ValueError):
        return str(join_url(base, reference)).partition("#")[0]
    return None


def _key(url: str) -> bytes:
    """Browsers ask by HTTPS for much that a page names by HTTP."""
    return (f"http:{url[6:]}" if url.startswith("https:") else url).encode(errors="replace")


def _seconds(time: datetime | None) -> float:
    return (time - datetime.min).total_seconds() if time else 0
