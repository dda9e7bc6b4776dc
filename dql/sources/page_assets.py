"""Finds what a page refers to in its own corpus: among the files beside it, or the responses archived with it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from dql.sources.archives.archive import Archive
from dql.sources.archives.asset_store import NOWHERE, AssetStore, Lead, joined, store_of
from dql.sources.asset import LARGEST, Asset, asset_of
from dql.sources.corpus import Corpus
from dql.sources.document import Document, Limits, read_up_to
from dql.sources.responses import Response
from dql.sources.screening import is_hidden_folder
from dql.sources.signatures import extension_of, first_bytes_of, is_singlefile_zip

_MOST_REDIRECTS = 5
_MOST_OTHER_WARCS = 16
_MOST_OTHER_BYTES = 256 << 20
_INNER_ARCHIVE = re.compile(r"(\.\w+)#")


class PageAssets:
    """This one finds nothing, as for a table's row. `base` is what the page's own references start from."""

    def __init__(self, address: str, base_href: str | None) -> None:
        self.base = (base_href and joined(address, base_href)) or address

    def find(self, url: str) -> Asset | None:
        """The asset's own `url` is what its references start from."""
        return None


def assets_for(document: Document, corpus: Corpus, base_href: str | None) -> PageAssets:
    archives = [each for each in corpus.containers if isinstance(each, Archive)]
    if document.path:
        if is_singlefile_zip(first_bytes_of(document.path)):
            store = store_of(Archive.at(document.path, "page.zip", Limits()))
            return _Files("/index.html", partial(_member, store), None, base_href)
        path = "/" + Path(document.path).as_posix().lstrip("/")
        return _Files(path, _Folders(corpus.real_folders).file, document.url, base_href)
    if not (own := next((each for each in archives if document.name.startswith(f"{each.name}#")), None)):
        return PageAssets(NOWHERE, base_href)
    if document.media_type is None:
        path = _INNER_ARCHIVE.sub(r"\1/", document.name[len(own.name) + 1 :])
        return _Files("/" + path.lstrip("/"), partial(_member, store_of(own)), document.url, base_href)
    return _Responses(document, [own, *_same_crawl(own, archives)], base_href)


class _Responses(PageAssets):
    def __init__(self, document: Document, archives: list[Archive], base_href: str | None) -> None:
        super().__init__(joined(NOWHERE, document.url or "") or NOWHERE, base_href)
        self._archives, self._time = archives, document.fetched

    def find(self, url: str) -> Asset | None:
        for _ in range(_MOST_REDIRECTS + 1):
            found = self._first(partial(AssetStore.at, url=url, time=self._time))
            if isinstance(found, Lead) and not found.location:
                found = self._first(partial(AssetStore.original, url=url, digest=found.digest))
            if not isinstance(found, Lead):
                return found
            url = found.location or ""
        return None

    def _first(self, ask: Callable[[AssetStore], Asset | Lead | None]) -> Asset | Lead | None:
        """Other archives are opened only for what the page's own lacks."""
        return next(filter(None, map(ask, filter(None, map(store_of, self._archives)))), None)


def _same_crawl(own: Archive, archives: list[Archive]) -> Iterator[Archive]:
    """A crawler starts a new WARC wherever one is full, so the nearest come first."""
    warcs = [each for each in archives if extension_of(each.name) in ("warc", "wacz")]
    if own in warcs:
        place, size = warcs.index(own), 0
        for other in sorted(range(len(warcs)), key=lambda other: abs(other - place))[1 : _MOST_OTHER_WARCS + 1]:
            if size + warcs[other].size <= _MOST_OTHER_BYTES:
                size += warcs[other].size
                yield warcs[other]


class _Files(PageAssets):
    """A page among files, on disk or in a zip or tar. `file` gives what is at a path, if that may be read."""

    def __init__(self, path: str, file: Callable[[str], Asset | None], url: str | None, base_href: str | None) -> None:
        super().__init__(NOWHERE + quote(os.fsencode(path)), base_href)
        self._file = file
        self._tops = [str(folder).rstrip("/") for folder in PurePosixPath(path).parents][::-1]
        url = url and joined(NOWHERE, url)
        self._hosts = {urlsplit(each).netloc for each in (NOWHERE, self.base, url) if each}
        self._mount = _mount(urlsplit(url).path, path) if url else None

    def find(self, url: str) -> Asset | None:
        """wget gives each host a folder. The page's own site may also start at any folder above it."""
        if not url.startswith(("http:", "https:")):
            return None
        _, host, path, query, _ = urlsplit(url)
        names = _saved_as(path, query)
        places = [] if url.startswith(NOWHERE) else [f"{top}/{host}{name}" for top in self._tops for name in names]
        if host in self._hosts:
            if self._mount and path.startswith(self._mount[0]):
                places += [self._mount[1] + name for name in _saved_as(path[len(self._mount[0]) :], query)]
            places += [top + name for top in self._tops for name in names]
        for place in map(posixpath.normpath, places):
            if asset := self._file(place):
                return asset._replace(url=url)
        return None


def _mount(url_path: str, path: str) -> tuple[str, str]:
    """The start of the page's address and the folder that stands for it, as with BASE."""
    address, folder = url_path.split("/")[:-1], path.split("/")[:-1]
    while len(address) > 1 and len(folder) > 1 and unquote(address[-1]) == folder[-1]:
        del address[-1], folder[-1]
    return "/".join([*address, ""]), "/".join([*folder, ""])


def _saved_as(path: str, query: str) -> list[str]:
    """wget keeps the query in a file's name, and with -E it adds .css. Other tools drop it, or keep escapes."""
    plain, asked = (unquote(each, errors="surrogateescape") for each in (path, query))
    names = [plain + mark + asked.replace("/", "%2F") for mark in "?@" if query] + [plain]
    return list(dict.fromkeys([*(name + added for name in names for added in ("", ".css")), path]))


def _member(store: AssetStore | None, path: str) -> Asset | None:
    found = store and store.at(path, None)
    return found if isinstance(found, Asset) else None


class _Folders:
    """Those that name the corpus: a folder itself, a file's own, or a glob's part before any wildcard."""

    def __init__(self, folders: list[str]) -> None:
        self._starts = tuple(os.path.join(folder, "") for folder in folders)

    def file(self, path: str) -> Asset | None:
        path = os.path.normpath(path.lstrip("/") if os.name == "nt" else path)
        # A pipe would never open, and a link may lead anywhere.
        if self._shows(path) and os.path.isfile(path) and self._shows(real := os.path.realpath(path)):
            with suppress(OSError), open(real, "rb") as file:
                if os.fstat(file.fileno()).st_size <= LARGEST:
                    return asset_of(Response("", ""), read_up_to(file, LARGEST + 1), os.path.basename(real))
        return None

    def _shows(self, path: str) -> bool:
        below = (path[len(start) :] for start in self._starts if path.startswith(start))
        return any(not any(map(is_hidden_folder, filter(None, each.split(os.sep)))) for each in below)
