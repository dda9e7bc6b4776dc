"""s3:// and the other stores that fsspec reaches. These calls block, so they run on threads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from dql.language.errors import QueryError, clipped
from dql.language.syntax import Location
from dql.sources.document import Unreadable
from dql.sources.signatures import extension_of, names_an_asset
from dql.sources.urls import public

_BLOCK = 8 << 20


class Stored(NamedTuple):
    name: str
    size: int
    store: Any
    path: str


class Listing(NamedTuple):
    objects: list[Stored]
    passed_over: set[str]


def require_driver(location: Location) -> None:
    scheme = location.text.partition("://")[0]
    try:
        import fsspec

        fsspec.get_filesystem_class(scheme)
    except ImportError as error:
        hint = "install DQL's s3 extra: pip install '.[s3]'" if scheme == "s3" or error.name == "fsspec" else str(error)
        raise QueryError(f"reading {scheme}:// needs a package that is not installed", location.span, hint) from None
    except ValueError:
        raise QueryError(f"there is no way to read {scheme}://", location.span) from None


def list_objects(url: str) -> Listing:
    """An object, a folder or a glob, by the rules for files."""
    import fsspec

    with _failures(url):
        store, path = fsspec.url_to_fs(url)
        path, shown = path.rstrip("/"), public(url).rstrip("/")
        prefix = shown.removesuffix(path) if shown.endswith(path) else store.unstrip_protocol("")
        store.invalidate_cache()  # fsspec would keep a listing for the life of the process.
        with_wildcard = re.search(r"[^/]*[*?\[]", path)
        try:
            described = store.info(path)
        except OSError:
            if not with_wildcard:
                raise
            described = None
        if described and described["type"] == "file":
            return Listing([Stored(shown, described["size"] or 0, store, path)], set())
        start = with_wildcard.start() if with_wildcard and not described else len(path)
        found = store.find(path, detail=True) if described else store.glob(path, detail=True)
    pattern, listing = path[start:], Listing([], set())
    for key, details in sorted(found.items()):
        if details["type"] != "file" or key.endswith("/") or _is_hidden(key[start:], pattern):
            continue
        name = key.rpartition("/")[2]
        if not names_an_asset(name) or extension_of(name) == extension_of(pattern):
            listing.objects.append(Stored(prefix + key, details["size"] or 0, store, key))
        else:
            listing.passed_over.add(prefix + key)
    return listing


def blocks(stored: Stored) -> Iterator[bytes]:
    with _failures(stored.name), stored.store.open(stored.path, "rb", block_size=_BLOCK) as file:
        while block := file.read(_BLOCK):
            yield block


def _is_hidden(below: str, pattern: str) -> bool:
    return "/." in "/" + below and "/." not in "/" + pattern


@contextmanager
def _failures(url: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise Unreadable("no such object") from None
    except Exception as error:  # Each store has errors of its own.
        cause = str(error) or type(error).__name__
        if secret := re.search(r"://[^/:]*:(.+)@", url):
            cause = cause.replace(secret[1], "***")
        raise Unreadable(clipped(cause, 200)) from None
